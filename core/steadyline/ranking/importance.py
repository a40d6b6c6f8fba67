"""A problem's inputs in order of importance, each taken at its own dead time."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from steadyline.dataset import Floats, Rows
from steadyline.messages import msg
from steadyline.models.contract import Problem
from steadyline.models.tabular import thinned
from steadyline.progress import SILENT, Progress
from steadyline.ranking import boosting
from steadyline.ranking.boosting import Features, Fold, Trees
from steadyline.ranking.copies import near_copies
from steadyline.ranking.delays import Delay
from steadyline.ranking.record import fenced
from steadyline.runtime.views import Lagged, Term

_LEARNED, _JUDGED = 30_000, 4_000  # rows; more are thinned
_CELLS = 4_000_000
_FEW_ROWS = 5_000  # under this, parts of the training rows are held out in turn as well
_PARTS = 3
_LEAST_SKILL = 0.05


@dataclass(frozen=True)
class Ranked:
    delay: Delay
    importance: float  # its share of the held-out error that shuffling each input adds; 0 if that may be chance
    gain: float  # its share of the trees' gain
    copy_of: str | None


@dataclass(frozen=True)
class Ranking:
    inputs: list[Ranked]  # best first
    explained: float  # the share of the target's variance on held-out rows that the trees follow
    skilful: bool  # whether that holds throughout the held-out rows
    learned_rows: int
    trees: Trees
    sweep: dict[Trees, float]  # validation RMSE


def rank_inputs(
    problem: Problem, delays: Mapping[str, Delay], sweep: bool = False, progress: Progress = SILENT
) -> Ranking:
    """Rank for the problem's one target. `delays` may leave inputs out, and they are then taken as they are."""
    names = [each.name for each in problem.inputs]
    timing = [delays.get(name) or Delay(name) for name in names]
    view = delayed_view(problem, delays)
    train = thinned(problem.train, min(_LEARNED, _CELLS // len(view.terms)), problem.seed)
    rows = np.union1d(train, thinned(problem.validation, _JUDGED, problem.seed))
    place = {name: i for i, name in enumerate(names)}
    features = Features(
        view.build(problem.signals, rows), np.array([place[problem.names[t.column]] for t in view.terms])
    )
    y, folds = fenced(problem.y[rows, 0]), _folds(problem, rows, np.isin(rows, train))

    copies = _copies(problem, features, y, folds[0].learn, timing)
    own = [i for i, delay in enumerate(timing) if i not in copies and delay.relation != "follows"]
    acting = [i for i in own if timing[i].relation == "acts" or problem.inputs[i].levels]
    openers = [np.array(own or range(len(names)))]
    if 0 < len(acting) < len(own):
        openers.insert(0, np.array(acting))

    swept = boosting.sweep(features, y, folds[0], openers[-1], problem.seed, progress.part(0, 0.7)) if sweep else {}
    trees = min(swept, key=swept.__getitem__, default=Trees())
    progress = progress.part(0.7 if sweep else 0, 1)
    scores = []
    for i, fold in enumerate(folds):
        step = progress.part(i / len(folds), (i + 1) / len(folds))
        step(0, msg("Weighing each input"))
        scores.append(boosting.score(features, y, fold, openers, trees, problem.seed, step))

    losses, proven = np.vstack([s.loss for s in scores]), np.isin(np.arange(len(names)), acting)
    sure = proven | (losses.mean(0) > 2 * losses.std(0) / np.sqrt(len(losses)))
    importance, gain = _shares(losses.mean(0) * sure), _shares(np.mean([s.gain for s in scores], 0))
    ranked = [
        Ranked(timing[i], float(importance[i]), float(gain[i]), names[copies[i]] if i in copies else None)
        for i in map(int, np.lexsort((-gain, ~proven, -importance)))
    ]
    any_acts = any(delay.relation == "acts" for delay in timing)
    explained, skilful = _skill([s.errors for s in scores], [y[fold.judge] for fold in folds], any_acts)
    return Ranking(ranked, explained, skilful, len(train), trees, {key: mse**0.5 for key, mse in swept.items()})


def delayed_view(problem: Problem, delays: Mapping[str, Delay]) -> Lagged:
    """Every signal as it is now. Those that act follow, as the target feels them and as they have lately moved."""
    terms = [Term(column) for column in range(len(problem.names))]
    for column, name in enumerate(problem.names):
        delay = delays.get(name)
        if delay and delay.relation == "acts" and len(delay.lags) > 1:
            moves = (1, 1.0), (4, 3.0), (delay.lag + 3, 12.0)
            terms.append(Term(column, delay.lag, delay.time_constant))
            terms += [Term(column, lag, time_constant, relative=True) for lag, time_constant in moves]
    return Lagged(tuple(dict.fromkeys(terms)))


def _folds(problem: Problem, rows: Rows, training: np.ndarray) -> list[Fold]:
    """The validation rows first. Few rows give a noisy figure, so then whole blocks of training rows follow."""
    learn = np.flatnonzero(training)
    few = 5 * _PARTS <= len(learn) < _FEW_ROWS
    folds = [Fold(learn, np.flatnonzero(~training), 2 if few else 8)]
    if few:
        units = learn if problem.groups is None else problem.groups[rows[learn]]
        if len(np.unique(units)) < _PARTS:
            units = learn
        for part in np.array_split(np.unique(units), _PARTS):
            out = np.isin(units, part)
            folds.append(Fold(learn[~out], learn[out], 2))
    return folds


def _copies(problem: Problem, features: Features, y: Floats, learn: Rows, timing: list[Delay]) -> dict[int, int]:
    """Near copies among the numeric inputs. A group is led by the member that matches the target best."""
    numeric = [i for i, each in enumerate(problem.inputs) if not each.levels]
    some = learn[:: max(1, len(learn) // _FEW_ROWS)]
    present = np.unique(features.owners, return_index=True)[1]
    x = np.array([fenced(features.values[some, column]) for column in present])
    plain = np.abs((x - x.mean(axis=1, keepdims=True)) @ y[some]) / (x.std(axis=1) + 1e-300)
    timed = [delay.match.max() if delay.relation == "acts" else -(delay.relation == "follows") for delay in timing]
    return near_copies(x, sorted(numeric, key=lambda i: (-timed[i], -plain[i])))


def _shares(values: Floats) -> Floats:
    positive = np.maximum(values, 0)
    return np.asarray(positive / (positive.sum() or 1.0))


def _skill(errors: list[Floats], actual: list[Floats], proven: bool) -> tuple[float, bool]:
    """The share of each fold's own variation that is followed, and whether it stands out from its scatter.

    The held-out rows also stopped the boosting, which flatters it. So much more is asked unless some input is
    `proven` to act by the search for dead times, which slow unrelated signals do not fool.
    """
    left, whole = (np.concatenate([(each - each.mean()) ** 2 for each in folds]) for folds in (errors, actual))
    savings = np.array([part.mean() for part in np.array_split(whole - left, min(8, len(left)))])
    explained = float(1 - left.sum() / whole.sum()) if whole.any() else 0.0
    steady = savings.mean() > (2 if proven else 4) * savings.std() / np.sqrt(max(len(savings) - 1, 1))
    return explained, bool(explained > _LEAST_SKILL and (steady or (proven and explained > 0.3)))
