"""`steadyline tune`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from steadyline.cli._task import Question, Scheduler, Workers, time_left
from steadyline.cli._work import analyse, save

_REPORT_SECONDS = 3.0


def command(
    question: Question,
    model: Annotated[str, typer.Option(help="The model to tune, such as gru or gbdt.")],
    out: Annotated[Path, typer.Option(help="The folder for trials.csv and report.html. Run again to resume.")],
    method: Annotated[Literal["search", "sweep"], typer.Option(help="Optuna, or one setting at a time.")] = "search",
    budget: Annotated[float, typer.Option(min=1, help="Seconds for the whole command, without --train.")] = 60,
    trials: Annotated[int, typer.Option(help="The most that a search proposes.")] = 200,
    vary: Annotated[list[str] | None, typer.Option(help="Tune only this setting. May repeat.")] = None,
    train: Annotated[bool, typer.Option("--train", help="Then make a model of the best trial, in OUT/best.")] = False,
    scheduler: Scheduler = "",
    workers: Workers = 0,
) -> None:
    """Find a model's best settings on the validation rows."""
    from steadyline.workflow.tune import Settings, best_model

    data, task, seconds = question.data(), question.task(), time_left(budget, _REPORT_SECONDS)
    settings = Settings(task, model, method, seconds, trials, tuple(vary or ()), {}, scheduler, workers, str(out))
    result = analyse(data, settings)
    save(result, out)
    print(*(f"--set {model}.{name}={result.facts['best'][name]}" for name in result.facts["varied"]))
    print(result.verdict)
    if train:
        trained = analyse(data, best_model(result))
        save(trained, out / "best")
        print(trained.verdict)
