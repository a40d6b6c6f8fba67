"""Does a swarm's start make a better BP network? Four swarms against plain BP and random restarts, over seeds."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from steadyline.dataset import Dataset, Floats
from steadyline.errors import SteadylineError
from steadyline.evaluation.baselines import TITLES, baselines
from steadyline.evaluation.scores import score
from steadyline.evaluation.task import Posed, Task, pose
from steadyline.messages import Message, msg
from steadyline.models.families.swarm_bp import SETTINGS
from steadyline.models.settings import resolve
from steadyline.models.tabular import thinned
from steadyline.progress import Progress
from steadyline.result import Result
from steadyline.sources.writing import csv_bytes
from steadyline.tuning.swarm_trials import CONTROLS, METHODS, Finish, Start, attempt
from steadyline.tuning.trials import workers_for

FEWEST_SEEDS, MOST_SEEDS = 3, 50
SHARED = ("units", "population", "iterations", "epochs")  # the network settings that every method is given
_MOST_ROWS, _DRAWN_ROWS = 5000, 400
_WORTHWHILE = 0.02

Runs = dict[str, list[Finish]]


@dataclass(frozen=True)
class Settings:
    task: Task
    seeds: int = 5
    population: int = 30
    iterations: int = 100
    units: int = 0  # 0 sweeps the hidden size with plain BP, and gives every method the best
    epochs: int = 1000
    scheduler: str = ""
    workers: int = 0


def run(data: Dataset, settings: Settings, progress: Progress) -> Result:
    if not FEWEST_SEEDS <= settings.seeds <= MOST_SEEDS:
        raise SteadylineError(
            msg("Telling methods apart takes several seeds."),
            msg("Give a whole number from {low:g} to {high:g}.", low=FEWEST_SEEDS, high=MOST_SEEDS),
        )
    shared = resolve(SETTINGS, {name: getattr(settings, name) for name in SHARED})
    posed, notes = _within_reach(pose(data, settings.task))
    runs, sizes = _train(posed, settings, shared, progress)
    validation = {name: np.mean([each.validation for each in finishes]) for name, finishes in runs.items()}
    swarm = min((name for name in METHODS if name not in CONTROLS), key=validation.__getitem__)
    simple = {name: values[:, posed.last] for name, values in baselines(posed, posed.split.test).items()}
    verdict, good = verdict_on(posed, runs, swarm, simple)
    scores = _scores(posed, runs, simple)
    facts = {
        "swarm": swarm,
        "units": runs["bp"][0].units,
        "sizes": sizes,
        "titles": {name: each.title for name, each in METHODS.items()} | {name: TITLES[name] for name in simple},
        "labels": {name: data.column(name).label for name in settings.task.targets},
        "curves": {name: _median_curve(each, settings) for name, each in runs.items() if name != "bp"},
    }
    tables = {"scores": scores, "predictions": _predictions(posed, runs)}
    title = msg("{targets}: swarm study", targets=settings.task.targets)
    return Result("swarms", title, verdict, good, notes, tables, facts, {"scores.csv": csv_bytes(scores)})


def _within_reach(posed: Posed) -> tuple[Posed, list[Message]]:
    """Dozens of networks are trained, so a long table is thinned."""
    train, validation = (thinned(rows, _MOST_ROWS, 0) for rows in (posed.split.train, posed.split.validation))
    notes = list(posed.notes)
    if len(train) < len(posed.split.train):
        notes.append(
            msg(
                "To stay quick it learned from {used:,} rows spread over the {rows:,}.",
                used=len(train),
                rows=len(posed.split.train),
            )
        )
    return replace(posed, problem=replace(posed.problem, train=train, validation=validation)), notes


def _train(posed: Posed, settings: Settings, shared: dict[str, Any], progress: Progress) -> tuple[Runs, list[Any]]:
    first, sizes, done = posed.problem.seed, [], {}
    with workers_for(posed, settings.scheduler, settings.workers) as executor:
        if not shared["units"]:
            progress(0, msg("Trying ten hidden sizes"))
            [(_start, swept)] = executor.map(attempt, [Start("bp", first, shared)])
            shared, sizes = shared | {"units": swept.units}, swept.facts["sizes"]
        starts = [Start(name, first + i, shared) for i in range(settings.seeds) for name in METHODS]
        for start, finish in executor.map(attempt, starts):
            done[start.method, start.seed] = finish
            doing = msg("Networks trained: {n} of {total}", n=len(done), total=len(starts))
            progress(0.2 + 0.8 * len(done) / len(starts), doing)
    return {name: [done[name, first + i] for i in range(settings.seeds)] for name in METHODS}, sizes


def _actual(posed: Posed) -> Floats:
    return posed.actual[posed.split.test, posed.last]


def _scores(posed: Posed, runs: Runs, simple: dict[str, Floats]) -> pl.DataFrame:
    """A row for each method, seed and target, on the test rows; a baseline has no seed."""
    entries: list[tuple[str, int | None, float | None, Floats]] = [
        (name, posed.problem.seed + i, each.seconds, each.test) for name in runs for i, each in enumerate(runs[name])
    ]
    entries += [(name, None, None, values) for name, values in simple.items()]
    rows = [
        {"model": name, "seed": seed, "target": target, **asdict(score(actual, predicted)), "seconds": seconds}
        for name, seed, seconds, values in entries
        for target, actual, predicted in zip(posed.task.targets, _actual(posed).T, values.T, strict=True)
    ]
    return pl.DataFrame(rows, infer_schema_length=None).cast({"mape": pl.Float64, "r2": pl.Float64})


def _predictions(posed: Posed, runs: Runs) -> pl.DataFrame:
    """Some test rows, from each method's seed with the middle validation error."""
    drawn = thinned(np.arange(len(posed.split.test)), _DRAWN_ROWS, 0)
    frames = []
    for name, finishes in runs.items():
        middle = sorted(finishes, key=lambda each: each.validation)[len(finishes) // 2]
        for i, target in enumerate(posed.task.targets):
            values = {"row": drawn + 1, "actual": _actual(posed)[drawn, i], "predicted": middle.test[drawn, i]}
            frames.append(pl.DataFrame(values).with_columns(model=pl.lit(name), target=pl.lit(target)))
    return pl.concat(frames)


def _median_curve(finishes: list[Finish], settings: Settings) -> list[list[float]]:
    spent = settings.population * np.unique(np.linspace(1, settings.iterations + 1, 101).round())
    curves = [np.interp(spent, *np.transpose(each.facts["search"])) for each in finishes]
    points: list[list[float]] = np.column_stack([spent, np.median(curves, 0)]).tolist()
    return points


def verdict_on(posed: Posed, runs: Runs, swarm: str, simple: dict[str, Floats]) -> tuple[Message, bool]:
    """`swarm` was picked on validation rows. It helps if it beats both controls on the test rows, beyond seed luck."""
    from scipy.stats import ttest_ind

    def error(predicted: Floats) -> float:
        return float(np.sqrt((((predicted - _actual(posed)) / posed.spread) ** 2).mean()))

    errors = {name: np.array([error(each.test) for each in finishes]) for name, finishes in runs.items()}
    bar = min(simple, key=lambda name: error(simple[name]))
    if min(errors[name].mean() for name in (swarm, *CONTROLS)) > (1 - _WORTHWHILE) * error(simple[bar]):
        return msg("The networks are no better than {baseline}, however they are started.", baseline=TITLES[bar]), False
    gains = {name: float(1 - errors[swarm].mean() / errors[name].mean()) for name in CONTROLS}
    sure = all(ttest_ind(errors[swarm], errors[name], equal_var=False).pvalue < 0.05 for name in CONTROLS)
    said = {"model": METHODS[swarm].title, "seeds": len(runs[swarm])}
    if sure and min(gains.values()) > _WORTHWHILE:
        text = msg(
            "The swarm helps: over {seeds} seeds, the test error of “{model}” is {plain:.0%} below plain BP's and "
            "{control:.0%} below that of random restarts.",
            plain=gains["bp"],
            control=gains["restarts-bp"],
            **said,
        )
        return text, True
    text = msg(
        "The swarm does not help here: over {seeds} seeds, even the best, “{model}”, does not beat both plain BP and "
        "random restarts beyond chance. Use plain BP.",
        **said,
    )
    return text, False
