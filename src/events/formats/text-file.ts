import { statSync } from "node:fs";
import { InputError } from "../../runtime/errors.ts";
import { byteChunks, isGzipped } from "./chunks.ts";

const [HEAD_BYTES, MOST_HEAD_BYTES] = [2 ** 20, 2 ** 24];

/** What is sometimes given for a table, by its first lines. */
const NOT_TABLES: [RegExp, string][] = [
  [/^\s*HepMC::/m, "is a HepMC file, which MLL does not read. Use the run's LHE file, or pass it through Delphes."],
  [/^\* +Row +\*/m, "is the output of TTree::Scan, which cuts names and digits short. Give the ROOT file itself."],
  [/<LesHouchesEvents/, "is an LHE file. End its name in .lhe."],
  [/^version https:\/\/git-lfs/, "is a Git LFS pointer, and not the data. Fetch them with git lfs pull."],
];

const wholeLines = (bytes: Buffer): number => Math.max(bytes.lastIndexOf("\n"), bytes.lastIndexOf("\r")) + 1;

/** The first `wanted` bytes or so of a table, in whole lines. A very long line is read to its end. */
export async function headOf(path: string, wanted = HEAD_BYTES): Promise<{ head: Buffer; isAll: boolean }> {
  let head = Buffer.alloc(0);
  let isAll = true;
  for await (const chunk of byteChunks(path)) {
    head = Buffer.concat([head, chunk]);
    isAll = head.length < wanted || (2 * wholeLines(head) < wanted && head.length < MOST_HEAD_BYTES);
    if (!isAll) break;
  }
  const other = NOT_TABLES.find(([sign]) => sign.test(head.toString("latin1", 0, 4096)));
  if (other) throw new InputError(`${path} ${other[1]}`);
  if (head.includes(0)) {
    const formats = ".parquet, .root, .lhe, .lhco, .h5, .npy or .npz";
    const remedy = `Save a table as CSV in UTF-8 (not UTF-16 or .xlsx), or end the file's name in ${formats}.`;
    throw new InputError(`${path} is not UTF-8 text, and its name shows no other format. ${remedy}`);
  }
  return { head: isAll ? head : head.subarray(0, wholeLines(head) || head.length), isAll };
}

/** A large gzipped file is not unpacked to tell, as its checksum shows a cut. */
export async function endsWithinLine(path: string, head: Buffer, isAll: boolean): Promise<boolean> {
  let last = isAll ? head : undefined;
  if (!(isAll || isGzipped(path))) for await (last of byteChunks(path, statSync(path).size - 1));
  return (last?.at(-1) ?? 0) > 32;
}
