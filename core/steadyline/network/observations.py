"""From a table to the rows that a network is learnt from. Each thing left out or changed becomes a note."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import numpy.typing as npt

from steadyline.dataset import Dataset, Floats, Rows
from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg
from steadyline.network import gaps, memory
from steadyline.network.moments import Moments, correlation
from steadyline.network.score import Evidence

MOST_TAGS = 200
FEWEST_ROWS = 12
_MOST_WORTH = 30_000  # beyond this many rows, effects too small to matter would count as edges
_SEARCHED = 100_000
_COPY = 1 - 1e-7


@dataclass(frozen=True, eq=False)
class Observations:
    """Complete rows. The columns are in an order set by their values, so names and positions change nothing."""

    names: list[str]
    values: Floats
    source: Rows  # the row of the table at which each begins
    standard: Rows  # the standard or brand of each, numbered from 0
    ordered: bool
    filled: npt.NDArray[np.bool_]  # the cells that were gaps
    notes: tuple[Message, ...] = ()

    def take(self, rows: Rows) -> Self:
        standard = np.unique(self.standard[rows], return_inverse=True)[1]
        return replace(
            self, values=self.values[rows], source=self.source[rows], standard=standard, filled=self.filled[rows]
        )

    def as_read(self, rows: Rows) -> Floats:
        """With the gaps back. A filled cell was drawn from the rest of its row, so a test must not read it."""
        return np.where(self.filled[rows], np.nan, self.values[rows])

    @cached_property
    def fresh(self) -> tuple[Floats, float]:
        """The rows as the search should see them, and the independent rows that they are worth."""
        part, every = self, -(-len(self.values) // _SEARCHED)
        if every > 1:
            part = self.take(np.flatnonzero(np.arange(len(self.values)) // 1000 % every == 0))
        if self.ordered:
            new, rows = memory.surprises(part.values, part.standard)
        else:
            new, rows = memory.centred(part.values, part.standard), len(part.values) - int(part.standard.max())
        worth = float(1 - self.filled.mean(0).max()) ** 2  # what filling gaps leaves of a row's worth
        return new, min(max(rows * worth, 5.0), _MOST_WORTH)

    @cached_property
    def moments(self) -> Moments:
        within = memory.centred(self.values, self.standard)
        latest = self.values[self.standard == self.standard[-1]].mean(0)
        covariance = within.T @ within / len(within)
        return Moments(self.names, latest, covariance, self.values.min(0), self.values.max(0), self.fresh[1])

    @cached_property
    def evidence(self) -> Evidence:
        new, rows = self.fresh
        return Evidence(correlation(new.T @ new), rows)


def observe(data: Dataset, names: Sequence[str], ordered: bool, preferred: Collection[str] = ()) -> Observations:
    """The tags `names` of `data`. Copies of a tag are left out, unless they are `preferred`."""
    check_size(len(data), len(names))
    values, source, notes = data.matrix(names), np.arange(len(data)), []
    if ordered and (periods := _periods(data, values)) is not None:
        groups, note = periods
        values, source = memory.group_means(values, groups), np.unique(groups, return_index=True)[1]
        notes.append(note)
    seen = from_matrix(values, names, ordered, preferred)
    return replace(seen, source=source[seen.source], notes=(*notes, *seen.notes))


def from_matrix(values: Floats, names: Sequence[str], ordered: bool, preferred: Collection[str] = ()) -> Observations:
    check_size(*values.shape)
    notes: list[Message] = []
    kept = _usable(values, names, notes)
    check_size(len(values), len(kept))
    values, names = values[:, kept], [names[i] for i in kept]
    missing, source = np.isnan(values), np.arange(len(values))
    if missing.any():
        whole = ~missing.any(1)
        source = np.flatnonzero(whole if whole.mean() >= 0.9 else missing.mean(1) <= 0.5)
        if len(source) < len(values):
            notes.append(msg("{n:,} rows with gaps are left out.", n=len(values) - len(source)))
        values, missing = values[source], missing[source]
        check_size(*values.shape)
    kept = _distinct(values, names, preferred, notes)
    if len(kept) < len(names):
        check_size(len(values), len(kept))
        values, missing, names = values[:, kept], missing[:, kept], [names[i] for i in kept]
    if missing.any():
        values = gaps.filled(values)
        notes.append(msg("{n:,} gaps are filled from the other tags of their rows.", n=int(missing.sum())))
    if len(values) > _SEARCHED:
        notes.append(msg("The search reads up to {n:,} rows, spread evenly; the weights use all.", n=_SEARCHED))
    if len(values) < 3 * len(names):
        few = msg(
            "{rows} rows are few for {tags} tags: only the strongest edges can show.", rows=len(values), tags=len(names)
        )
        notes.append(few)
    return Observations(list(names), values, source, np.zeros(len(values), np.int64), ordered, missing, tuple(notes))


def check_size(rows: int, tags: int) -> None:
    if tags > MOST_TAGS:
        raise SteadylineError(
            msg("A network takes at most {most} tags, and there are {n}.", most=MOST_TAGS, n=tags),
            msg("Rank the tags, and set the unimportant ones to ignored."),
        )
    if tags < 2:
        raise SteadylineError(
            msg("A network needs at least two different numeric tags that vary."), msg("Add tags, or ignore fewer.")
        )
    if rows < FEWEST_ROWS:
        raise SteadylineError(
            msg("A network needs at least {least} usable rows, and there are {n}.", least=FEWEST_ROWS, n=rows),
            msg("Add rows, or ignore the tags with the most gaps."),
        )


def _periods(data: Dataset, values: Floats) -> tuple[Rows, Message] | None:
    """Rows to average, so that an effect that takes a while falls in the same row as its cause."""
    enough = max(500, 20 * values.shape[1])
    if data.batch is not None and not data.one_row_a_batch:
        batches = data[data.batch].rle_id().to_numpy().astype(np.int64)
        if enough // 5 <= batches[-1] + 1 <= len(data) // 2 and batches[-1] + 1 == data[data.batch].n_unique():
            return batches, msg("Each of the {n:,} batches is averaged to one row.", n=int(batches[-1]) + 1)
    if len(data) < 2 * enough:
        return None
    head = values[:50_000]
    head = head[:, (~np.isnan(head)).any(0)]
    slow = np.median(memory.autocorrelation(np.where(np.isnan(head), np.nanmean(head, axis=0), head)))
    if not slow > 0.7:
        return None
    length = min(round(10 / (1.0001 - slow)), len(data) // enough)
    inside = np.arange(len(data)) - data.segment_starts()
    return (inside % length == 0).cumsum() - 1, msg(
        "The tags change slowly, so every {n:,} rows are averaged. Effects that take longer do not show.", n=length
    )


def _usable(values: Floats, names: Sequence[str], notes: list[Message]) -> list[int]:
    """The columns that vary and are mostly there, sorted by their shape."""
    shapes, empty, constant = {}, [], []
    for i, column in enumerate(values.T):
        known = column[~np.isnan(column)]
        if 2 * len(known) < len(column):
            empty.append(names[i])
        elif np.ptp(known) <= 1e-12 * abs(known[0]):
            constant.append(names[i])
        else:
            shapes[i] = (round(float(np.abs(known - known.mean()).mean() / known.std()), 9), float(known.mean()))
    if empty:
        notes.append(msg("Left out, being mostly empty: {names}.", names=empty))
    if constant:
        notes.append(msg("Left out, being constant: {names}.", names=constant))
    return sorted(shapes, key=shapes.__getitem__)


def _distinct(values: Floats, names: Sequence[str], preferred: Collection[str], notes: list[Message]) -> list[int]:
    """One of each set of copies, judged on the rows that both have. A tag that mirrors another may be its control."""
    known = ~np.isnan(values)
    z = values - np.nanmean(values, axis=0)
    if known.all():
        close = correlation(z.T @ z) > _COPY
    else:
        z[~known] = 0
        squares = (z * z).T @ known
        close = z.T @ z > _COPY * np.sqrt(squares * squares.T)
    kept: list[int] = []
    for i in sorted(range(len(names)), key=lambda i: names[i] not in preferred):
        if not z[:, i].any():
            notes.append(msg("Left out, being constant: {names}.", names=[names[i]]))
        elif names[i] not in preferred and (twins := [j for j in kept if close[i, j]]):
            notes.append(msg("“{name}” is left out, being a copy of “{other}”.", name=names[i], other=names[twins[0]]))
        else:
            kept.append(i)
    return sorted(kept)
