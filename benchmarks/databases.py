"""A simulated plant of 10 tags, into and out of a real InfluxDB, and out of SQLite."""

import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import partial

import polars as pl
from streamlit.testing.v1 import AppTest

from benchmarks.harness import Bench
from sample_data.simulator import plant
from steadyline.dataset import Dataset
from steadyline.project import Project
from steadyline.sources import sql
from steadyline.sources.files import ReadOptions
from steadyline.sources.influx import Client
from steadyline.sources.influx_query import Selection
from steadyline.sources.influx_read import read
from tests.databases.test_forms import choose, fill, open_form
from tests.support.pages import click
from tests.support.servers import PASSWORD, running_influx


def run(bench: Bench) -> None:
    for rows in bench.sizes:
        data, size = plant(rows, 10, bench.seed).dataset(), f"{rows:,} x 12"
        _sqlite(bench, data, size)
        if shutil.which("influxd"):
            _influx(bench, data, size)
        else:
            bench.skip("InfluxDB", "influxd is not installed")


def _influx(bench: Bench, data: Dataset, size: str) -> None:
    os.environ["STEADYLINE_INFLUX_PASSWORD"] = PASSWORD
    data.to_frame().write_parquet(table := bench.folder / "for-influx.parquet")
    with running_influx() as server:
        connection = replace(server.connection, database="plant", zone="UTC")
        where = ["--url", connection.url, "--user", "admin", "--database", "plant", "--measurement", "line"]
        bench.spent(f"influx-write, {size}, command", bench.command("influx-write", table, *where, "--zone", "UTC"))
        cost = bench.command("influx-read", *where, "--zone", "UTC", "--out", table)
        bench.spent(f"influx-read, {size}, command", cost)
        bench.spent(f"influx-read, {size}, API", bench.here(partial(read, Client(connection), Selection("line"))))
        form = click(fill(open_form("influx_form"), Address=connection.url, User="admin", Password=PASSWORD), "Connect")
        _load(bench, f"influx-read, {size}", choose(form, "Database", "plant"), len(data))
    assert pl.read_parquet(table).height == len(data)


def _sqlite(bench: Bench, data: Dataset, size: str) -> None:
    path, frame = bench.folder / f"mes-{len(data)}.db", data.to_frame()
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(f"CREATE TABLE line ({', '.join(f'c{i}' for i in range(frame.width))})")
        as_text = frame.with_columns(pl.col(pl.Datetime).dt.to_string("%F %T"))
        db.executemany(f"INSERT INTO line VALUES ({', '.join('?' * frame.width)})", as_text.iter_rows())
    url, query = f"sqlite:///{path}", "SELECT * FROM line"
    bench.spent(f"sql-read, {size}, API", bench.here(partial(sql.read, sql.address(url, ""), query, ReadOptions())))
    cost = bench.command("sql-read", url, "--query", query, "--out", bench.folder / "from-sql.parquet")
    bench.spent(f"sql-read, {size}, command", cost)
    form = click(fill(open_form("sql_form"), Database=url), "Connect")
    form.text_area[0].set_value(query)
    _load(bench, f"sql-read, {size}", form, len(data))


def _load(bench: Bench, what: str, form: AppTest, rows: int) -> None:
    earlier = {each.id for each in Project.all()}

    def project() -> Project:
        return next(each for each in Project.all() if each.id not in earlier)

    bench.spent(f"{what}, page", bench.clicked(form, "Load", project))
    assert len(project().data()) == rows
