"""The options that say what to predict, and where trials run."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from steadyline.cli import STARTED
from steadyline.cli._input import Batch, DayFirst, Files, Time, load
from steadyline.cli._work import Seed

if TYPE_CHECKING:
    from steadyline.dataset import Dataset
    from steadyline.evaluation.task import Task

Scheduler = Annotated[str, typer.Option("--scheduler", metavar="ADDRESS", help="Run the trials on this Dask cluster.")]
Workers = Annotated[int, typer.Option("--workers", min=0, help="Local processes; 0 is one a core.")]


@dataclass(frozen=True)
class Question:
    """What to predict, from which files."""

    files: Files
    targets: Annotated[list[str], typer.Option("--target", help="The column to predict. May repeat.")]
    horizon: Annotated[int, typer.Option(help="Rows ahead to forecast; 0 is a soft sensor.")] = 0
    unordered: Annotated[bool, typer.Option("--unordered", help="The rows have no order: split at random.")] = False
    delays: Annotated[bool, typer.Option("--delays", help="Also read each input at its dead time.")] = False
    inputs: Annotated[list[str] | None, typer.Option("--input", help="Use only this input. May repeat.")] = None
    ignore: Annotated[list[str] | None, typer.Option(help="Leave this column out. May repeat.")] = None
    seed: Seed = 0
    time: Time = None
    batch: Batch = None
    day_first: DayFirst = None

    def data(self) -> "Dataset":
        data = load(self.files, time=self.time, batch=self.batch, day_first=self.day_first)
        return data.with_roles({data.column(name).name: "ignored" for name in self.ignore or []})

    def task(self) -> "Task":
        from steadyline.evaluation.task import Task

        inputs = tuple(self.inputs) if self.inputs else None
        return Task(tuple(self.targets), inputs, self.horizon, self.unordered, seed=self.seed, delays=self.delays)


def time_left(budget: float, reserve: float = 0.0) -> float:
    """What remains of a budget that began with the command, less `reserve` seconds."""
    return max(round(budget - reserve - (time.monotonic() - STARTED), 1), 0.1)
