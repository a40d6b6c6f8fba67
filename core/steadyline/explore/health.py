"""What is wrong with a table, worst first, each fault with the steps that cure it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from steadyline.dataset import STOP_STEPS, Dataset, Floats, Rows
from steadyline.explore import guess
from steadyline.explore.memo import remembered
from steadyline.messages import Message, duration, msg
from steadyline.prepare.batches import BatchGaps, Stops
from steadyline.prepare.fill import Fill
from steadyline.prepare.filters import Drop, Values, outside
from steadyline.prepare.flags import SPIKE_WINDOW, Frozen, Limits, Spikes, noise
from steadyline.prepare.grid import Aggregate, Grid
from steadyline.prepare.phases import STEADY, phase_column
from steadyline.prepare.step import Step, changes, free_name, microseconds

_NAMED = 4
_FAR = 5  # a value is far out at this many times the tag's usual span beyond it


@dataclass(frozen=True)
class Finding:
    kind: str
    share: float  # how much of the data it spoils, from 0 to 1
    text: Message
    cure: Message | None = None
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True)
class TagHealth:
    name: str
    gaps: int
    spikes: int
    frozen: int  # rows
    far: int
    limits: tuple[float, float]  # beyond these a value is far out
    constant: bool


@remembered
def tag_health(data: Dataset) -> list[TagHealth]:
    """Each tag's faults, worst first."""
    starts = data.segment_starts()
    found = [_examine(data, name, starts) for name in data.tags]
    return sorted(found, key=lambda t: -(t.gaps + t.frozen + 10 * (t.spikes + t.far) + t.constant * len(data)))


@remembered
def findings(data: Dataset) -> list[Finding]:
    timing = list(_timing(data))
    aligning = any(finding.kind == "misaligned" for finding in timing)
    found = [*timing, *_stops(data), *_phases(data), *_readings(data), *(() if aligning else _gaps(data))]
    return sorted(found, key=lambda finding: -finding.share)


def _examine(data: Dataset, name: str, starts: Rows) -> TagHealth:
    values, some = data.numbers(name), guess.sample(data, name)
    low, high = np.quantile(some, [0.01, 0.99]) if len(some) else (0.0, 0.0)
    reach = _FAR * (high - low)
    limits = float(low - reach), float(high + reach)
    far = int(outside(data, name, *limits).sum()) if reach else 0
    constant = data[name].min() == data[name].max()
    spikes = _lone_spikes(values, starts)
    return TagHealth(name, data[name].null_count(), spikes, _frozen_rows(values, starts), far, limits, constant)


def _lone_spikes(values: Floats, starts: Rows) -> int:
    """Readings that jump and come straight back, unless the tag moves in jumps anyway."""
    limit, moves = Spikes.times * noise(values[:50_000]), np.diff(values)
    big = np.flatnonzero(np.abs(moves[:-1]) > limit) if limit else np.array([], dtype=int)
    big = big[starts[big + 2] <= big + 1 - SPIKE_WINDOW]
    lone = int(((np.abs(moves[big + 1]) > limit) & (moves[big] * moves[big + 1] < 0)).sum())
    return lone if len(big) - 2 * lone <= max(2 * lone, 20) else 0


def _frozen_rows(values: Floats, starts: Rows) -> int:
    """Long repeats of a value other than 0, in a tag that otherwise moves. A plateau in many batches is the recipe."""
    moved = changes(values)
    if len(values) - moved.sum() < Frozen.rows - 1:
        return 0
    firsts = np.flatnonzero(moved)
    lengths, read = np.diff(firsts, append=len(values)), ~np.isnan(values[firsts])
    long = lengths >= Frozen.rows
    lively = lengths[read & ~long]
    stuck = long & (values[firsts] != 0)
    usual = len(np.unique(starts[firsts[stuck]])) > max(2, changes(starts).sum() / 4)
    return int(lengths[stuck].sum()) if len(lively) >= 20 and lively.mean() < 2 and not usual else 0


def _few(names: list[str]) -> list[str] | Message:
    return (
        names
        if len(names) <= _NAMED
        else msg("{names} and {n:,} more", names=names[: _NAMED - 1], n=len(names) - _NAMED + 1)
    )


def _timing(data: Dataset) -> Iterator[Finding]:
    step = data.step_seconds
    if not step or data.one_row_a_batch or any(done["kind"] in (Grid.kind, Aggregate.kind) for done in data.steps):
        return
    seconds, gaps = guess.grid_seconds(data), np.diff(microseconds(data)) / 1e6
    sparse = guess.sparse_tags(data, seconds)
    grid = msg("Put on a {time} grid", time=duration(seconds)), (Grid(seconds=seconds, unfilled=sparse),)
    slow = [n for n, usual in guess.usual_intervals(data).items() if usual > 1.5 * step and n not in sparse]
    uneven = float(np.mean((np.abs(gaps / step - 1) > 0.25) & (gaps > 0) & (gaps <= STOP_STEPS * step)))
    stops = int((gaps > STOP_STEPS * step).sum())
    if slow:
        text = msg("Tags are logged at different times, so most rows lack some of them: {names}.", names=_few(slow))
        yield Finding("misaligned", 1.0, text, *grid)
    elif uneven > 0.2:
        yield Finding("uneven", uneven, msg("Rows are unevenly spaced in time, so delays come out blurred."), *grid)
    elif repeated := int((gaps == 0).sum()):
        text = msg("{rows:,} rows repeat the time of the row before.", rows=repeated)
        yield Finding("repeated", repeated / len(data), text, msg("Average them"), (Aggregate(seconds=step),))
    if not slow and data.batch is None and 2 <= stops <= len(data) / 20:
        text = msg("The record pauses {n:,} times, and no batches are known.", n=stops)
        cure = BatchGaps(seconds=STOP_STEPS * step, name=free_name(data, "Batch"))
        yield Finding("pauses", 0.0, text, msg("Make each stretch a batch"), (cure,))


def _stops(data: Dataset) -> Iterator[Finding]:
    if not data.one_row_a_batch and (data.time or data.batch) and (flow := guess.flow_tag(data)):
        name, share = flow
        text = msg("“{name}” is near zero on {share:.0%} of the rows: the line seems stopped.", name=name, share=share)
        batch = None if data.batch else free_name(data, "Batch")
        cure = Stops(column=name, threshold=guess.running_level(data, name), name=batch)
        yield Finding("stops", share, text, msg("Leave out the stops"), (cure,))


def _phases(data: Dataset) -> Iterator[Finding]:
    if (column := phase_column(data)) and (rows := int((data[column] != STEADY).sum())):
        text = msg(
            "{rows:,} rows are in a head or a tail. The Start-up page needs them; most models do not.", rows=rows
        )
        cure = Values(column=column, values=[STEADY], always=True)
        yield Finding("phases", 0.0, text, msg("Keep only the steady rows"), (cure,))


def _readings(data: Dataset) -> Iterator[Finding]:
    tags, rows = tag_health(data), max(len(data), 1)
    if names := [t.name for t in tags if t.constant]:
        text = msg("These tags are empty or never change: {names}.", names=_few(names))
        yield Finding("constant", 0.1 * len(names) / len(tags), text, msg("Remove them"), (Drop(columns=names),))
    if far := [t for t in tags if t.far and t.name != (guess.flow_tag(data) or [None])[0]]:
        count = sum(t.far for t in far)
        text = msg("Values very far from all others ({n:,}): {names}.", n=count, names=_few([t.name for t in far]))
        cures = tuple(Limits(columns=[t.name], low=t.limits[0], high=t.limits[1]) for t in far[:10])
        yield Finding("far", min(50 * count / rows, 0.9), text, msg("Empty those cells"), cures)
    if data.one_row_a_batch or not (data.time or data.batch):
        return
    if names := [t.name for t in tags if t.spikes]:
        count = sum(t.spikes for t in tags)
        text = msg("Readings that jump and come straight back ({n:,}): {names}.", n=count, names=_few(names))
        yield Finding("spikes", min(10 * count / rows, 0.8), text, msg("Remove the spikes"), (Spikes(columns=names),))
    if frozen := {t.name: t.frozen for t in tags if t.frozen and data.column(t.name).role != "adjustable"}:
        count, names = max(frozen.values()), list(frozen)
        text = msg("A sensor seems frozen for up to {rows:,} rows: {names}.", rows=count, names=_few(names))
        yield Finding("frozen", count / rows, text, msg("Empty the frozen values"), (Frozen(columns=names),))


def _gaps(data: Dataset) -> Iterator[Finding]:
    gappy = {t.name: t.gaps / len(data) for t in tag_health(data) if t.gaps and not t.constant}
    targets = data.with_role("target")
    if names := [name for name, share in gappy.items() if share > 0.5 and name not in targets]:
        text = msg("Most rows have no value for {names}. If it is a lab result, make it the target.", names=_few(names))
        yield Finding("sparse", 0.01, text)
    if names := [name for name, share in gappy.items() if share <= 0.5 and name not in targets]:
        rows = int(data.table.select(pl.any_horizontal(data.col(name).is_null() for name in names).sum()).item())
        text = msg("{rows:,} rows have gaps: {names}.", rows=rows, names=_few(names))
        filled = bool(data.steps) and data.steps[-1]["kind"] in (Fill.kind, Grid.kind)
        if filled or data.one_row_a_batch or not (data.time or data.batch):
            yield Finding("gaps", rows / len(data), text)
        else:
            yield Finding("gaps", rows / len(data), text, msg("Fill short gaps"), (Fill(columns=names),))
