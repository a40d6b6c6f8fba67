"""`steadyline compare`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from steadyline.cli._task import Question, time_left
from steadyline.cli._terminal import print_table, tell
from steadyline.cli._work import analyse, save


def command(
    question: Question,
    out: Annotated[Path, typer.Option(help="The folder for leaderboard.csv, report.html and model.zip.")],
    models: Annotated[str, typer.Option(help="Model names, with commas between.")] = "auto",
    budget: Annotated[float | None, typer.Option(help="Seconds for the whole command; auto takes 30.")] = None,
    changes: Annotated[list[str] | None, typer.Option("--set", help="A setting, as gru.units=64. May repeat.")] = None,
    setpoint: Annotated[str | None, typer.Option(help="A column or a number, as a further baseline.")] = None,
) -> None:
    """Train models, compare them on later rows, and save the best with a report."""
    from steadyline.workflow.compare import Settings

    own: dict[str, dict[str, Any]] = {}
    for change in changes or []:
        key, _, value = change.partition("=")
        model, _, name = key.partition(".")
        own.setdefault(model, {})[name] = _number_or_text(value)
    out.mkdir(parents=True, exist_ok=True)  # so that a bad folder is found before the training
    data = question.data()
    if budget is not None and budget > 0:
        budget = time_left(budget)
    settings = Settings(
        question.task(),
        tuple(name.strip().lower() for name in models.split(",") if name.strip()),
        own,
        budget,
        setpoint if setpoint is None or setpoint in data else _number_or_text(setpoint),
    )
    result = analyse(data, settings)
    save(result, out)
    tell(*(f"{check['finding']} {check['remedy']}" for check in result.facts["checks"]))
    print_table(result.tables["leaderboard"].select("model", "target", "rmse", "mae", "mape", "r2", "standing"))
    print(result.verdict)


def _number_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
