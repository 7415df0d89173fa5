import type { ErrorBudget } from "../../analysis/inference/budget.ts";
import type { MethodUsed } from "../../statistics/results.ts";
import { formatNumber, type Table } from "../report.ts";

const SOURCES = { toys: "Toys", simulation: "Finite simulation", training: "Training seeds", total: "Total" };

/** One column for each number, by its title. There is no table if nothing is left to chance. */
export function budgetTables(budgets: Record<string, ErrorBudget>): Table[] {
  const columns = Object.values(budgets);
  if (columns.every(({ total }) => total === 0)) return [];
  const rows = (Object.keys(SOURCES) as (keyof ErrorBudget)[])
    .filter((source) => columns[0][source] !== undefined)
    .map((source) => [
      SOURCES[source],
      ...columns.map((budget) => Number((budget[source] ?? Number.NaN).toPrecision(2))),
    ]);
  return [{ title: "Error budget", columns: ["Source", ...Object.keys(budgets)], rows }];
}

export function methodTable({ name, reason, toys = 0 }: MethodUsed): Table {
  const names = { asymptotic: "Asymptotic formulae", exact: "Exact Poisson sums", toys: `${formatNumber(toys)} toys` };
  return { title: "Method", columns: ["Used", "Why"], rows: [[names[name], reason]] };
}

export const BY_FORMULAE = "For comparison: what asymptotic formulae give, as pyhf does by default.";

/** The headline of a result without data, with what its simulation supports where that is notably weaker. */
export const projected = (reach: string, supported: string | false): string =>
  `Projection: ${reach}${supported ? `; this simulation supports ${supported}` : ""}`;
