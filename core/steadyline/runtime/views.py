"""What a model sees of the past at each row.

A view reads a bounded number of earlier rows and never a later one. Before the start of a stretch it sees that
stretch's first row, so every row can be scored and nothing crosses a batch boundary or a stop.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from steadyline.dataset import Floats, Rows
from steadyline.runtime.signals import Signals

_RUN = 32_768
_PIECE = 8192  # a kernel model compares each of these rows with a thousand of its own


class View(Protocol):
    """A frozen dataclass of JSON values, listed in `runtime.catalogue`."""

    kind: ClassVar[str]

    @property
    def history(self) -> int:
        """How many earlier rows it reads."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of what it gives for one row."""

    def build(self, signals: Signals, rows: Rows) -> Floats:
        """Its values at `rows`, which ascend."""


class Term(NamedTuple):
    column: int
    lag: int = 0  # dead time, in rows
    tau: float = 0.0  # time constant of a first-order lag, in rows
    relative: bool = False  # less the present value


@dataclass(frozen=True)
class Lagged:
    """A flat row of delayed and smoothed signals."""

    kind: ClassVar[str] = "lagged"
    terms: tuple[Term, ...]

    @cached_property
    def history(self) -> int:
        return max((term.lag + _span(term.tau) - 1 for term in self.terms), default=0)

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.terms),)

    @cached_property
    def _by_tau(self) -> list[tuple[float, Any, Any, Any, Any]]:
        """For each time constant: the signals to smooth, and its terms' places, signals among those, and lags."""
        table = np.array([term[:3] for term in self.terms], dtype=float).reshape(-1, 3)
        groups = []
        for tau in np.unique(table[:, 2]):
            places = np.flatnonzero(table[:, 2] == tau)
            columns, which = np.unique(table[places, 0].astype(int), return_inverse=True)
            groups.append((float(tau), columns, places, which, table[places, 1].astype(int)))
        return groups

    @cached_property
    def _relative(self) -> tuple[list[int], list[int]]:
        places = [place for place, term in enumerate(self.terms) if term.relative]
        return places, [self.terms[place].column for place in places]

    def build(self, signals: Signals, rows: Rows) -> Floats:
        """In runs short enough for the processor's cache."""
        out = np.empty((len(self.terms), len(rows)))
        cuts = np.flatnonzero(np.diff(rows // max(_RUN, 4 * self.history), prepend=-1, append=-1))
        for first, end in pairwise(cuts):
            self._fill(out[:, first:end], signals, rows[first:end])
        return out.T

    def _fill(self, out: Floats, signals: Signals, rows: Rows) -> None:
        first, end = max(int(rows[0]) - self.history, 0), int(rows[-1]) + 1
        x, start, at = signals.x[first:end].T, np.maximum(signals.start[first:end] - first, 0), rows - first
        for tau, columns, places, which, lags in self._by_tau:
            if len(rows) < len(places):
                earlier = np.maximum(at - lags[:, None], start[at])
                out[places] = smooth(x[columns], start, tau)[which[:, None], earlier]
                continue
            sources = {lag: np.maximum(at - lag, start[at]) for lag in set(lags.tolist())}
            for i, column in enumerate(columns):
                smoothed = smooth(x[column], start, tau)
                for place, lag in zip(places[which == i], lags[which == i], strict=True):
                    out[place] = smoothed[sources[lag]]
        for place, column in zip(*self._relative, strict=True):
            out[place] -= x[column, at]


@dataclass(frozen=True)
class Window:
    """The last `length` rows of some signals, oldest first."""

    kind: ClassVar[str] = "window"
    columns: tuple[int, ...]
    length: int

    @property
    def history(self) -> int:
        return self.length - 1

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.length, len(self.columns))

    def build(self, signals: Signals, rows: Rows) -> Floats:
        at = np.maximum(rows[:, None] + np.arange(1 - self.length, 1), signals.start[rows, None])
        needed, where = np.unique(at, return_inverse=True)
        windows: Floats = signals.x[needed[:, None], self.columns][where.reshape(at.shape)]
        return windows


def smooth(x: Floats, start: Rows, tau: float) -> Floats:
    """An exponential average along the last axis, cut off after at least four time constants.

    Doubling the span at each pass needs no running state, so a live stream gives exactly what a whole file does.
    """
    age, reach = np.arange(len(start)) - start, 1
    young = np.flatnonzero(age < _span(tau))
    while reach < _span(tau):
        weight, earlier, held = math.exp(-reach / tau), np.empty(x.shape), young[age[young] < reach]
        np.multiply(x[..., :-reach], weight, out=earlier[..., reach:])
        earlier[..., held] = weight * x[..., start[held]]
        earlier += x
        earlier /= 1 + weight
        x, reach = earlier, 2 * reach
    return x


def _span(tau: float) -> int:
    return 1 << max(math.ceil(math.log2(4 * tau)), 1) if tau else 1


def alike(views: Sequence[View]) -> list[tuple[View, list[int]]]:
    """Each distinct view with the places where it stands, so that it is built once."""
    first = [views.index(view) for view in views]
    return [(views[i], [place for place, each in enumerate(first) if each == i]) for i in sorted(set(first))]


def pieces(view: View, rows: Rows, cells: int = 4_000_000) -> list[Rows]:
    """`rows` in runs small enough to build at once."""
    size = min(max(cells // max(math.prod(view.shape), 1), 1), max(_PIECE, 8 * view.history))
    return [rows[first : first + size] for first in range(0, len(rows), size)]
