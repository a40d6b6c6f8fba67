"""The start-up guide: its speed, and its error and band beside the plain mean curve on later batches."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Bench, Click
from sample_data import dryer
from sample_data.startups import startups
from steadyline.dataset import Dataset
from steadyline.report.startup import guides
from steadyline.startup.batches import Batches, cut, from_start
from steadyline.startup.contest import LEARNERS, Contest
from steadyline.workflow import startup

STEPS, PUBLIC_STEPS = 15, 60
LEARNT, JUDGED = 60, 600  # batches


def run(bench: Bench) -> None:
    import_module("steadyline.startup.learners")  # so that the first timing holds no import
    import_module("statsmodels.tsa.holtwinters")
    for rows in bench.sizes:
        _speed(bench, _dataset(startups(max(rows // 50, 10), bench.seed)))
    _adapted(bench, "start-up simulator", startups, startup.Settings(("Temperature",), STEPS))
    settings = startup.Settings(("Gas temperature",), STEPS, brand=("Brand", "A"), start_tag="Flow")
    _adapted(bench, "dryer simulator", dryer.sample, settings)
    for name in ("batch_dryer.csv", "film_coating.csv"):
        if bench.public_data:
            _public(bench, bench.public_data / "raw" / name)
        else:
            bench.skip(name, "give --public-data")


def _dataset(frame: pl.DataFrame) -> Dataset:
    return Dataset.from_frame(frame, time="Time", batch="Batch")


def _speed(bench: Bench, data: Dataset) -> None:
    what = f"startup, {data['Batch'].n_unique():,} batches, {len(data):,} rows"
    command = "startup", "FILE", "--batch", "Batch", "--signal", "Temperature", "--steps", STEPS, "--out", bench.folder
    settings = startup.Settings(("Temperature",), STEPS)
    result = bench.feature(what, data, settings, command, Click("startup", "Draw the reference"))
    bench.record(f"{what}, the LSTM's fit", guides(result)[0].score("lstm").fit_seconds, target="under 3.5")


def _adapted(bench: Bench, name: str, simulate: Callable[[int, int], pl.DataFrame], settings: startup.Settings) -> None:
    """One guide, judged on many fresh batches.

    The floor is least squares on every tag's first reading, fitted to those very batches. The simulators are linear
    and Gaussian in what they start with, so no method that reads only the start can do better.
    """

    def batches(data: Dataset) -> Batches:
        found = cut(data, "Batch", settings.brand)
        return from_start(found, settings.start_tag) if settings.start_tag else found

    early, later = _dataset(simulate(LEARNT, bench.seed)), batches(_dataset(simulate(JUDGED, bench.seed + 1)))
    (guide,) = guides(startup.run(early, settings))
    curves, initial = later.curves(guide.signal, STEPS), {tag: later.initial(tag) for tag in early.tags}
    references = [guide.reference(given) for given in pl.DataFrame(initial).to_dicts()]
    value, low, high = (np.array([each[key] for each in references]) for key in ("value", "low", "high"))
    plain = np.linalg.norm(curves - batches(early).curves(guide.signal, STEPS).mean(0))
    terms = np.column_stack([np.ones(len(curves)), *(v for tag, v in initial.items() if tag != guide.signal)])
    floor = np.linalg.norm(curves - terms @ np.linalg.lstsq(terms, curves)[0])
    bench.record(f"{name}: RMSE over the mean curve's", np.linalg.norm(curves - value) / plain, "x", "0.5 or less")
    bench.record(f"{name}: the floor for any method", floor / plain, "x")
    bench.record(f"{name}: points in the band", 100 * np.mean((low <= curves) & (curves <= high)), "%", "85 to 95")


def _public(bench: Bench, path: Path) -> None:
    """Every tag in turn: one reference from the first 70 % of the batches, against all the later ones."""
    frame = pl.read_csv(path, infer_schema_length=None)
    data = Dataset.from_frame(frame, batch=frame.columns[0])
    batches, ratios, shares = cut(data, frame.columns[0]), [], []
    for tag in (tag for tag in data.tags if "Time" not in tag):
        early, later = np.split(batches.curves(tag, PUBLIC_STEPS), [int(0.7 * len(batches.names))])
        curve = Contest(early, bench.seed).guide(data.column(tag), {}, LEARNERS).general
        ratios.append(np.linalg.norm(later - curve.value) / np.linalg.norm(later - early.mean(0)))
        shares.append(100 * np.mean(np.abs(later - curve.value) <= curve.half_width))
    what = f"{path.name}, {len(ratios)} tags, {PUBLIC_STEPS} steps"
    bench.record(f"{what}: RMSE over the mean curve's, mean", float(np.mean(ratios)), "x", "1 or less")
    bench.record(f"{what}: the same, worst tag", max(ratios), "x")
    bench.record(f"{what}: later points in the band, mean", float(np.mean(shares)), "%", "85 to 95")
    bench.record(f"{what}: tags between 85 and 95 %", sum(85 <= share <= 95 for share in shares), f"of {len(shares)}")
