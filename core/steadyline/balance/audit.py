"""The whole line, stage by stage and brand by brand."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from steadyline.balance.learning import FEWEST_BATCHES, Learnt, Outcome, learn, review
from steadyline.balance.planning import REPLAYED, replay_table
from steadyline.balance.records import Readings, Records, read_records
from steadyline.balance.scoring import score, with_alarms
from steadyline.balance.stages import Line, Stage
from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg
from steadyline.progress import SILENT, Progress

MAX_BATCHES = 100_000
MAX_BRANDS = 100
_FIRST = ["batch", "stage", "expected", "actual", "unexplained", "alarm", "reason", "limit", "brand"]


@dataclass(frozen=True)
class InUse:
    """The model of one stage and brand, and the one that it took over from."""

    stage: Stage
    brand: str
    learnt: Learnt
    outcome: Outcome = "first"
    new_batches: int = 0
    retired: Learnt | None = None


@dataclass(frozen=True)
class Policy:
    """When the models in use are challenged."""

    models: list[InUse] = field(default_factory=list)
    refit_after: int = 30
    accept_shift: bool = False

    def model_for(self, stage: Stage, brand: str, readings: Readings) -> InUse | None:
        """None where there is no model yet, and too few batches to make one."""
        old = next((entry for entry in self.models if (entry.stage, entry.brand) == (stage, brand)), None)
        if old is None:
            return InUse(stage, brand, learn(readings, self.accept_shift)) if len(readings) >= FEWEST_BATCHES else None
        learnt, outcome = review(old.learnt, readings, self.refit_after, self.accept_shift)
        retired = old.learnt if learnt is not old.learnt else old.retired
        return InUse(stage, brand, learnt, outcome, len(readings) - old.learnt.seen(readings), retired)


@dataclass(frozen=True)
class Audit:
    batches: pl.DataFrame  # one row for each batch and stage
    flow: pl.DataFrame  # each stage's streams for the average batch of each brand
    replay: pl.DataFrame  # what the planner needs
    models: list[InUse]
    faults: list[Message]  # of the records


def audit(data: Dataset, line: Line, policy: Policy, progress: Progress = SILENT) -> Audit:
    line.check()
    keys, faults = _keys(data, line)
    records, found = read_records(data, line.stages, keys["batch"].to_list())
    faults += found
    models, tables = [], []
    for position, (stage, record) in enumerate(zip(line.stages, records, strict=True)):
        progress(position / len(records), msg("Comparing models for “{stage}”", stage=stage.name))
        with threadpool_limits(1):  # hundreds of small fits: on a busy computer, threads make them several times slower
            scored, used = _score_stage(stage, record, keys, policy, faults)
        models += used
        tables.append(scored.with_columns(stage=pl.lit(stage.name), position=position))
    shared = [i for i, after in enumerate(line.stages[1:]) if line.stages[i].outlet == after.inlet]
    batches = with_alarms(pl.concat(tables).sort("row", "position"), shared).select(*_FIRST, pl.exclude(_FIRST))
    return Audit(batches, _flow(batches, records), _replay(batches, line, records, models), models, faults)


def _keys(data: Dataset, line: Line) -> tuple[pl.DataFrame, list[Message]]:
    """Each row's batch and brand, as text."""
    numbers = pl.int_range(len(data), eager=True)
    batch = (data[line.batch] if line.batch else numbers + 1).cast(pl.String).fill_null("")
    brand = data[line.brand].cast(pl.String).fill_null("?") if line.brand else pl.repeat("", len(data), eager=True)
    repeats = len(data) - batch.n_unique()
    if not 1 <= len(data) <= MAX_BATCHES or (batch.rle_id().n_unique() * 2 < len(data)):
        raise SteadylineError(
            msg(
                "A balance needs one row a batch, and at most {most:,} of them. "
                "The data has {rows:,} rows for {n:,} batches.",
                most=MAX_BATCHES,
                rows=len(data),
                n=batch.n_unique(),
            ),
            msg("Summarise each batch to one row on the Prepare page, or choose another batch column."),
        )
    if brand.n_unique() > MAX_BRANDS:
        raise SteadylineError(
            msg("“{name}” holds more than {most} brands.", name=line.brand, most=MAX_BRANDS),
            msg("Choose another brand column, or none."),
        )
    faults = [msg("Rows that repeat a batch number: {n}. Each was scored on its own.", n=repeats)] if repeats else []
    return pl.DataFrame({"row": numbers, "batch": batch, "brand": brand}), faults


def _score_stage(
    stage: Stage, record: Records, keys: pl.DataFrame, policy: Policy, faults: list[Message]
) -> tuple[pl.DataFrame, list[InUse]]:
    """A brand with too few batches is estimated by a model of all brands, and raises no alarm."""
    parts, used, pooled = [], [], None
    for (brand,), group in keys.filter(record.usable).group_by("brand", maintain_order=True):
        readings = record.readings[group["row"].to_numpy()]
        if entry := policy.model_for(stage, str(brand), readings):
            used.append(entry)
            parts.append(score(entry.learnt, readings).with_columns(group["row"]))
        elif record.usable.sum() >= FEWEST_BATCHES:
            pooled = pooled or learn(record.readings[record.usable])
            parts.append(score(pooled, readings, judged=False).with_columns(group["row"]))
            few = msg("Brand “{brand}” has under {n} batches, too few for alarms.", brand=brand, n=FEWEST_BATCHES)
            faults += [few] * (few not in faults)
    if not parts:
        raise SteadylineError(
            msg("Stage “{stage}” has only {n} usable batches.", stage=stage.name, n=int(record.usable.sum())),
            msg("It needs {n} with every reading present, no negative weights and one unit.", n=FEWEST_BATCHES),
        )
    unscored = pl.Series(np.where(record.impossible, "record", "missing"))
    table = keys.join(pl.concat(parts), on="row", how="left", maintain_order="left").with_columns(
        pl.col(pl.Boolean).fill_null(False),
        pl.col("reason").fill_null(unscored),
        actual=pl.Series(record.readings.outlet, nan_to_null=True),
    )
    return table, used


def _flow(batches: pl.DataFrame, records: list[Records]) -> pl.DataFrame:
    parts = []
    for position, record in enumerate(records):
        readings = record.readings
        streams = {"inlet": readings.inlet, "added": readings.added.sum(1), "removed": readings.removed.sum(1)}
        parts.append(batches.filter(position=position).with_columns(**streams))
    scored = pl.concat(parts).with_columns(whole=pl.col("expected").is_not_null().all().over("row"))
    return (
        scored.filter(pl.col("whole") | ~pl.col("whole").any().over("brand"))  # the same batches at every stage
        .drop_nulls("expected")
        .group_by("brand", "stage", maintain_order=True)
        .agg(pl.col("inlet", "added", "removed", "expected", "actual", "unexplained").mean())
        .with_columns(usual=pl.col("inlet") + pl.col("added") - pl.col("removed") - pl.col("expected"))
    )


def _replay(batches: pl.DataFrame, line: Line, records: list[Records], models: list[InUse]) -> pl.DataFrame:
    """Each brand's latest batches that were ordinary at every stage."""
    parts = [replay_table(records[0].readings[:0]).with_columns(brand=pl.lit(""), stage=pl.lit(""))]
    ordinary = batches.filter(pl.col("reason").is_in(["", "drift"]).all().over("row"))
    for (brand,), group in ordinary.group_by("brand", maintain_order=True):
        rows = group["row"].unique().sort().tail(REPLAYED).to_numpy()
        if len(rows) >= FEWEST_BATCHES and sum(entry.brand == brand for entry in models) == len(records):
            parts += [
                replay_table(record.readings[rows]).with_columns(brand=pl.lit(brand), stage=pl.lit(stage.name))
                for stage, record in zip(line.stages, records, strict=True)
            ]
    return pl.concat(parts)
