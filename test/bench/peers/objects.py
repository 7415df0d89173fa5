"""Writes events with the columns and about the multiplicities of CMS's open data. Usage: objects.py FILE EVENTS."""

import sys

import awkward as ak
import numpy as np
import uproot

CLUSTER = 50_000
random = np.random.default_rng(1)


def objects(counts, least_pt, masses, extra):
    size = counts.sum()
    fields = {
        "pt": least_pt + random.exponential(20, size),
        "eta": random.normal(0, 1.5, size),
        "phi": random.uniform(-np.pi, np.pi, size),
        "mass": random.uniform(*masses, size),
    }
    fields = {name: values.astype("f4") for name, values in fields.items()}
    if extra == "btag":
        fields["btag"] = random.random(size, "f4")
    else:
        fields["charge"] = random.choice(np.array([-1, 1], "i4"), size)
    return ak.unflatten(ak.zip(fields), counts)


with uproot.recreate(sys.argv[1], compression=uproot.ZLIB(1)) as file:
    for start in range(0, int(sys.argv[2]), CLUSTER):
        cluster = {
            "Jet": objects(np.minimum(random.geometric(1 / 4.2, CLUSTER) - 1, 30), 15, (2, 15), "btag"),
            "Muon": objects(random.poisson(1.3, CLUSTER), 5, (0.106, 0.106), "charge"),
            "Electron": objects(random.poisson(0.2, CLUSTER), 5, (0, 0), "charge"),
            "MET_pt": random.exponential(25, CLUSTER).astype("f4"),
            "MET_phi": random.uniform(-np.pi, np.pi, CLUSTER).astype("f4"),
        }
        if start == 0:
            file.mktree("Events", {name: ak.type(values).content for name, values in cluster.items()})
        file["Events"].extend(cluster)
