"""Which inputs move a target, and after how long."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

import polars as pl

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import Message, duration, msg
from steadyline.progress import SILENT, Progress
from steadyline.result import Result

if TYPE_CHECKING:
    from steadyline.evaluation.task import Posed
    from steadyline.ranking.delays import Delay
    from steadyline.ranking.importance import Ranked, Ranking

MOST_LAG = 1000
_MATTERS = 0.01  # the least share of importance that is worth taking to a model
_NAMED = 3


@dataclass(frozen=True)
class Settings:
    target: str
    inputs: tuple[str, ...] | None = None  # by default every measured and adjustable column
    unordered: bool = False  # the rows have no order, so there are no dead times
    longest_lag: int = 80  # rows
    sweep: bool = False  # try several learning rates, tree counts and depths first
    seed: int = 0


def run(data: Dataset, settings: Settings, progress: Progress = SILENT) -> Result:
    posed, ranking, notes = ranked(data, settings, progress)
    drivers = [each for each in ranking.inputs if each.importance >= _MATTERS]
    causes = [each for each in drivers if each.delay.relation != "follows"]
    return Result(
        "rank",
        msg("What moves {target}", target=settings.target),
        _verdict(data, settings.target, causes, ranking),
        good=ranking.skilful and bool(causes),
        notes=notes,
        tables=tables(data, ranking),
        facts={
            "target": settings.target,
            "unit": data.column(settings.target).unit,
            "explained": ranking.explained,
            "worth_taking": max(len(drivers), 1),
            "trees": asdict(ranking.trees),
            "rows": {part: len(getattr(posed.split, part)) for part in ("train", "validation", "test")},
        },
    )


def ranked(data: Dataset, settings: Settings, progress: Progress) -> tuple["Posed", "Ranking", list[Message]]:
    """The ranking, from the same split as the Models page's, and what was left out or assumed."""
    from steadyline.evaluation.task import Task, pose
    from steadyline.ranking.delays import delay_curves
    from steadyline.ranking.importance import rank_inputs

    if not 0 <= settings.longest_lag <= MOST_LAG:
        raise SteadylineError(
            msg("The longest dead time must be from 0 to {most:,} rows.", most=MOST_LAG),
            msg("For slower effects, first average the data to a longer time step."),
        )
    posed = pose(data, Task((settings.target,), settings.inputs, unordered=settings.unordered, seed=settings.seed))
    numeric = [each.name for each in posed.problem.inputs if not each.levels]
    longest = 0 if settings.unordered else settings.longest_lag
    found = delay_curves(data, settings.target, numeric, posed.split.train, longest, progress.part(0.05, 0.4))
    notes, delays = list(posed.notes), {delay.column: delay for delay in found}
    if longest and numeric:
        notes += _search_notes(data, found, longest)
    ranking = rank_inputs(posed.problem, delays, settings.sweep, progress.part(0.4, 1))
    if ranking.learned_rows < len(posed.split.train):
        used, rows_in_all = ranking.learned_rows, len(posed.split.train)
        notes.append(
            msg("To stay quick it learned from {used:,} rows spread over the {rows:,}.", used=used, rows=rows_in_all)
        )
    return posed, ranking, notes


def tables(data: Dataset, ranking: "Ranking") -> dict[str, pl.DataFrame]:
    swept = [(each.learning_rate, each.depth, each.count, rmse) for each, rmse in ranking.sweep.items()]
    sweep = {"sweep": pl.DataFrame(swept, ["rate", "depth", "trees", "rmse"], orient="row")} if swept else {}
    return {"ranking": _order(data, ranking), "curves": _curves(ranking)} | sweep


def _order(data: Dataset, ranking: "Ranking") -> pl.DataFrame:
    """Best first. Times are in rows, and again in seconds where the data has a clock."""
    rows = [
        (d.column, each.importance, d.lag, each.gain, d.time_constant, d.relation, d.peak, each.copy_of)
        for each in ranking.inputs
        for d in [each.delay]
    ]
    schema = {"column": pl.String, "importance": pl.Float64, "lag": pl.Int64, "gain": pl.Float64}
    schema |= {"time_constant": pl.Float64, "relation": pl.String, "peak": pl.Int64, "copy_of": pl.String}
    step = pl.lit(data.step_seconds, pl.Float64)
    return pl.DataFrame(rows, schema, orient="row").with_columns(
        lag_seconds=pl.col("lag") * step, time_constant_seconds=pl.col("time_constant") * step
    )


def _curves(ranking: "Ranking") -> pl.DataFrame:
    delays = [each.delay for each in ranking.inputs if len(each.delay.lags) > 1]
    rows = [(d.column, int(lag), float(match)) for d in delays for lag, match in zip(d.lags, d.match, strict=True)]
    return pl.DataFrame(rows, {"column": pl.String, "lag": pl.Int64, "match": pl.Float64}, orient="row")


def _search_notes(data: Dataset, found: list["Delay"], asked: int) -> list[Message]:
    searched = int(found[0].lags.max(initial=0))
    if not searched:
        return [msg("There are too few rows in a stretch to look for dead times.")]
    notes = [msg("Dead times were looked for up to {n} rows.", n=searched)]
    if searched < asked:
        notes = [msg("Dead times were looked for only up to {n} rows: the data or its batches are short.", n=searched)]
    if at_limit := [delay.column for delay in found if delay.lag == searched]:
        notes.append(msg("These peak at that limit, so their dead times may be longer: {names}.", names=at_limit))
    if data.time is None:
        notes.append(msg("There is no time column, so the order of the rows was taken as time order."))
    return notes


def _verdict(data: Dataset, target: str, causes: list["Ranked"], ranking: "Ranking") -> Message:
    if not ranking.skilful:
        return msg(
            "No input reliably explains {target} on rows that were held out, so do not act on this order.",
            target=target,
        )
    if not causes:
        return msg("Only tags that follow {target} explain it; its causes are not in the data.", target=target)
    return msg(
        "{target} depends most on {names}. All inputs together explain {share:.0%} of its variation on held-out rows.",
        target=target,
        names=[_with_delay(data, each) for each in causes[:_NAMED]],
        share=ranking.explained,
    )


def _with_delay(data: Dataset, each: "Ranked") -> Message | str:
    name, lag = each.delay.column, each.delay.lag
    if not lag:
        return name
    if data.step_seconds:
        return msg("{name} (after {time})", name=name, time=duration(lag * data.step_seconds))
    return msg("{name} ({n} rows later)", name=name, n=lag)
