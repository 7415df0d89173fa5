export { findBins } from "./binning";
export { setGradients } from "./gradients";
export {
  addAllRows,
  addBand,
  addListedRows,
  fillBand,
  gatherParts,
  gatherRows,
  prefetch,
  subtractBins,
} from "./histograms";
export { applySplit, finishTree, listRows, tabulatePlaces } from "./routing";
export { findSplit } from "./splitting";
