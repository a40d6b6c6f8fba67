"""What every analysis returns. It is plain data, so one store, one page layout and one report serve them all."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from steadyline.dataset import Dataset
from steadyline.messages import Message


@dataclass(frozen=True)
class Result:
    kind: str  # names `workflow.<kind>`, which made it, and `report.<kind>`, which shows it
    title: Message
    verdict: Message  # one plain sentence
    good: bool = True  # false where the verdict is a warning
    notes: list[Message] = field(default_factory=list)  # what was left out or assumed
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)  # column keys are ours; users' names are cells
    facts: dict[str, Any] = field(default_factory=dict)  # JSON values and messages
    files: dict[str, bytes] = field(default_factory=dict)  # downloads, by file name
    settings: dict[str, Any] = field(default_factory=dict)  # filled in by `workflow.execute`
    data: dict[str, Any] = field(default_factory=dict)  # likewise: see `describe`


def describe(data: Dataset) -> dict[str, Any]:
    """What a result records of the data that it was made from."""
    times = data[data.time] if data.time and len(data) else None
    return {
        "title": data.title,
        "rows": len(data),
        "columns": len(data.columns),
        "first": None if times is None else str(times.min()),
        "last": None if times is None else str(times.max()),
        "step_seconds": data.step_seconds,
        "fingerprint": data.fingerprint,
        "notes": list(data.notes),
        "recipe": data.recipe(),
    }
