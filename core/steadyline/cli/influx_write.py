"""`steadyline influx-write`."""

from typing import Annotated

import typer

from steadyline.cli import _influx, _input
from steadyline.cli._terminal import progress_bar, tell


def command(
    files: _input.Files,
    database: _influx.Database,
    measurement: Annotated[str | None, typer.Option(help="Default: the first file's name.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="May repeat. Default: the batch and the brand.")] = None,
    url: _influx.Url = _influx.LOCAL,
    user: _influx.User = "",
    zone: _influx.Zone = None,
    time: _input.Time = None,
    batch: _input.Batch = None,
    day_first: _input.DayFirst = None,
) -> None:
    """Load exports into InfluxDB. Doing it twice stores no row twice."""
    from steadyline.sources.influx import Client
    from steadyline.sources.influx_write import proposed_tags, write_dataset

    client = Client(_influx.connection(url, database, user, zone))
    data = _input.load(files, time=time, batch=batch, day_first=day_first)
    with progress_bar() as progress:
        notes = write_dataset(client, data, measurement or files[0].stem, tag or proposed_tags(data), progress)
    tell(*notes)
