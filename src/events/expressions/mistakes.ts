// What more can be said of an expression that does not compile. None of it runs for one that does.
import { type InputError, occurrencesOf, type Suggestion } from "../../runtime/errors.ts";

const LONGEST_SEARCHED = 2000;
const MOST_NAMES = 10;

/** Habits and slips of the finger, each with its mended forms. */
const SLIPS: [pattern: RegExp, ...replacements: string[]][] = [
  [/([\w.]+) +([\w.]+)/y, "$1$2", "`$1 $2`"],
  [/([<>=!*&|]) +([=*&|])/y, "$1$2"],
  [/=([<>])/y, "$1="],
  [/(?<![=!<>])=(?![=<>])/y, "=="],
  [/\^/y, "**"],
  [/\bAND\b/y, "and"],
  [/\bOR\b/y, "or"],
  [/≤/y, "<="],
  [/≥/y, ">="],
  [/[−–]/y, "-"],
];

/** `text` with `wrong` replaced wherever it stands as a whole word, so that mending `pt` leaves `pt2` alone. */
const replaced = (text: string, { wrong, right }: Suggestion): string =>
  occurrencesOf(wrong, text).reduceRight((done, at) => done.slice(0, at) + right + done.slice(at + wrong.length), text);

function mendSlip(text: string, errorIn: (text: string) => InputError | undefined): Suggestion | undefined {
  for (const [pattern, ...replacements] of SLIPS) {
    for (let at = 0; at < text.length; at++) {
      pattern.lastIndex = at;
      const wrong = /[\w.]{2}/.test(text.slice(Math.max(0, at - 1), at + 1)) ? undefined : pattern.exec(text)?.[0];
      if (wrong === undefined) continue;
      const forms = replacements.map((form) => wrong.replace(new RegExp(pattern.source), form));
      const right = forms.find((form) => !errorIn(replaced(text, { wrong, right: form })));
      if (right !== undefined) return { wrong, right };
    }
  }
  return undefined;
}

/**
 * The error, with the slip that would mend the expression, or with those of the further names that are unknown.
 * `errorIn` compiles a text, taking the given names as known.
 */
export function withFurtherMistakes(
  error: InputError,
  text: string,
  errorIn: (text: string, assumed: string[]) => InputError | undefined,
): InputError {
  const { details } = error;
  if (text.length > LONGEST_SEARCHED) return error;
  if (!details.word) {
    const suggestion = mendSlip(text, (mended) => errorIn(mended, []));
    return Object.assign(error, { details: { ...details, ...(suggestion && { suggestion, word: suggestion.wrong }) } });
  }
  const found = [error];
  for (let mended = text; found.length < MOST_NAMES; ) {
    const { suggestion } = found[found.length - 1].details;
    if (suggestion) mended = replaced(mended, suggestion);
    const words = found.flatMap((each) => each.details.word ?? []);
    const next = errorIn(mended, words);
    if (!next?.details.word || words.includes(next.details.word)) break;
    found.push(next);
  }
  return Object.assign(error, { details: { ...details, others: found.slice(1) } });
}
