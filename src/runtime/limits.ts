import { InputError } from "./errors.ts";

/** The stated limits on input, each above what an analysis needs. docs/reference/input-sizes.md lists them. */
export const LIMITS = {
  events: 200_000_000,
  features: 1000,
  /** Of a mixture, and the terms or basis samples of a morphing. */
  components: 250,
  experiments: 1_000_000,
  toys: 10_000_000,
  /** Of a likelihood, besides the factors that are solved bin by bin. */
  fitParameters: 2000,
  scanPoints: 20_000,
  /** Of one classifier's `across`. */
  trainingPoints: 1000,
  /** Of objects, in one event. */
  combinations: 1_000_000,
  expressionDepth: 200,
  yamlAliases: 100,
  notebookBytes: 10_000_000,
  /** Of one compressed block, page or basket, and of a file that must be unpacked whole. */
  decompressedBytes: 2_000_000_000,
} as const;

/** Refuses `amount` of `what` (a plural noun) if it is past the limit. */
export function requireWithinLimit(amount: number, limit: keyof typeof LIMITS, what: string, remedy: string): void {
  if (amount <= LIMITS[limit]) return;
  const [given, most] = [amount, LIMITS[limit]].map((count) => count.toLocaleString("en-US"));
  throw new InputError(`${given} ${what} is past the limit of ${most}. ${remedy}`);
}
