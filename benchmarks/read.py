"""Reading an export: the command beside pandas, the core call, the Data page, and growth at ten times the size."""

import sys
from pathlib import Path

import polars as pl

from benchmarks.harness import Bench
from sample_data.simulator import plant
from steadyline.project import Project
from steadyline.sources.files import read_files
from tests.support.pages import open_page

_COLUMNS = 50
_SMALL = 5000
_PANDAS = {
    "pandas, dates parsed": "pandas.read_csv(sys.argv[1], parse_dates=[0])",
    "pandas, dates left as text": "pandas.read_csv(sys.argv[1])",
}


def _export(bench: Bench, rows: int, copies: int = 1) -> Path:
    """A simulated export with slash dates. Copies follow one another in time."""
    frame = plant(rows, _COLUMNS - 1, bench.seed).frame.with_columns(pl.col(pl.Float64).round(3))
    path = bench.folder / f"export-{rows * copies}.csv"
    with path.open("wb") as file:
        for copy in range(copies):
            time = (pl.col("time") + pl.duration(seconds=10 * rows * copy)).dt.strftime("%Y/%-m/%-d %-H:%M:%S")
            frame.with_columns(time).write_csv(file, include_header=not copy)
    return path


def _warm_page(bench: Bench, path: Path) -> float:
    app = open_page("data", Project.create(path.stem, read_files([path])))
    choices = iter([["tag_01"], ["tag_02"]] * 3)
    return bench.timed(lambda: app.multiselect("data.role.adjustable").set_value(next(choices)).run(), repeat=5)


def _size(bench: Bench, rows: int, small_page: float, largest: bool) -> None:
    path, out = _export(bench, rows), bench.folder / "table.parquet"
    what = f"{rows:,} x {_COLUMNS}"
    ours = min((bench.command("read", path, "--out", out) for _ in range(2)), key=lambda cost: cost.seconds)
    bench.record(f"`read`, {what}", ours.seconds)
    bench.record(f"`read`, {what}, peak memory", ours.megabytes, "MB")
    bench.record(f"`read_files`, {what}", bench.timed(lambda: read_files([path])))
    page = _warm_page(bench, path)
    bench.record(f"Data page, a change of role, {what}", page)
    if not largest:
        return
    bench.record(f"Data page, against {_SMALL:,} rows", page / small_page, "x", "at most 2")
    for name, call in _PANDAS.items():
        script = f"import sys, pandas; {call}.to_parquet(sys.argv[2])"
        peer = min(bench.process(sys.executable, "-c", script, path, out).seconds for _ in range(2))
        bench.record(f"{name}, {what}", peer)
        bench.record(f"`read` against {name}", ours.seconds / peer, "x", "at most 0.5")
    large = _export(bench, rows, copies=10)
    tenfold = bench.command("read", large, "--out", out)
    large.unlink()
    out.unlink()
    bench.record("`read`, ten times the rows, time", tenfold.seconds / ours.seconds, "x", "at most 12")
    bench.record("`read`, ten times the rows, memory", tenfold.megabytes / ours.megabytes, "x", "at most 12")
    table_megabytes = 10 * rows * (_COLUMNS + 1) * 8 / 1e6
    bench.record(
        "`read`, ten times the rows, memory against the table", tenfold.megabytes / table_megabytes, "x", "under 4"
    )


def run(bench: Bench) -> None:
    small_page = _warm_page(bench, _export(bench, _SMALL))
    for rows in bench.sizes:
        _size(bench, rows, small_page, largest=rows == max(bench.sizes))
