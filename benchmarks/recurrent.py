"""How soon a GRU or LSTM reaches the test error of Darts' BlockRNNModel of the same cell, size and window."""

import numpy as np
import polars as pl

from benchmarks.harness import Bench
from sample_data.simulator import plant
from steadyline.dataset import Dataset
from steadyline.evaluation.task import Posed, Task, pose
from steadyline.evaluation.trial import run_trial
from steadyline.models.registry import family

SETTINGS = {"units": 32, "window": 30}
EPOCHS = (1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 48, 64, 85, 110)


def run(bench: Bench) -> None:
    tables = {"simulated": plant(10_000, 7, bench.seed, longest_delay=20, consequences=0).frame.drop("time")}
    if bench.public_data:
        tables["sulphur unit"] = pl.read_csv(bench.public_data / "tasks" / "sru.csv")
    for name, table in tables.items():
        table.write_parquet(path := bench.folder / "recurrent.parquet")
        posed = pose(Dataset.from_frame(table), Task(("y",)))
        for cell in ("gru", "lstm"):
            if peer := bench.peer("darts", "darts_rnn.py", path, cell.upper(), *SETTINGS.values()):
                _race(bench, f"{cell}, {name}", posed, cell, peer)


def _race(bench: Bench, what: str, posed: Posed, cell: str, peer: dict[str, float]) -> None:
    """Train for more and more epochs, each time from the start, until the test error is as low as the peer's."""
    bench.record(f"{what}: Darts, to its best validation epoch", peer["seconds"])
    bench.record(f"{what}: Darts' test RMSE", peer["rmse"], "")
    test = posed.split.test
    run_trial(posed, family(cell), SETTINGS, chosen={"epochs": 1})  # so that no timing holds an import
    usual = run_trial(posed, family(cell), SETTINGS)
    bench.record(f"{what}: our test RMSE at our own stop", _rmse(usual.predict(test), posed), "")
    for epochs in EPOCHS:
        trial = run_trial(posed, family(cell), SETTINGS, chosen={"epochs": epochs})
        if _rmse(trial.predict(test), posed) <= peer["rmse"]:
            bench.record(f"{what}: how much sooner we reach Darts' error", peer["seconds"] / trial.seconds, "x", "10")
            return
    bench.skip(f"{what}: how much sooner", "we never reached Darts' error")


def _rmse(predicted: np.ndarray, posed: Posed) -> float:
    return float(np.sqrt(np.mean((predicted - posed.actual[posed.split.test]) ** 2)))
