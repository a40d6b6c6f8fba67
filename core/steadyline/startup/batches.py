"""Batches cut out of a table and laid side by side, each from its start."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from steadyline.dataset import Dataset, Floats, Rows
from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg

_START_SHARE = 0.05  # of the way from the resting level to the running one
_HELD = 3  # rows beyond the level, so that a blip is not a start
_WILD = 5
_NAMED = 8


@dataclass(frozen=True)
class Batches:
    """In the order in which they began. `row`, `number` and `step` list every row from its batch's start on."""

    data: Dataset
    names: list[str]
    row: Rows
    number: Rows
    step: Rows
    notes: tuple[Message, ...] = ()
    start_level: float | None = None

    @property
    def lengths(self) -> Rows:
        lengths = np.zeros(len(self.names), dtype=np.int64)
        np.maximum.at(lengths, self.number, self.step + 1)
        return lengths

    @property
    def first_rows(self) -> Rows:
        return np.asarray(self.row[np.searchsorted(self.number, np.arange(len(self.names)))])

    def curves(self, tag: str, steps: int) -> Floats:
        """Batches by steps, with NaN for a gap and after a short batch's end."""
        curves = np.full((len(self.names), steps), np.nan)
        early = self.step < steps
        curves[self.number[early], self.step[early]] = self.data.numbers(tag)[self.row[early]]
        return curves

    def initial(self, tag: str) -> Floats:
        """Each batch's reading at its start, or the first just after it."""
        first = self.curves(tag, _HELD)
        return np.asarray(first[np.arange(len(first)), np.isfinite(first).argmax(1)])

    def only(self, kept: np.ndarray, why: Message | None = None) -> Self:
        """The batches where `kept` is true. With `why`, the others are named in a note."""
        rows, notes = kept[self.number], self.notes
        if why and (lost := np.flatnonzero(~kept)).size:
            named = [self.names[i] for i in lost[:_NAMED]] + ["…"] * (len(lost) > _NAMED)
            notes += (msg("{fault} (batches: {n}): {names}.", fault=why, n=len(lost), names=named),)
        names = [name for name, keep in zip(self.names, kept, strict=True) if keep]
        number = (np.cumsum(kept) - 1)[self.number[rows]]
        return replace(self, names=names, row=self.row[rows], number=number, step=self.step[rows], notes=notes)


def cut(data: Dataset, batch: str, brand: tuple[str, str] | None = None) -> Batches:
    """Every batch from its first row; with `brand`, a (column, value), only that brand's."""
    table = pl.DataFrame({"name": data[batch].cast(pl.String), "row": np.arange(len(data))})
    unnamed = table["name"].null_count()
    if brand:
        table = table.filter(data[brand[0]].cast(pl.String) == brand[1])
    table = table.drop_nulls().with_columns(first=pl.col("row").min().over("name")).sort("first", "row")
    row, number = table["row"].to_numpy(), table["first"].rle_id().cast(pl.Int64).to_numpy()
    names = table["name"].unique(maintain_order=True).to_list()
    notes = (msg("Rows without a batch were left out: {n:,}.", n=unnamed),) if unnamed else ()
    return _stepped(Batches(data, names, row, number, row, notes))


def from_start(batches: Batches, tag: str, level: float | None = None) -> Batches:
    """Start each batch where `tag` first passes `level` on its way from rest to running, and stays past it."""
    values = batches.data.numbers(tag)[batches.row]
    resting = np.nan_to_num(batches.initial(tag), nan=np.nanmedian(values) if np.isfinite(values).any() else np.nan)
    if not len(values) or np.isnan(resting).all():
        raise SteadylineError(msg("“{name}” has no readings.", name=tag), msg("Choose another tag."))
    low, high = np.nanquantile(values, [0.02, 0.98])
    rising = np.median(resting) - low <= high - np.median(resting) or np.median(resting) <= np.nanmedian(values)
    if level is None:
        rest = float(np.quantile(resting, 0.25 if rising else 0.75))
        level = rest + _START_SHARE * (float(high if rising else low) - rest)
    past = values > level if rising else values < level
    held = past.copy()
    for ahead in range(1, _HELD):
        held[:-ahead] &= (past | np.isnan(values))[ahead:] & (batches.number[ahead:] == batches.number[:-ahead])
    begun = np.maximum.accumulate(np.where(held, batches.number, -1)) == batches.number
    note = msg("Each batch starts where “{name}” passes {level:.4g}.", name=tag, level=level)
    running = replace(
        batches,
        row=batches.row[begun],
        number=batches.number[begun],
        step=batches.step[begun],
        notes=(*batches.notes, note),
        start_level=level,
    )
    started = np.isin(np.arange(len(batches.names)), running.number)
    return _stepped(running.only(started, msg("Left out, because no start was found")))


def without_wild(curves: Floats) -> tuple[Floats, int]:
    """Blank and count the readings that lie several times the signal's whole range outside it, such as a -9999."""
    if np.isnan(curves).all():
        return curves, 0
    low, high = np.nanquantile(curves, [0.01, 0.99], method="nearest")
    wild = (np.maximum(low - curves, curves - high) > _WILD * (high - low)) & (high > low)
    return np.where(wild, np.nan, curves), int(wild.sum())


def _stepped(batches: Batches) -> Batches:
    """Count steps on the clock where rows are regular, so that a missing row does not pull the later ones forward."""
    first = np.searchsorted(batches.number, batches.number)
    data, by_row = batches.data, replace(batches, step=np.arange(len(first)) - first)
    if data.time is None or not data.step_seconds or data[data.time].null_count():
        return by_row
    clock = data[data.time].dt.epoch("us").to_numpy()[batches.row] / 1e6 / data.step_seconds
    gaps = np.diff(clock)[np.diff(first) == 0]
    if not len(gaps) or gaps.min() < 0 or np.mean(np.abs(gaps - 1) < 0.25) < 0.7:
        return by_row
    jumps = np.cumsum(np.maximum(np.rint(np.diff(clock, prepend=clock[0])), 1)).astype(np.int64)
    return replace(batches, step=jumps - jumps[first])
