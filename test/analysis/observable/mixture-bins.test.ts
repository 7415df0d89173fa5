import { expect, test } from "vitest";
import { runCards } from "../../support/notebook.ts";
import { cardsOf, SEARCHES, textOf, truthOf } from "./known-densities.ts";

const SLOW = { timeout: 600_000 };
const widthOf = ([low, high]) => high - low;

test("a mixture that is a search comes within 5% of the true likelihood", SLOW, async () => {
  const search = SEARCHES["2 dimensions, a shift"];
  const [s, b, , { systematics }] = cardsOf(search, 50_000);
  const likelihoods = { l: {}, asked: { observable: "plain" } };
  const { l, l_fit, asked_fit, z } = await runCards(
    textOf([
      s,
      b,
      { mixture: "mix", components: { s: "mu * yield", b: "yield" }, free: { mu: [-2, 2] }, method: "network" },
      ...Object.entries(likelihoods).flatMap(([name, keys]) => [
        { likelihood: name, mixture: "mix", systematics, ...keys },
        { fit: `${name}_fit`, likelihood: name, expected: { mu: 0 }, method: "asymptotic" },
      ]),
      { significance: "z", likelihood: "l", method: "asymptotic", needed_luminosity: false },
    ]),
  );
  const truth = truthOf(search, 15_000);
  expect(l.observable.chosen).toBe("efficient");
  expect(Math.abs(l_fit.interval95.mu[1] / truth.limit - 1)).toBeLessThan(0.05);
  expect(Math.abs(z.discovery / truth.discovery - 1)).toBeLessThan(0.05);
  expect(z.plain.discovery).toBeLessThan(z.discovery);
  expect(l_fit.plain.interval95.mu[1]).toBeCloseTo(asked_fit.interval95.mu[1], 3);
});

test("a morphing of one reweighted sample measures a coupling that a shift imitates", SLOW, async () => {
  // The density is φ(x) (1 + g t)² with t = (x1 + x2² − 1) / 10. Moving x1 takes away the first term of t, which leaves
  // an information of N × 0.2² × Var(x2²) on g.
  const total = 20_000;
  const at = (g) => ({
    sample: `at${g + 1}`,
    from: "events",
    weight: `${total / 60_000} * (1 + ${g} * (x1 + x2**2 - 1) / 10)**2`,
  });
  const { fitted } = await runCards(
    textOf([
      { sample: "events", generate: { events: 60_000, gaussian: { mean: 0, dim: 2 } } },
      ...[-1, 0, 1].map(at),
      {
        morphing: "model",
        couplings: { polynomial: ["g"], order: 2 },
        basis: { at0: { g: -1 }, at1: { g: 0 }, at2: { g: 1 } },
        free: { g: [-1, 1] },
        features: ["x1", "x2"],
        method: "network",
      },
      {
        likelihood: "l",
        mixture: "model",
        systematics: { move: { shift: { up: { x1: "x1 + 0.1" }, down: { x1: "x1 - 0.1" } } } },
      },
      { fit: "fitted", likelihood: "l", expected: { g: 0 }, method: "asymptotic" },
    ]),
  );
  expect(fitted.observable.chosen).toBe("efficient");
  expect(widthOf(fitted.interval.g) / 2 / (1 / Math.sqrt(total * 0.2 ** 2 * 2))).toBeCloseTo(1, 1);
});
