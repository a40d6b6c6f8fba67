"""The main job: every family's training, `compare` and `predict` at each size."""

from functools import partial

import polars as pl

import steadyline
from benchmarks.harness import Bench
from sample_data.simulator import plant
from steadyline.evaluation.task import Task, pose
from steadyline.evaluation.trial import run_trial
from steadyline.models.registry import family
from steadyline.project import Project
from tests.support.pages import click, open_page, wait_for_jobs

FAMILIES = ["linear", "polynomial", "pls", "svr", "gp", "tree", "forest", "gbdt", "bp", "gru", "lstm"]


def run(bench: Bench) -> None:
    for rows in bench.sizes:
        made, size = plant(rows, 50, bench.seed, consequences=0), f"{rows:,} x 50"
        path, out = bench.folder / "models.parquet", bench.folder / "run"
        made.frame.write_parquet(path)
        posed = pose(made.dataset(), Task(("y",)))
        for name in FAMILIES:
            bench.record(f"train {name}, {size}", run_trial(posed, family(name)).seconds)
        bench.record(
            f"compare linear, {size}, API", bench.timed(partial(steadyline.compare, path, "y", models="linear"))
        )
        project = Project.create("models", made.dataset(), models=["linear"])
        bench.record(
            f"compare linear, {size}, page", bench.timed(partial(_train, open_page("models", project), project))
        )
        for name, options, target in (("lstm", (), "under 2,000"), ("auto", ("--budget", 30), "")):
            cost = bench.command("compare", path, "--target", "y", "--models", name, *options, "--out", out)
            bench.record(f"compare {name}, {size}, command", cost.seconds, target="36 or less" if options else "")
            bench.record("its peak memory", cost.megabytes, "MB", target)
            error = pl.read_csv(out / "leaderboard.csv")["rmse"][0]
            bench.record("its test RMSE over the plant's noise", error / made.noise, "x")
        cost = bench.command("predict", out / "model.zip", path, "--out", bench.folder / "predicted.csv")
        bench.record(f"predict with auto, {size}, command", cost.seconds)


def _train(app: object, project: Project) -> None:
    click(app, "Train")
    wait_for_jobs(project)
    app.run()
