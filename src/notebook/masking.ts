/**
 * YAML gives its own meaning to characters that expressions and globs need: it reads a leading `!` as a tag, splits
 * `[pt1, dphi(a, b)]` at the inner comma, and rejects `[Jet_pt[0]]`. Before parsing, those characters are swapped for
 * Unicode noncharacters, one for one so that offsets hold, and afterwards swapped back in every string.
 */
const MASKED = ",[]{}!`*";
const FIRST_STAND_IN = 0xfdd0;

const hide = (text: string): string =>
  text.replace(/[,[\]{}!`*]/g, (mark) => String.fromCharCode(FIRST_STAND_IN + MASKED.indexOf(mark)));

export const unmask = (text: string): string =>
  text.replace(/[\uFDD0-\uFDD7]/g, (standIn) => MASKED[standIn.charCodeAt(0) - FIRST_STAND_IN]);

/** YAML reads a comment, or a whole value in quotes, as it stands. Their brackets and signs belong to nothing else. */
const VERBATIM = /(?<=^|\s)#.*|(?<=(?:^|[[{,]|[:-] ) {0,80})(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\n]|'')*')/;

const afterVerbatim = (pattern: RegExp): RegExp =>
  new RegExp(`(?<verbatim>${VERBATIM.source})|${pattern.source}`, "gm");

/** In order: a `!`; a quoted name; a parameter; text that is compared; a glob that starts with a star. */
const LITERALS = afterVerbatim(
  /!|`[^`\n]*`|\$\{\w*\}|(?<=[=!]= ?)(?:"[^"\n]*"|'[^'\n]*')|(?<!\*)\*+(?=[\w-]{0,200}[./])/,
);

/** In order: a line that starts a new entry; an index; any other bracket. */
const BRACKETS = afterVerbatim(/^ *(?:-|[\w.-]+:)(?=\s)|(?<index>(?<=[\w)\]\uFDD4\uFDD6])\[)|[()[\]]/);

/** Hides what stands within the parentheses of a call or the brackets of an index. */
function hideArguments(text: string): string {
  const groups: [number, number][] = [];
  const open: { mark: string; at: number }[] = [];
  for (const { 0: mark, index: at, groups: named } of text.matchAll(BRACKETS)) {
    if (mark === "(" || named?.index || (mark === "[" && open.length > 0)) open.push({ mark, at });
    else if (mark === ")" || mark === "]") {
      const start = open.pop();
      if (start?.mark !== (mark === ")" ? "(" : "[")) open.length = 0;
      else if (open.length === 0) groups.push([start.at, at + 1]);
    } else if (mark !== "[" && !named?.verbatim) open.length = 0;
  }
  let done = 0;
  const pieces = groups.map(([start, end]) => {
    const piece = text.slice(done, start) + hide(text.slice(start, end));
    done = end;
    return piece;
  });
  return pieces.join("") + text.slice(done);
}

export const mask = (text: string): string =>
  hideArguments(text.replace(LITERALS, (literal, verbatim) => verbatim ?? hide(literal)));
