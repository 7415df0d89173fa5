/**
 * Makes `work` run one call at a time. Calls that arrive meanwhile collapse into a single further one, with the last
 * argument, so that neither typing nor a slider builds up a queue. `work` must not reject.
 */
export function latestOnly<Argument = void>(
  work: (argument: Argument) => Promise<void>,
): (argument: Argument) => Promise<void> {
  let current = Promise.resolve();
  let waiting: { argument: Argument } | undefined;
  return (argument) => {
    if (waiting) waiting.argument = argument;
    else {
      const next = { argument };
      waiting = next;
      current = current.then(() => {
        waiting = undefined;
        return work(next.argument);
      });
    }
    return current;
  };
}
