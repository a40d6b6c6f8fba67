"""The options that the quality commands share."""

from pathlib import Path
from typing import Annotated

import typer

Column = Annotated[str, typer.Option(help="The tag to study.")]
Lower = Annotated[float | None, typer.Option("--lsl", help="The lower specification limit.")]
Upper = Annotated[float | None, typer.Option("--usl", help="The upper specification limit.")]
Subgroup = Annotated[str | None, typer.Option(help="The column that names each row's subgroup.")]
Brand = Annotated[str | None, typer.Option(help="The brand column. Each brand is measured from its own mean.")]
Steady = Annotated[bool, typer.Option("--steady/--all-rows", help="Leave out each batch's head and tail.")]
Out = Annotated[Path, typer.Option(help="The folder for alarms.csv, report.html and settings.json.")]
