"""Writes a table of 10 columns, or reads one and prints the columns' sums. Arguments: write|read FILE [ROWS]"""
import json
import sys

action, path = sys.argv[1:3]

if action == "write":
    import numpy as np
    import pandas as pd

    values = np.random.default_rng(1).normal(100, 30, (int(sys.argv[3]), 10))
    table = pd.DataFrame(values, columns=[f"c{column}" for column in range(10)])
    if path.endswith(".parquet"):
        table.to_parquet(path, compression=path.split(".")[-2])
    else:
        table.to_csv(path, index=False, float_format="%.6g" if "short" in path else None)
elif path.endswith(".parquet"):
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    # ParquetFile spares the import of pyarrow.dataset, and with it that of pandas.
    print(json.dumps([pc.sum(column).as_py() for column in pq.ParquetFile(path).read().columns]))
else:
    import pandas as pd

    print(json.dumps(pd.read_csv(path).sum().tolist()))
