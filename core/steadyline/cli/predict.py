"""`steadyline predict`."""

from pathlib import Path
from typing import Annotated

import typer

from steadyline.cli._input import DayFirst, Files, write_table
from steadyline.cli._terminal import progress_bar, tell
from steadyline.messages import _


def command(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model.zip.")],
    files: Files,
    out: Annotated[Path, typer.Option(help="The .csv or .parquet file to write.")],
    day_first: DayFirst = None,
) -> None:
    """Score a raw export with a stored model."""
    from steadyline.export.modelfile import load_model
    from steadyline.workflow.predict import read_for

    with progress_bar() as progress:
        loaded = load_model(model)
        progress(0.2)
        data = read_for(loaded, files, day_first)
        progress(0.5)
        scored = loaded.predict(data)
        write_table(scored, out)
    tell(*data.notes)
    if outside := scored.to_series(-1).sum():
        tell(_("{n:,} of {rows:,} rows lie outside what the model has seen.", n=outside, rows=len(scored)))
