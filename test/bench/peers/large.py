"""Writes files of 5M events of ten-dimensional Gaussians, unless they are there. Usage: large.py ROLE FILES."""

import os
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

EVENTS, FEATURES = 5_000_000, 10
role, files = sys.argv[1], int(sys.argv[2])
is_signal = role == "signal"

for index in range(files):
    path = f"large-{role}-{index}.parquet"
    if os.path.exists(path):
        continue
    random = np.random.default_rng([is_signal, index])
    mean = np.float32(0.3 if is_signal else -0.3)
    columns = {f"x{axis + 1}": mean + random.standard_normal(EVENTS, "f4") for axis in range(FEATURES)}
    pq.write_table(pa.table(columns), path, compression="none", use_dictionary=False)
