export { findBins } from "./binning";
export { setGradients } from "./gradients";
export { addAllRows, addListedRows, gatherParts, prefetch, subtractBins } from "./histograms";
export { applySplit, finishTree, listRows, tabulatePlaces } from "./routing";
export { findSplit } from "./splitting";
