// Builds everything that ships into dist/.
import { buildEditor } from "./editor.js";
import { buildEngine } from "./engine.js";
import { buildKernels } from "./kernels.js";

await Promise.all([buildKernels(), buildEngine(), buildEditor()]);
