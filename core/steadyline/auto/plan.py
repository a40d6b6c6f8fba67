"""Which candidates Auto tries, most promising first."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from steadyline.auto.candidates import RIDGE, Candidate, stops_early
from steadyline.auto.ridge import DRIFT
from steadyline.auto.skew import lopsided
from steadyline.models.contract import Problem
from steadyline.models.registry import family

_TREES = {"inputs": 0.5, "rate": 0.08, "splits": "random"}
_SMALL_TREES = {"inputs": 0.6, "rate": 0.05, "leaves": 8, "leaf": 5}
_KERNEL = {"loss": "squared", "width": 3.0, "cost": 3.0}
_BROAD = {"scales": 1}  # in a time series, local detail is mostly drift
_DETAILED = {"freedom": 1.0, "rows": 900}
_FEW_ROWS = 40  # fewer than this, and only ridges and a Gaussian process are tried
_SEQUENCE_ROWS = 300
_FIXED = {"memory", "epochs", "batch"}


def ridges(problem: Problem, sets: Collection[str]) -> list[Candidate]:
    """One for each feature set; for a soft sensor also with drift taken out, and on the root of a lopsided target."""
    drifts = (0, DRIFT, DRIFT / 4) if problem.ordered and not problem.horizon else (0,)
    found = [Candidate(RIDGE, name, {"drift": drift}) for drift in drifts for name in sets]
    if not problem.horizon and lopsided(problem.y[problem.train]):
        drift = DRIFT if problem.ordered else 0
        found += [Candidate(RIDGE, name, {"drift": drift}, rooted=True) for name in sets if name != "recent"]
    return found


def opening(problem: Problem, sets: Collection[str], linear: Sequence[Candidate]) -> list[Candidate]:
    """`linear` holds the ridges, best first. They show which features and treatments suit this plant."""
    rows, best = len(problem.train), next(each for each in linear if not each.rooted)
    steady = next((each for each in linear if each.settings["drift"] and not each.rooted), None)
    timed = "timed" if "timed" in sets else "plain"
    compact = "drivers" if "drivers" in sets and len(problem.names) > 12 else timed
    moving = next(name for name in ("changes", "moves", "plain") if name in sets)
    slow = "smooth" if "smooth" in sets else "plain"
    if rows < _FEW_ROWS:
        return [Candidate("gp", compact, _BROAD)]
    # Where nothing stops a model early, its length of training follows the rows.
    epochs = 200 if stops_early(problem) else int(np.clip(rows / 120, 6, 45))
    trees = _TREES | {"trees": 600 if stops_early(problem) else int(np.clip(rows / 12, 120, 400))}
    small = _SMALL_TREES | {"trees": 2000 if stops_early(problem) else 200}
    net = {"epochs": 150 if stops_early(problem) else 15}
    found = [] if problem.ordered else [Candidate("gp", "plain", _DETAILED)]
    if compact == "drivers" and rows > 5000:  # quick, where the wide feature sets may outlast the budget
        found += [Candidate("gbdt", compact, trees | {"inputs": 1.0}), Candidate("gp", compact, _BROAD)]
    found += [
        Candidate("gbdt", slow, trees, steadied=steady),
        Candidate("svr", moving, _KERNEL),
        Candidate("gbdt", moving, trees, after=best),
        Candidate("gp", compact, _BROAD),
        Candidate("svr", slow, _KERNEL, steadied=steady),
        Candidate("gbdt", timed, trees if rows > 5000 else small),
        Candidate("svr", moving, _KERNEL, after=best),
        Candidate("gbdt", moving, trees, steadied=steady),
        Candidate("lstm", compact, {"epochs": epochs}, steadied=steady),
        Candidate("gp", timed, _BROAD | {"freedom": 0.4}, steadied=steady),
        Candidate("svr", moving, _KERNEL, steadied=steady),
        Candidate("bp", moving, net, steadied=steady),
        Candidate("gbdt", moving, trees),
        Candidate("bp", timed, net | {"units": 48}),
        Candidate("gbdt", "plain", trees),
    ]
    if any(each.rooted for each in linear):
        found += [Candidate("svr", slow, _KERNEL, rooted=True), Candidate("gbdt", moving, trees, rooted=True)]
    if rows <= 5000:
        found += [Candidate("gp", slow, _BROAD | {"freedom": 0.4}), Candidate("forest", timed, {"splits": "random"})]
        found += [
            Candidate("svr", "past" if "past" in sets else "plain", _KERNEL, steadied=steady),
            Candidate("svr", timed, _KERNEL | {"width": 1.5}, steadied=steady),
            Candidate("gbdt", timed, trees, steadied=steady),
            Candidate("forest", slow, {"splits": "random"}, steadied=steady),
        ]
    if rows > 2000:
        found += [Candidate(cell, compact, {"window": 24, "epochs": epochs}, seed=1) for cell in ("lstm", "gru")]
    sequences = problem.ordered and rows >= _SEQUENCE_ROWS
    return [each for each in found if sequences or not family(each.family).needs_order]


def variations(leaders: Sequence[Candidate], count: int, random: np.random.Generator) -> list[Candidate]:
    """Neighbours of the blend's leading members: two of a family's declared settings changed, and a new seed."""
    parents = [each for each in leaders if each.family != RIDGE][:4]
    found = []
    for parent in (parents * count)[:count]:
        free = [each for each in family(parent.family).settings if each.sweep and each.name not in _FIXED]
        changed = {free[i].name: random.choice(free[i].sweep).item() for i in random.permutation(len(free))[:2]}
        found.append(replace(parent, settings=parent.settings | changed, seed=int(random.integers(3, 10_000))))
    return found
