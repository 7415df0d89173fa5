# The MLL paper's Gaussians

This notebook remakes Figure 1 and the left panel of Figure 2 of Arganda, de los Rios, Perez and Sandá Seoane,
"Imposing exclusion limits on new physics with machine-learned likelihoods" (ICHEP 2022). Signal and background are
unit Gaussians centred on +0.3 and −0.3 in every dimension, so the true densities are known and can grade the method.

The paper simulates a million events of each class. With 200,000 this notebook takes under a minute; raise
`simulated` to come closer to the true densities in ten dimensions.

```mll
parameters: {dim: 2, signal_events: 500, simulated: 200000}
---
sample: signal
generate: {events: $simulated, gaussian: {mean: 0.3, dim: $dim}}
yield: $signal_events
---
sample: background
generate: {events: $simulated, gaussian: {mean: -0.3, dim: $dim}}
yield: 50000
```

## Figure 1, left: the score

Boosted trees learn the score o(x) of Eq. (5). The first plot below shows it for signal and for background.

```mll
classifier: bdt
signal: signal
background: background
method: trees
```

## From the score to a significance

The densities of the score replace those of the events, as in Eq. (6). The paper's significance is Eq. (9), shown
here as "paper's rule". Its table lists the simpler methods that the paper compares with.

```mll
likelihood: mll
classifier: bdt
---
significance: z
likelihood: mll
```

## Figure 1, right: against the signal's yield

A `scan` repeats a card with other values of the parameters. A yield changes no shape, so the classifier is reused.
In two dimensions MLL, the true densities and the binned features all agree, and all beat S/√B.

```mll
scan: figure_1
of: z
over: {signal_events: [50, 125, 250, 375, 500, 1250, 2500, 3750]}
```

## Figure 2, left: against the dimension

Each dimension needs its own classifier. Binning the features stops at three dimensions, while MLL follows the true
densities to ten. Cuts at the working points 0.25, 0.5 and 0.75 fall ever further behind.

```mll
scan: figure_2
of: z
over: {dim: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]}
```

The exact values are 2.659, 3.162, 3.740, 4.388, 5.096, 5.853, 6.644, 7.458, 8.285 and 9.115.

## Other estimates of the densities

The paper bins o(x), and suggests a kernel density estimate as the next step. MLL's default cells follow the logit
instead, which matters once the classes are well separated: set `dim` to 10, and ten equal bins keep only 78% of the
significance.

```mll
likelihood: ten_bins
classifier: bdt
density: {bins: 10}
---
likelihood: kernel
classifier: bdt
density: kde
---
significance: z_ten_bins
likelihood: ten_bins
---
significance: z_kernel
likelihood: kernel
```

```mll
style: labels
labels: {signal_events: Expected signal events ⟨S⟩, dim: Dimension}
```
