import { InputError, unknownName } from "../../runtime/errors.ts";

/** The table that `tree` names, or the only one. `noun` is the format's word for a table. */
export function chooseTable(path: string, names: string[], noun: string, tree: string | undefined): string {
  if (names.length === 0) throw new InputError(`${path} holds no ${noun}. Check that it is the file of events.`);
  if (tree === undefined) {
    if (names.length === 1) return names[0];
    throw unknownName(`${path} holds more than one ${noun}, so say which to read with "tree".`, "", names);
  }
  const chosen = [tree, tree.replace(/^\/|\/$/g, "")].find((name) => names.includes(name));
  if (chosen === undefined) throw unknownName(`${path} has no ${noun} "${tree}".`, tree, names, "tree");
  return chosen;
}
