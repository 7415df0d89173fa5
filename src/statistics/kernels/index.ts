export {
  addJacobian,
  bindInterpolation,
  evenSlopes,
  interpolate,
  interpolationSlopes,
} from "./interpolation";
export { addColumn, fitMu, linearForms, minusLogSum, writeQTilde } from "./outcomes";
export { sumSegments } from "./tails";
