import { view } from "../../runtime/kernels.ts";
import { defineTask } from "../../runtime/task.ts";
import { Crew } from "../crew.ts";
import type { FoldModel, LearningCurve, TrainingSet } from "../learner.ts";
import { boost } from "./boosting.ts";
import { loadTreeKernels } from "./chunks.ts";
import type { BoostingSettings, Forest } from "./forest.ts";
import type { Objective } from "./objective.ts";
import { makeWorkshop, type Workshop, type WorkshopSize } from "./workshop.ts";

interface Input {
  data: TrainingSet;
  settings: BoostingSettings;
  groupSizes: number[][];
  objective: Objective;
  size: WorkshopSize;
  /**
   * One for each crew. Of n crews, crew c trains the folds c, c + n, c + 2n and so on. A thread that works alone makes
   * its own, as a memory is freed only when every thread that was sent it has collected its garbage.
   */
  workshops: (Workshop | undefined)[];
}

export interface CurveNote {
  fold: number;
  curve: LearningCurve;
}

const NOTE_INTERVAL_MS = 100;

/** One thread's part in training. The first member of each crew gives that crew's models. */
export default defineTask<Input, FoldModel<Forest>[], CurveNote>("trees-train", (input, thread, send) => {
  const { data, settings, groupSizes, objective, workshops } = input;
  const [crewIndex, rank] = [thread % workshops.length, Math.floor(thread / workshops.length)];
  const workshop = workshops[crewIndex] ?? makeWorkshop(input.size);
  const { memory, benches } = workshop;
  const crew = new Crew(view(memory, workshop.crewState), benches.length, rank);
  const member = { crew, workshop, bench: benches[rank], kernels: loadTreeKernels(memory) };
  crew.share(1, () => member.kernels.tabulatePlaces(workshop.places.address));

  const models: FoldModel<Forest>[] = [];
  let lastNote = performance.now();
  for (let fold = crewIndex; fold < data.foldCount; fold += workshops.length) {
    const trained = boost(member, { data, fold, groupSizes: groupSizes[fold], objective }, settings, (curve) => {
      if (rank > 0 || performance.now() - lastNote < NOTE_INTERVAL_MS) return;
      lastNote = performance.now();
      send({ fold, curve });
    });
    if (rank === 0) models.push(trained);
  }
  return models;
});
