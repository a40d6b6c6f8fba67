"""Preparation steps, the health check, and warm clicks on the Prepare and Explore pages, on a simulated plant."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from benchmarks.harness import Bench, Click
from sample_data.simulator import plant
from steadyline.dataset import Dataset
from steadyline.explore.health import findings
from steadyline.messages import to_json
from steadyline.prepare.batches import Stops
from steadyline.prepare.fill import Fill
from steadyline.prepare.flags import Frozen, Spikes
from steadyline.prepare.formula import Formula
from steadyline.prepare.grid import Aggregate, Grid
from steadyline.prepare.phases import Phases
from steadyline.prepare.replay import add
from steadyline.prepare.summary import Summary
from steadyline.project import Project
from tests.support.pages import open_page

TAGS, SMALL = 50, 5000
VIEWS = ["Trends", "Batches", "Histogram", "Scatter", "Correlations", "Delays", "Data health"]


def line(rows: int, seed: int) -> Dataset:
    """A plant whose flow stops for 20 rows in every 250, and in which one tag has gaps."""
    data = plant(rows, TAGS - 1, seed).dataset()
    data = data.with_column("tag_01", pl.when(pl.int_range(pl.len()) % 97 > 0).then(data.col("tag_01")))
    return data.with_column("flow", pl.Series(np.where(np.arange(rows) % 250 < 230, 4000.0, 0.0)))


def run(bench: Bench) -> None:
    for rows in bench.sizes:
        _steps(bench, line(rows, bench.seed))
    largest = max(bench.sizes)
    small, large = (_clicks(line(rows, bench.seed)) for rows in (SMALL, largest))
    for name, seconds in large.items():
        bench.record(f"{name}: warm click, {largest:,} rows", seconds)
        bench.record(f"{name}: over its time on {SMALL:,} rows", seconds / small[name], "x", "2 or less")


def _steps(bench: Bench, data: Dataset) -> None:
    size, tags = f"{len(data):,} x {TAGS}", data.tags
    stops = Stops(column="flow", threshold=400, name="batch")
    batches = add(data, stops).data
    steps = [Grid(seconds=10), Aggregate(seconds=60), Fill(columns=tags), stops, Spikes(columns=tags)]
    steps += [Frozen(columns=tags), Formula(name="ratio", formula="MOVAVG([tag_01], 6) / [tag_02]")]
    for step in [*steps, Phases(head=150, tail=100), Summary()]:
        source = data if step in steps else batches
        bench.spent(f"step {step.kind}, {size}, API", bench.here(partial(add, source, step)))
    bench.spent(f"data health, {size}, API", bench.here(partial(findings, data)))
    bench.page(f"step stops, {size}", data, Click("prepare", "Leave out the stops"))

    raw, recorded = bench.folder / "raw.parquet", bench.folder / "steps.json"
    data.to_frame().write_parquet(raw)
    recorded.write_text(to_json(add(add(batches, Fill(columns=tags)).data, steps[-1]).data.steps), encoding="utf-8")
    cost = bench.command("prepare", raw, "--steps", recorded, "--out", bench.folder / "prepared.parquet")
    bench.spent(f"prepare, three steps, {size}, command", cost)


def _clicks(data: Dataset) -> dict[str, float]:
    """The processor time of a rerun once the page has been drawn, and of choosing a tag not yet looked at."""
    project = Project.create("plant", add(data, Stops(column="flow", threshold=400, name="batch")).data)
    prepare, explore = open_page("prepare", project), open_page("explore", project)
    times = {"Prepare": min(_cost(prepare.run) for _ in range(3))}

    def show(view: str) -> None:
        explore.session_state["explore.view"] = view
        assert not explore.run().exception

    for view in VIEWS:
        times[f"Explore, {view}"] = min(_cost(partial(show, view)) for _ in range(3))
    for view in ("Trends", "Batches", "Histogram", "Scatter"):
        show(view)
        costs = []
        for tag in ("tag_11", "tag_12", "tag_13"):
            if view == "Trends":
                explore.multiselect("explore.trends").set_value(["y", "tag_01", tag])
            else:
                explore.selectbox("explore.tag").set_value(tag)
            costs.append(_cost(partial(show, view)))
        times[f"Explore, {view}, another tag"] = min(costs)
    return times


def _cost(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start
