"""A decomposed ratio and its fits: networks trained on half of the events, and calibrated on the other half.

Usage: ratios.py make|fit DESIGN
"""

import itertools
import json
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.optimize import minimize_scalar
from scipy.special import logit
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

design = json.loads(sys.argv[2])
random = np.random.default_rng(1)


def draw(component, count):
    parts = []
    for part, size in zip(component, random.multinomial(count, [part["weight"] for part in component])):
        mean, covariance = part["gaussian"]["mean"], np.array(part["gaussian"]["covariance"])
        matrix = covariance if covariance.ndim else covariance * np.eye(len(mean))
        parts.append(random.multivariate_normal(mean, matrix, size, method="cholesky"))
    return random.permutation(np.concatenate(parts)).astype(np.float32)


def weights(share):
    return np.array([share, 0.3 * (1 - share), 0.7 * (1 - share)])


def score(network, events):
    return logit(network.predict_proba(events)[:, 1].astype(float).clip(1e-12, 1 - 1e-12))


def learn(first, second):
    half = len(first) // 2
    settings = dict(activation="tanh", batch_size=512, learning_rate_init=0.003, early_stopping=True, n_iter_no_change=5)
    mlp = MLPClassifier((32, 32), random_state=1, **settings)
    network = make_pipeline(StandardScaler(), mlp)
    network.fit(np.concatenate([first[:half], second[:half]]), np.repeat([1, 0], half))
    scores = [score(network, events[half:]) for events in (first, second)]
    edges = np.quantile(np.concatenate(scores), np.linspace(0, 1, 51))
    above, below = (np.histogram(own, edges)[0] + 0.5 for own in scores)
    return lambda events: np.interp(score(network, events), (edges[1:] + edges[:-1]) / 2, np.log(above / below))


def shares(events):
    sums = np.ones((len(events), 3))
    for (first, second), log_ratio in ratios.items():
        ratio = np.exp(log_ratio(events))
        sums[:, first] += 1 / ratio
        sums[:, second] += ratio
    return 1 / sums


if sys.argv[1] == "make":
    for index, component in enumerate(design["components"]):
        columns = draw(component, design["simulated"]).T
        pq.write_table(pa.table({f"x{i + 1}": values for i, values in enumerate(columns)}), f"ratios-{index}.parquet")
    sys.exit()

samples = [np.column_stack(pq.ParquetFile(f"ratios-{index}.parquet").read().columns) for index in range(3)]
ratios = {pair: learn(*(samples[at] for at in pair)) for pair in itertools.combinations(range(3), 2)}

half = design["simulated"] // 2
held_out = shares(np.concatenate([sample[half:] for sample in samples]))
ratio = held_out @ weights(design["share"]) / (held_out @ weights(0))
auc = roc_auc_score(np.repeat([1, 0, 0], half), ratio, sample_weight=np.repeat([1, 0.3, 0.7], half))

sizes = random.multinomial(design["events"] * design["experiments"], weights(design["share"]))
picks = [index * half + random.integers(half, size=size) for index, size in enumerate(sizes)]
experiments = held_out[random.permutation(np.concatenate(picks))].reshape(design["experiments"], -1, 3)
fits = [
    minimize_scalar(lambda share: -np.log((own @ weights(share)).clip(1e-12)).sum(), bounds=(-0.2, 1)).x
    for own in experiments
]
print(json.dumps({"auc": auc, "mean": np.mean(fits), "spread": np.std(fits, ddof=1)}))
