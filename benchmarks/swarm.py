"""The swarms beside mealpy, the swarm study, and tuning under a budget."""

from functools import partial

import numpy as np
import polars as pl

from benchmarks.harness import Bench, Click
from sample_data import redrying
from sample_data.simulator import plant
from steadyline.dataset import Dataset
from steadyline.evaluation.task import Task
from steadyline.models.swarm import SEARCHES, Search, network_error
from steadyline.workflow import swarms, tune

UNITS, SEEDS, BUDGET = 10, 10, 15
BRIEF = {"seeds": 3, "units": 5, "iterations": 10, "epochs": 10}
TARGETS = ["Outlet moisture", "Outlet temperature"]


def run(bench: Bench) -> None:
    _beside_mealpy(bench, redrying.sample())
    for rows in bench.sizes:
        _times(bench, plant(rows, 20, bench.seed).dataset())
    _budget(bench, max(bench.sizes))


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


def _times(bench: Bench, data: Dataset) -> None:
    """Both are cut down to a fixed, small amount of work, so that what shows is its growth with the rows."""
    size, task, question = f"{len(data):,} x 20", Task(("y",)), ("FILE", "--target", "y")
    out = "--out", bench.folder / f"study-{len(data)}"
    stored = {"tuning": {"model": "pls", "method": "sweep", "budget": 300}}
    page = Click("models", "Start tuning", stored, {"models.next_mode": "tune"})
    command = "tune", *question, "--model", "pls", "--method", "sweep", "--budget", 300, *out
    bench.feature(f"tune, a sweep of PLS, {size}", data, tune.Settings(task, "pls", "sweep", 300), command, page)
    page = Click("models", "Compare the swarms", {"swarms": BRIEF}, {"models.next_mode": "swarms"})
    command = "swarms", *question, *(f"--{name}={value}" for name, value in BRIEF.items()), *out
    bench.feature(f"swarms, 18 small networks, {size}", data, swarms.Settings(task, **BRIEF), command, page)


def _budget(bench: Bench, rows: int) -> None:
    path, out = bench.folder / "tune.parquet", bench.folder / "tune"
    plant(rows, 20, bench.seed).frame.write_parquet(path)
    cost = bench.command("tune", path, "--target", "y", "--model", "pls", "--budget", BUDGET, "--out", out)
    bench.spent(f"tune PLS within a budget, {rows:,} x 20, command", cost, f"{BUDGET} s or less")
    bench.record("its trials", len(pl.read_csv(out / "trials.csv")), "")
