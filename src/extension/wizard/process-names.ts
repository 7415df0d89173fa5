import path from "node:path";
import { freeName } from "../language/card-text.ts";
import type { EventTable } from "./survey.ts";

/** What generators and farms call every file and folder, whatever its process. */
const GENERIC_NAMES = [
  "(un)?weighted_events|(tag_\\d+_)?(delphes|pythia8?|pgs)(_events)?|pwgevents",
  "events?|run|tag|out(put)?|tree|n?tuple|nano(aod(sim)?)?|part|file|job",
  "[\\da-f]{8}(_[\\da-f]{4,12})+",
];
const GENERIC = new RegExp(`^(${GENERIC_NAMES.join("|")}|)(_?\\d+)*(_decayed_\\d+)?$`, "i");

const asName = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[^A-Za-z\d]+/g, "_")
    .replace(/^_|_$/g, "")
    .slice(0, 40);

/** The tree, the file without its endings, and the folders within the notebook's, from the innermost outwards. */
function partsOf({ file, tree }: EventTable, folder: string): string[] {
  const [name, ...folders] = path.relative(folder, file).split(path.sep).reverse();
  return [tree ?? "", name.replace(/\.[a-z]\w*(\.gz|\.\d+)?$/i, ""), ...folders].map(asName);
}

/**
 * A name for each process, from its first file's own name or, where that says nothing, from its folder:
 * ttbar/Events/run_01/unweighted_events.lhe.gz gives `ttbar`, and beside a second run of it `ttbar_run_01`.
 */
export function processNames(
  processes: { role: string; tables: EventTable[]; isSplit: boolean }[],
  folder: string,
  reserved: string[],
): string[] {
  const parts = processes.map(({ tables }) => tables.map((table) => partsOf(table, folder)));
  const stems = processes.map(({ role, tables, isSplit }, index) => {
    // A tree names the process only where one file holds several of them.
    const sharesFile = processes.some((other, at) => at !== index && other.tables[0].file === tables[0].file);
    const [first, ...others] = parts[index];
    const telling = first.find(
      (part, depth) => (depth > 0 || sharesFile) && !GENERIC.test(part) && others.every((own) => own[depth] === part),
    );
    return isSplit || !telling ? role : telling;
  });
  const names = [...reserved];
  for (const [index, stem] of stems.entries()) {
    const rivals = parts.filter((_, at) => at !== index && stems[at] === stem).map(([first]) => first);
    const differing = parts[index][0].find((part, depth) => part && rivals.every((own) => own[depth] !== part));
    const name = rivals.length > 0 && differing ? `${stem}_${differing}` : stem;
    // YAML would read these as values of other types, and in `systematics` the roles' names stand for whole classes.
    const { role } = processes[index];
    const isAlone = processes.filter((other) => other.role === role).length === 1;
    const isMisleading =
      /^(\d|(true|false|null)$)/i.test(name) || (/^(signal|background)$/.test(name) && name !== role);
    const own = isMisleading ? `${role}_${name}` : name === role && !isAlone ? `${role}_1` : name;
    names.push(freeName(own, names));
  }
  return names.slice(reserved.length);
}
