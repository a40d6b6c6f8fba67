"""A simulated plant of 10 tags, into and out of a real InfluxDB, and out of SQLite."""

import os
import shutil
import sqlite3
from contextlib import closing

import polars as pl

from benchmarks.harness import Bench
from sample_data.simulator import plant
from tests.support.servers import PASSWORD, running_influx


def run(bench: Bench) -> None:
    for rows in bench.sizes:
        frame = plant(rows, 10, bench.seed).dataset().to_frame()
        _sqlite(bench, frame)
        if shutil.which("influxd"):
            _influx(bench, frame)
        else:
            bench.skip("InfluxDB", "influxd is not installed")


def _record(bench: Bench, frame: pl.DataFrame, *command: object) -> None:
    cost, what = bench.command(*command), f"`{command[0]}`: {frame.height:,} x {frame.width}"
    bench.record(what, cost.seconds)
    bench.record(f"{what}, peak memory", cost.megabytes, "MB")


def _influx(bench: Bench, frame: pl.DataFrame) -> None:
    os.environ["STEADYLINE_INFLUX_PASSWORD"] = PASSWORD
    frame.write_parquet(table := bench.folder / "for-influx.parquet")
    with running_influx() as server:
        where = ["--url", server.connection.url, "--user", "admin", "--database", "plant", "--measurement", "line"]
        _record(bench, frame, "influx-write", table, *where, "--zone", "UTC")
        _record(bench, frame, "influx-read", *where, "--zone", "UTC", "--out", table)
    assert pl.read_parquet(table).height == frame.height


def _sqlite(bench: Bench, frame: pl.DataFrame) -> None:
    path = bench.folder / f"mes-{frame.height}.db"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(f"CREATE TABLE line ({', '.join(f'c{i}' for i in range(frame.width))})")
        as_text = frame.with_columns(pl.col(pl.Datetime).dt.to_string("%F %T"))
        db.executemany(f"INSERT INTO line VALUES ({', '.join('?' * frame.width)})", as_text.iter_rows())
    out = bench.folder / "from-sql.parquet"
    _record(bench, frame, "sql-read", f"sqlite:///{path}", "--query", "SELECT * FROM line", "--out", out)
