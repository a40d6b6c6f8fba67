"""The parts of a report. `report.<kind>.sections(result)` lists them, in the reader's language."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Literal, TypeAlias

import polars as pl

from steadyline.result import Result

if TYPE_CHECKING:
    from steadyline.charts.style import AnyChart


@dataclass(frozen=True)
class Text:
    """Plain text: never read as Markdown or HTML."""

    text: str
    tone: Literal["plain", "note", "good", "warning", "code"] = "plain"


@dataclass(frozen=True)
class Figures:
    """A row of headline numbers, by label."""

    values: Mapping[str, str]


@dataclass(frozen=True)
class Table:
    """`labels` picks the columns to show, in order, and gives their headings. Without it all are shown as named."""

    title: str
    frame: pl.DataFrame
    labels: Mapping[str, str] = field(default_factory=dict)

    def labelled(self) -> pl.DataFrame:
        labels = self.labels or {name: name for name in self.frame.columns}
        return pl.DataFrame([self.frame.get_column(key).alias(label) for key, label in labels.items()])


@dataclass(frozen=True)
class Chart:
    """`draw` is called only when the chart is shown."""

    title: str
    draw: Callable[[], "AnyChart"]
    caption: str = ""


Block: TypeAlias = Text | Figures | Table | Chart


@dataclass(frozen=True)
class Section:
    """A tab on a page, a chapter in a report."""

    title: str
    blocks: list[Block]


def verdict(result: Result) -> Text:
    return Text(str(result.verdict), "good" if result.good else "warning")


def filled(frame: pl.DataFrame, labels: Mapping[str, str]) -> dict[str, str]:
    """`labels` without the columns that would be blank, as where no tag has a unit."""
    return {key: label for key, label in labels.items() if frame[key].cast(pl.String).str.len_bytes().sum()}


def sections(result: Result) -> list[Section]:
    found: list[Section] = import_module(f"steadyline.report.{result.kind}").sections(result)
    return found
