"""Filling gaps without bending the covariances, which a mean or the last value would do."""

import numpy as np

from steadyline.dataset import Floats

_ROUNDS = 12
_CHUNK = 4000


def filled(values: Floats) -> Floats:
    """Stochastic EM: each gap is drawn, again and again, from its normal distribution given the rest of its row."""
    random = np.random.default_rng(0)
    gaps = np.isnan(values)
    mean, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    z = np.where(gaps, random.standard_normal(values.shape), (values - mean) / spread)
    counts, ridge = gaps.sum(1), values.shape[1] / len(values) * 0.01 * np.eye(values.shape[1])
    for _ in range(_ROUNDS):
        centre, precision = z.mean(0), np.linalg.inv(np.cov(z.T) + ridge)
        for count in np.unique(counts[counts > 0]):
            alike = (counts == count).nonzero()[0]
            for rows in np.array_split(alike, -(-len(alike) // _CHUNK)):
                missing = gaps[rows].nonzero()[1].reshape(len(rows), count)
                block = precision[missing[:, :, None], missing[:, None, :]]
                pull = np.take_along_axis((z[rows] - centre) @ precision, missing, 1)[:, :, None]
                noise = np.linalg.cholesky(block) @ random.standard_normal(pull.shape)
                z[rows[:, None], missing] -= np.linalg.solve(block, pull + noise)[:, :, 0]
    return np.where(gaps, mean + spread * z, values)
