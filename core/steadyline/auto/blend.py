"""The shares of the blend, from the candidates' errors on rows that they did not learn from."""

from collections.abc import Sequence

import numpy as np

from steadyline.dataset import Floats

_BLOCKS = 4  # of each fold
_BAGS = 40
_PICKS = 12
_FADE = 0.8  # an earlier fold learned from less, and from longer ago


def fold_weights(errors: Sequence[Sequence[Floats]], ordered: bool) -> Floats:
    """What each fold's mean squared error counts for. A fold where every candidate fails must not drown the rest."""
    if not ordered:
        return np.ones(len(errors[0]))
    usual = np.quantile([[(fold**2).mean() for fold in each] for each in errors], 0.25, axis=0)
    weights: Floats = _FADE ** np.arange(len(usual)) / np.sqrt((usual + 1e-24) * (usual.mean() + 1e-24))
    return weights


def pooled(errors: Sequence[Floats], weights: Floats) -> float:
    return float(weights @ [(fold**2).mean() for fold in errors])


def shares(errors: Sequence[Sequence[Floats]], ordered: bool) -> Floats:
    """`errors[candidate][fold]` holds residuals by row. Greedy selection with replacement (Caruana and others, 2004),
    averaged over resampled blocks of rows and subsets of candidates, because forward folds are few and noisy.
    """
    grams = []
    for fold, weight in enumerate(fold_weights(errors, ordered)):
        stacked = np.array([each[fold].ravel() for each in errors])
        grams += [weight * block @ block.T / stacked.shape[1] for block in np.array_split(stacked, _BLOCKS, axis=1)]
    random, total = np.random.default_rng(0), np.zeros(len(errors))
    near_best = np.sum(grams, axis=0).diagonal() <= 2 * np.sum(grams, axis=0).diagonal().min()
    for _ in range(_BAGS):
        gram = np.tensordot(random.dirichlet(np.full(len(grams), 2.0)), grams, 1)
        offered = random.random(len(errors)) < 0.6
        offered[random.choice(np.flatnonzero(near_best))] = True
        counts = np.zeros(len(errors))
        for _ in range(_PICKS):
            counts[np.where(offered, 2 * gram @ counts + gram.diagonal(), np.inf).argmin()] += 1
        total += counts
    return total / total.sum()
