import type { Outcome } from "../notebook/types.ts";

const FORMAT = 1;

/** Results and their provenance, small enough to commit. It has no times, so it changes only when a result does. */
export function toSummaryJson(outcomes: readonly Outcome[]): string {
  const { version, seed, parameters } = outcomes[0]?.provenance ?? {};
  const files = outcomes.flatMap(({ provenance }) =>
    provenance.files.map(({ path, hash }) => [path, `sha256:${hash}`]),
  );
  const results = outcomes.map(({ name, kind, report, result, provenance }) => {
    const numbers = report.quantities.map(({ reading: _reading, ...quantity }) => quantity);
    const { headline } = report;
    const tables = report.tables.map(({ title, columns, rows }) => ({ title, columns, rows }));
    return [name, { kind, settings: provenance.settings, headline, numbers, tables, warnings: result.warnings }];
  });
  const summary = {
    format: FORMAT,
    mll: version,
    seed,
    parameters,
    files: Object.fromEntries(files),
    results: Object.fromEntries(results),
  };
  return `${JSON.stringify(summary, null, 2)}\n`;
}
