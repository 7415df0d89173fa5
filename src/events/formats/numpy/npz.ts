import { ArrayGroups, groupName } from "../arrays/groups.ts";
import type { StoredArray } from "../arrays/table.ts";
import { BinaryFile, withBinaryFile } from "../binary-file.ts";
import { reading } from "../damage.ts";
import type { EventFormat } from "../format.ts";
import { chooseTable } from "../format.ts";
import { rangedFile } from "../ranged-file.ts";
import { openArray } from "./npy.ts";
import { memberBytes, readMembers } from "./zip.ts";

async function readArchive(source: BinaryFile): Promise<ArrayGroups> {
  const arrays: StoredArray[] = [];
  for (const member of await reading(source.path, "its index", () => readMembers(source))) {
    const name = /^\/*(.+)\.npy$/.exec(member.name)?.[1];
    if (name === undefined) continue;
    arrays.push(await reading(source.path, `array "${name}"`, () => openArray(name, memberBytes(source, member))));
  }
  return new ArrayGroups(arrays);
}

/** A zip archive of arrays, as `numpy.savez` and `numpy.savez_compressed` write it. */
const npz: EventFormat = {
  async trees(path) {
    const source = new BinaryFile(path);
    return (await readArchive(source).finally(() => source.close())).tables();
  },
  open: (path, { tree }) =>
    withBinaryFile(path, async (source) => {
      const groups = await readArchive(source);
      const isKnown = tree !== undefined && groups.has(groupName(tree));
      const name = isKnown ? groupName(tree) : chooseTable(path, groups.tables(), "array", tree);
      return rangedFile(source, groups.table(path, name));
    }),
};

export default npz;
