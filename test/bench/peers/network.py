"""A 64 + 64 network in two folds with scikit-learn; also the case's data, and the loss of MLL's scores."""

import json
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

ROLES = ("background", "signal")
FEATURES = 10
LEAST_GAIN = 0.001


def cross_entropy(logits, labels):
    return float(np.logaddexp(0, np.where(labels, -logits, logits)).mean())


def make(stem, events):
    """Each class is a mixture of three Gaussians, so the ratio is far from linear."""
    random = np.random.default_rng(1)
    for role in ROLES:
        means, widths = 0.4 * random.normal(size=(3, FEATURES)), np.exp(0.25 * random.normal(size=(3, FEATURES)))
        part = random.integers(3, size=int(events) // 2)
        rows = (means[part] + widths[part] * random.normal(size=(len(part), FEATURES))).astype(np.float32)
        pq.write_table(pa.table({f"x{at + 1}": rows[:, at] for at in range(FEATURES)}), f"{stem}-{role}.parquet")
        rows.tofile(f"{stem}-{role}.f32")


def loss(file):
    scored = pq.read_table(file, columns=["logit", "label"])
    return cross_entropy(scored["logit"].to_numpy().astype(float), scored["label"].to_numpy())


def sklearn(stem):
    """Both folds train at once, and stop at the first epoch that lowers the held-out loss by under 0.1%."""
    from joblib import Parallel, delayed
    from sklearn.neural_network import MLPClassifier

    classes = [np.column_stack(pq.read_table(f"{stem}-{role}.parquet").columns) for role in ROLES]
    rows, labels = np.concatenate(classes), np.repeat([0, 1], [len(part) for part in classes])
    rows = (rows - rows.mean(0)) / rows.std(0)

    def fit(fold):
        training, held_out = slice(1 - fold, None, 2), slice(fold, None, 2)
        network = MLPClassifier((64, 64), batch_size=1024, learning_rate_init=0.003, random_state=fold)
        before, reached = np.inf, np.log(2)
        while reached < before * (1 - LEAST_GAIN):
            network.partial_fit(rows[training], labels[training], classes=[0, 1])
            chances = network.predict_proba(rows[held_out])[:, 1].clip(1e-7, 1 - 1e-7)
            before, reached = reached, cross_entropy(np.log(chances / (1 - chances)), labels[held_out])
        return reached

    return float(np.mean(Parallel(2)(delayed(fit)(fold) for fold in (0, 1))))


task, *arguments = sys.argv[1:]
print(json.dumps({"loss": {"make": make, "loss": loss, "sklearn": sklearn}[task](*arguments)}))
