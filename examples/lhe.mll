# From LHE files to a limit

A search for a broad resonance that decays to two photons, in e⁺e⁻ → γγγ at 10.58 GeV. The files are as an event
generator leaves them, and nothing is converted. To see what one holds, type
`mll inspect data/triphoton/resonance.lhe.gz`.

## The events

An LHE file brings its own cross-section, so the luminosity is all that a yield needs. The two QED files are two runs
of one process: together they give more events, and the same cross-section.

`particles.e` is a list with a value for each particle of an event, and status 1 picks the final state. The cut is
the acceptance of the detector.

```mll
parameters: {luminosity: 0.05 /fb}
---
sample: resonance
file: data/triphoton/resonance.lhe.gz
define:
  energies: sort(particles.e[particles.status == 1])
  cosines: abs(particles.pz / particles.e)[particles.status == 1]
cut: min(energies) > 0.5 and max(cosines) < 0.85
---
sample: qed
file: data/triphoton/qed_run*.lhe.gz
define:
  energies: sort(particles.e[particles.status == 1])
  cosines: abs(particles.pz / particles.e)[particles.status == 1]
cut: min(energies) > 0.5 and max(cosines) < 0.85
```

## A look at them

A photon of energy E recoils against a pair of mass √(s − 2√s E). With an entry for each of the three photons, the
resonance stands out at 6 GeV.

```mll
histogram: pair_mass
of: sqrt(abs(10.58**2 - 2 * 10.58 * energies))
background: qed
signal: resonance
magnify: 10
label: m(γγ) [GeV]
```

## The limit

The classifier learns which photon is the recoil, and adds what the angles say.

```mll
classifier: bdt
signal: resonance
background: qed
features:
  - energies[0]
  - energies[1]
  - energies[2]
  - max(cosines)
method: trees
---
likelihood: search
classifier: bdt
---
limit: mu95
likelihood: search
```

The signal file states σ × BR = 1 pb, so the limit on μ is also the limit on σ × BR in picobarns.
