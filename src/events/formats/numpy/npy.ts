import { InputError } from "../../../runtime/errors.ts";
import { arrayTable, asTable } from "../arrays/table.ts";
import { reading } from "../damage.ts";
import type { EventFormat } from "../format.ts";
import { rangedFile } from "../ranged-file.ts";
import { withSource } from "../source.ts";
import { openArray } from "./array.ts";

/** One array, as `numpy.save` writes it. */
const npy: EventFormat = {
  open: (path) =>
    withSource(path, async (source) => {
      const read = async (start: number, length: number): Promise<Buffer> => source.read(start, length);
      const array = await reading(path, "its header", () =>
        openArray(path, { size: source.size, forwardOnly: false, read }),
      );
      const [only, ...others] = array.type.columns;
      if (only?.info.unsupported && others.length === 0) throw new InputError(`${path}: ${only.info.unsupported}.`);
      if (array.shape.length === 0) throw new InputError(`${path} holds a single value. Save one row for each event.`);
      return rangedFile(source, arrayTable([asTable(array, "")], array.shape[0]));
    }),
};

export default npy;
