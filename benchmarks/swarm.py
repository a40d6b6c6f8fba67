"""The swarms beside mealpy, the swarm study, and tuning under a budget."""

from functools import partial

import numpy as np
import polars as pl

from benchmarks.harness import Bench
from sample_data import redrying
from sample_data.simulator import plant
from steadyline.dataset import Dataset
from steadyline.models.swarm import SEARCHES, Search, network_error
from steadyline.project import Project
from tests.support.pages import click, open_page, wait_for_jobs

UNITS, SEEDS, BUDGET = 10, 10, 15
TARGETS = ["Outlet moisture", "Outlet temperature"]


def run(bench: Bench) -> None:
    frame = redrying.sample()
    _beside_mealpy(bench, frame)
    project = Project.create(
        "swarms", Dataset.from_frame(frame), roles=dict.fromkeys(TARGETS, "target"), unordered=True
    )
    app = open_page("models", project)
    app.session_state["models.next_mode"] = "swarms"
    on_page = bench.timed(lambda: (click(app.run(), "Compare the swarms"), wait_for_jobs(project), app.run()))
    bench.record("swarm study, redrying sample, 10 sizes and 30 networks, page", on_page)
    for rows in bench.sizes:
        _tune(bench, rows)


def _beside_mealpy(bench: Bench, frame: pl.DataFrame) -> None:
    table = frame.select(pl.selectors.numeric().exclude(TARGETS), *TARGETS).head(360).to_numpy()
    x, y = np.hsplit((table - table.mean(0)) / table.std(0), [-2])
    np.savez(path := bench.folder / "swarm.npz", x=x, y=y)
    error, size = network_error(x, y, UNITS), (x.shape[1] + 3) * UNITS + 2
    peer = bench.peer("mealpy", "mealpy_swarms.py", path, UNITS, SEEDS)
    for name, times in {"ssa": 10, "ga": 5, "pso": 5}.items():
        searches = [Search(error, size, 30, 100, np.random.default_rng(seed)) for seed in range(SEEDS)]
        seconds = np.median([bench.timed(partial(SEARCHES[name], search)) for search in searches])
        bench.record(f"{name.upper()}, {x.shape[1]}-{UNITS}-2 network, 30 x 100, median of {SEEDS} seeds", seconds)
        bench.record("its median fitness", np.median([search.lowest for search in searches]), "MSE", "mealpy's or less")
        if peer:
            bench.record("mealpy's median fitness", peer[name][1], "MSE")
            bench.record("mealpy's time over ours", peer[name][0] / seconds, "x", f"{times} or more")


def _tune(bench: Bench, rows: int) -> None:
    path, out = bench.folder / "tune.parquet", bench.folder / f"tune-{rows}"
    plant(rows, 20, bench.seed).frame.write_parquet(path)
    cost = bench.command("tune", path, "--target", "y", "--model", "pls", "--budget", BUDGET, "--out", out)
    bench.record(f"tune PLS, {rows:,} x 20, command", cost.seconds, "s", f"{BUDGET} or less")
    bench.record("its trials", len(pl.read_csv(out / "trials.csv")), "")
    bench.record("its peak memory, workers included", cost.megabytes, "MB")
