"""Every model and baseline on the same test rows, and the verdict."""

import time
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl

from steadyline.dataset import Floats
from steadyline.evaluation.baselines import TITLES, baselines
from steadyline.evaluation.scores import gain, margins, score
from steadyline.evaluation.task import Posed
from steadyline.evaluation.trial import Trial, relative_error
from steadyline.messages import Message, msg
from steadyline.models.contract import LEVEL

FEWEST_BATCHES = 5
_TIE = 1.005  # validation errors this close are equal, and the simpler model wins
_WORTHWHILE, _PROMISING = 0.02, 0.1


@dataclass(frozen=True)
class Entry:
    """A model's or a baseline's predictions, as rows by outputs."""

    name: str
    title: Message
    validation: Floats
    test: Floats
    trial: Trial | None = None
    predict_seconds: float | None = None

    def residuals(self, posed: Posed, test: bool = False) -> Floats:
        """Errors on rows later than those learned from; the test rows' only for the model that is handed over."""
        found = [self.validation - posed.actual[posed.split.validation]]
        if self.trial and self.trial.fit.residuals is not None:
            found.append(self.trial.fit.residuals)
        return np.concatenate(found + [self.test - posed.actual[posed.split.test]] * test)


def entry_for(trial: Trial) -> Entry:
    split = trial.posed.split
    validation = trial.predict(split.validation)
    started = time.perf_counter()
    test = trial.predict(split.test)
    return Entry(trial.family.name, trial.family.title, validation, test, trial, time.perf_counter() - started)


def baseline_entries(posed: Posed, setpoint: str | float | None) -> list[Entry]:
    cut = len(posed.split.validation)
    rows = np.concatenate([posed.split.validation, posed.split.test])
    return [Entry(name, TITLES[name], y[:cut], y[cut:]) for name, y in baselines(posed, rows, setpoint).items()]


def recommend(posed: Posed, models: list[Entry]) -> Entry:
    """The best on validation rows. Test rows have no say."""
    errors = {entry.name: relative_error(posed, entry.validation) for entry in models}
    close = [entry for entry in models if errors[entry.name] <= min(errors.values()) * _TIE + 1e-9]
    return min(close, key=lambda entry: entry.trial.family.order if entry.trial else 0)


def leaderboard(posed: Posed, models: list[Entry], simple: list[Entry], winner: Entry) -> pl.DataFrame:
    """A row for each target and entry, the recommended model first. Gains are over that target's best baseline."""
    split, rows = posed.split, list[dict[str, Any]]()
    groups = None if split.groups is None else split.groups[split.test]
    for output, target in enumerate(posed.task.targets, -len(posed.task.targets)):
        actual, earlier = posed.actual[split.test, output], posed.actual[split.validation, output]
        errors = {entry.name: entry.test[:, output] - actual for entry in [*models, *simple]}
        bar = min(simple, key=lambda entry: float((errors[entry.name] ** 2).sum())).name
        for entry in sorted([*models, *simple], key=lambda e: (e is not winner, (errors[e.name] ** 2).sum())):
            row = {"model": entry.name, "target": target, **asdict(score(actual, entry.test[:, output]))}
            row |= {"validation_rmse": score(earlier, entry.validation[:, output]).rmse, "standing": "baseline"}
            if entry.trial:
                over = gain(errors[entry.name], errors[bar], groups)
                behind = gain(errors[entry.name], errors[winner.name], groups)
                standing = "behind" if behind.high < 0 else "ahead" if behind.low > 0 else "tie"
                margin = margins(entry.residuals(posed), LEVEL)[output]
                row |= {"standing": "recommended" if entry is winner else standing, "baseline": bar}
                row |= {"gain": over.value, "gain_low": over.low, "gain_high": over.high, "margin": margin}
                row |= {"coverage": float((np.abs(errors[entry.name]) <= margin).mean())}
                row |= {"train_seconds": entry.trial.seconds, "predict_seconds": entry.predict_seconds}
            rows.append(row)
    board = pl.DataFrame(rows, infer_schema_length=None).cast({"mape": pl.Float64, "r2": pl.Float64})
    first = ["model", "rmse", "mae", "mape", "r2"]
    return board.select(*first, pl.exclude(first))


@dataclass(frozen=True)
class Verdict:
    text: Message
    skilled: bool
    too_few: bool = False


def verdict(posed: Posed, board: pl.DataFrame, winner: Entry, target: str) -> Verdict:
    rows = {row["model"]: row for row in board.iter_rows(named=True) if row["target"] == target}
    ours = rows[winner.name]
    bar, unit = rows[ours["baseline"]], posed.data.column(target).unit
    said = {
        "model": winner.title,
        "target": target,
        "baseline": TITLES[bar["model"]],
        "ours": f"{figure(ours['rmse'])} {unit}".strip(),
        "theirs": f"{figure(bar['rmse'])} {unit}".strip(),
    }
    groups = posed.split.groups
    if groups is not None and (batches := len(np.unique(groups[posed.split.test]))) < FEWEST_BATCHES:
        text = msg(
            "Too few test batches to tell ({n}): “{model}” misses “{target}” by {ours}, and {baseline} by {theirs}.",
            n=batches,
            **said,
        )
        return Verdict(text, skilled=False, too_few=True)
    if ours["gain_low"] > 0 and ours["gain"] > _WORTHWHILE and ours["validation_rmse"] < bar["validation_rmse"]:
        text = msg(
            "“{model}” predicts “{target}” with a typical error of {ours}, {gain:.0%} less than the {theirs} of "
            "simply using {baseline}.",
            gain=min(ours["gain"], 0.99),
            **said,
        )
        return Verdict(text, skilled=True)
    if ours["gain"] > _PROMISING:
        text = msg(
            "No skill is proven yet: for “{target}”, “{model}” (error {ours}) beat {baseline} ({theirs}) on the test "
            "rows, but not steadily enough to rule out chance.",
            **said,
        )
        return Verdict(text, skilled=False)
    text = msg(
        "No skill is shown: for “{target}”, “{model}” (error {ours}) is no better than {baseline} ({theirs}).", **said
    )
    return Verdict(text, skilled=False)


def figure(value: float) -> str:
    """Three significant digits, without an exponent for plant-sized numbers."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.3g}"
