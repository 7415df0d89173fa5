// Writes the LHE files in this folder: e⁺e⁻ → γγγ at leading order. Usage: node generate.js
import fs from "node:fs";
import { gzipSync } from "node:zlib";

const ROOT_S = 10.58; // GeV
const ALPHA = 1 / 137.036;
const PB_GEV2 = 0.3893794e9; // (ħc)²
const RESONANCE = { pdgId: 36, mass: 6, width: 0.3, crossSectionPb: 1 };
const ACCEPTANCE = { energy: 0.5, cosTheta: 0.85 };

let state = 1;

/** A counter, mixed by MurmurHash3's finaliser. */
function uniform() {
  state = (state + 0x9e3779b9) | 0;
  let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32;
}

// A four-momentum is [px, py, pz, E].
const beams = [1, -1].map((side) => [0, 0, (side * ROOT_S) / 2, ROOT_S / 2]);
const dot = (p, q) => p[3] * q[3] - p[0] * q[0] - p[1] * q[1] - p[2] * q[2];

function photon(energy) {
  const [cos, phi] = [2 * uniform() - 1, 2 * Math.PI * uniform()];
  const sin = Math.sqrt(1 - cos * cos);
  return [sin * Math.cos(phi), sin * Math.sin(phi), cos, 1].map((component) => energy * component);
}

/** A photon that recoils against a pair of this mass, all isotropic. */
function threePhotons(mass) {
  const recoil = photon((ROOT_S ** 2 - mass ** 2) / (2 * ROOT_S));
  const pair = [-recoil[0], -recoil[1], -recoil[2], ROOT_S - recoil[3]];
  const atRest = photon(mass / 2);
  const energy = (2 * pair[3] * atRest[3] - dot(pair, atRest)) / mass;
  const along = (atRest[3] + energy) / (pair[3] + mass);
  const first = [0, 1, 2].map((axis) => atRest[axis] + along * pair[axis]).concat(energy);
  return { pair, photons: [recoil, first, pair.map((component, axis) => component - first[axis])] };
}

const isSeen = ({ photons }) =>
  photons.every(([, , pz, energy]) => energy > ACCEPTANCE.energy && Math.abs(pz) < ACCEPTANCE.cosTheta * energy);

/** A point of phase space, weighted so that the mean weight is the cross-section in pb within the acceptance. */
function qedPoint() {
  const share = uniform();
  const point = threePhotons(ROOT_S * Math.sqrt(share));
  if (!isSeen(point)) return { ...point, weight: 0 };
  const products = point.photons.map((k) => beams.map((beam) => dot(beam, k)));
  const numerator = products.reduce((sum, [a, b]) => sum + a * b * (a * a + b * b), 0);
  const denominator = products.reduce((product, [a, b]) => product * a * b, 1);
  // The spin-averaged squared amplitude for massless electrons.
  const amplitude = (2 * (4 * Math.PI * ALPHA) ** 3 * dot(...beams) * numerator) / denominator;
  const volume = (ROOT_S ** 2 * (1 - share)) / (128 * Math.PI ** 3);
  const [flux, identicalPhotons] = [2 * ROOT_S ** 2, 6];
  return { ...point, weight: (PB_GEV2 * amplitude * volume) / (flux * identicalPhotons) };
}

/** e⁺e⁻ → γa goes as (1 − m²/s)³ (1 + cos²θ), and the mass of a → γγ follows a Breit–Wigner curve. */
function resonancePoint() {
  const { mass, width } = RESONANCE;
  const massSquared = mass ** 2 + mass * width * Math.tan(Math.PI * (uniform() - 0.5));
  if (massSquared <= 0 || massSquared >= ROOT_S ** 2) return { weight: 0 };
  const point = threePhotons(Math.sqrt(massSquared));
  const [, , pz, energy] = point.photons[0];
  return { ...point, weight: (1 - massSquared / ROOT_S ** 2) ** 3 * (1 + (pz / energy) ** 2) };
}

/** Unweighted events by hit or miss, and the mean weight of the points with its error. */
function unweight(draw, count) {
  const weights = Array.from({ length: 200_000 }, () => draw().weight);
  const mean = weights.reduce((sum, weight) => sum + weight) / weights.length;
  const error = Math.sqrt(weights.reduce((sum, weight) => sum + (weight - mean) ** 2, 0)) / weights.length;
  const ceiling = 1.2 * weights.reduce((most, weight) => Math.max(most, weight));
  const events = [];
  while (events.length < count) {
    const point = draw();
    if (point.weight > ceiling * uniform()) events.push(point);
  }
  return { events, mean, error };
}

function eventBlock({ pair, photons }, weight, resonant) {
  const line = (id, status, mothers, momentum, mass = 0) =>
    `${id} ${status} ${mothers} 0 0 ${[...momentum, mass].map((value) => Number(value.toFixed(4))).join(" ")} 0 9`;
  const lines = [
    line(11, -1, "0 0", beams[0]),
    line(-11, -1, "0 0", beams[1]),
    ...(resonant ? [line(RESONANCE.pdgId, 2, "1 2", pair, Math.sqrt(dot(pair, pair)))] : []),
    ...photons.map((momentum, index) => line(22, 1, resonant && index > 0 ? "3 3" : "1 2", momentum)),
  ];
  return `<event>\n${lines.length} 1 ${weight} ${ROOT_S} ${ALPHA.toFixed(7)} 0\n${lines.join("\n")}\n</event>\n`;
}

function write(name, { events, mean, error }, resonant) {
  const [pb, errorPb] = [mean, error].map((value) => value.toExponential(5));
  const init = `<init>\n11 -11 ${ROOT_S / 2} ${ROOT_S / 2} 0 0 0 0 4 1\n${pb} ${errorPb} ${pb} 1\n</init>\n`;
  const blocks = events.map((event) => eventBlock(event, pb, resonant)).join("");
  const text = `<LesHouchesEvents version="3.0">\n${init}${blocks}</LesHouchesEvents>\n`;
  fs.writeFileSync(new URL(`${name}.lhe.gz`, import.meta.url), gzipSync(text, { level: 9 }));
}

for (const run of [1, 2]) write(`qed_run${run}`, unweight(qedPoint, 6000), false);
write("resonance", { ...unweight(resonancePoint, 4000), mean: RESONANCE.crossSectionPb, error: 0 }, true);
