import { InputError } from "../../../runtime/errors.ts";
import type { EventFormat } from "../format.ts";

export default {
  open: (path) => Promise.reject(new InputError(`${path} is in a format that is not available yet.`)),
} satisfies EventFormat;
