/** The value of an attribute in the text of a tag. Generators quote it in either way or not at all, and pad it. */
export function attribute(tag: string, name: string): string | undefined {
  const found = new RegExp(`\\s${name}\\s*=\\s*(?:"([^"]*)"|'([^']*)'|([^\\s>]+))`).exec(tag);
  return found ? (found[1] ?? found[2] ?? found[3]).trim() : undefined;
}

/** What a `<wgt>`, `<weight>` or `<weightinfo>` tag calls its weight. */
export const weightName = (tag: string): string | undefined => attribute(tag, "id") ?? attribute(tag, "name");

/** Whether the tag that `opening` starts, such as "<event", is at this place, rather than one with a longer name. */
export function isTag(bytes: Buffer, at: number, opening: string): boolean {
  if (at + opening.length >= bytes.length) return false;
  for (let index = 0; index < opening.length; index++) {
    if (bytes[at + index] !== opening.charCodeAt(index)) return false;
  }
  const next = bytes[at + opening.length];
  return next === 0x3e || next <= 0x20;
}

/** The place of the first such tag at or after `from`, or -1. */
export function findTag(bytes: Buffer, from: number, opening: string): number {
  let at = bytes.indexOf(opening, from);
  while (at >= 0 && !isTag(bytes, at, opening)) at = bytes.indexOf(opening, at + 1);
  return at;
}
