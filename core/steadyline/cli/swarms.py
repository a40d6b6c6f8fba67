"""`steadyline swarms`."""

from pathlib import Path
from typing import Annotated

import typer

from steadyline.cli._task import Question, Scheduler, Workers
from steadyline.cli._terminal import print_table
from steadyline.cli._work import analyse, save


def command(
    question: Question,
    out: Annotated[Path, typer.Option(help="The folder for scores.csv and report.html.")],
    seeds: Annotated[int, typer.Option(help="Networks trained by each method.")] = 5,
    population: Annotated[int, typer.Option(help="The size of each swarm.")] = 30,
    iterations: Annotated[int, typer.Option(help="The moves of each swarm.")] = 100,
    epochs: Annotated[int, typer.Option(help="The most that back-propagation may take.")] = 1000,
    units: Annotated[int, typer.Option(help="Hidden units; 0 tries ten sizes.")] = 0,
    scheduler: Scheduler = "",
    workers: Workers = 0,
) -> None:
    """Compare SSA-BP, Tent-SSA-BP, GA-BP and PSO-BP with plain BP and random restarts."""
    import polars as pl

    from steadyline.workflow.swarms import Settings

    out.mkdir(parents=True, exist_ok=True)  # so that a bad folder is found before the training
    settings = Settings(question.task(), seeds, population, iterations, units, epochs, scheduler, workers)
    result = analyse(question.data(), settings)
    save(result, out)
    means = result.tables["scores"].group_by("target", "model", maintain_order=True).agg(pl.col("mse", "mape").mean())
    print_table(means.sort("target", maintain_order=True))
    print(result.verdict)
