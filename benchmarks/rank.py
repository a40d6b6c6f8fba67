"""Rank: its speed beside LightGBM with permutation importance, and how often it finds the planted truth."""

import json
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Bench, Click
from sample_data.simulator import Plant, plant
from steadyline.workflow import delays, rank, study

PLANTS = 12


def run(bench: Bench) -> None:
    import_module("steadyline.ranking.importance")  # so that the first timing holds no import
    for rows in bench.sizes:
        _speed(bench, plant(rows, 50, bench.seed), beside_peer=rows == max(bench.sizes))
    _accuracy(bench)


def _speed(bench: Bench, made: Plant, beside_peer: bool) -> None:
    size, data, settings = f"{made.frame.height:,} x 50", made.dataset(), rank.Settings("y")
    command = "rank", "FILE", "--target", "y", "--json"
    ranked = bench.feature(f"rank, {size}", data, settings, command, Click("rank", "Rank the inputs"))
    ours = ranked.tables["ranking"]["column"].to_list()
    bench.record(f"rank, {size}, planted drivers in the top 4", _on_top(made, ours), "of 4")
    command = "study", "FILE", "--target", "y", "--model", "linear", "--most", 4
    tab, stored = {"tabs.{run}": "How many inputs\\?"}, {"study": {"model": "linear", "most": 4}}
    page = Click("rank", "Find the smallest good set", stored, tab, ranked)
    bench.feature(f"study of 4 linear sets, {size}", data, study.Settings(settings, "linear", 4), command, page)
    page = Click("explore", "Find the delays", session={"explore.view": "Delays"})
    bench.feature(f"delays, {size}", data, delays.Settings("y"), (), page)
    if beside_peer:
        _beside_peer(bench, made, size)


def _beside_peer(bench: Bench, made: Plant, size: str) -> None:
    made.frame.write_parquet(path := bench.folder / "rank.parquet")
    ours = bench.command("rank", path, "--target", "y", "--json")
    theirs = bench.process(sys.executable, Path(__file__).parent / "peers" / "lightgbm_rank.py", path, "y")
    ranking = json.loads(theirs.output.splitlines()[-1])["ranking"]
    bench.spent(f"LightGBM + one shuffle, {size}, whole process", theirs)
    bench.record("its planted drivers in the top 4", _on_top(made, ranking), "of 4")
    bench.record("our command's time over its time", ours.seconds / theirs.seconds, "x", "0.5 or less")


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
