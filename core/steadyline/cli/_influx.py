"""The options that reach InfluxDB. The password comes from the environment, so that no process list shows it."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from steadyline.sources.influx import Connection

PASSWORD = "STEADYLINE_INFLUX_PASSWORD"
LOCAL = "http://localhost:8086"

Url = Annotated[str, typer.Option("--url", help="InfluxDB's address.")]
Database = Annotated[str, typer.Option("--database", help="The database; in InfluxDB 2, the bucket.")]
User = Annotated[str, typer.Option("--user", help=f"The password or token is read from {PASSWORD}.")]
Zone = Annotated[str | None, typer.Option("--zone", help="The plant's time zone. Default: this computer's.")]
Where = Annotated[list[str] | None, typer.Option("--where", metavar="TAG=VALUE", help="Only these points; may repeat.")]


def connection(url: str, database: str, user: str, zone: str | None) -> "Connection":
    from steadyline.sources.influx import Connection, local_zone

    return Connection(url, database, user, os.environ.get(PASSWORD, ""), zone or local_zone())


def filters(where: list[str] | None) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for condition in where or []:
        tag, equals, value = condition.partition("=")
        if not equals:
            raise typer.BadParameter("write it as TAG=VALUE", param_hint="--where")
        found.setdefault(tag, []).append(value)
    return found
