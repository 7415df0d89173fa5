import { notebookOf } from "./cli.ts";

/** A notebook whose scan "all" trains a classifier for each `shift`, and shares it between values of `events`. */
export const gaussianScan = ({ simulated, dim, over }) =>
  notebookOf(`parameters: {events: 50, shift: 0.5}
---
sample: s
generate: {events: ${simulated}, gaussian: {mean: $shift, dim: ${dim}}}
yield: $events
---
sample: b
generate: {events: ${simulated}, gaussian: {mean: 0, dim: ${dim}}}
yield: 5000
---
classifier: c
signal: s
background: b
method: trees
---
likelihood: l
classifier: c
---
limit: mu
likelihood: l
---
scan: all
of: mu
over: ${JSON.stringify(over)}`);
