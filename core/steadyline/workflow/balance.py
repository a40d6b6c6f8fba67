"""A line's material balance: a model for each stage and brand, and every batch scored against it."""

from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

import polars as pl

from steadyline.balance.stages import Line, Stage
from steadyline.dataset import Dataset
from steadyline.messages import Message, msg, to_json
from steadyline.progress import SILENT, Progress
from steadyline.result import Result
from steadyline.storage import parse

if TYPE_CHECKING:
    from steadyline.balance.audit import Audit


@dataclass(frozen=True)
class Settings:
    stages: tuple[Stage, ...]
    batch: str | None = None  # default: the data's batch column, or else row numbers
    brand: str | None = None  # each brand gets models of its own
    models: list[dict[str, Any]] = field(default_factory=list)  # the models in use: an earlier run's models.json
    refit_after: int = 30  # new batches
    accept_shift: bool = False  # take the latest level as right, as after a calibration


def run(data: Dataset, settings: Settings, progress: Progress = SILENT) -> Result:
    from steadyline.balance import findings
    from steadyline.balance.audit import InUse, Policy, audit
    from steadyline.sources.writing import csv_bytes

    line = Line(settings.stages, settings.batch or data.batch, settings.brand)
    policy = Policy(parse(list[InUse], settings.models), settings.refit_after, settings.accept_shift)
    done = audit(data, line, policy, progress)
    warnings = [*done.faults, *findings.lasting_alarms(done.batches, line.stages)]
    models = [asdict(entry) for entry in done.models]
    return Result(
        kind="balance",
        title=msg("Material balance"),
        verdict=findings.verdict(done.batches, len(warnings)),
        good=not warnings and "loss" not in done.batches["reason"],
        notes=_notes(done),
        tables={"batches": done.batches, "flow": done.flow, "replay": done.replay},
        facts={"models": models, "warnings": warnings, "planned": done.replay["brand"].unique().sort().to_list()},
        files={
            "batches.csv": csv_bytes(published(done.batches)),
            "stages.toml": replace(line, brand=line.brand or "").to_toml(),  # without the key, a brand is looked for
            "models.json": to_json(models, indent=1).encode(),
        },
    )


def published(batches: pl.DataFrame) -> pl.DataFrame:
    """The columns of `batches.csv`."""
    return batches.drop("row", "position", "drifting")


def _notes(done: "Audit") -> list[Message]:
    outside = int(done.batches["outside"].sum())
    notes = [
        msg("Losses, gains and drift are kept out of the fitting and of the models' errors, but are still scored.")
    ]
    if outside:
        notes.append(msg("Balances for conditions that their model has not seen: {n}. Trust them less.", n=outside))
    return notes
