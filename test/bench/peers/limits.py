"""pyhf on a workspace: `limit FILE` gives the asymptotic limits, and `toys FILE MU COUNT` tests one μ with toys."""
import json
import sys
import time

import numpy as np
import pyhf

task, file = sys.argv[1:3]
with open(file) as text:
    workspace = pyhf.Workspace(json.load(text))
model = workspace.model()
data = workspace.data(model)

if task == "limit":
    # A close bracket and a tolerance of 0.1% save pyhf many fits.
    observed, expected = pyhf.infer.intervals.upper_limits.toms748_scan(data, model, 0.3, 5, rtol=1e-3)
    print(json.dumps({"observed": float(observed), "expected": [float(limit) for limit in expected]}))
else:
    np.random.seed(1)
    start = time.perf_counter()
    mu, toys = float(sys.argv[3]), int(sys.argv[4])
    cls = pyhf.infer.hypotest(mu, data, model, calctype="toybased", ntoys=toys, track_progress=False)
    print(json.dumps({"cls": float(cls), "seconds": time.perf_counter() - start}))
