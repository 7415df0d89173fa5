import { chooseTable } from "../format.ts";
import { type RangedTable, unsupportedColumn } from "../ranged-file.ts";
import { arrayTable, asTable, type StoredArray, underName } from "./table.ts";

/** The name of the top group. Other names have no slash at either end. */
export const TOP = "/";

const groupOf = (path: string): string => (path.includes("/") ? path.slice(0, path.lastIndexOf("/")) : TOP);
const isWithin = (path: string, group: string): boolean => group === TOP || path.startsWith(`${group}/`);
const groupsAbove = (path: string): string[] => (path === TOP ? [] : [groupOf(path), ...groupsAbove(groupOf(path))]);
const rowsOf = (array: StoredArray): number => array.shape[0];

/** The length that most of the arrays have. Labels and single values beside them have no say. */
function commonRows(arrays: StoredArray[]): number | undefined {
  const isData = (array: StoredArray): boolean =>
    rowsOf(array) > 1 && array.type.columns.some(({ info }) => info.type === "number" && !info.unsupported);
  const lengths = (arrays.some(isData) ? arrays.filter(isData) : arrays).map(rowsOf).sort((a, b) => a - b);
  const middle = lengths[lengths.length >> 1];
  return lengths.filter((rows) => rows === middle).length > lengths.length / 2 ? middle : undefined;
}

/** The arrays of an HDF5 or .npz file, seen as tables: a group's arrays of one length are the columns of one. */
export class ArrayGroups {
  readonly #arrays: StoredArray[];

  constructor(arrays: StoredArray[]) {
    this.#arrays = arrays.filter((array) => array.shape.length > 0);
  }

  /** The groups, or their arrays where these have no common length. A group takes in those below it that fit. */
  tables(): string[] {
    const longer = this.#arrays.filter((array) => rowsOf(array) > 1);
    const arrays = longer.length > 0 ? longer : this.#arrays;
    const groups = [...new Set(arrays.map((array) => groupOf(array.path)))];
    const rows = new Map(groups.map((group) => [group, commonRows(this.#directlyIn(group))]));
    return groups.flatMap((group) => {
      if (rows.get(group) === undefined) return this.#directlyIn(group).map((array) => array.path);
      if (groupsAbove(group).some((above) => rows.get(above) === rows.get(group))) return [];
      const within = this.#within(group);
      return within.length === 1 ? within[0].path : group;
    });
  }

  /** Whether `tree` names any group or array, which it may even where `tables` does not list it. */
  has(name: string): boolean {
    return this.#arrays.some(({ path }) => path === name || isWithin(path, name));
  }

  table(file: string, name: string): RangedTable {
    const chosen = this.#arrays.find((array) => array.path === name);
    const group = chosen ? groupOf(name) : name;
    const members = this.#within(group);
    const rows = chosen ? rowsOf(chosen) : (commonRows(this.#directlyIn(group)) ?? commonRows(members));
    const paths = members.map((array) => array.path);
    if (rows === undefined) return this.table(file, chooseTable(file, paths, "array", undefined));
    const fitting = members.filter((array) => rowsOf(array) === rows);
    const main = chosen ?? (fitting.length === 1 ? fitting[0] : undefined);
    const nameOf = ({ path }: StoredArray): string =>
      path.slice(group === TOP ? 0 : group.length + 1).replaceAll("/", ".");
    const others = fitting.filter((array) => array !== main).map((array) => underName(array, nameOf(array)));
    // Of two columns with one name, the later counts.
    const table = arrayTable(main ? [...others, asTable(main, nameOf(main))] : others, rows);
    const misfits = members
      .filter((array) => rowsOf(array) !== rows)
      .map((array) => {
        const why = `it has ${rowsOf(array)} rows instead of ${rows}; read it with "tree: ${array.path}"`;
        return unsupportedColumn(nameOf(array), `shape (${array.shape.join(", ")})`, why);
      });
    return { ...table, columns: [...misfits, ...table.columns] };
  }

  #within(group: string): StoredArray[] {
    return this.#arrays.filter((array) => isWithin(array.path, group));
  }

  #directlyIn(group: string): StoredArray[] {
    return this.#arrays.filter((array) => groupOf(array.path) === group);
  }
}

/** What `tree` says, without the slashes that people put around it. */
export const groupName = (tree: string): string => tree.replace(/^\/|\/$/g, "") || TOP;
