"""`steadyline forecast`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from steadyline.cli._input import Batch, DayFirst, Files, Time, load, write_table
from steadyline.cli._terminal import print_table, tell


def command(
    files: Files,
    target: Annotated[str, typer.Option(help="The column to continue.")],
    horizon: Annotated[int, typer.Option(help="How many rows to forecast.")],
    model: Literal["holt-winters", "arima"] = "holt-winters",
    season: Annotated[int | None, typer.Option(help="Holt-Winters' season in rows; 1 is none.")] = None,
    out: Annotated[Path | None, typer.Option(help="A .csv or .parquet file. Default: print the table.")] = None,
    time: Time = None,
    batch: Batch = None,
    day_first: DayFirst = None,
) -> None:
    """Continue one column past the file's last row, with a range."""
    from steadyline.evaluation.outlook import outlook
    from steadyline.models.registry import family

    data = load(files, time=time, batch=batch, day_first=day_first)
    frame, notes = outlook(data, target, horizon, family(model), {} if season is None else {"season": season})
    tell(*notes)
    if out:
        write_table(frame, out)
    else:
        print_table(frame)
