# A search for sleptons, from Delphes files to an exclusion contour

Sleptons are made in pairs, and each decays to a lepton and an invisible neutralino. This notebook looks for them in events
with two leptons and missing momentum, in 139 fb⁻¹ at 13 TeV. The events come from Pythia and Delphes (see
`data/sleptons/README.md`). Press **Run All**, or type `mll run search.mll`.

## Objects and cuts

The selection is written once, for all the samples. The stransverse mass, `mt2`, ends near 80 GeV when both leptons come
from W bosons, and goes much higher for the signal.

```mll
parameters: {luminosity: 139 /fb, slepton: 500, neutralino: 100, xsec: 0.74316 fb}
---
selection: two_leptons
define:
  both: concat(Electron, Muon)
  leptons: both[both.pt > 25 and abs(both.eta) < 2.5]
  jets: Jet[Jet.pt > 30 and abs(Jet.eta) < 2.5 and min_dr(Jet, leptons) > 0.4]
  b_jets: count(bit(jets.BTag, 0))
  pair: leptons[0] + leptons[1]
  stransverse: mt2(leptons[0], leptons[1], MissingET, 0)
cut:
  two leptons: count(leptons) == 2 and pair.charge == 0
  same flavour: leptons[0].collection == leptons[1].collection
  above the Z: pair.mass > 110
  missing momentum: MissingET.MET > 100
  at most one jet: count(jets) <= 1
  stransverse mass: stransverse > 90
```

## Samples

The files are skimmed, so `sum_of_weights` says where they keep the sum from before the skim. The signal's file follows
the two masses.

```mll
sample: sleptons
selection: two_leptons
file: data/sleptons/sleptons_${slepton}_$neutralino.root
sum_of_weights: {tree: Run, branch: SumOfWeights}
cross_section: $xsec
---
sample: standard_model
selection: two_leptons
sum_of_weights: {tree: Run, branch: SumOfWeights}
processes:
  WW: {file: data/sleptons/ww.root, cross_section: 3007 fb}
  WZ: {file: data/sleptons/wz.root, cross_section: 511 fb}
  ZZ: {file: data/sleptons/zz.root, cross_section: 655.8 fb}
  top: {file: data/sleptons/top.root, cross_section: 23823 fb}
---
{cutflow: cuts, signal: sleptons, background: standard_model}
---
histogram: spectrum
of: stransverse
signal: sleptons
background: standard_model
bins: [90, 100, 120, 140, 170, 200, 250, 300, 400, 500]
overflow: true
log_y: true
```

## Systematics

A shift of the jets' energy also moves the missing momentum, and events can cross the cuts. The theory errors come from
the alternative weights in the files. The rate of top pairs is left free, for a control region to measure.

```mll
systematics: common
effects:
  luminosity: {rate: 1.7%}
  jet_energy_scale:
    shift:
      up:
        Jet.PT: 1.03 * Jet.PT
        MissingET.MET: (MissingET - 0.03 * sum(Jet)).pt
        MissingET.Phi: (MissingET - 0.03 * sum(Jet)).phi
  scales: {samples: [WW, WZ, ZZ], envelope: "Weight.Weight[1:7]"}
  shower: {factor: {up: "Weight.Weight[7] / Event.Weight"}}
  pdf: {samples: background, envelope: "Weight.Weight[8:11]"}
  top_rate: {samples: top, free: true}
```

## The limit

One classifier learns the signal `across` the whole grid of masses. Its score is fitted in the signal region, which has no
b-tagged jet, together with the control region, which has at least one. Two settings only keep this example quick:
`observable: plain` skips the trial of a score that allows for the systematics, and `toys` is a fifth of the default.

```mll
classifier: model
signal: sleptons
background: standard_model
features: [stransverse, MissingET.MET, pair.mass, pair.pt, max(leptons.pt), min(leptons.pt), count(jets),
  "abs(dphi(pair, MissingET))", "abs(leptons[0].eta - leptons[1].eta)"]
across: data/sleptons/grid.csv
---
{likelihood: signal_region, classifier: model, cut: b_jets == 0, systematics: common, observable: plain}
---
{histogram: top_pairs, of: b_jets, bins: [0.5, 1.5], signal: sleptons, background: standard_model}
---
{likelihood: control_region, histogram: top_pairs, cut: b_jets > 0, systematics: common}
---
{likelihood: search, combine: [signal_region, control_region]}
---
{limit: learned, likelihood: search, toys: 2000}
```

For comparison, here is the usual analysis. It fits the histogram of the stransverse mass, with the same control region and
the same systematics.

```mll
{likelihood: binned_region, histogram: spectrum, cut: b_jets == 0, systematics: common}
---
{likelihood: binned_search, combine: [binned_region, control_region]}
---
{limit: binned, likelihood: binned_search, toys: 2000}
```

## The exclusion contour

```mll
scan: plane
of: [learned, binned]
points: data/sleptons/grid.csv
---
style: paper
heading: \sqrt{s} = 13 TeV, 139 fb^{-1}
labels: {slepton: "Slepton mass [GeV]", neutralino: "Neutralino mass [GeV]", stransverse: "m_{T2} [GeV]",
  learned: Classifier, binned: "m_{T2} histogram"}
```
