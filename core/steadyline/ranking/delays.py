"""Each tag's dead time to a target, with the curve behind it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from steadyline.dataset import Dataset, Floats, Rows
from steadyline.messages import msg
from steadyline.progress import SILENT, Progress
from steadyline.ranking.additive import Additive
from steadyline.ranking.copies import near_copies
from steadyline.ranking.record import Record
from steadyline.ranking.response import Fit, Response
from steadyline.ranking.screen import Screen

LONGEST = 80  # rows searched by default
_FEWEST_READINGS = 12
_MOST_TAGS = 12  # fitted together; further tags are timed one by one against what those leave
_TRIES = 3
_LEVEL_EVIDENCE = 15.0  # chi-squared


@dataclass(frozen=True)
class Delay:
    """`lag` is the rows from a move of the tag to the target's first response, and 0 unless the tag `acts`."""

    column: str
    relation: Literal["acts", "follows", "none"] = "none"  # "follows": it moves after the target, as a consequence does
    lag: int = 0
    time_constant: float = 0.0  # rows that the target then takes for 63 % of its response
    lags: Rows = field(default_factory=lambda: np.zeros(0, dtype=np.int64))  # negative: the tag moves after the target
    match: Floats = field(default_factory=lambda: np.zeros(0))  # at each of `lags`, from 0 to 1

    @property
    def peak(self) -> int:
        """The lag to mark on the curve; negative for a tag that follows."""
        return int(self.lags[self.match.argmax()]) if self.relation == "follows" else self.lag


def delay_curves(
    data: Dataset,
    target: str,
    inputs: Sequence[str],
    rows: Rows | None = None,
    longest: int = LONGEST,
    progress: Progress = SILENT,
) -> list[Delay]:
    """One `Delay` for each numeric input, from the target at `rows` alone (default: all).

    With too few rows the curves are empty. Tags are timed together, so give all the inputs at once.
    """
    record = Record.take(data, target, inputs, np.arange(len(data)) if rows is None else rows, longest)
    if not inputs or len(record.rows) < _FEWEST_READINGS or not np.ptp(record.y):
        return [Delay(name) for name in inputs]
    adjustable = np.array([data.column(name).role == "adjustable" for name in inputs])
    return _Search(record, inputs, adjustable).run(progress)


class _Search:
    def __init__(self, record: Record, names: Sequence[str], adjustable: np.ndarray) -> None:
        self.record, self.names, self.adjustable = record, names, adjustable
        self.screen = Screen(record)
        self.model = Additive(record)
        self.alone = self.screen.effects(self.model.whitener, self.model.residual)
        self.left = self.alone  # the screen of what the model leaves

    def run(self, progress: Progress) -> list[Delay]:
        for turn in range(3):
            grew = self._grow(progress.part(turn * 0.3, turn * 0.3 + 0.3))
            if turn and not grew:
                break
            self.model.polish()
            self._rescreen()
        fits = [self.model.trial(tag, fit.response, tag) for tag, fit in self.model.fits.items()]
        acting = {fit.tag: self._acting(fit) for fit in [*fits, *self._further()]}
        acting |= self._interacting(acting)
        found = {tag: delay for tag, delay in self._following().items() if self.record.moving[tag]} | acting
        return [
            found.get(tag) or Delay(name, lags=self.screen.lags, match=np.sqrt(self.left[tag]))
            for tag, name in enumerate(self.names)
        ]

    def _grow(self, progress: Progress) -> bool:
        before = len(self.model.fits)
        while len(self.model.fits) < _MOST_TAGS:
            progress(len(self.model.fits) / _MOST_TAGS, msg("Finding dead times"))
            trials = (self._trial(tag) for tag in self._candidates(0.4)[:_TRIES])
            fit = next((fit for fit in trials if fit.share >= self.model.least_share()), None)
            if fit is None:
                break
            self.model.add(fit)
            self._rescreen()
        return len(self.model.fits) > before

    def _rescreen(self) -> None:
        self.left = self.screen.effects(self.model.whitener, self.model.residual)

    def _candidates(self, strictness: float) -> list[int]:
        """Tags outside the model that may act on what it leaves, strongest first."""
        peaks = self.left[:, self.record.longest :].max(axis=1)
        hopeful = peaks >= strictness * self.model.least_share(self.screen.shapes)
        hopeful &= self.record.moving & ~self._follows(self.left) & ~self._follows(self.alone)
        return [int(tag) for tag in np.argsort(-peaks) if hopeful[tag] and tag not in self.model.fits]

    def _follows(self, shares: Floats) -> np.ndarray:
        """Which tags match the target clearly better after it than before it.

        A controller's output has a second peak, where it acts; and a tag that the user sets is never a consequence.
        """
        zero = self.record.longest
        after, before = shares[:, :zero].max(axis=1, initial=0), shares[:, zero:].max(axis=1)
        least = self.model.least_share(self.screen.shapes)
        acts_too = (before > np.maximum(3 * shares[:, zero], least)) & (before > after / 3)
        return np.asarray((after > before + least / 2) & (after > least) & ~acts_too & ~self.adjustable)

    def _trial(self, tag: int) -> Fit:
        lag = int(self.left[tag, self.record.longest :].argmax())
        return self.model.trial(tag, Response(lag)).refined(widely=True)

    def _further(self) -> list[Fit]:
        """Fits for the tags that the model had no room for, and for near copies of its own."""
        fits = [self._trial(tag) for tag in self._candidates(1.0)[:_MOST_TAGS]]
        others = [tag for tag in range(len(self.names)) if tag not in self.model.fits]
        for tag, leader in near_copies(self.record.x, [*self.model.fits, *others]).items():
            if tag in others and leader in self.model.fits:
                fits.append(self.model.trial(tag, self.model.fits[leader].response, leader))
        return [fit for fit in fits if fit.share >= self.model.least_share()]

    def _interacting(self, acting: dict[int, Delay]) -> dict[int, Delay]:
        """Tags that act only in a product with another, and so show nothing alone."""
        zero, model = self.record.longest, self.model
        unrest = self.screen.unrest(model.whitener, model.residual)[:, zero:]
        peaks = unrest.max(axis=1)
        hints = [int(tag) for tag in np.argsort(-peaks)[:_TRIES] if peaks[tag] > model.least_share(1) / 3]
        partners = [(tag, int(unrest[tag].argmax())) for tag in hints if tag not in acting]
        partners += [(tag, acting[tag].lag) for tag in list(model.fits)[:5]]
        found: dict[int, Delay] = {}
        closed = ~self.record.moving | self._follows(self.alone) | np.isin(np.arange(len(self.names)), list(acting))
        for partner, lag in partners:
            shares = self.screen.effects(model.whitener, model.residual, self.record.x[partner, self.record.rows - lag])
            peaks = np.where(closed | self._follows(shares), 0, shares[:, zero:].max(axis=1))
            tag = int(peaks.argmax())
            if peaks[tag] > 2 * model.least_share(self.screen.shapes) and len(found) < _MOST_TAGS / 2:
                curve = np.sqrt(shares[tag, zero:])
                found[tag] = Delay(self.names[tag], "acts", int(curve.argmax()), 0.0, np.arange(zero + 1), curve)
                partners.append((tag, found[tag].lag))
                closed[tag] = True
        return found

    def _acting(self, fit: Fit) -> Delay:
        response, longest = fit.response, self.record.longest
        match = np.sqrt(np.clip(fit.shares(response.time_constant, 0, longest), 0, 1))
        return Delay(self.names[fit.tag], "acts", response.lag, response.time_constant, np.arange(longest + 1), match)

    def _following(self) -> dict[int, Delay]:
        """Likely consequences. A slow, noisy one keeps none of the target's quick moves, and shows only in levels."""
        levels, readings = self.screen.levels()
        zero = self.record.longest
        after, before = levels[:, :zero].max(axis=1, initial=0), levels[:, zero:].max(axis=1)
        slow = (after > np.maximum(1.1 * before, 0.25)) & (after * readings > _LEVEL_EVIDENCE) & ~self.adjustable
        evidence = [(levels, slow), (self.left, self._follows(self.left)), (self.alone, self._follows(self.alone))]
        return {
            tag: Delay(self.names[tag], "follows", lags=self.screen.lags, match=np.sqrt(shares[tag]))
            for shares, follows in evidence
            for tag in map(int, np.flatnonzero(follows))
        }
