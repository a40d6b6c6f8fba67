"""`steadyline tune`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from steadyline.cli._input import Batch, DayFirst, Files, Time, load
from steadyline.cli._task import Horizon, Inputs, Scheduler, Targets, Unordered, Workers, time_left
from steadyline.cli._terminal import progress_bar, tell

_REPORT_SECONDS = 3.0


def command(
    files: Files,
    target: Targets,
    model: Annotated[str, typer.Option(help="The model to tune, such as gru or gbdt.")],
    out: Annotated[Path, typer.Option(help="The folder for trials.csv and report.html. Run again to resume.")],
    method: Annotated[Literal["search", "sweep"], typer.Option(help="Optuna, or one setting at a time.")] = "search",
    budget: Annotated[float, typer.Option(min=1, help="Seconds for the whole command, without --train.")] = 60,
    trials: Annotated[int, typer.Option(help="The most that a search proposes.")] = 200,
    vary: Annotated[list[str] | None, typer.Option(help="Tune only this setting. May repeat.")] = None,
    train: Annotated[bool, typer.Option("--train", help="Then make a model of the best trial, in OUT/best.")] = False,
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
    """Find a model's best settings on the validation rows."""
    from steadyline.evaluation.task import Task
    from steadyline.report.formats import write_folder
    from steadyline.workflow import execute
    from steadyline.workflow.tune import Settings, best_model

    data = load(files, time=time, batch=batch, day_first=day_first)
    task = Task(tuple(target), tuple(inputs) if inputs else None, horizon, unordered, seed=seed)
    seconds = time_left(budget, _REPORT_SECONDS)
    settings = Settings(task, model, method, seconds, trials, tuple(vary or ()), {}, scheduler, workers, str(out))
    with progress_bar() as progress:
        result = execute(data, settings, progress)
        write_folder(result, out)
    tell(*result.notes)
    print(*(f"--set {model}.{name}={result.facts['best'][name]}" for name in result.facts["varied"]))
    print(result.verdict)
    if train:
        with progress_bar() as progress:
            trained = execute(data, best_model(result), progress)
            write_folder(trained, out / "best")
        print(trained.verdict)
