import type { Suggestion } from "../../runtime/errors.ts";

/** The stretch of `text` around `offset` that is made of such characters. */
export function wordAround(text: string, offset: number, character: RegExp): { start: number; end: number } {
  let [start, end] = [offset, offset];
  while (start > 0 && character.test(text[start - 1])) start--;
  while (end < text.length && character.test(text[end])) end++;
  return { start, end };
}

/** Mends a near miss wherever it stands as a whole name, so that mending `pt` leaves `pt2` alone. */
export function replaceName(text: string, { wrong, right }: Suggestion): string {
  const escaped = wrong.replace(/\W/g, "\\$&");
  return text.replace(new RegExp(`(?<![\\w.])${escaped}(?!\\w)`, "g"), () => right);
}
