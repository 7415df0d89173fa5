"""Boosted trees at fixed settings, with scoring. Usage: trees.py make|xgboost|lightgbm STEM [EVENTS FEATURES SPREAD]"""
import json
import os
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

TREES, DEPTH, RATE, RIDGE = 100, 5, 0.1, 30
ROLES = ("signal", "background")


def make(stem, events, features, spread):
    """Shifted Gaussians. The signal's neighbouring features are correlated, so that depth matters."""
    random = np.random.default_rng(1)
    for role in ROLES:
        if os.path.exists(f"{stem}-{role}.parquet"):
            continue
        x = random.standard_normal((features, events // 2), dtype=np.float32)
        if role == "signal":
            x[1::2] = 0.4 * x[:-1:2] + 0.9 * x[1::2]
            x += 1.5 / features**0.5
        columns = {f"x{index + 1}": values for index, values in enumerate(x)}
        if spread:
            columns["w"] = random.lognormal(0, spread, events // 2).astype(np.float32)
        pq.write_table(pa.table(columns), f"{stem}-{role}.parquet")


def read(stem):
    """Features, labels and weights. The classes weigh the same, and the mean weight is 1."""
    tables = [pq.read_table(f"{stem}-{role}.parquet") for role in ROLES]
    both = pa.concat_tables(tables)
    x = np.column_stack([both[name].to_numpy() for name in both.column_names if name != "w"])
    y = np.repeat(np.float32([1, 0]), [len(table) for table in tables])
    if "w" not in both.column_names:
        return x, y, None
    weights = [table["w"].to_numpy() for table in tables]
    return x, y, np.concatenate([w * (len(y) / 2 / w.sum()) for w in weights])


def with_xgboost(x, y, w):
    import xgboost

    settings = dict(objective="binary:logistic", tree_method="hist", max_depth=DEPTH, eta=RATE, reg_lambda=RIDGE)
    data = xgboost.QuantileDMatrix(x, y, weight=w)
    return xgboost.train(settings, data, TREES).inplace_predict(x, predict_type="margin")


def with_lightgbm(x, y, w):
    import lightgbm

    settings = dict(objective="binary", max_depth=DEPTH, num_leaves=2**DEPTH, learning_rate=RATE, lambda_l2=RIDGE)
    settings.update(min_sum_hessian_in_leaf=1, verbose=-1)
    return lightgbm.train(settings, lightgbm.Dataset(x, y, weight=w), TREES).predict(x, raw_score=True)


if __name__ == "__main__":
    task, stem, *size = sys.argv[1:]
    if task == "make":
        make(stem, int(size[0]), int(size[1]), float(size[2]))
    else:
        x, y, w = read(stem)
        logits = {"xgboost": with_xgboost, "lightgbm": with_lightgbm}[task](x, y, w)
        print(json.dumps({"loss": float(np.average(np.logaddexp(0, (1 - 2 * y) * logits), weights=w))}))
