"""The usual table of an EFT paper with numpy and iminuit, from templates or from a reweighted LHE file.

Usage: eft.py table|toys TERMS.json [TOYS], or eft.py events FILE.lhe DESIGN
"""

import itertools
import json
import math
import re
import sys
from functools import reduce

import numpy as np
from iminuit import Minuit

LEVELS = [0.682689, 0.95]


class Model:
    """Terms of a polynomial, with one rate and one variation on them all, fitted to the Asimov data of zero."""

    def __init__(self, powers, yields, varied, rate, ranges, covariances=None, linear=False):
        kept = np.flatnonzero(powers.sum(1) <= (1 if linear else 2))
        self.size = powers.shape[1]
        # Each term is the product of two entries of (coefficients, 1).
        pairs = [(np.repeat(np.arange(self.size), row).tolist() + [self.size] * 2)[:2] for row in powers[kept]]
        self.first, self.second = np.array(pairs).T
        # As in HistFactory, the variation is a rate (code 4) and a shape (code 4p).
        factors = varied[:, 0].sum(1) / yields[0].sum()
        up, down = varied / factors[:, None, None]
        self.parts = np.hstack([yields, (up - down) / 2, (up + down) / 2 - yields])[kept]
        self.logs, self.log_rate, self.ranges = np.log(factors) * [1, -1], np.log(rate), ranges
        ends = [(order, side, log) for order in range(3) for side, log in zip((1, -1), self.logs)]
        rows = [[np.polyval(np.polyder(np.eye(7)[power], order), side) for power in range(6)] for order, side, _ in ends]
        self.code4 = np.linalg.solve(rows, [np.exp(side * log) * log**order - (order == 0) for order, side, log in ends]).tolist()
        self.covariances = None if covariances is None else covariances[:, kept][:, :, kept].reshape(len(covariances), -1)
        self.data, self.measured = self.means(np.zeros(self.size + 2))[0], np.zeros(2)

    def means(self, x):
        entries = np.append(x[: self.size], 1)
        alpha = float(x[-1])
        if abs(alpha) < 1:
            factor = 1 + alpha * reduce(lambda total, coefficient: total * alpha + coefficient, self.code4)
            bend = alpha**2 * (15 + alpha**2 * (3 * alpha**2 - 10)) / 8
        else:
            factor, bend = math.exp(alpha * self.logs[int(alpha < 0)]), abs(alpha)
        terms = entries[self.first] * entries[self.second] * (factor * math.exp(self.log_rate * x[-2]))
        return np.dot((1, alpha, bend), (terms @ self.parts).reshape(3, -1)), terms

    def deviance(self, x):
        means, terms = self.means(x)
        pulls = x[-2:] - self.measured
        penalty = pulls @ pulls
        if self.covariances is not None:  # One Gaussian shift of each bin, solved for (Conway, arXiv:1103.0354).
            variances = self.covariances @ np.outer(terms, terms).ravel()
            half = (means - variances) / 2
            shifted = half + np.sqrt(half * half + self.data * variances)
            penalty += ((shifted - means) ** 2 / variances).sum()
            means = shifted
        means = np.maximum(means, 1e-300)
        return 2 * ((means - self.data).sum() + self.data @ np.log(np.maximum(self.data, 1e-300) / means)) + penalty

    def fit(self, held=(), start=None):
        start = np.zeros(self.size + 2) if start is None else start
        # MIGRAD can fail from a start that is exactly the minimum, as that of Asimov data is.
        minuit = Minuit(self.deviance, [value + (0 if index in held else 1e-3) for index, value in enumerate(start)])
        minuit.errordef, minuit.strategy, minuit.errors = 1, 0, 0.1
        minuit.limits[: self.size] = self.ranges
        for index in held:
            minuit.fixed[index] = True
        return minuit.migrad()


def interval(minuit, index, level):
    error = minuit.minos(index, cl=level).merrors[f"x{index}"]
    return [minuit.values[index] + error.lower, minuit.values[index] + error.upper]


def intervals(model, held, levels):
    indices = range(model.size)
    whole = model.fit(held)
    alone = [model.fit([*held, *(other for other in indices if other != index)]) for index in indices]
    return whole, {
        "profiled": [[interval(whole, index, level) for level in levels] for index in indices],
        "individual": [[interval(alone[index], index, level) for level in levels] for index in indices],
    }


def table(parts, covariances):
    """For each fit: its intervals, those that the simulation supports, profile curves, contours and the Fisher matrix."""
    rows = []
    for linear, statistical in itertools.product([False, True], repeat=2):
        model = Model(*parts, linear=linear)
        held = [model.size, model.size + 1] if statistical else []
        whole, row = intervals(model, held, LEVELS)
        row["supported"] = intervals(Model(*parts, covariances, linear), held, LEVELS)[1]["profiled"]
        np.linalg.eigh(np.linalg.inv(np.array(whole.hesse().covariance)[: model.size, : model.size]))
        for index in range(model.size):
            whole.mnprofile(index, size=41, bound=3)
        for (x, y), level in itertools.product(itertools.combinations(range(model.size), 2), LEVELS):
            whole.mncontour(x, y, cl=level, size=32)
        rows.append(row)
    return rows


def toy_intervals(parts, toys):
    """Feldman and Cousins' 95% intervals, profiled and individual, with critical values at nine values of each."""
    model, random = Model(*parts), np.random.default_rng(1)
    asimov, indices = model.data, range(model.size)

    def by_toys(index, held):
        model.data, model.measured = asimov, np.zeros(2)
        whole = model.fit(held)
        grid, curve, _ = whole.mnprofile(index, grid=np.linspace(*interval(whole, index, 0.9973), 41))
        critical = []
        for value in grid[::5]:
            model.data, model.measured = asimov, np.zeros(2)
            truth = np.array(model.fit([*held, index], value * np.eye(model.size + 2)[index]).values)
            means, statistics = model.means(truth)[0], []
            for _ in range(toys):
                model.data, model.measured = random.poisson(means).astype(float), random.normal(truth[-2:])
                statistics.append(model.fit([*held, index], truth).fval - model.fit(held, truth).fval)
            critical.append(np.quantile(statistics, 0.95))
        fine = np.linspace(grid[0], grid[-1], 2000)
        return fine[np.interp(fine, grid, curve) <= np.interp(fine, grid[::5], critical)][[0, -1]].tolist()

    return {
        "profiled": [by_toys(index, []) for index in indices],
        "individual": [by_toys(index, [other for other in indices if other != index]) for index in indices],
    }


def from_terms(path):
    exported = json.load(open(path))
    templates = exported["templates"]
    modifiers = [{(one["name"], one["type"]): one for one in template["modifiers"]} for template in templates]
    covariances = np.zeros((len(templates[0]["yields"]), len(templates), len(templates)))
    for pair in exported["covariances"]:
        covariances[:, pair["first"], pair["second"]] = covariances[:, pair["second"], pair["first"]] = pair["values"]
    powers, yields = (np.array([template[key] for template in templates]) for key in ("powers", "yields"))
    at_end = lambda end: [np.multiply(own["scale", "histosys"][end], own["scale", "normsys"][end]) for own in modifiers]
    varied = np.array([at_end("up"), at_end("down")])
    return (powers, yields, varied, modifiers[0]["luminosity", "normsys"]["up"], exported["ranges"]), covariances


def from_events(path, design):
    """Learns each coefficient's score, cross-fitted in two folds as MLL does, and bins the scores by k-means."""
    from sklearn.cluster import KMeans
    from sklearn.neural_network import MLPRegressor
    from sklearn.preprocessing import scale

    header, body = open(path).read().split("</init>")
    settings = [dict(re.findall(r"smeft (\d+) (\S+)", text)) for text in re.findall(r"<weight id[^>]*>([^<]*)", header)]
    size = len(design["ranges"])
    points = np.array([[float(point.get(str(index + 1), 0)) for index in range(size)] for point in settings])
    px, py, pz = np.array(re.findall(r"^25 1 0 0 0 0 (\S+) (\S+) (\S+)", body, re.M), float).T
    weights = np.array(re.findall(r"<wgt[^>]*> (\S+)", body), float).reshape(len(px), -1) * design["events"] / len(px)
    powers = np.array(sorted((row for row in itertools.product(range(3), repeat=size) if sum(row) <= 2), key=sum))
    terms = np.linalg.solve((points[:, None] ** powers).prod(2), weights.T).T
    pt = np.hypot(px, py)
    features, targets = scale(np.stack([pt, np.arcsinh(pz / pt), np.arctan2(py, px)], 1)), terms[:, 1:] / terms[:, :1]
    spreads, scores = targets.std(0) + 1e-3, np.empty_like(targets)
    for fold in (0, 1):
        network = MLPRegressor(hidden_layer_sizes=(32, 32), batch_size=512, learning_rate_init=0.003, early_stopping=True, random_state=1)
        scores[fold::2] = network.fit(features[1 - fold :: 2], (targets / spreads)[1 - fold :: 2]).predict(features[fold::2])
    bins = KMeans(design["bins"], n_init=1, random_state=1).fit_predict(scores[:, :size])
    fill = lambda values: np.array([np.bincount(bins, column) for column in values.T])
    covariances = np.array([terms[bins == at].T @ terms[bins == at] for at in range(design["bins"])])
    varied = np.array([fill(terms * (1 + side * pt / design["scale"])[:, None]) for side in (1, -1)])
    return (powers, fill(terms), varied, design["rate"], design["ranges"]), covariances


mode, path = sys.argv[1:3]
parts, covariances = from_events(path, json.loads(sys.argv[3])) if mode == "events" else from_terms(path)
print(json.dumps(toy_intervals(parts, int(sys.argv[3])) if mode == "toys" else table(parts, covariances)))
