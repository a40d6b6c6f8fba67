"""Rank: its speed beside LightGBM with permutation importance, and how often it finds the planted truth."""

import json
import sys
from functools import partial
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Bench
from sample_data import steam
from sample_data.simulator import Plant, plant
from steadyline.dataset import Dataset
from steadyline.project import Project
from steadyline.workflow import rank, study
from tests.support.pages import click, open_page, wait_for_jobs

PLANTS = 12


def run(bench: Bench) -> None:
    import_module("steadyline.ranking.importance")  # so that the first timing holds no import
    for rows in bench.sizes:
        _speed(bench, plant(rows, 50, bench.seed), beside_peer=rows == max(bench.sizes))
    _accuracy(bench)
    data, settings = Dataset.from_frame(steam.sample(), time="Time"), study.Settings(rank.Settings("Steam state"))
    bench.record("GBDT-to-GRU study, steam sample, 7 sets", bench.timed(lambda: study.run(data, settings)))


def _speed(bench: Bench, made: Plant, beside_peer: bool) -> None:
    size, path = f"{made.frame.height:,} x 50", bench.folder / "rank.parquet"
    made.frame.write_parquet(path)
    core = bench.timed(partial(rank.run, made.dataset(), rank.Settings("y")))
    bench.record(f"rank, {size}, API", core)
    cost = bench.command("rank", path, "--target", "y", "--json")
    bench.record(f"rank, {size}, command", cost.seconds)
    bench.record(f"rank, {size}, command, peak memory", cost.megabytes, "MB")
    project = Project.create("rank", made.dataset())
    app = open_page("rank", project)
    on_page = bench.timed(lambda: (click(app, "Rank the inputs"), wait_for_jobs(project), app.run()))
    bench.record(f"rank, {size}, page, from click to chart", on_page)
    ours = [row["column"] for row in json.loads(cost.output)["ranking"]]
    bench.record(f"rank, {size}, planted drivers in the top 4", _on_top(made, ours), "of 4")
    if beside_peer:
        whole = bench.process(sys.executable, Path(__file__).parent / "peers" / "lightgbm_rank.py", path, "y")
        peer = json.loads(whole.output.splitlines()[-1])
        bench.record(f"LightGBM + one shuffle, {size}", peer["seconds"])
        bench.record("its planted drivers in the top 4", _on_top(made, peer["ranking"]), "of 4")
        bench.record("our time over its time, in process", core / peer["seconds"], "x", "0.5 or less")
        bench.record("our time over its time, whole command", cost.seconds / whole.seconds, "x", "0.5 or less")


def _accuracy(bench: Bench) -> None:
    first = timed = marked = 0
    for i in range(PLANTS):
        made = plant(8000, 30, bench.seed + i, drivers=5, inertia=bool(i % 2))
        ranking = rank.run(made.dataset(), rank.Settings("y")).tables["ranking"]
        lags = dict(ranking["column", "lag"].rows())
        first += _on_top(made, list(lags))
        timed += sum(abs(lags[driver.name] - driver.delay) <= 1 for driver in made.drivers)
        marked += ranking.filter(relation="follows")["column"].to_list() == list(made.consequences)
    bench.record(f"drivers ranked first, {PLANTS} plants of 8,000 x 30", first, f"of {5 * PLANTS}", "all")
    bench.record("their dead times right within one row", timed, f"of {5 * PLANTS}", "all")
    bench.record("plants with exactly the true consequence marked", marked, f"of {PLANTS}")


def _on_top(made: Plant, ranking: list[str]) -> int:
    return len({driver.name for driver in made.drivers} & set(ranking[: len(made.drivers)]))
