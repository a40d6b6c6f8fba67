"""The shares of the blend, from the candidates' errors on rows that they did not learn from."""

from collections.abc import Sequence

import numpy as np

from steadyline.dataset import Floats

_FADE = 0.7  # an earlier fold learned from less, and from longer ago
_DOUBT = 60  # with this many independent errors, evenness counts as much as fit


def fold_weights(errors: Sequence[Sequence[Floats]], ordered: bool) -> Floats:
    """What each fold's mean squared error counts for. A fold where every candidate fails must not drown the rest."""
    if not ordered:
        return np.ones(len(errors[0]))
    usual = np.quantile([[(fold**2).mean() for fold in each] for each in errors], 0.25, axis=0)
    weights: Floats = _FADE ** np.arange(len(usual)) / (usual + 1e-24)
    return weights


def pooled(errors: Sequence[Floats], weights: Floats) -> float:
    return float(weights @ [(fold**2).mean() for fold in errors])


def shares(errors: Sequence[Sequence[Floats]], ordered: bool, complexity: Floats) -> Floats:
    """Non-negative shares that sum to one. `errors[candidate][fold]` holds residuals, as rows by outputs.

    Drifting errors are little evidence however many rows they fill, so the fewer independent ones there are, the
    more evenly the shares are spread, and the less a poor candidate is credited for cancelling the errors of others.
    A candidate's `complexity`, its features per training row, counts against it.
    """
    from scipy.optimize import nnls

    gram = np.zeros((len(errors), len(errors)))
    for fold, weight in enumerate(fold_weights(errors, ordered)):
        stacked = np.array([each[fold].ravel() for each in errors])
        gram += weight * stacked @ stacked.T / stacked.shape[1]
    best = int(gram.diagonal().argmin())
    doubt = _DOUBT / independent(errors[best], ordered)
    gram /= max(gram[best, best], 1e-18)
    values, vectors = np.linalg.eigh(gram + doubt * np.eye(len(gram)))
    cost = 2 * complexity + doubt / (1 + doubt) * np.clip(gram.diagonal() - 1, 0, 100) / 2
    root = (vectors * np.sqrt(np.maximum(values, 0))).T
    # Least squares with the sum pinned at one by a heavy row; given that, the row before it adds about `cost`.
    system = np.vstack([root, 30 + cost / 60, np.full(len(gram), 3000.0)])
    found: Floats = nnls(system, np.append(np.zeros(len(gram) + 1), 3000.0), maxiter=50 * len(gram))[0]
    return found / float(found.sum())


def independent(errors: Sequence[Floats], ordered: bool) -> float:
    """How many independent values a candidate's errors are worth: fewer if they linger, or come in spikes."""
    series = np.concatenate(errors)[:, -1]
    covariance = np.fft.irfft(np.abs(np.fft.rfft(series, 2 * len(series))) ** 2)[: len(series)]
    if not ordered or not covariance[0] > 0:
        return len(series)
    memory = int(np.argmax(np.append(covariance, 0) < 0.1 * covariance[0]))
    spikiness = max(((series**2 / (series**2).mean()) ** 2).mean() - 1, 2) / 2
    return float(len(series) / (2 * covariance[:memory].sum() / covariance[0] - 1) / np.sqrt(spikiness))
