"""pyhf on JAX: the asymptotic CLs limits of a workspace, from a few values of μ between two that bracket them."""
import json
import sys

import numpy as np
import pyhf
from scipy.interpolate import CubicSpline
from scipy.stats import norm

pyhf.set_backend("jax")
with open(sys.argv[1]) as text:
    workspace = pyhf.Workspace(json.load(text))
model = workspace.model()
data = workspace.data(model)

# pyhf's own search for the roots takes several times as many tests. As a significance, CLs is nearly linear in μ.
mus = np.geomspace(float(sys.argv[2]), float(sys.argv[3]), 8)
tests = [pyhf.infer.hypotest(float(mu), data, model, return_expected_set=True) for mu in mus]
curves = norm.isf(np.array([[observed, *expected] for observed, expected in tests], dtype=float) / 2).T
observed, *expected = [float(CubicSpline(mus, curve).solve(norm.isf(0.025), extrapolate=False)[-1]) for curve in curves]
print(json.dumps({"observed": observed, "expected": expected, "parameters": model.config.npars}))
