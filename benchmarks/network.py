"""The network's accuracy and speed beside its peers, and the adviser against the simulated line's true plant."""

import json
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Bench, Click
from sample_data import line
from sample_data.graphs import from_pgmpy, random_network, wrong_edges, wrong_marks
from steadyline.dataset import Dataset
from steadyline.export.modelfile import load_model
from steadyline.network.distance import distance_covariances
from steadyline.network.graph import Rules
from steadyline.network.knowledge import Knowledge
from steadyline.network.learn import learn
from steadyline.network.mmhc import mmhc
from steadyline.network.observations import from_matrix
from steadyline.optimise.question import Aim, Setting
from steadyline.workflow import execute, network, optimise
from steadyline.workflow.samples import open_sample
from tests.support.pages import open_page

KEY, WATER = "Casing 2 moisture", "Casing 2 water"
LINES = 10


def run(bench: Bench) -> None:
    _accuracy(bench)
    _speed(bench)
    removed = [deviation_removed(bench.seed + i) for i in range(LINES)]
    bench.record(
        f"Deviation removed on the true plant, mean of {LINES} seeds", 100 * np.mean(removed), "%", "at least 90"
    )
    bench.record("The same, worst seed", 100 * min(removed), "%")
    for rows in bench.sizes:
        _times(bench, rows)
    _what_if(bench)


def deviation_removed(seed: int) -> float:
    """Learn from a fresh line, aim all six key parameters at their set-points, and apply the advice to the plant."""
    frame, aims = line.sample(seed=seed), line.setpoints()
    data = _with_roles(Dataset.from_frame(frame).arranged("time", "batch"))
    model = load_model(execute(data, network.Settings(bootstrap=0)).files["model.zip"])
    question = optimise.Settings("", [Aim(*aim) for aim in aims.items()], [Setting(name) for name in line.SETTINGS])
    advised = dict(optimise.run_with(model, data, question).tables["settings"]["name", "proposed"].rows())
    before, after = (
        sum(abs(value - aims[key]) / line.KEYS[key][1] for key, value in line.plant(settings).items())
        for settings in (frame.row(-1, named=True), advised)
    )
    return 1 - after / before


def _with_roles(data: Dataset) -> Dataset:
    return data.with_roles(dict.fromkeys(line.SETTINGS, "adjustable") | dict.fromkeys(line.KEYS, "target"))


def _observed(values):
    return from_matrix(values, [str(i) for i in range(values.shape[1])], False)


def _written(bench: Bench, values) -> Path:
    pl.DataFrame(values).write_csv(path := bench.folder / "network.csv")
    return path


def _accuracy(bench: Bench) -> None:
    cases = {"a random network of 107 nodes": ([random_network(107, 150, seed=bench.seed)], "")}
    for name, target in {"ecoli70": "9 or fewer", "magic-niab": "8 or fewer"}.items():
        if bench.public_data is None:
            bench.skip(name, "give --public-data")
            continue
        known = json.loads((bench.public_data / "networks" / f"{name}.json").read_text(encoding="utf-8"))
        cases[f"{name}, seeds 0 to 2"] = [from_pgmpy(known, seed=seed) for seed in range(3)], target
    for name, (draws, target) in cases.items():
        for method in ("orders", "mmhc"):
            wrong = [wrong_edges(learn(_observed(values), Knowledge(), method)[0], truth) for values, truth in draws]
            bench.record(f"Wrong edges, {name}: {method}", np.mean(wrong), "", target if method == "orders" else "")
        theirs = [(bench.peer("flopsearch", "network.py", _written(bench, v), "flop"), truth) for v, truth in draws]
        if all(found for found, _truth in theirs):
            wrong = [wrong_marks(set(map(tuple, found["marks"])), truth) for found, truth in theirs]
            bench.record(f"Wrong edges, {name}: FLOP, 20 restarts", np.mean(wrong), "")


def _speed(bench: Bench) -> None:
    values, _truth = random_network(28, 40, seed=bench.seed)
    ours = {
        "MMHC": bench.timed(lambda: mmhc(_observed(values).evidence, Rules.none(28)), 5),
        "screen, MMHC and 200 bootstraps": bench.timed(lambda: learn(_observed(values), Knowledge(), "mmhc", 200)),
        "default search": bench.timed(lambda: learn(_observed(values), Knowledge()), 2),
        "distance covariances": bench.timed(lambda: distance_covariances(values), 3),
    }
    for what, seconds in ours.items():
        bench.record(f"28 x 1,431: {what}", seconds)
    races = []
    if peer := bench.peer("pgmpy", "network.py", _written(bench, values)):
        apart = np.abs(distance_covariances(values)[np.triu_indices(28, 1)] / peer["covariances"] - 1).max()
        bench.record("Distance covariances, largest relative difference from dcor", apart, "")
        races += [
            ("MMHC", "pgmpy's hill climbing", peer["pgmpy"], "at least 200"),
            ("default search", "pgmpy's hill climbing", peer["pgmpy"], "at least 10"),
            ("default search", "FLOP, 20 restarts", peer["flop"], ""),
            ("distance covariances", "dcor", peer["dcor"], "at least 2"),
        ]
    if "bnlearn" not in bench.peers:
        bench.skip("bnlearn", "give --peer bnlearn=RSCRIPT")
    elif peer := bench.peer("bnlearn", "network.R", _written(bench, values)):
        races += [
            ("MMHC", "bnlearn's MMHC", peer["mmhc"], "at least 2"),
            ("screen, MMHC and 200 bootstraps", "bnlearn's 200 bootstraps", peer["bootstrap"], "at least 5"),
        ]
    for what, other, seconds, target in races:
        bench.record(f"Speed of {what} over {other} ({seconds:.3g} s)", seconds / ours[what], "x", target)


def _times(bench: Bench, rows: int) -> None:
    data = _with_roles(Dataset.from_frame(line.sample(rows, bench.seed).drop("time", "batch")))
    size, out = f"{rows:,} x 28", bench.folder / "network"
    roles = [part for name in line.KEYS for part in ("--target", name)]
    command, page = ("network", "FILE", *roles, "--out", out), Click("network", "Learn the network")
    learnt = bench.feature(f"network, {size}", data, network.Settings(), command, page)
    bench.spent(f"network by MMHC, {size}, API", bench.here(lambda: execute(data, network.Settings(method="mmhc"))))
    (model := bench.folder / "network.zip").write_bytes(learnt.files["model.zip"])
    settings = optimise.Settings(str(model), [Aim(KEY, 21.4)], [Setting(WATER)])
    command = "optimise", model, "FILE", "--aim", f"{KEY}=21.4", "--adjust", WATER, "--json"
    bench.feature(f"optimise, {size}", data, settings, command, Click("optimise", "Find the settings", after=learnt))


def _what_if(bench: Bench) -> None:
    project = open_sample("line")
    project.save(execute(project.data(), network.Settings(bootstrap=0)))
    app = open_page("optimise", project)
    app.main.button_group[0].set_value("whatif").run()
    slider = app.slider[1]
    bench.record("A what-if slider on the sample line, whole page", bench.timed(slider.set_value(slider.min).run, 3))
