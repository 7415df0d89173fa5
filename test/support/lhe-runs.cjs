/**
 * A run of one toy process, two leptons back to back and up to two soft jets. As in two runs of a real generator, `run`
 * changes the random numbers, the order of the record, the scale and the coupling, and nothing that a detector sees.
 */
function lheRun({ run, events = 2000, crossSectionPb = 2, hardness = 1 }) {
  let state = 12345 + 999 * run;
  const uniform = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const particle = (id, pt, phi) => {
    const eta = 4 * uniform() - 2;
    return { id, eta, momentum: [pt * Math.cos(phi), pt * Math.sin(phi), pt * Math.sinh(eta), pt * Math.cosh(eta)] };
  };
  const event = () => {
    const first = particle(11, 20 - 30 * hardness * Math.log(uniform()), 6.28 * uniform());
    const second = particle(-11, Math.hypot(first.momentum[0], first.momentum[1]), 0);
    second.momentum.splice(0, 2, -first.momentum[0], -first.momentum[1]);
    const jets = Array.from({ length: Math.floor(3 * uniform()) }, () =>
      particle(21, 10 + 40 * uniform(), 6.28 * uniform()),
    );
    const outgoing = [first, second, ...jets].sort((a, b) => (run % 2 ? a.eta - b.eta : b.eta - a.eta));
    return [
      "<event>",
      `${outgoing.length + 2} 1 1 ${91 * run} 0.0078 ${0.13 - 0.01 * run}`,
      ...[1, -1].map((side) => `${2 * side} -1 0 0 0 0 0 0 ${500 * side} 500 0 0 9`),
      ...outgoing.map(({ id, momentum }) => `${id} 1 1 2 0 0 ${momentum.map((p) => p.toFixed(6)).join(" ")} 0 0 9`),
      "</event>",
    ].join("\n");
  };
  const init = `<init>\n2212 2212 7000 7000 0 0 0 0 3 1\n${crossSectionPb} 0.01 1 1\n</init>`;
  return [
    '<LesHouchesEvents version="3.0">',
    init,
    ...Array.from({ length: events }, event),
    "</LesHouchesEvents>",
    "",
  ].join("\n");
}

module.exports = { lheRun };
