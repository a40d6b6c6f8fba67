"""Which candidates Auto tries, most promising first."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from steadyline.auto.candidates import RIDGE, Candidate
from steadyline.models.contract import Problem
from steadyline.models.registry import family

_TREES = {"inputs": 0.5, "rate": 0.08, "splits": "random"}
_SMALL_TREES = {"inputs": 0.6, "rate": 0.05, "trees": 1500, "leaves": 8, "leaf": 5}
_KERNEL = {"loss": "squared", "width": 3.0, "cost": 3.0}
_FEW_ROWS = 40  # fewer than this, and only ridges and a Gaussian process are tried
_SEQUENCE_ROWS = 300
_FIXED = {"memory", "epochs", "trees", "batch"}


def opening(problem: Problem, sets: Collection[str], ridges: Sequence[Candidate]) -> list[Candidate]:
    """`ridges` are the linear candidates, best first. They show which features and treatments suit this plant."""
    rows, best = len(problem.train), ridges[0]
    steady = next((each for each in ridges if each.settings["drift"]), None)
    timed = "timed" if "timed" in sets else "plain"
    compact = "drivers" if "drivers" in sets and len(problem.names) > 12 else timed
    moving = next(name for name in ("changes", "moves", "plain") if name in sets)
    slow = "smooth" if "smooth" in sets else "plain"
    if rows < _FEW_ROWS:
        return [Candidate("gp", compact)]
    found = [
        Candidate("gbdt", moving, _TREES),
        Candidate("gp", compact),
        Candidate("svr", moving, _KERNEL),
        Candidate("gbdt", timed, _TREES if rows > 5000 else _SMALL_TREES),
        Candidate("gbdt", slow, _TREES, steadied=steady),
        Candidate("svr", slow, _KERNEL, steadied=steady),
        Candidate("lstm", compact),
        Candidate("gbdt", moving, _TREES, after=best),
        Candidate("svr", moving, _KERNEL, after=best),
        Candidate("gp", timed, steadied=steady),
        Candidate("bp", moving, steadied=steady),
        Candidate("svr", moving, _KERNEL, steadied=steady),
        Candidate("gbdt", moving, _TREES, steadied=steady),
        Candidate("bp", timed, {"units": 48}),
        Candidate("gbdt", "plain", _TREES),
        Candidate("lstm", compact, {"window": 24}, steadied=steady, seed=1),
    ]
    if rows <= 5000:
        found += [Candidate("gp", "plain"), Candidate("gp", slow), Candidate("forest", timed, {"splits": "random"})]
    found.append(Candidate("gru", compact, {"window": 24}, seed=2))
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
