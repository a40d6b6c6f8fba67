"""Score a table with this model, on a PC without Steadyline.

Unzip model.zip, then:

    pip install polars numpy onnxruntime
    python example.py TABLE.csv OUT.csv

TABLE is a UTF-8 CSV with one column a raw tag and times as 2026-04-16 08:05:00, or a Parquet file.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

from steadyline.runtime.model import Model
from steadyline.runtime.selftest import self_test

if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    folder, source = Path(__file__).parent, Path(sys.argv[1])
    model = Model.from_folder(folder)
    if not self_test(model, np.load(folder / "selftest.npz")):
        sys.exit("The model fails its self-test on this PC.")
    parquet = source.suffix == ".parquet"
    table = pl.read_parquet(source) if parquet else pl.read_csv(source, try_parse_dates=True, infer_schema_length=None)
    model.predict(table).write_csv(sys.argv[2])
