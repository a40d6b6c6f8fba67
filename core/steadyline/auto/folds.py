"""The folds on which Auto judges its candidates. The first is always the problem's own training and validation rows."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from steadyline.dataset import Rows
from steadyline.models.contract import Problem


@dataclass(frozen=True)
class Fold:
    train: Rows
    held: Rows


def folds(problem: Problem) -> list[Fold]:
    """Forward folds, latest first; more where rows are few. Rows with no order are each held out once."""
    train, found = problem.train, [Fold(problem.train, problem.validation)]
    unit = np.arange(len(train)) if problem.groups is None else np.unique(problem.groups[train], return_inverse=True)[1]
    count = int(unit.max()) + 1
    if not problem.ordered:
        share = np.random.default_rng(problem.seed).permutation(count)[unit] % min(4, count)
        rest = [np.union1d(train[share != k], problem.validation) for k in np.unique(share)]
        found += [Fold(others, train[share == k]) for k, others in enumerate(rest)]
    else:
        shares = (1, 0.85, 0.7, 0.55, 0.4) if len(train) < 1000 else (1, 0.75, 0.5)
        for end, cut in pairwise(round(share * count) for share in shares):
            held = train[(unit >= cut) & (unit < end)]
            if len(held):
                found.append(Fold(train[(unit < cut) & (train + problem.horizon < held[0])], held))
    return found[:1] + [fold for fold in found[1:] if len(fold.train) >= 8]
