"""`steadyline sql-read`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from steadyline.cli import _input
from steadyline.cli._terminal import progress_bar, tell

PASSWORD = "STEADYLINE_SQL_PASSWORD"


def command(
    url: Annotated[str, typer.Argument(help=f"A SQLAlchemy URL. The password is read from {PASSWORD}.")],
    query: Annotated[str, typer.Option(help="One SELECT statement.")],
    out: Annotated[Path, typer.Option(help="A .parquet or .csv file.")],
    time: _input.Time = None,
    batch: _input.Batch = None,
    day_first: _input.DayFirst = None,
) -> None:
    """Read a query's rows from a SQL database into a file."""
    from steadyline.sources import sql
    from steadyline.sources.files import ReadOptions

    options = ReadOptions(time=time, batch=batch, day_first=day_first)
    with progress_bar() as progress:
        data = sql.read(sql.address(url, os.environ.get(PASSWORD, "")), query, options, progress)
    tell(*data.notes)
    _input.write_table(data.to_frame(), out)
