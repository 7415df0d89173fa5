# A first limit: two Gaussians

The toy model of Arganda, de los Rios, Perez and Sandá Seoane (ICHEP 2022). Signal and background are unit Gaussians
in two dimensions, centred on +0.3 and −0.3, and the experiment expects 500 signal events among 50,000 of background.
Press **Run All**, or type `mll run gaussians.mll`.

## The events

`events` is how many to simulate, and `yield` how many the experiment expects.

```mll
parameters: {signal_events: 500}
---
sample: signal
generate: {events: 200000, gaussian: {mean: 0.3, dim: 2}}
yield: $signal_events
---
sample: background
generate: {events: 200000, gaussian: {mean: -0.3, dim: 2}}
yield: 50000
```

## The classifier

It learns a score o(x) that tells the two apart. Every event is scored by a model that never saw it.

```mll
classifier: bdt
signal: signal
background: background
method: trees
```

## The likelihood

The densities of the score take the place of the unknown densities of the events. No cut is made, so every event
counts by how much it looks like signal.

```mll
likelihood: search
classifier: bdt
```

## The results

Counting all events gives S/√B = 2.24. The true densities give an exclusion significance of 3.16, which no method can
beat, and a median 95% CLs limit of μ < 0.617.

```mll
significance: z
likelihood: search
---
limit: mu95
likelihood: search
```

Now change `signal_events` and run again. A yield changes no shape, so nothing is retrained.
