import { Document, isCollection, isMap, isScalar, visit } from "yaml";

/** The longest list or mapping that goes on one line. */
const ONE_LINE = 80;
/** Items with brackets or backticks of their own get a line each, where they need no quotes and cannot run together. */
const NESTED = /[(`]|\w\[/;

/**
 * A card as YAML, which reads back as these very keys: the library quotes whatever needs it, and a `$` is doubled so
 * that it starts no parameter. `comments` go at the end of their keys' lines.
 */
export function cardText(keys: Record<string, unknown>, comments: Record<string, string> = {}): string {
  const document = new Document(keys, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_role, node) {
      if (typeof node.value === "string") node.value = node.value.replaceAll("$", () => "$$");
    },
  });
  for (const [key, value] of Object.entries(keys)) {
    const node = document.get(key, true);
    const written = JSON.stringify(value);
    if (isCollection(node)) node.flow = written.length < ONE_LINE && !NESTED.test(written);
    // A table of processes has a line for each.
    if (key === "processes" && isMap(node)) {
      node.flow = false;
      for (const { value: row } of node.items) if (isMap(row)) row.flow = true;
    }
    if (isScalar(node) && comments[key]) node.comment = ` ${comments[key]}`;
  }
  return document.toString({ flowCollectionPadding: false, lineWidth: 0 }).trimEnd();
}

/** One item as itself, and several as a list. */
export const oneOrList = (items: string[]): string | string[] => (items.length === 1 ? items[0] : items);

/** `wanted`, or else with the first number that is free. */
export function freeName(wanted: string, taken: readonly string[]): string {
  let name = wanted;
  for (let number = 2; taken.includes(name); number++) name = `${wanted}_${number}`;
  return name;
}
