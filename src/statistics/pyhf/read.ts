import type * as z from "zod";
import { InputError, messageOf, nearest, unknownName } from "../../runtime/errors.ts";
import { checkModel } from "../check.ts";
import type { BinnedModel, Channel, Modifier } from "../model.ts";
import { type Workspace, type WorkspaceModifier, workspaceSchema } from "./schema.ts";

const MOST_FAULTS_LISTED = 5;

/** The model of a pyhf workspace after any `patch`, under the named measurement or else the first. */
export function readWorkspace(text: string, measurement?: string, patch?: (json: unknown) => unknown): BinnedModel {
  const json = parseJson(text, "The workspace");
  if (Array.isArray(json) || Object.hasOwn(Object(json), "patches")) {
    const key = Array.isArray(json) ? "patch" : "patchset";
    throw new InputError(`This is a patch, not a workspace. Give it as "${key}", beside the background's workspace.`);
  }
  const complaint = `${patch ? "With its patch, this" : "This"} is not a valid pyhf workspace.`;
  const workspace = validated(workspaceSchema, patch ? patch(json) : json, complaint);
  const { channels, measurements, observations = [] } = workspace;
  const chosen = measurements.find(({ name }) => measurement === undefined || name === measurement);
  if (!chosen) {
    throw unknownName(`The workspace has no measurement "${measurement}".`, measurement ?? "", namesOf(measurements));
  }
  refuseRepeats(namesOf(channels), "The workspace has two channels");
  refuseRepeats(namesOf(observations), "The workspace has two observations");
  refuseRepeats(namesOf(chosen.config.parameters), "The measurement has two parameters");
  const model = {
    pois: [chosen.config.poi],
    parameters: Object.fromEntries(chosen.config.parameters.map(({ name, ...settings }) => [name, settings])),
    channels: channels.map((channel) => channelOf(channel, observations)),
  };
  const modifiers = channels.flatMap(({ samples }) => samples.flatMap((sample) => namesOf(sample.modifiers)));
  if (!patch && !modifiers.includes(chosen.config.poi)) {
    const { poi } = chosen.config;
    const meant = nearest(poi, modifiers);
    throw new InputError(
      `No sample of the workspace has the signal strength "${poi}". ${meant ? `Did you mean "${meant}"? ` : ""}` +
        'If it holds only the background, add the signal with "patch" or "patchset".',
    );
  }
  checkModel(model);
  return model;
}

const namesOf = (named: { name: string }[]): string[] => named.map(({ name }) => name);

function refuseRepeats(names: string[], complaint: string): void {
  const seen = new Set<string>();
  const repeat = names.find((name) => seen.size === seen.add(name).size);
  if (repeat !== undefined) throw new InputError(`${complaint} named "${repeat}". Rename or remove one.`);
}

export function parseJson(text: string, title: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch (error) {
    throw new InputError(`${title} is not valid JSON: ${messageOf(error)}.`);
  }
}

export function validated<Value>(schema: z.ZodType<Value>, json: unknown, complaint: string): Value {
  const { data, error } = schema.safeParse(json);
  if (!error) return data;
  const faults = error.issues.slice(0, MOST_FAULTS_LISTED).map((issue) => describeFault(issue, json));
  throw new InputError(`${complaint} ${faults.join(" ")}`);
}

/** Gives a fault's place by the names of channels, samples and modifiers, which people can search for. */
function describeFault({ path, message }: z.core.$ZodIssue, json: unknown): string {
  let value = json;
  const steps = path.map((key) => {
    value = Object(value)[key];
    if (typeof key !== "number") return `.${String(key)}`;
    const { name } = Object(value);
    return `[${JSON.stringify(typeof name === "string" ? name : key)}]`;
  });
  return `At ${steps.join("").slice(1) || "the top"}: ${message}.`;
}

function channelOf(
  { name, samples }: Workspace["channels"][number],
  observations: Workspace["observations"] = [],
): Channel {
  const observed = observations.find((observation) => observation.name === name)?.data;
  if (!observed && observations.length > 0) {
    throw unknownName(`The workspace has no observation for the channel "${name}".`, name, namesOf(observations));
  }
  refuseRepeats(namesOf(samples), `Channel "${name}" has two samples`);
  const templates = samples.map((sample) => {
    for (const type of new Set(sample.modifiers.map((modifier) => modifier.type))) {
      const alike = sample.modifiers.filter((modifier) => modifier.type === type);
      refuseRepeats(namesOf(alike), `Sample "${sample.name}" has two ${type} modifiers`);
    }
    return { name: sample.name, yields: sample.data, modifiers: sample.modifiers.map(modifierOf) };
  });
  return { name, templates, observed };
}

function modifierOf({ name, type, data }: WorkspaceModifier): Modifier {
  switch (type) {
    case "normsys":
      return { name, type, up: data.hi, down: data.lo };
    case "histosys":
      return { name, type, up: data.hi_data, down: data.lo_data };
    case "shapesys":
    case "staterror":
      return { name, type, errors: data };
    default:
      return { name, type };
  }
}
