"""The options that say what to predict, and where trials run."""

import time
from typing import Annotated

import typer

from steadyline.cli import STARTED

Targets = Annotated[list[str], typer.Option("--target", help="The column to predict. May repeat.")]
Horizon = Annotated[int, typer.Option("--horizon", help="Rows ahead to forecast; 0 is a soft sensor.")]
Unordered = Annotated[bool, typer.Option("--unordered", help="The rows have no order: split at random.")]
Inputs = Annotated[list[str] | None, typer.Option("--input", help="Use only this input. May repeat.")]
Scheduler = Annotated[str, typer.Option("--scheduler", metavar="ADDRESS", help="Run the trials on this Dask cluster.")]
Workers = Annotated[int, typer.Option("--workers", min=0, help="Local processes; 0 is one a core.")]


def time_left(budget: float, reserve: float = 0.0) -> float:
    """What remains of a budget that began with the command, less `reserve` seconds."""
    return max(round(budget - reserve - (time.monotonic() - STARTED), 1), 0.1)
