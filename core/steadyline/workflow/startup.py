"""A start-up guide: the next batch's reference curve and band, learnt from earlier batches."""

import math
from dataclasses import asdict, dataclass, field
from typing import Literal

import numpy as np
import polars as pl

from steadyline.dataset import Column, Dataset, Floats
from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg
from steadyline.progress import SILENT, Progress
from steadyline.result import Result
from steadyline.startup import findings
from steadyline.startup.batches import Batches, cut, from_start, without_wild
from steadyline.startup.best import Rule, rank, steady_limits
from steadyline.startup.guide import Guide, departure
from steadyline.startup.propose import usable_tags

MAX_STEPS, MAX_SIGNALS, MAX_POINTS = 2000, 12, 2_000_000
_STORED = 300  # the latest batches, for overlaying


@dataclass(frozen=True)
class Settings:
    signals: tuple[str, ...]
    steps: int
    batch: str | None = None  # default: the data's batch column
    brand: tuple[str, str] | None = None  # the column and the value
    start_tag: str | None = None  # default: each batch starts at its first row
    start_level: float | None = None  # default: just above the tag's resting level
    best: int | None = None  # learn from this many of the best batches; default: from all
    picked: tuple[str, ...] = ()  # or from these
    rule: Rule = "reach"
    judged_on: str | None = None  # the tag that the rule reads; default: the first signal
    low: float | None = None  # its limits; default: its usual range in mid-batch
    high: float | None = None
    conditions: tuple[str, ...] | None = None  # tags whose first reading may shape the curve; default: any other
    given: dict[str, float] = field(default_factory=dict)  # the next batch's initial conditions
    learners: tuple[Literal["lstm", "holt-winters", "seq2seq"], ...] = ("lstm", "holt-winters", "seq2seq")
    seed: int = 0


def run(data: Dataset, settings: Settings, progress: Progress = SILENT) -> Result:
    from steadyline.sources.writing import csv_bytes
    from steadyline.startup.contest import Contest

    batches = _batches(data, settings)
    judged_on = settings.judged_on or settings.signals[0]
    limits = _limits(batches, judged_on, settings)
    ranking = rank(batches, judged_on, settings.steps, limits, settings.rule)
    used = pl.col("batch").is_in(settings.picked) if settings.picked else pl.col("rank") <= (settings.best or math.inf)
    ranking = ranking.with_columns(used=used)
    chosen = batches.only(ranking["used"].to_numpy())
    guides, notes = [], list(batches.notes)
    for done, signal in enumerate(settings.signals):
        curves, wild = without_wild(chosen.curves(signal, settings.steps))
        read = np.isfinite(curves).any(1)
        notes += _check_curves(signal, curves[read], int((~read).sum()), wild)
        initial = {column: values[read] for column, values in _initial(chosen, settings).items()}
        part = progress.part(done / len(settings.signals), (done + 1) / len(settings.signals))
        guides.append(Contest(curves[read], settings.seed).guide(data.column(signal), initial, settings.learners, part))
    reference = pl.concat(guide.table(settings.given) for guide in guides)
    return Result(
        kind="startup",
        title=msg("Start-up of {names}", names=list(settings.signals)),
        verdict=findings.verdict(guides[0]),
        good=findings.is_sound(guides[0]),
        notes=[*notes, *findings.notes(guides, settings.given, settings.learners, len(chosen.names))],
        tables={"reference": reference, "ranking": ranking, "curves": _overlays(batches, ranking, guides, settings)},
        facts={
            "guides": [asdict(guide) for guide in guides],
            "judged_on": judged_on,
            "limits": [limit if math.isfinite(limit) else None for limit in limits],
            "start_level": batches.start_level,
        },
        files={"reference.csv": csv_bytes(reference)},
    )


def _batches(data: Dataset, settings: Settings) -> Batches:
    batch = settings.batch or data.batch
    if batch is None:
        raise SteadylineError(
            msg("The data has no batches."), msg("Choose the batch column, or find the batches on the Prepare page.")
        )
    if not (1 <= len(settings.signals) <= MAX_SIGNALS and 2 <= settings.steps <= MAX_STEPS):
        raise SteadylineError(
            msg(
                "A start-up guide takes 1 to {signals} signals and 2 to {steps:,} steps.",
                signals=MAX_SIGNALS,
                steps=MAX_STEPS,
            ),
            msg("Choose fewer signals, or another length."),
        )
    batches = cut(data, batch, settings.brand)
    if settings.start_tag and batches.names:
        batches = from_start(batches, settings.start_tag, settings.start_level)
    if unknown := sorted(set(settings.picked) - set(batches.names)):
        raise SteadylineError(
            msg("These batches are not among the start-ups: {names}.", names=unknown),
            msg("Check their names and their brand."),
        )
    if len(batches.names) < 2:
        raise _too_few(len(batches.names))
    longest = int(np.sort(batches.lengths)[-2])
    if longest < 2:
        raise SteadylineError(
            msg("Each batch has only one row, so it has no start-up."),
            msg("Use an export with many rows for each batch, or check the batch column."),
        )
    if settings.steps > longest:
        raise SteadylineError(
            msg("No two batches are {steps:,} steps long.", steps=settings.steps),
            msg("Ask for at most {steps:,} steps, or check the batch column.", steps=longest),
        )
    if len(batches.names) * settings.steps > MAX_POINTS:
        raise SteadylineError(
            msg("The start-ups hold more than {most:,} points.", most=MAX_POINTS), msg("Use fewer batches or steps.")
        )
    return batches


def _too_few(count: int) -> SteadylineError:
    return SteadylineError(
        msg("A reference needs at least 2 start-ups with readings; there are {n}.", n=count),
        msg("Check the batch column, the brand and the start, or use more batches."),
    )


def _limits(batches: Batches, tag: str, settings: Settings) -> tuple[float, float]:
    if settings.low is None and settings.high is None:
        return steady_limits(batches, tag)
    low, high = (
        -math.inf if settings.low is None else settings.low,
        math.inf if settings.high is None else settings.high,
    )
    if not low < high:
        raise SteadylineError(msg("The lower limit is not below the upper one."), msg("Swap or correct the limits."))
    return low, high


def _check_curves(signal: str, curves: Floats, empty: int, wild: int) -> list[Message]:
    if len(curves) < 2:
        raise _too_few(len(curves))
    notes = [msg("Batches with no reading of “{name}” were left out: {n}.", name=signal, n=empty)] if empty else []
    if wild:
        notes.append(msg("“{name}”: readings far outside its range were left out: {n}.", name=signal, n=wild))
    if (gaps := int(np.isnan(curves).sum()) - wild) > 0:
        notes.append(
            msg("“{name}”: {n:,} points are missing, in gaps or short batches, and take no part.", name=signal, n=gaps)
        )
    return notes


def _initial(batches: Batches, settings: Settings) -> dict[Column, Floats]:
    """The conditions that nearly every batch has a reading of; the other batches take the median."""
    others = [
        tag for tag in usable_tags(batches.data) if tag not in (*settings.signals, settings.start_tag, settings.batch)
    ]
    targets = batches.data.with_role("target")
    names = settings.given or (
        settings.conditions if settings.conditions is not None else [t for t in others if t not in targets]
    )
    found = {batches.data.column(name): batches.initial(name) for name in names}
    return {c: np.nan_to_num(v, nan=np.nanmedian(v)) for c, v in found.items() if np.isfinite(v).mean() >= 0.8}


def _overlays(batches: Batches, ranking: pl.DataFrame, guides: list[Guide], settings: Settings) -> pl.DataFrame:
    """The latest batches, each against the reference for its own initial conditions."""
    parts = []
    for guide in guides:
        curves = batches.curves(guide.signal, settings.steps)
        initial = {condition.name: batches.initial(condition.name) for condition in guide.best.conditions}
        for number in range(len(curves))[-_STORED:]:
            reference = guide.reference({name: v[number] for name, v in initial.items() if np.isfinite(v[number])})
            outside, left_at = departure(curves[number], reference)
            own = {"actual": curves[number], "outside": outside}
            parts.append(
                reference.hstack(pl.DataFrame(own, nan_to_null=True)).with_columns(
                    signal=pl.lit(guide.signal),
                    batch=pl.lit(batches.names[number]),
                    used=ranking["used"][number],
                    left_at=pl.lit(left_at, pl.Int64),
                )
            )
    return pl.concat(parts, rechunk=True)
