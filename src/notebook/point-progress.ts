import type { RunContext } from "../cards/card.ts";

function describeDuration(milliseconds: number): string {
  const seconds = Math.ceil(milliseconds / 1000);
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** Gives the function to call as each missing point ends. Stored points say nothing of the time that those take. */
export function pointProgress({ progress }: Pick<RunContext, "progress">, total: number, missing: number): () => void {
  const start = performance.now();
  let left = missing;
  return () => {
    left--;
    const time = describeDuration(((performance.now() - start) * left) / (missing - left));
    progress({ stage: `${total - left} of ${total} points, about ${time} left`, fraction: 1 - left / total });
  };
}
