// Builds everything that ships into dist/.
import { buildEditor } from "./editor.js";
import { buildEngine } from "./engine.js";
import { buildKernels } from "./kernels.js";
import { writeNotices } from "./notices.js";

const [engineFiles, editorFiles = []] = await Promise.all([buildEngine(), buildEditor(), buildKernels()]);
writeNotices([...engineFiles, ...editorFiles]);
