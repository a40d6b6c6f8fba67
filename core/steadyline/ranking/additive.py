"""The target as a sum of tags' responses, built up one tag at a time.

Taking out the tags already found uncovers the weak ones, and keeps a tag that only moves with a driver from passing
for one.
"""

import numpy as np
from scipy.special import chdtri

from steadyline.dataset import Floats
from steadyline.ranking.record import Record, whitened
from steadyline.ranking.response import Fit, Response, inverse, pieces_for

_FALSE_ALARMS = 1e-3  # the chance that any unrelated tag passes at any lag
_LEAST_SHARE = 0.004


class Additive:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.fits: dict[int, Fit] = {}
        self.effects: dict[int, Floats] = {}
        self.residual = record.y - record.y.mean()
        self.whitener = record.whitener(self.residual)

    def least_share(self, freedom: int | None = None) -> float:
        """The share of the residual that chance alone is unlikely to explain, given how many places are searched."""
        searched = len(self.record.x) * (self.record.longest + 1)
        bound = chdtri(freedom or pieces_for(len(self.record.rows)), _FALSE_ALARMS / searched)
        return max(float(-np.expm1(-bound / self.whitener.shape[0])), _LEAST_SHARE)

    def trial(self, tag: int, start: Response, instead_of: int | None = None) -> Fit:
        """`tag`'s fit to what the other tags leave, with the effect of `instead_of` put back."""
        left = self.residual if instead_of is None else self.residual + self.effects[instead_of]
        return Fit(self.record, tag, start, self.whitener, left)

    def add(self, fit: Fit) -> None:
        self.fits[fit.tag] = fit
        self._solve()

    def polish(self) -> None:
        """Refit each tag's timing given the others', then drop the tags that the others have made needless."""
        for tag, fit in self.fits.items():
            self.fits[tag] = self.trial(tag, fit.response, tag).refined(widely=not fit.response.time_constant)
            if self.fits[tag].response != fit.response:
                self._solve()
        while self.fits and min((shares := self._solve()).values()) < self.least_share():
            del self.fits[min(shares, key=shares.__getitem__)]
        if not self.fits:
            self.effects, self.residual = {}, self.record.y - self.record.y.mean()
            self.whitener = self.record.whitener(self.residual)

    def _solve(self) -> dict[int, float]:
        """Fit all curves together. Returns the share that each tag explains of what the others leave."""
        basis = np.hstack([fit.basis for fit in self.fits.values()])
        design, white = whitened(self.whitener, basis), whitened(self.whitener, self.record.y)
        covariance = inverse(design.T @ design)
        weights = covariance @ (design.T @ white)
        left = float(np.sum((white - design @ weights) ** 2)) + 1e-9 * float(white @ white)
        shares, self.effects = {}, {}
        for tag, own in zip(self.fits, np.arange(len(weights)).reshape(len(self.fits), -1), strict=True):
            self.effects[tag] = self.fits[tag].basis @ weights[own]
            explained = float(weights[own] @ np.linalg.solve(covariance[np.ix_(own, own)], weights[own]))
            shares[tag] = explained / (explained + left)
        self.residual = self.record.y - basis @ weights
        self.whitener = self.record.whitener(self.residual)
        return shares
