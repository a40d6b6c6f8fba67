"""The Python API: the same work as the app and the command line, with polars frames in and out."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError as SteadylineError
from steadyline.evaluation.task import Task
from steadyline.export.modelfile import load_model
from steadyline.report.formats import Format, render, write_folder
from steadyline.result import Result
from steadyline.runtime.model import Model
from steadyline.sources.files import ReadOptions, read_files
from steadyline.workflow import compare as comparing
from steadyline.workflow import execute
from steadyline.workflow import rank as ranking

File: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = Dataset | pl.DataFrame | File


@dataclass(frozen=True)
class Outcome:
    """The result of any analysis."""

    result: Result

    @property
    def verdict(self) -> str:
        return str(self.result.verdict)

    @property
    def tables(self) -> Mapping[str, pl.DataFrame]:
        return self.result.tables

    def report(self, format: Format = "html") -> bytes:
        return render([self.result], format)

    def save(self, folder: File) -> None:
        """Write what the command line's `--out` writes."""
        write_folder(self.result, Path(folder))


@dataclass(frozen=True)
class Comparison(Outcome):
    @property
    def leaderboard(self) -> pl.DataFrame:
        return self.tables["leaderboard"]

    @cached_property
    def model(self) -> Model:
        """The recommended model, refitted on all rows."""
        return load_model(self.result.files["model.zip"])


def read(*files: File, time: str | None = None, batch: str | None = None, day_first: bool | None = None) -> Dataset:
    """Read one export, or several to append. `.to_frame()` gives the table, and `.notes` what was guessed.

    >>> read("april.csv", "may.csv", batch="Batch").to_frame()  # doctest: +SKIP
    """
    return read_files([Path(file) for file in files], ReadOptions(time=time, batch=batch, day_first=day_first))


def rank(
    data: Data, target: str, *, inputs: Sequence[str] | None = None, unordered: bool = False, seed: int = 0
) -> pl.DataFrame:
    """The inputs that move `target`, best first: `column`, `importance`, `lag` in rows, and more.

    >>> rank("dryer.csv", "Outlet moisture").head(3)  # doctest: +SKIP
    """
    return run(data, ranking.Settings(target, _names(inputs), unordered, seed=seed)).tables["ranking"]


def compare(
    data: Data,
    target: str | Sequence[str],
    *,
    models: str | Sequence[str] = "auto",
    inputs: Sequence[str] | None = None,
    horizon: int = 0,
    unordered: bool = False,
    delays: bool = False,
    budget: float | None = None,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    seed: int = 0,
) -> Comparison:
    """Train `models`, score them on later rows beside the baselines, and refit the best on all rows.

    >>> compare("dryer.csv", "moisture", models=["linear", "gru"], settings={"gru": {"units": 64}})  # doctest: +SKIP
    """
    task = Task(_names(target) or (), _names(inputs), horizon, unordered, seed=seed, delays=delays)
    own = {name: dict(values) for name, values in (settings or {}).items()}
    return Comparison(run(data, comparing.Settings(task, _names(models) or (), own, budget)).result)


def run(data: Data, settings: object) -> Outcome:
    """Any other analysis, by the `Settings` of its module in `steadyline.workflow`."""
    return Outcome(execute(_dataset(data), settings))


def _dataset(data: Data) -> Dataset:
    """A frame's first column of dates is its time."""
    if isinstance(data, Dataset):
        return data
    if isinstance(data, str | os.PathLike):
        return read(data)
    if not isinstance(data, pl.DataFrame):
        raise TypeError("data must be a path, a Dataset or a polars frame; use polars.from_pandas for a pandas frame")
    times = [name for name, kind in data.schema.items() if kind in (pl.Datetime, pl.Date)]
    return Dataset.from_frame(data).arranged(next(iter(times), None), None)


def _names(names: str | Sequence[str] | None) -> tuple[str, ...] | None:
    return None if names is None else (names,) if isinstance(names, str) else tuple(names)
