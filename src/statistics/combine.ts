import { InputError } from "../runtime/errors.ts";
import {
  type BinnedModel,
  type Channel,
  isBinModifier,
  isSearch,
  type ParameterSettings,
  settingsOf,
  signalAndBackground,
} from "./model.ts";

export interface NamedModel {
  name: string;
  model: BinnedModel;
}

/**
 * The product of several likelihoods. The searches among them have one signal strength. Parameters of one name are
 * shared, except the statistical errors of templates, which belong to their own channel.
 */
export function combineModels(parts: NamedModel[]): BinnedModel {
  const parameterisations = Object.assign({}, ...parts.map(({ model }) => model.parameterisations));
  const searches = parts.map(({ model }) => model).filter(isSearch);
  const ofMixtures = parts.flatMap(({ model }) => (isSearch(model) ? [] : model.pois));
  const strengths = searches.map(({ pois }) => pois[0]);
  const poi = [...strengths, "mu"].find((name) => ofMixtures.includes(name)) ?? strengths[0];
  // A control region beside a mixture has no signal, and brings no signal strength.
  const isUsed = ofMixtures.length === 0 || searches.some((model) => signalAndBackground(model).signal.some(Boolean));
  const pois = [...new Set([...ofMixtures, ...(isUsed ? [poi] : [])])];
  const parameters = new Map<string, ParameterSettings>();
  const channelNames = parts.flatMap(({ model }) => model.channels.map(({ name }) => name));
  const channels = parts.flatMap(({ name: part, model }, index): Channel[] => {
    if (parts.findIndex(({ name }) => name === part) < index) {
      throw new InputError(`"${part}" is combined twice, which would count its events twice. Remove one.`);
    }
    const others = parts.filter((_, other) => other !== index).flatMap((other) => modifierNames(other.model));
    // All of a part's channels are renamed or none, since their order by name numbers a shared `staterror`.
    const hasClash = model.channels.some(({ name }) => channelNames.indexOf(name) < channelNames.lastIndexOf(name));
    return model.channels.map((channel) => ({
      ...channel,
      name: hasClash ? `${part}_${channel.name}` : channel.name,
      templates: channel.templates.map((template) => ({
        ...template,
        modifiers: template.modifiers.flatMap((modifier) => {
          if (modifier.type === "coefficient") return modifier;
          if (isSearch(model) && modifier.name === model.pois[0]) return isUsed ? { ...modifier, name: poi } : [];
          const isOwn =
            (modifier.name === poi && !ofMixtures.includes(poi)) ||
            (isBinModifier(modifier) && others.includes(modifier.name));
          const name = isOwn ? `${part}_${modifier.name}` : modifier.name;
          addSettings(parameters, name, settingsOf(model, modifier.name));
          return { ...modifier, name };
        }),
      })),
    }));
  });
  return {
    channels,
    pois,
    parameters: Object.fromEntries(parameters),
    ...(ofMixtures.length > 0 && { parameterisations }),
  };
}

const modifierNames = ({ channels }: BinnedModel): string[] =>
  channels.flatMap(({ templates }) => templates.flatMap(({ modifiers }) => modifiers.map(({ name }) => name)));

/** Settings that define the likelihood must agree. Of starting values and bounds, the first are kept. */
function addSettings(parameters: Map<string, ParameterSettings>, name: string, settings: ParameterSettings): void {
  if (Object.keys(settings).length === 0) return;
  const known = parameters.get(name) ?? settings;
  const defining = ["auxdata", "sigmas", "factors", "fixed", ...(known.fixed ? (["inits"] as const) : [])] as const;
  const clash = defining.find((key) => String(known[key] || "") !== String(settings[key] || ""));
  if (clash) {
    throw new InputError(
      `The combined likelihoods share "${name}" but differ in its "${clash}". Make them agree, or rename it in one.`,
    );
  }
  parameters.set(name, known);
}
