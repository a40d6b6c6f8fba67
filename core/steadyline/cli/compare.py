"""`steadyline compare`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from steadyline.cli._input import Batch, DayFirst, Files, Time, load
from steadyline.cli._task import Horizon, Inputs, Targets, Unordered, time_left
from steadyline.cli._terminal import print_table, progress_bar, tell


def command(
    files: Files,
    target: Targets,
    out: Annotated[Path, typer.Option(help="The folder for leaderboard.csv, report.html and model.zip.")],
    time: Time = None,
    batch: Batch = None,
    horizon: Horizon = 0,
    unordered: Unordered = False,
    models: Annotated[str, typer.Option(help="Model names, with commas between.")] = "auto",
    budget: Annotated[float | None, typer.Option(help="Seconds for the whole command; auto takes 30.")] = None,
    seed: int = 0,
    inputs: Inputs = None,
    ignore: Annotated[list[str] | None, typer.Option(help="Leave this column out. May repeat.")] = None,
    changes: Annotated[list[str] | None, typer.Option("--set", help="A setting, as gru.units=64. May repeat.")] = None,
    setpoint: Annotated[str | None, typer.Option(help="A column or a number, as a further baseline.")] = None,
    day_first: DayFirst = None,
) -> None:
    """Train models, compare them on later rows, and save the best with a report."""
    from steadyline.evaluation.task import Task
    from steadyline.report.formats import write_folder
    from steadyline.workflow import execute
    from steadyline.workflow.compare import Settings

    own: dict[str, dict[str, Any]] = {}
    for change in changes or []:
        key, _, value = change.partition("=")
        model, _, name = key.partition(".")
        own.setdefault(model, {})[name] = _number_or_text(value)
    out.mkdir(parents=True, exist_ok=True)
    data = load(files, time=time, batch=batch, day_first=day_first)
    data = data.with_roles({data.column(name).name: "ignored" for name in ignore or []})
    if budget is not None and budget > 0:
        budget = time_left(budget)
    settings = Settings(
        Task(tuple(target), tuple(inputs) if inputs else None, horizon, unordered, seed=seed),
        tuple(name.strip().lower() for name in models.split(",") if name.strip()),
        own,
        budget,
        setpoint if setpoint is None or setpoint in data else _number_or_text(setpoint),
    )
    with progress_bar() as progress:
        result = execute(data, settings, progress)
        write_folder(result, out)
    tell(*result.notes, *(f"{check['finding']} {check['remedy']}" for check in result.facts["checks"]))
    print_table(result.tables["leaderboard"].select("model", "target", "rmse", "mae", "mape", "r2", "standing"))
    print(result.verdict)


def _number_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
