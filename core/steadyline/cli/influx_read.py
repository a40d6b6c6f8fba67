"""`steadyline influx-read`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from steadyline.cli import _influx
from steadyline.cli._input import write_table
from steadyline.cli._terminal import progress_bar, tell
from steadyline.sources.influx_query import Aggregate, Selection


def command(
    database: _influx.Database,
    out: Annotated[Path, typer.Option(help="A .parquet or .csv file.")],
    measurement: Annotated[str, typer.Option(help="What to read, unless --query is given.")] = "",
    field: Annotated[list[str] | None, typer.Option(help="May repeat. Default: all.")] = None,
    where: _influx.Where = None,
    start: Annotated[datetime | None, typer.Option(help="In plant time.")] = None,
    end: Annotated[datetime | None, typer.Option(help="In plant time; left out.")] = None,
    every: Annotated[int, typer.Option(min=0, metavar="SECONDS", help="Aggregate over intervals.")] = 0,
    aggregate: Aggregate = "mean",
    query: Annotated[str, typer.Option(help="A read-only InfluxQL query.")] = "",
    url: _influx.Url = _influx.LOCAL,
    user: _influx.User = "",
    zone: _influx.Zone = None,
) -> None:
    """Read a measurement, or a query's rows, from InfluxDB into a file."""
    from steadyline.sources.influx import Client
    from steadyline.sources.influx_read import read

    selection = Selection(measurement, tuple(field or ()), _influx.filters(where), start, end, every, aggregate, query)
    with progress_bar() as progress:
        data = read(Client(_influx.connection(url, database, user, zone)), selection, progress)
    tell(*data.notes)
    write_table(data.to_frame(), out)
