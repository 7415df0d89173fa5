# Saved classifiers of format 1

Each was trained on these samples, so its AUC is that of held-out events only while they keep their folds.

```mll
sample: s
file: data/zprime/zprime_2500.parquet
---
sample: b
file: data/zprime/drellyan_1700_2500.parquet
---
classifier: auto
signal: s
background: b
load: auto.mllmodel
---
classifier: trees
signal: s
background: b
load: trees.mllmodel
---
classifier: network
signal: s
background: b
load: network.mllmodel
---
classifier: tensorflow
signal: s
background: b
load: tensorflow.mllmodel
---
classifier: score
signal: s
background: b
load: score.mllmodel
```
