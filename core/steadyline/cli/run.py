"""`steadyline run`: repeat a run on new data."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from steadyline.cli._input import Files
from steadyline.cli._terminal import progress_bar, tell


class Office(StrEnum):
    docx = "docx"
    xlsx = "xlsx"


def command(
    settings: Annotated[Path, typer.Argument(help="A run's settings.json.")],
    files: Files,
    out: Annotated[Path, typer.Option(help="The folder for the run's files and report.html.")],
    also: Annotated[list[Office] | None, typer.Option(help="Also write the report for Word or Excel.")] = None,
) -> None:
    """Repeat a run on new data, read and prepared in the same way."""
    from steadyline.report.formats import render, write_folder
    from steadyline.storage import write_bytes
    from steadyline.workflow.repeat import repeat

    with progress_bar() as progress:
        result = repeat(settings, files, progress)
    tell(*result.data["notes"], *result.notes)
    write_folder(result, out)
    for format in also or []:
        write_bytes(out / f"report.{format}", render([result], format.value))
    print(result.verdict)
