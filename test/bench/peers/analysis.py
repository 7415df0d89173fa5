"""From files to the median exclusion significance, with the XGBoost settings of Arganda et al. and binned toys.

Usage: analysis.py make EVENTS, or analysis.py split|cross EVENTS SIGNAL_YIELD BACKGROUND_YIELD
"""
import json
import os
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

MEANS = {"signal": 0.3, "background": -0.3}
FEATURES, BINS, LEAST_EVENTS, TOYS = 10, 64, 10, 10_000
EVENTS = int(sys.argv[2])
random = np.random.default_rng(1)


def make():
    for role, mean in MEANS.items():
        if not os.path.exists(f"analysis-{EVENTS}-{role}.parquet"):
            x = mean + random.standard_normal((FEATURES, EVENTS), dtype=np.float32)
            table = pa.table({f"x{i + 1}": values for i, values in enumerate(x)})
            pq.write_table(table, f"analysis-{EVENTS}-{role}.parquet")


def held_out_logits(seen, held_out):
    """Trains on 80% of the events `seen` of each class, stops early on the rest, and scores those held out."""
    import xgboost

    training, validation = zip(*(np.split(x, [len(x) * 4 // 5]) for x in seen))

    def matrix(parts, reference=None):
        labels = np.repeat([1, 0], [len(part) for part in parts])
        return xgboost.QuantileDMatrix(np.concatenate(parts), labels, ref=reference)

    data = matrix(training)
    settings = dict(objective="binary:logistic", tree_method="hist", max_depth=5, eta=0.1)
    stopping = dict(evals=[(matrix(validation, data), "validation")], early_stopping_rounds=50, verbose_eval=False)
    model = xgboost.train(settings, data, 500, **stopping)
    trees = (0, model.best_iteration + 1)
    return [model.inplace_predict(x, predict_type="margin", iteration_range=trees) for x in held_out]


def logits_of(cross_fit):
    """Each class is halved. One half scores the other and, to cross-fit, the other way round as well."""
    tables = [pq.read_table(f"analysis-{EVENTS}-{role}.parquet") for role in MEANS]
    classes = [np.column_stack([column.to_numpy() for column in table.columns]) for table in tables]
    first, second = zip(*(np.array_split(x, 2) for x in classes))
    passes = [(first, second), (second, first)] if cross_fit else [(first, second)]
    return [np.concatenate(parts) for parts in zip(*(held_out_logits(*halves) for halves in passes))]


def bins(logits, yields):
    """Equal bins of the logit, merged from the top until each holds enough simulated background."""
    edges = np.linspace(min(x.min() for x in logits), max(x.max() for x in logits), BINS + 1)
    counts = [np.histogram(x, edges)[0][::-1] for x in logits]
    starts, held = [0], 0
    for bin, count in enumerate(counts[1]):
        held += count
        if held >= LEAST_EVENTS:
            starts, held = starts + [bin + 1], 0
    return [np.add.reduceat(count, starts[:-1]) * (total / count.sum()) for count, total in zip(counts, yields)]


def exclusion(signal, background):
    """The root of the median test statistic for mu = 1 in background-only toys, all fitted at once."""
    counts = random.poisson(background, (TOYS, len(background)))
    mu = np.zeros((TOYS, 1))
    for _ in range(10):
        share = signal / (mu * signal + background)
        slope = (counts * share).sum(1, keepdims=True) - signal.sum()
        mu = np.clip(mu + slope / (counts * share**2).sum(1, keepdims=True), 0, 1)
    fitted, tested = mu * signal + background, signal + background
    return float(np.sqrt(np.median(2 * (counts * np.log(fitted / tested) - fitted + tested).sum(1))))


if sys.argv[1] == "make":
    make()
else:
    print(json.dumps({"z": exclusion(*bins(logits_of(sys.argv[1] == "cross"), map(float, sys.argv[3:])))}))
