// A toy of Higgs production as MadGraph would write it after reweighting in five coefficients.
const NAMES = ["cHW", "cHB", "cHWB", "cHDD", "cHbox"];

/** A small generator of its own, so that the file depends on nothing in the product. */
function uniforms(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state + 0.5) / 2 ** 32;
  };
}

/** The rate at `c` over that of the Standard Model: two amplitudes, of which only one interferes with it. */
export function relativeRate({ pt, eta, phi }, c) {
  const energy = pt / 200;
  const shared = [0.25 * energy, 0.12 * Math.cos(2 * phi), 0.15 * Math.sin(phi), 0.08 * (eta * eta - 1), 0.1];
  const apart = [0.05 * energy, 0.06 * energy, 0.03, 0.02 * eta, 0];
  const total = (parts) => parts.reduce((sum, part, at) => sum + part * (c[at] ?? 0), 0);
  return (1 + total(shared)) ** 2 + total(apart) ** 2;
}

/** The Standard Model, two steps in each coefficient, and one in each pair. */
export function quadraticPoints(count, step = 0.5) {
  const at = (...moves) => NAMES.slice(0, count).map((_, index) => step * moves.filter((one) => one === index).length);
  const indices = [...Array(count).keys()];
  return [at(), ...indices.flatMap((one) => [at(one), ...indices.slice(0, one + 1).map((other) => at(one, other))])];
}

/** The events are drawn as in the Standard Model, and weighted to `original`. The former has a cross-section of 1 pb. */
export function reweightedLhe({ events, points, original = [], card = original, seed = 1, hardness = 100 }) {
  const random = uniforms(seed);
  const drawn = Array.from({ length: events }, () => ({
    pt: 20 - hardness * Math.log(random()),
    eta: 4 * random() - 2,
    phi: Math.PI * (2 * random() - 1),
  }));
  const settings = (point) =>
    point
      .map((value, at) => [at + 1, value, original[at] ?? 0])
      .filter(([, value, orig]) => value !== orig)
      .map(([code, value, orig]) => `set param_card smeft ${code} ${value} # orig: ${orig}\n`)
      .join("");
  const block = (event) => {
    const { pt, eta, phi } = event;
    const momentum = [pt * Math.cos(phi), pt * Math.sin(phi), pt * Math.sinh(eta)];
    const numbers = [...momentum, Math.hypot(125, ...momentum), 125].map((value) => value.toExponential(8));
    const weightAt = (point) => relativeRate(event, point).toExponential(7);
    const weights = points.map((point, at) => `<wgt id='rwgt_${at + 1}'> ${weightAt(point)} </wgt>\n`);
    return `<event>\n1 1 ${weightAt(original)} 125 0.0078 0.118\n25 1 0 0 0 0 ${numbers.join(" ")} 0 9\n<rwgt>\n${weights.join("")}</rwgt>\n</event>\n`;
  };
  const crossSection = drawn.reduce((sum, event) => sum + relativeRate(event, original), 0) / events;
  const text = `<LesHouchesEvents version="3.0">
<header>
<MGRunCard>
 average = event_norm
</MGRunCard>
<slha>
BLOCK SMEFT #
${NAMES.map((name, at) => `      ${at + 1} ${(card[at] ?? 0).toExponential(6)} # ${name.toLowerCase()}`).join("\n")}
DECAY 25 4.07e-03 # wh
</slha>
<initrwgt>
<weightgroup name='mg_reweighting' weight_name_strategy='includeIdInWeightName'>
${points.map((point, at) => `<weight id='rwgt_${at + 1}'>${settings(point)}</weight>`).join("\n")}
</weightgroup>
</initrwgt>
</header>
<init>
2212 2212 6.8e3 6.8e3 0 0 0 0 -4 1
${crossSection} 1e-3 1 1
</init>
${drawn.map(block).join("")}</LesHouchesEvents>
`;
  return { text, events: drawn };
}
