export {
  addJacobian,
  bindInterpolation,
  evenSlopes,
  interpolate,
  interpolationSlopes,
} from "./interpolation";
