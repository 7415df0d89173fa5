import { randomStream } from "../../src/runtime/random.ts";

// Small notebooks that use every kind of card. `pick(name, …values)` marks something that an edit may change, and any
// choice of values gives a notebook that runs. A key whose value is undefined is left out.

/** Events with two features, a weight, a scale factor and a column that nothing reads. */
function table(name, { events, mean, spare = 0 }) {
  const random = randomStream(1, name);
  const row = () => [
    mean + random.normal(),
    random.normal(),
    0.5 + random.uniform(),
    0.9 + random.uniform() / 5,
    spare,
  ];
  return `x1,x2,w,sf,spare\n${Array.from({ length: events }, () => `${row().join(",")}\n`).join("")}`;
}

const lhe = (crossSection, mean) => {
  const random = randomStream(1, "lhe");
  const event = () => {
    const [px, py] = [mean + random.normal(), random.normal()];
    return `<event>\n1 1 ${crossSection} 91 0.0078 0.118\n11 1 0 0 0 0 ${px} ${py} 0 ${Math.hypot(px, py)} 0 0 9\n</event>\n`;
  };
  const init = `2212 2212 6500 6500 0 0 0 0 -4 1\n${crossSection} 0 1 1`;
  return `<LesHouchesEvents version="3.0">\n<init>\n${init}\n</init>\n${Array.from({ length: 300 }, event).join("")}</LesHouchesEvents>\n`;
};

const gaussian = (events, mean, covariance) => ({ events, gaussian: { mean, covariance } });

const training = (pick, card) => ({
  features: pick(`${card}.features`, ["x1", "y"], ["y", "x1"], ["x1"], ["x1", "x2"]),
  folds: pick(`${card}.folds`, 2, 3),
  ensemble: pick(`${card}.ensemble`, undefined, 2),
  learning_rate: pick(`${card}.learning_rate`, 0.3, 0.2),
  early_stopping: pick(`${card}.early_stopping`, undefined, false, 2),
  ...pick(
    `${card}.method`,
    { method: "trees", trees: 4, depth: 2 },
    { method: "trees", trees: 6, depth: 2 },
    { method: "trees", trees: 4, depth: 3 },
    { method: "network", layers: [4], epochs: 2 },
    { method: "network", layers: [6], epochs: 2 },
    { method: "network", layers: [4], epochs: 3 },
  ),
});

/** From files and generators to a limit, with every kind of systematic. */
export function search(pick) {
  const [signal, top, classifier, likelihood, systematic] = ["signal", "top", "bdt", "search", "energy"].map((name) =>
    pick(`name of ${name}`, name, `${name}_2`),
  );
  const define = (card) => ({
    jes: pick(`${card}.jes`, 0.1, 0.4, "$jes"),
    y: pick(`${card}.y`, "x2", "x2 + x1 / 2"),
    tilt: pick(`${card}.tilt`, "1.1", "1 + x1**2 / 10"),
    region: pick(`${card}.region`, "x2 > -1", "y > -1", "x2 > -2"),
    ...pick(`${card}.unused`, {}, { unused: "x1 * x2" }),
  });
  const topFile = pick("name of a file", "top/a.csv", "top/b.csv");
  const files = {
    [topFile]: table("top", { events: 500, mean: pick("top file", 0, 0.2), spare: pick("unread column", 0, 1) }),
    ...pick("a further file", {}, { "top/c.csv": table("more", { events: 100, mean: 0 }) }),
    "other.csv": table("other", { events: 400, mean: pick("replacement file", 0.1, 0.3) }),
    "data.csv": table("data", { events: pick("data file", 150, 160), mean: 0 }),
    "z.lhe": lhe(pick("LHE cross-section", 0.004, 0.005), pick("LHE events", -0.5, -0.3)),
  };
  const overrides = pick("overrides", {}, { luminosity: "12 /fb" }, { mean: 2 }, { jes: 0.5 });
  // Data cannot follow another luminosity.
  const data = overrides.luminosity ? undefined : "data";
  const topRate = pick("top.rate", { cross_section: "10 fb" }, { cross_section: "12 fb" }, { yield: 100 });
  const cards = [
    {
      parameters: {
        luminosity: pick("luminosity", "10 /fb", "11 /fb"),
        mean: pick("parameter of a generator", 1, 1.5),
        events: pick("parameter of a yield", 20, 30),
        jes: pick("parameter of a definition", 0.2, 0.3),
      },
    },
    {
      sample: signal,
      generate: gaussian(pick("signal.events", 500, 600), ["$mean", 0], pick("signal.covariance", 1, 1.2)),
      define: define("signal"),
      cut: pick("signal.cut", undefined, "x1 > -1", { first: "x1 > -1" }, { second: "x1 > -1" }, "x1 > jes - 1"),
      weight: pick("signal.weight", undefined, "tilt"),
      yield: pick("signal.yield", "$events", 25),
    },
    {
      sample: "whole",
      file: pick("whole.file", "top/*.csv", topFile),
      define: define("whole"),
      layout: pick(
        "whole.layout",
        undefined,
        { header: 1, names: ["x2", "x1", "w", "sf", "spare"] },
        { first_row: 50 },
      ),
      weight: pick("whole.weight", "w", "sf", "w * sf"),
      generator_weight: pick("whole.generator_weight", "w", "1"),
      sum_of_weights: "cross_section" in topRate ? pick("whole.sum_of_weights", undefined, 700, 900) : undefined,
      k_factor: "cross_section" in topRate ? pick("whole.k_factor", undefined, 1.2) : undefined,
      ...topRate,
    },
    {
      sample: top,
      from: "whole",
      cut: pick("top.cut", undefined, "y < 2"),
      weight: pick("top.weight", undefined, "sf"),
      reuse: pick("top.reuse", undefined, true),
      define: pick("top.define", undefined, { jes: "2 * jes" }),
    },
    {
      sample: "z",
      file: "z.lhe",
      define: { x1: "sum(particles.px)", x2: pick("z.x2", "sum(particles.py)", "-sum(particles.py)"), ...define("z") },
      cross_section: pick("z.cross_section", undefined, "3 fb"),
    },
    { selection: "shared", define: define("other"), cut: pick("shared.cut", undefined, { tail: "y < 2" }, "y < 1.5") },
    { sample: "other", file: "other.csv", selection: "shared", yield: pick("other.yield", 100, 110) },
    {
      sample: "table",
      selection: pick("table.selection", "shared", undefined),
      keep: pick("table.keep", undefined, ["x1"]),
      processes: { row: { file: "other.csv", weight: pick("row.weight", 0.5, 0.6) } },
    },
    { cutflow: "flow", signal, background: pick("flow.background", "table", [top, "z"]) },
    { sample: "data", file: "data.csv", define: define("data"), cut: pick("data.cut", undefined, "x1 < 2") },
    {
      histogram: "plot",
      of: pick("plot.of", "x1", "y"),
      signal: pick("plot.signal", signal, undefined),
      background: pick("plot.background", [top, "z"], ["z", top]),
      observed: pick("plot.observed", data, undefined),
      bins: pick("plot.bins", 5, 8),
      range: pick("plot.range", undefined, [-1, 1]),
      overflow: pick("plot.overflow", false, true),
      shapes: pick("plot.shapes", undefined, true),
      magnify: pick("plot.magnify", 1, 10),
      label: pick("plot.label", undefined, "x"),
      log_y: pick("plot.log_y", undefined, true),
    },
    {
      classifier,
      signal,
      background: pick("classifier.background", [top, "z"], ["z", top], [top]),
      ...pick("classifier.score", training(pick, "classifier"), { score: "x1" }, { score: "x1 + y" }),
    },
    {
      likelihood,
      classifier,
      density: pick("search.density", undefined, "adaptive", { bins: 6 }, { bins: 8 }, "kde"),
      observable: pick("search.observable", undefined, "plain", "efficient"),
      observed: pick("search.observed", undefined, data),
      cut: pick("search.cut", "region", undefined, "x1 > -1"),
      profile_simulation: pick("search.profile_simulation", undefined, true),
      systematics: {
        [systematic]: {
          samples: pick("shift.samples", undefined, "signal", top),
          shift: {
            up: pick("shift.up", { x1: "x1 + jes" }, { x1: "x1 + 0.1" }, { y: "y + jes" }, { jes: "3 * jes" }),
            down: pick("shift.down", undefined, { x1: "x1 - jes" }),
          },
        },
        weights: {
          samples: "background",
          factor: { up: pick("factor.up", "tilt", 1.2), down: pick("factor.down", undefined, 0.9) },
        },
        rate: { samples: top, ...pick("rate", { rate: "5%" }, { rate: "20%" }, { free: true }) },
        ...pick("replace", { model: { samples: top, replace: { up: "other" } } }, {}),
      },
    },
    {
      systematics: "common",
      effects: {
        scale: {
          samples: top,
          envelope: ["tilt", pick("envelope", 0.9, 0.8)],
          shape_only: pick("shape_only", undefined, true),
        },
        pdf: {
          samples: "background",
          ...pick(
            "pdf",
            { replicas: ["tilt", 1, 0.95] },
            { hessian: ["tilt", 0.95] },
            { hessian: ["tilt", 0.95], pairs: true, level: "90%" },
          ),
          central: pick("pdf.central", undefined, 1.01),
          split: pick("pdf.split", undefined, true),
        },
      },
    },
    { likelihood: "binned", histogram: "plot", cut: pick("binned.cut", undefined, "x2 > -1"), systematics: "common" },
    { limit: "mu", likelihood, method: "asymptotic", level: pick("mu.level", 0.95, 0.9) },
    { significance: "sigma", likelihood, method: "asymptotic", mu: pick("sigma.mu", 1, 2), needed_luminosity: false },
    { classifier: "plain", signal, background: "z", method: "trees", trees: 2, features: "x1" },
    { likelihood: "simple", classifier: "plain" },
    { limit: "spread", likelihood: "simple", method: "asymptotic", seeds: pick("spread.seeds", undefined, 2, 3) },
    {
      selection: "loose",
      define: { r: pick("loose.define", "hypot(x1, x2)", "abs(x1)") },
      cut: { wide: pick("loose.cut", "r < 3", "r < 2") },
    },
    {
      selection: "tight",
      from: "loose",
      cut: { [pick("name of a cut", "high", "upper")]: pick("tight.cut", "x1 > -1", "x1 > 0") },
    },
    { sample: "chosen", file: "other.csv", selection: pick("chosen.selection", "tight", "loose"), yield: 50 },
    { cutflow: "cuts", ...pick("cuts.role", { background: "chosen" }, { signal: "chosen" }) },
    {
      sample: "summed",
      selection: "loose",
      processes: {
        [pick("name of a process", "light", "soft")]: {
          file: "other.csv",
          cross_section: pick("light.cross_section", "1 fb", "2 fb"),
        },
        heavy: { file: topFile, yield: 20 },
      },
    },
    { cutflow: "by_process", background: "summed" },
    {
      style: "paper",
      heading: pick("heading", "A", "B"),
      labels: pick("labels", undefined, { z: "Z" }),
      hide: pick("hide", undefined, "Expected"),
    },
  ];
  return { cards, files, overrides };
}

const workspace = (signal, observed) => {
  const measurement = (name, poi) => ({ name, config: { poi, parameters: [] } });
  const sample = (name, data, factor) => ({
    name,
    data,
    modifiers: [{ name: factor, type: "normfactor", data: null }],
  });
  return JSON.stringify({
    version: "1.0.0",
    channels: [
      { name: "bins", samples: [sample("first", [signal, 2, 0], "mu"), sample("second", [20, 30, 40], "nu")] },
    ],
    observations: [{ name: "bins", data: [observed, 30, 41] }],
    measurements: [measurement("of mu", "mu"), measurement("of nu", "nu")],
  });
};

/** Counts, a workspace, their combination, and scans of them and of a classifier. */
export function scans(pick) {
  const mass = pick("name of a parameter", "mass", "m");
  const files = {
    "workspace.json": workspace(pick("workspace signal", 5, 6), pick("workspace data", 21, 25)),
    "points.csv": `mass,m,note\n${pick("table of points", "1,1,0\n2,2,0", "1,1,0\n3,3,0", "1,2,0\n2,4,0")}\n`,
    "curve.csv": pick("overlay file", "x,y\n1,1\n2,2\n", "x,y\n1,1\n2,3\n"),
  };
  const counts = (card) => ({
    signal: [pick(`${card}.signal`, `$${mass}`, 4), "$events"],
    background: [pick(`${card}.background`, 30, 40), 20],
    background_error: pick(`${card}.background_error`, undefined, [3, 2]),
    observed: [pick(`${card}.observed`, 31, 36), 19],
  });
  const cards = [
    {
      parameters: {
        luminosity: pick("luminosity", "10 /fb", "11 /fb"),
        [mass]: pick("scanned parameter", 1, 2),
        events: pick("other parameter", 5, 6),
        ...pick("unused parameter", {}, { note: 1 }, { note: 2 }),
      },
    },
    { likelihood: "first", counts: counts("first"), systematics: { shared: { rate: pick("first.rate", "5%", "9%") } } },
    {
      likelihood: "second",
      counts: counts("second"),
      systematics: { [pick("correlation", "shared", "own")]: { rate: "5%" } },
    },
    { likelihood: "published", workspace: "workspace.json", measurement: pick("measurement", undefined, "of nu") },
    { likelihood: "both", combine: pick("combine", ["first", "second"], ["second", "first"]) },
    { limit: "mu", likelihood: pick("mu.likelihood", "both", "first"), method: "asymptotic" },
    { limit: "reproduced", likelihood: "published", method: "asymptotic" },
    { likelihood: "few", counts: { signal: [3, 1], background: [pick("few.background", 1, 2), 4] } },
    {
      significance: "sigma",
      likelihood: "few",
      ...pick(
        "toys",
        { method: "toys", toys: 1000 },
        { method: "toys", toys: 2000 },
        { method: "asymptotic", needed_luminosity: true },
      ),
    },
    {
      scan: "reach",
      of: pick("reach.of", "mu", ["mu", "first"]),
      ...pick(
        "reach.points",
        { points: "points.csv" },
        { points: [{ [mass]: 1 }, { events: 7 }] },
        { over: { [mass]: [1, 2, 3] } },
        { over: { [mass]: { from: 1, to: 4, steps: 3 } } },
        { over: { [mass]: { from: 1, to: 4, steps: 3, log: true } } },
        { over: { [mass]: [1, 2], events: [4, 5, 6] }, band: "events" },
        { over: { [mass]: [1, 2], events: [4, 5, 6] }, along: "events" },
      ),
      overlay: pick(
        "reach.overlay",
        { label: "A", file: "curve.csv" },
        { label: "B", file: "curve.csv" },
        { label: "A", y: 1 },
      ),
    },
    {
      sample: "s",
      generate: gaussian(400, [`$${mass}`, 0]),
      define: { jes: pick("s.jes", 0.1, 0.3) },
      yield: "$events",
    },
    { sample: "b", generate: gaussian(400, [0, 0]), cross_section: pick("b.cross_section", "5 fb", "6 fb") },
    {
      classifier: "c",
      signal: "s",
      background: "b",
      ...pick(
        "c.method",
        { score: "x1" },
        { method: "exact" },
        { method: "trees", trees: 3 },
        { method: "trees", trees: 3, across: { [mass]: [1, 2] } },
        { method: "trees", trees: 3, across: [{ [mass]: 0 }, { [mass]: 3 }] },
      ),
    },
    {
      likelihood: "l",
      classifier: "c",
      density: { bins: 6 },
      systematics: { energy: { samples: "s", shift: { up: { x1: "x1 + jes" } } } },
    },
    { significance: "z", likelihood: "l", method: "asymptotic", needed_luminosity: false },
    { scan: "growth", of: "z", over: pick("growth.over", { [mass]: [1, 2] }, { luminosity: ["10 /fb", "20 /fb"] }) },
  ];
  return { cards, files, overrides: pick("overrides", {}, { events: 8 }) };
}

/** A mixture and a morphing, with their ratios and fits. */
export function measurements(pick) {
  const peak = pick("name of a component", "peak", "bump");
  const define = (card) => ({ y: pick(`${card}.y`, "x2", "x2 + x1 / 2"), jes: pick(`${card}.jes`, 0.1, 0.3) });
  const overrides = pick("overrides", {}, { luminosity: "12 /fb" }, { share: 0.5 });
  // Data cannot follow another luminosity.
  const data = overrides.luminosity ? { truth: { c: 0.1 }, events: 100 } : { observed: "data" };
  const files = {
    "data.csv": table("data", { events: pick("data file", 100, 110), mean: 0.2 }),
    "basis.csv": table("basis", { events: 500, mean: pick("basis file", 0, 0.2) }),
  };
  const basis = (name, c) => ({
    sample: name,
    file: "basis.csv",
    define: define("basis"),
    weight: `${pick("basis weights", 0.2, 0.22)} * (1 + (${c}) * x1 / 4)**2`,
  });
  const cards = [
    {
      parameters: {
        luminosity: pick("luminosity", "10 /fb", "11 /fb"),
        share: pick("parameter of a weight", 0.3, 0.4),
      },
    },
    {
      sample: peak,
      generate: gaussian(pick("peak.events", 400, 500), [pick("peak.mean", 2, 1.5), 0]),
      define: define("peak"),
      yield: pick("peak.yield", 10, 15),
    },
    {
      sample: "wide",
      generate: {
        events: 400,
        mixture: [1, pick("wide.mixture", 1, 2)].map((weight, mean) => ({ weight, gaussian: { mean: [0, mean] } })),
      },
      define: define("wide"),
      cross_section: pick("wide.cross_section", "5 fb", "6 fb"),
    },
    {
      sample: "low",
      generate: gaussian(400, [-0.5, 0]),
      define: define("low"),
      cut: pick("low.cut", undefined, "y > -2"),
      yield: 40,
    },
    { sample: "data", file: "data.csv", define: define("data") },
    {
      mixture: "mix",
      components: pick(
        "mix.components",
        { [peak]: "c", wide: "$share * (1 - c)", low: "(1 - $share) * (1 - c)" },
        { wide: "$share * (1 - c)", [peak]: "c", low: "(1 - $share) * (1 - c)" },
        { [peak]: "10 * c * yield", wide: "yield", low: "yield" },
      ),
      free: { c: pick("mix.free", [0, 1], [0, 0.8]) },
      pairs: pick("mix.pairs", "auto", "reference"),
      ...pick("mix.exact", training(pick, "mix"), { method: "exact" }),
    },
    {
      ratio: "r",
      mixture: "mix",
      numerator: { c: pick("r.numerator", 0.3, 0.5) },
      denominator: { c: pick("r.denominator", 0, 0.1) },
      signal: pick("r.signal", undefined, peak),
      direct: pick("r.direct", true, false),
    },
    {
      fit: "observed",
      method: "asymptotic",
      mixture: "mix",
      observed: "data",
      test: pick("observed.test", undefined, { c: 0 }),
      rate: false,
    },
    {
      fit: "drawn",
      method: "asymptotic",
      mixture: "mix",
      truth: { c: pick("drawn.truth", 0.1, 0.2) },
      events: pick("drawn.events", 100, 200),
      experiments: pick("drawn.experiments", 1, 4),
    },
    {
      likelihood: "model",
      mixture: "mix",
      rate: false,
      ...pick("model.observed", { events: 100 }, { events: 150 }, data.observed ? data : { events: 120 }),
      cut: pick("model.cut", undefined, "y > -1", "x2 > -1"),
      systematics: {
        energy: {
          samples: pick("model.samples", peak, "wide"),
          shift: { up: pick("model.shift", { x1: "x1 + jes" }, { y: "y + jes" }) },
        },
        tilt: { samples: "low", factor: { up: pick("model.factor", "1 + x1**2 / 10", "1 + jes * y**2") } },
      },
    },
    {
      fit: "projected",
      likelihood: "asimov",
      expected: { c: pick("projected.expected", 0.1, 0.2) },
      method: "asymptotic",
    },
    { likelihood: "asimov", mixture: "mix", rate: false, events: pick("asimov.events", 100, 300) },
    basis("sm", 0),
    basis("plus", 1),
    basis("minus", -1),
    {
      morphing: "eft",
      couplings: { polynomial: ["c"] },
      basis: pick(
        "eft.basis",
        { sm: { c: 0 }, plus: { c: 1 }, minus: { c: -1 } },
        { sm: { c: 0 }, plus: { c: 2 }, minus: { c: -2 } },
      ),
      free: { c: pick("eft.free", [-1, 1], [-2, 2]) },
      truncate: pick("eft.truncate", undefined, 2),
      at: pick("eft.at", undefined, { c: 0.5 }),
      background: pick("eft.background", undefined, "low"),
      ...training(pick, "eft"),
    },
    { fit: "coupling", method: "asymptotic", mixture: "eft", ...data, rate: pick("coupling.rate", undefined, false) },
    { intervals: "table", of: "coupling", linear: pick("table.linear", undefined, false) },
  ];
  return { cards, files, overrides };
}
