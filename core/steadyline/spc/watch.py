"""The T² and SPE watch over a dataset: which rows and tags count, the alarms, and the tags behind each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from steadyline.dataset import Dataset, Floats
from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg
from steadyline.prepare.step import Mask
from steadyline.spc.pca import Watch
from steadyline.spc.readings import context
from steadyline.spc.rules import episodes
from steadyline.spc.steady import steady_rows

MAX_TAGS = 500
MAX_ALARMS = 1000
_FEWEST_ROWS = 30
_NAMED = 3


@dataclass(frozen=True)
class Watched:
    tags: list[str]
    watch: Watch
    points: pl.DataFrame  # `context`, with `t2`, `spe`, `baseline` and `alarm`
    alarms: pl.DataFrame  # one row an alarm, the gravest first
    blame: pl.DataFrame  # for the gravest alarm, each tag's `share` and its `offset` in SDs
    notes: list[Message]


def watch(
    data: Dataset, names: Sequence[str], brand: str | None, baseline: float, explained: float, steady: bool
) -> Watched:
    """The first `baseline` per cent of each brand's rows are taken as normal running."""
    if not 2 <= len(names) <= MAX_TAGS:
        raise _tag_count(len(names))
    keep, notes = steady_rows(data, names) if steady else (np.ones(len(data), dtype=bool), [])
    points = context(data, brand).filter(pl.Series(keep))
    share = (pl.int_range(pl.len()) / pl.len()).over("brand")
    normal = points.select(share < baseline / 100).to_series().to_numpy()
    if normal.sum() < (needed := max(_FEWEST_ROWS, 2 * len(names))):
        raise SteadylineError(
            msg(
                "The baseline has {n:,} rows, and {tags} tags need {needed:,}.",
                n=int(normal.sum()),
                tags=len(names),
                needed=needed,
            ),
            msg("Use a longer baseline, more data or fewer tags."),
        )
    tags, offsets = _offsets(data, names, keep, points["brand"], normal, notes)
    learned = Watch.learn(offsets[normal], explained / 100)
    t2, spe = distances = learned.patterns.distances(offsets)
    excess = (distances / learned.limits[:, None]).max(axis=0)
    points = points.with_columns(t2=t2, spe=spe, baseline=normal, alarm=excess > 1)
    alarms, blame = _alarms(points, offsets, excess, learned, tags, notes)
    return Watched(tags, learned, points, alarms, blame, notes)


def _offsets(
    data: Dataset, names: Sequence[str], keep: Mask, brands: pl.Series, normal: Mask, notes: list[Message]
) -> tuple[list[str], Floats]:
    """The usable tags, and each reading less its brand's baseline mean. A gap counts as that mean."""
    codes = brands.rank("dense").fill_null(0).to_numpy().astype(np.int64)
    offsets, gaps = np.empty((len(names), len(codes))), 0
    tags: list[str] = []
    for name in names:
        values = data.numbers(name)[keep]
        known = normal & np.isfinite(values)
        counts = np.bincount(codes[known], minlength=codes.max() + 1)
        means = np.bincount(codes[known], values[known], len(counts)) / np.where(counts, counts, np.nan)
        offset = values - means[codes]
        if 2 * known.sum() > normal.sum() and np.ptp(offset[known]) > 1e-9 * np.abs(values[known]).max():
            missing = np.isnan(offset)
            gaps += int(missing.sum())
            offsets[len(tags)] = np.where(missing, 0, offset)
            tags.append(name)
    if unused := [name for name in names if name not in tags]:
        notes.append(msg("Not watched, being constant or mostly empty in the baseline: {names}.", names=unused))
    if gaps:
        notes.append(msg("{n:,} empty cells were counted as the tag's usual value.", n=gaps))
    if len(tags) < 2:
        raise _tag_count(len(tags))
    return tags, offsets[: len(tags)].T


def _alarms(
    points: pl.DataFrame, offsets: Floats, excess: Floats, learned: Watch, tags: list[str], notes: list[Message]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    firsts, lasts = episodes(excess > 1, gap=10)
    total = np.append(0, np.cumsum(np.log(np.maximum(excess, 1))))
    gravest = np.argsort(total[firsts] - total[lasts + 1], kind="stable")
    if len(gravest) > MAX_ALARMS:
        notes.append(msg("Only the gravest {n:,} of {all:,} alarms are listed.", n=MAX_ALARMS, all=len(gravest)))
    rows, blame = [], pl.DataFrame(schema={"tag": pl.String, "share": pl.Float64, "offset": pl.Float64})
    firsts, lasts = firsts[gravest[:MAX_ALARMS]], lasts[gravest[:MAX_ALARMS]]
    for first, last in zip(firsts, lasts, strict=True):
        alarmed = offsets[first + np.flatnonzero(excess[first : last + 1] > 1)]
        shares, moved = learned.blame(alarmed), learned.patterns.standardised(alarmed).mean(axis=0)
        named = [i for i in np.argsort(-shares)[:_NAMED] if shares[i] >= shares.max() / 2]
        behind = ", ".join(f"{tags[i]} {'↑' if moved[i] > 0 else '↓'}" for i in named)
        rows.append((len(alarmed), float(excess[first : last + 1].max()), behind))
        if blame.is_empty():
            blame = pl.DataFrame({"tag": tags, "share": 100 * shares, "offset": moved}).sort("share", descending=True)
    found = pl.DataFrame(rows, schema={"count": pl.Int64, "peak": pl.Float64, "tags": pl.String}, orient="row")
    ends = points[lasts].select(last_row="row", last_time="time")
    return points[firsts].select("row", "time", "batch").hstack(ends).hstack(found), blame


def _tag_count(count: int) -> SteadylineError:
    return SteadylineError(
        msg("Watching tags together needs 2 to {most} that vary, and there are {n}.", most=MAX_TAGS, n=count),
        msg("Choose other tags, or chart one tag alone."),
    )
