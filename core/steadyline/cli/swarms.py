"""`steadyline swarms`."""

from pathlib import Path
from typing import Annotated

import typer

from steadyline.cli._input import Batch, DayFirst, Files, Time, load
from steadyline.cli._task import Horizon, Inputs, Scheduler, Targets, Unordered, Workers
from steadyline.cli._terminal import print_table, progress_bar, tell


def command(
    files: Files,
    target: Targets,
    out: Annotated[Path, typer.Option(help="The folder for scores.csv and report.html.")],
    seeds: Annotated[int, typer.Option(help="Networks trained by each method.")] = 5,
    population: int = 30,
    iterations: int = 100,
    epochs: int = 1000,
    units: Annotated[int, typer.Option(help="Hidden units; 0 tries ten sizes.")] = 0,
    scheduler: Scheduler = "",
    workers: Workers = 0,
    horizon: Horizon = 0,
    unordered: Unordered = False,
    inputs: Inputs = None,
    seed: int = 0,
    time: Time = None,
    batch: Batch = None,
    day_first: DayFirst = None,
) -> None:
    """Compare SSA-BP, Tent-SSA-BP, GA-BP and PSO-BP with plain BP and random restarts."""
    import polars as pl

    from steadyline.evaluation.task import Task
    from steadyline.report.formats import write_folder
    from steadyline.workflow import execute
    from steadyline.workflow.swarms import Settings

    data = load(files, time=time, batch=batch, day_first=day_first)
    task = Task(tuple(target), tuple(inputs) if inputs else None, horizon, unordered, seed=seed)
    settings = Settings(task, seeds, population, iterations, units, epochs, scheduler, workers)
    with progress_bar() as progress:
        result = execute(data, settings, progress)
        write_folder(result, out)
    tell(*result.notes)
    means = result.tables["scores"].group_by("target", "model", maintain_order=True).agg(pl.col("mse", "mape").mean())
    print_table(means.sort("target", maintain_order=True))
    print(result.verdict)
