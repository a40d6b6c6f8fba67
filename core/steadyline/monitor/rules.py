"""The alarm rules, applied to a round's rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from steadyline.dataset import ROW, Dataset, Floats, Rows
from steadyline.messages import Message, msg
from steadyline.monitor.alarms import Alarms, Where, beyond, frozen, silent
from steadyline.monitor.plan import Limits
from steadyline.monitor.watch import Outlook, Scored
from steadyline.runtime.model import Model
from steadyline.runtime.signals import Input


def rows_of(data: Dataset, keys: Rows, rows: Rows) -> Where:
    def where(i: int) -> tuple[int, str]:
        time = data[data.time][int(rows[i])] if data.time else None
        return int(keys[rows[i]]), f"{time:%Y-%m-%d %H:%M:%S}" if time else str(keys[rows[i]])

    return where


def subject(model: Model, target: str) -> str:
    """What an alarm about the model itself is filed under: a soft sensor and a forecast may share a target."""
    return f"{target} +{model.horizon}" if model.horizon else target


def check_silence(alarms: Alarms, window: Dataset, after: int, tags: Sequence[str]) -> None:
    """On raw rows, since preparation fills gaps."""
    keys = window.table[ROW].to_numpy()
    rows = np.flatnonzero(keys > after)
    for tag in tags:
        told = msg("“{tag}” has stopped sending values.", tag=tag)
        alarms.check(
            "silent", tag, rows_of(window, keys, rows), silent(window.numbers(tag))[rows], partial(_always, told)
        )


@dataclass(frozen=True)
class Inspection:
    """The rules for one model's prepared rows. So a stop that preparation leaves out raises no alarm."""

    alarms: Alarms
    scored: Scored
    rows: Rows

    @property
    def _where(self) -> Where:
        return rows_of(self.scored.data, self.scored.keys, self.rows)

    def tag(self, name: str, estimate: Floats | None) -> None:
        """A soft sensor's `estimate` stands in where the tag was not measured."""
        values = self.scored.values(name)
        told = msg("“{tag}” is stuck at one value.", tag=name)
        self.alarms.check("frozen", name, self._where, frozen(values)[self.rows], partial(_always, told))
        measured = values[self.rows]
        best = measured if estimate is None else np.where(np.isnan(measured), estimate, measured)
        limits = self.alarms.plan.limits.get(name)

        def say(i: int) -> Message:
            side = _side(best[i], limits)
            if np.isnan(measured[i]):
                return msg("“{tag}” is estimated at {value:.5g}, {side}.", tag=name, value=best[i], side=side)
            return msg("“{tag}” is {value:.5g}, {side}.", tag=name, value=best[i], side=side)

        self.alarms.check("limits", name, self._where, self._after_head(self._excess(name, best)), say)

    def model(self, outlooks: Sequence[Outlook]) -> None:
        model = self.scored.model
        excess = np.where(self.scored.outside[self.rows], 1.0, -1.0)
        self.alarms.check("outside", subject(model, model.targets[0]), self._where, excess, self._strange)
        for outlook in outlooks:
            self.drift(outlook.target, outlook.drift)
            if model.horizon:
                self._forecast(outlook)

    def drift(self, target: str, errors: Floats) -> None:
        """`errors` is the recent error in the model's own half-ranges, of which 0.5 is usual."""
        if self.scored.model.horizon:
            told = msg("The forecast of “{tag}” is off by twice as much as usual, or more.", tag=target)
        else:
            told = msg("The soft sensor of “{tag}” is off by twice as much as usual, or more.", tag=target)
        self.alarms.check("drift", subject(self.scored.model, target), self._where, errors - 1, partial(_always, told))

    def _forecast(self, outlook: Outlook) -> None:
        """It warns ahead of time, so it says nothing new while the tag is already outside."""
        excess = self._excess(outlook.target, outlook.steps)
        worst = np.where(self._excess(outlook.target, outlook.actual) > 0, np.nan, excess.max(axis=1))

        def say(i: int) -> Message:
            step = int((excess[i] > 0).argmax())
            value, limits = outlook.steps[i, step], self.alarms.plan.limits.get(outlook.target)
            return msg(
                "“{tag}” is forecast to be {value:.5g}, {side}, in {n} steps.",
                tag=outlook.target,
                value=value,
                side=_side(value, limits),
                n=self.scored.model.steps[step],
            )

        self.alarms.check(
            "forecast", subject(self.scored.model, outlook.target), self._where, self._after_head(worst), say
        )

    def _after_head(self, excess: Floats) -> Floats:
        if not self.scored.model.manifest["ordered"]:
            return excess
        return np.where(self.rows - self.scored.signals.start[self.rows] < self.alarms.plan.head_rows, np.nan, excess)

    def _excess(self, name: str, values: Floats) -> Floats:
        """A tag without limits counts as good, which clears the alarm of a limit that was taken away."""
        model = self.scored.model
        spans = {each.name: each.high - each.low for each in model.inputs}
        spans |= {target["name"]: 6 * target["sd"] for target in model.manifest["targets"]}
        return beyond(values, self.alarms.plan.limits.get(name, Limits()), spans.get(name, 0.0))

    def _strange(self, i: int) -> Message:
        model, row = self.scored.model, int(self.rows[i])
        names = [each.name for each in model.inputs if _unseen(each, self.scored.data[each.name][row])]
        return msg("The model of “{tag}” has not seen such values of {names}.", tag=model.targets[0], names=names[:5])


def _unseen(known: Input, cell: Any) -> bool:
    if cell is None:
        return not known.gappy
    return str(cell) not in known.levels if known.levels else not known.low <= cell <= known.high


def _always(told: Message, row: int) -> Message:
    return told


def _side(value: float, limits: Limits | None) -> Message:
    assert limits is not None
    if limits.low is not None and value < limits.low:
        return msg("below its limit of {limit:.5g}", limit=limits.low)
    return msg("above its limit of {limit:.5g}", limit=limits.high)
