// Builds everything that ships into dist/.
import { buildEditor } from "./editor.js";
import { buildEngine } from "./engine.js";
import { writeFonts } from "./fonts.js";
import { buildKernels } from "./kernels.js";
import { writeNotices } from "./notices.js";

const fontFiles = writeFonts();
const [engineFiles, editorFiles = []] = await Promise.all([buildEngine(), buildEditor(), buildKernels()]);
writeNotices([...engineFiles, ...editorFiles, ...fontFiles]);
