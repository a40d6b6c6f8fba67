"""Short gaps filled from the past."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import polars as pl

from steadyline.dataset import Dataset, Rows
from steadyline.messages import Message, msg
from steadyline.prepare.step import Mask, Outcome, Reach, Step, latest, present


def held(series: pl.Series, starts: Rows, rows: int) -> tuple[pl.Series, Mask]:
    """Repeat each reading through the next `rows` empty rows of its stretch. Also gives the rows so filled."""
    if not series.has_nulls():
        return series, np.zeros(len(series), dtype=bool)
    own = np.arange(len(series))
    source = latest(series.is_not_null().to_numpy())
    filled = (source < own) & (source >= starts) & (own - source <= rows)
    return series.gather(np.where(filled, source, own)), filled


@dataclass(frozen=True, kw_only=True)
class Fill(Step):
    """A longer gap has its first `rows` rows filled, since at the time nobody knew how long it would last."""

    kind: ClassVar[str] = "fill"

    columns: list[str]
    rows: int = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(self.rows >= 1, "rows")

    def title(self) -> Message:
        return msg("Fill gaps of up to {rows} rows", rows=self.rows)

    def fills(self) -> list[str]:
        return self.columns

    def reach(self) -> Reach:
        return Reach(self.rows)

    def learn(self, data: Dataset) -> Self:
        targets = data.with_role("target")
        return replace(super().learn(data), columns=[name for name in self.columns if name not in targets])

    def apply(self, data: Dataset, scoring: bool) -> Outcome:
        starts, touched, cells = self.starts(data), np.zeros(len(data), dtype=bool), {}
        table = data.table
        for name in present(data, self.columns, scoring):
            series, filled = held(data[name], starts, self.rows)
            table = table.with_columns(series)
            touched |= filled
            cells[name] = int(filled.sum())
        note = msg("{cells:,} empty cells were filled with the last reading.", cells=sum(cells.values()))
        return Outcome(
            data.with_table(table), int(touched.sum()), note, max(cells, key=cells.__getitem__, default=None)
        )
