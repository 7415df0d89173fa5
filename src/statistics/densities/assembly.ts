import { combineModels } from "../combine.ts";
import type { BinnedModel } from "../model.ts";
import { isObserved, type Region } from "./region.ts";
import { withSimulationError } from "./simulation.ts";

/** Data are always compared with the simulation within its error. A projection takes the templates as known. */
export const profilesSimulation = (region: Region): boolean => region.profiled === true || isObserved(region);

/** The one model of all these regions, with their channels in order. */
export function modelOf(regions: readonly Region[]): BinnedModel {
  const parts = regions.map((region) => (profilesSimulation(region) ? withSimulationError(region) : region));
  return parts.length === 1 ? parts[0].model : combineModels(parts);
}
