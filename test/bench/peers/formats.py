"""Writes or reads ten columns of floats. Usage: formats.py write FILE EVENTS, or formats.py read FILE."""

import json
import sys

import numpy as np

action, path = sys.argv[1:3]
kind, ending = path.split(".")
NAMES = [f"x{index + 1}" for index in range(10)]


def write(events):
    import h5py
    import pandas
    import uproot

    values = np.random.default_rng(1).normal(size=(events, len(NAMES))).astype("f4")
    columns = {name: values[:, index].copy() for index, name in enumerate(NAMES)}
    if ending == "root":
        compression = {"zlib": uproot.ZLIB(1), "lz4": uproot.LZ4(4), "lzma": uproot.LZMA(4)}.get(kind, uproot.ZSTD(5))
        with uproot.recreate(path, compression=compression) as file:
            types = {name: "float32" for name in NAMES}
            table = file.mkrntuple("events", types) if kind == "rntuple" else file.mktree("events", types)
            for start in range(0, events, 100_000):
                table.extend({name: column[start : start + 100_000] for name, column in columns.items()})
    elif kind == "pandas":
        pandas.DataFrame(columns).to_hdf(path, key="events", mode="w")
    elif ending == "h5":
        with h5py.File(path, "w") as file:
            for name, column in columns.items():
                file.create_dataset(name, data=column, compression="gzip" if kind == "gzip" else None)
    elif ending == "npz":
        np.savez_compressed(path, **columns)
    else:
        np.save(path, values)


def read():
    if ending == "root":
        import uproot

        threads = uproot.ThreadPoolExecutor()
        table = uproot.open(path, decompression_executor=threads)["events"].arrays(NAMES, library="np")
    elif kind == "pandas":
        import pandas

        table = pandas.read_hdf(path)
    elif ending == "h5":
        import h5py

        table = h5py.File(path)
    else:
        table = np.load(path) if ending == "npz" else dict(zip(NAMES, np.load(path).T))
    for name in NAMES:
        column = np.asarray(table[name])
        yield {"sum": column.sum(dtype="f8"), "min": float(column.min()), "max": float(column.max())}


print(json.dumps(write(int(sys.argv[3])) if action == "write" else list(read())))
