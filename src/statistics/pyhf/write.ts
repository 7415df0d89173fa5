import { Experiment } from "../experiment.ts";
import { type BinnedModel, binCountOf, type Channel, type Modifier, settingsOf } from "../model.ts";
import { binPriors, firstFactorIn, MU } from "../profile/layout.ts";
import { Likelihood } from "../profile/likelihood.ts";
import type { Workspace, WorkspaceModifier } from "./schema.ts";

/** pyhf's own range for a normfactor, and for the factors of a shapesys. */
const MOST_NORMFACTOR = 10;
const FACTOR_BOUNDS: [number, number] = [1e-10, 10];
/** The range of μ reaches this Asimov significance past μ̂, and so holds every band of a limit. */
const RANGE_SIGNIFICANCE = 7;

/** A pyhf workspace with the same likelihood. Without observed data, the expected background stands for them. */
export function writeWorkspace(original: BinnedModel): Workspace {
  const muSettings = settingsOfMu(original);
  const model = withoutSharedShapesys(withObservations(original));
  const channelNames = distinct(model.channels.map(({ name }) => name));
  const parameters = Object.entries({ ...model.parameters, [model.pois[0]]: muSettings });
  return {
    version: "1.0.0",
    channels: model.channels.map(({ templates }, channel) => ({
      name: channelNames[channel],
      samples: distinct(templates.map(({ name }) => name)).map((name, index) => ({
        name,
        data: templates[index].yields,
        modifiers: templates[index].modifiers.map(workspaceModifier),
      })),
    })),
    observations: model.channels.map(({ observed = [] }, channel) => ({ name: channelNames[channel], data: observed })),
    measurements: [
      {
        name: "mll",
        config: { poi: model.pois[0], parameters: parameters.map(([name, rest]) => ({ name, ...rest })) },
      },
    ],
  };
}

/** pyhf needs a range for μ, and a start within sight of the minimum. */
function settingsOfMu(model: BinnedModel): { inits: number[]; bounds: [number, number][] } {
  const experiment = Experiment.of(model);
  const most = (experiment?.reach(RANGE_SIGNIFICANCE) ?? 0) + 2 * (experiment?.observed?.best.x[MU] ?? 0);
  const rounded = (mu: number): number => Number(mu.toPrecision(2));
  return { inits: [rounded(experiment?.scale ?? 1)], bounds: [[0, Math.max(MOST_NORMFACTOR, rounded(most))]] };
}

function withObservations(model: BinnedModel): BinnedModel {
  if (model.channels[0].observed) return model;
  const likelihood = new Likelihood(model);
  const expected = [...likelihood.expected(likelihood.initial(0))];
  const channels = model.channels.map((channel) => ({
    ...channel,
    observed: expected.splice(0, binCountOf(channel)),
  }));
  return { ...model, channels };
}

/**
 * pyhf allows a shapesys on one sample only. A shared one becomes a free `shapefactor`, with its Poisson constraint
 * written out as a channel of its own that counts the simulated events. The likelihood is the same.
 */
function withoutSharedShapesys(model: BinnedModel): BinnedModel {
  const shapesysOf = ({ templates }: Channel): Modifier[] =>
    templates.flatMap(({ modifiers }) => modifiers.filter(({ type }) => type === "shapesys"));
  const uses = model.channels.flatMap(shapesysOf).map(({ name }) => name);
  const parameters = new Map(Object.entries(model.parameters ?? {}));
  const constraints: Channel[] = [];
  const channels = model.channels.map((channel) => {
    const replacements = new Map<string, Modifier>();
    for (const shared of shapesysOf(channel)) {
      if (uses.indexOf(shared.name) === uses.lastIndexOf(shared.name) || replacements.has(shared.name)) continue;
      const offset = firstFactorIn(model, channel, shared.name);
      const name = offset === 0 ? shared.name : `${shared.name}_from_${offset}`;
      const factor: Modifier = { name, type: "shapefactor" };
      const priors = binPriors(model, channel, shared);
      replacements.set(shared.name, factor);
      const { fixed } = settingsOf(model, shared.name);
      parameters.set(name, { fixed, bounds: priors.map((prior) => (prior ? FACTOR_BOUNDS : [1, 1])) });
      constraints.push({
        name: `${name}_constraint`,
        templates: [
          { name: "simulated_events", yields: priors.map((prior) => prior?.scale ?? 1), modifiers: [factor] },
        ],
        observed: priors.map((prior) => prior?.observed ?? 1),
      });
    }
    const templates = channel.templates.map((template) => ({
      ...template,
      modifiers: template.modifiers.map((modifier) => replacements.get(modifier.name) ?? modifier),
    }));
    return { ...channel, templates };
  });
  return { ...model, channels: [...channels, ...constraints], parameters: Object.fromEntries(parameters) };
}

/** pyhf would silently merge channels or samples of one name. */
function distinct(names: string[]): string[] {
  const taken = new Set<string>();
  return names.map((name) => {
    let free = name;
    for (let number = 2; taken.has(free); number++) free = `${name}_${number}`;
    taken.add(free);
    return free;
  });
}

function workspaceModifier(modifier: Modifier): WorkspaceModifier {
  const { name } = modifier;
  switch (modifier.type) {
    case "normsys":
      return { name, type: modifier.type, data: { hi: modifier.up, lo: modifier.down } };
    case "histosys":
      return { name, type: modifier.type, data: { hi_data: modifier.up, lo_data: modifier.down } };
    case "shapesys":
    case "staterror":
      return { name, type: modifier.type, data: modifier.errors };
    default:
      return { name, type: modifier.type, data: null };
  }
}
