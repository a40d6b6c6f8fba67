"""The main job: every family's training, `compare` and `predict` at each size."""

from functools import partial

import polars as pl

import steadyline
from benchmarks.harness import Bench, Click
from sample_data.simulator import Plant, plant
from steadyline.evaluation.task import Task, pose
from steadyline.evaluation.trial import run_trial
from steadyline.models.registry import family
from steadyline.workflow import compare

FAMILIES = ["linear", "polynomial", "pls", "svr", "gp", "tree", "forest", "gbdt", "bp", "gru", "lstm"]


def run(bench: Bench) -> None:
    for rows in bench.sizes:
        made, size = plant(rows, 50, bench.seed, consequences=0), f"{rows:,} x 50"
        posed = pose(made.dataset(), Task(("y",)))
        for name in FAMILIES:
            bench.spent(f"train {name}, {size}, API", bench.here(partial(run_trial, posed, family(name))))
        command = "compare", "FILE", "--target", "y", "--models", "linear", "--out", bench.folder / "run"
        settings, page = compare.Settings(posed.task, ("linear",)), Click("models", "Train", {"models": ["linear"]})
        bench.feature(f"compare linear, {size}", made.dataset(), settings, command, page)
        _whole_commands(bench, made, size)


def _whole_commands(bench: Bench, made: Plant, size: str) -> None:
    path, out = bench.folder / "models.parquet", bench.folder / "run"
    made.frame.write_parquet(path)
    for name, options, target in (("lstm", (), "under 2,000 MB"), ("auto", ("--budget", 30), "36 s or less")):
        cost = bench.command("compare", path, "--target", "y", "--models", name, *options, "--out", out)
        bench.spent(f"compare {name}, {size}, command", cost, target)
        error = pl.read_csv(out / "leaderboard.csv")["rmse"][0]
        bench.record("its test RMSE over the plant's noise", error / made.noise, "x")
    cost = bench.command("predict", out / "model.zip", path, "--out", bench.folder / "predicted.csv")
    bench.spent(f"predict with auto, {size}, command", cost)
    model = steadyline.load_model(out / "model.zip")
    bench.spent(f"predict with auto, {size}, API", bench.here(partial(model.predict, made.frame)))
