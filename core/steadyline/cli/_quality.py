"""What the quality commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from steadyline.cli._terminal import progress_bar, tell

if TYPE_CHECKING:
    from steadyline.dataset import Dataset
    from steadyline.result import Result

Column = Annotated[str, typer.Option(help="The tag to study.")]
Lower = Annotated[float | None, typer.Option("--lsl", help="The lower specification limit.")]
Upper = Annotated[float | None, typer.Option("--usl", help="The upper specification limit.")]
Subgroup = Annotated[str | None, typer.Option(help="The column that names each row's subgroup.")]
Brand = Annotated[str | None, typer.Option(help="The brand column. Each brand is measured from its own mean.")]
Steady = Annotated[bool, typer.Option("--steady/--all-rows", help="Leave out each batch's head and tail.")]
Out = Annotated[Path, typer.Option(help="The folder for alarms.csv, report.html and settings.json.")]


def analyse(data: "Dataset", settings: object) -> "Result":
    from steadyline.workflow import execute

    with progress_bar() as progress:
        result = execute(data, settings, progress)
    tell(*result.notes)
    return result
