"""Plant exports to a dataset."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from steadyline.dataset import Dataset
from steadyline.progress import SILENT, Progress
from steadyline.sources.files.options import ReadOptions

__all__ = ["ReadOptions", "read_files", "read_like"]


def read_files(paths: Sequence[Path], options: ReadOptions | None = None, progress: Progress = SILENT) -> Dataset:
    options = options or ReadOptions()
    frames = [
        pl.read_parquet(p)
        if Path(p).suffix == ".parquet"
        else pl.read_csv(p, try_parse_dates=True, infer_schema_length=None)
        for p in paths
    ]
    frame = pl.concat([f.rename(str.strip) for f in frames], how="diagonal_relaxed")
    time = options.time or next((s.name for s in frame if s.dtype == pl.Datetime), None)
    reading = {"time": time, "batch": options.batch}
    return Dataset.from_frame(frame, title=Path(paths[0]).stem, reading=reading).arranged(time, options.batch or None)


def read_like(paths: Sequence[Path], reading: Mapping[str, Any]) -> Dataset:
    return read_files(paths, ReadOptions(time=reading.get("time"), batch=reading.get("batch")))
