// A workspace with the structure of a published search for supersymmetry: 126 parameters, five control regions of one
// bin and three signal regions of three, ten samples, and for each a hundred variations, most of them tiny, idle or
// noisy. Its numbers are made up.
const SAMPLES = ["top", "single_top", "w", "diboson", "triboson", "vh", "z", "tth", "ttv", "signal"];
const FREE = { top: "mu_top", single_top: "mu_single_top", w: "mu_w", signal: "mu" };
/** The share of each background in a signal region. A control region enriches one of the first three. */
const SHARES = [0.4, 0.28, 0.2, 0.03, 0.001, 0.015, 0.004, 0.01, 0.06];
const REGIONS = [
  { name: "control_w", totals: [140], enriched: "w", signal: [0.03] },
  { name: "control_single_top", totals: [170], enriched: "single_top", signal: [0.3] },
  { name: "control_top_high", totals: [650], enriched: "top", signal: [1.5] },
  { name: "control_top_middle", totals: [480], enriched: "top", signal: [0.1] },
  { name: "control_top_low", totals: [700], enriched: "top", signal: [0.1] },
  { name: "signal_high", totals: [4, 3, 1], signal: [2.5, 3, 5] },
  { name: "signal_middle", totals: [5, 3, 1.5], signal: [0.5, 1, 2] },
  { name: "signal_low", totals: [11, 10, 7], signal: [0.3, 0.5, 1.2] },
];
/** Of the detector's systematics, the last few move events between bins, and so are large and often one-sided. */
const DETECTOR = { count: 77, withRate: 68, noisy: 14 };
const THEORY_PER_SAMPLE = { top: 6, single_top: 6, w: 6, diboson: 3, z: 4, ttv: 2, signal: 3 };

/** Park and Miller's generator. */
function uniforms(seed) {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

export function publishedLike(seed = 1) {
  const uniform = uniforms(seed);
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  /** A change up and one down, which mirror each other only in part. */
  const sides = (size, oneSided) => {
    const [odd, even] = [size * normal(), oneSided * size * normal()];
    return [even + odd, even - odd].map(Math.exp);
  };
  const shape = (name, yields, size, oneSided) => {
    const changes = yields.map(() => sides(size, oneSided));
    const [hi_data, lo_data] = [0, 1].map((side) => yields.map((events, bin) => events * changes[bin][side]));
    return { name, type: "histosys", data: { hi_data, lo_data } };
  };

  function sampleIn(region, name, yields) {
    const isControl = region.enriched !== undefined;
    const modifiers = [
      { name: `simulation_${region.name}`, type: "staterror", data: yields.map((events) => 0.25 * Math.sqrt(events)) },
      FREE[name] ? { name: FREE[name], type: "normfactor", data: null } : { name: "lumi", type: "lumi", data: null },
    ];
    for (let k = 0; k < DETECTOR.count; k++) {
      const isNoisy = k >= DETECTOR.withRate - DETECTOR.noisy && k < DETECTOR.withRate;
      const [size, oneSided] = isNoisy ? [isControl ? 0.015 : 0.06, 0.8] : [isControl ? 0.004 : 0.012, 0.2];
      modifiers.push(shape(`detector_${k}`, yields, isControl || uniform() < 0.25 ? 0 : size, oneSided));
      if (k >= DETECTOR.withRate || uniform() < 0.15) continue;
      const [hi, lo] = sides(size, oneSided);
      modifiers.push({ name: `detector_${k}`, type: "normsys", data: { hi, lo } });
    }
    for (let k = 0; k < (THEORY_PER_SAMPLE[name] ?? 0); k++) {
      modifiers.push(shape(`theory_${name}_${k}`, yields, isControl || name === "signal" ? 0.04 : 0.18, 0.2));
    }
    return { name, data: yields, modifiers };
  }

  const channels = REGIONS.map((region) => {
    const weights = SHARES.map((share, at) => share * (SAMPLES[at] === region.enriched ? 8 : 1));
    const total = weights.reduce((sum, weight) => sum + weight);
    const yieldsOf = (name, at) =>
      name === "signal"
        ? region.signal
        : region.totals.map((events) => ((events * weights[at]) / total) * Math.exp(0.2 * normal()));
    return { name: region.name, samples: SAMPLES.map((name, at) => sampleIn(region, name, yieldsOf(name, at))) };
  });
  const observations = REGIONS.map(({ name, totals }) => ({
    name,
    data: totals.map((events) => Math.max(0, Math.round(events + Math.sqrt(events) * (0.3 + 0.8 * normal())))),
  }));
  const parameters = [
    { name: "lumi", auxdata: [1], sigmas: [0.017], inits: [1], bounds: [[0.915, 1.085]], fixed: true },
    ...Object.values(FREE).map((name) => ({ name, inits: [1], bounds: [[0, 5]] })),
  ];
  return {
    version: "1.0.0",
    channels,
    observations,
    measurements: [{ name: "search", config: { poi: "mu", parameters } }],
  };
}
