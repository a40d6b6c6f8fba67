"""One row for each batch."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import polars as pl

from steadyline.dataset import Dataset, Role
from steadyline.messages import Message, msg
from steadyline.prepare.grid import Statistic, statistic
from steadyline.prepare.step import Outcome, Reach, Step, free_name


@dataclass(frozen=True, kw_only=True)
class Summary(Step):
    """Tags keep their names and hold `how`; each of `more` adds "tag (max)" and so on. Times and text are the first."""

    kind: ClassVar[str] = "summary"

    how: Statistic = "mean"
    more: list[Statistic] = field(default_factory=list)
    length: str = "Batch length"  # the name of the added column: minutes, or rows where there is no time
    tags: list[str] = field(default_factory=list)  # set by `learn`, as is `longest`
    longest: float = 0.0  # in seconds, or in rows

    def title(self) -> Message:
        return msg("One row for each batch")

    def needs_batches(self) -> bool:
        return True

    def makes(self) -> dict[str, list[str]]:
        return {self.length: []} | {f"{tag} ({how})": [tag] for tag in self.tags for how in self.more}

    def reach(self) -> Reach:
        return Reach(1, self.longest) if self.step_seconds else Reach(int(self.longest))

    def learn(self, data: Dataset) -> Self:
        assert data.batch is not None
        lengths = data.table.drop_nulls(data.column(data.batch).id).group_by(data.col(data.batch)).agg(n=_length(data))
        longest = float(lengths.get_column("n").to_numpy().max(initial=0)) * (60 if data.time else 1)
        return replace(super().learn(data), tags=data.tags, longest=longest, length=free_name(data, self.length))

    def apply(self, data: Dataset, scoring: bool) -> Outcome:
        assert data.batch is not None
        tags = set(data.tags)
        values = [statistic(data.col(n), self.how if n in tags else "first") for n in data.names if n != data.batch]
        added: dict[str, tuple[pl.Expr, str, Role]] = {
            self.length: (_length(data), "min" if data.time else "", "measured")
        }
        for column in (data.column(tag) for tag in self.tags if tag in tags):
            role: Role = (
                "ignored" if column.role in ("target", "ignored") else "measured"
            )  # a target's maximum gives it away
            added |= {f"{column.name} ({h})": (statistic(pl.col(column.id), h), column.unit, role) for h in self.more}
        rows = data.table.drop_nulls(data.column(data.batch).id)
        extra = [value.alias(f"added{i}") for i, (value, *_rest) in enumerate(added.values())]
        table = rows.group_by(data.col(data.batch), maintain_order=True).agg(*values, *extra)
        summary = data.with_table(table.select(column.id for column in data.columns))
        for i, (name, (_value, unit, role)) in enumerate(added.items()):
            summary = summary.with_column(name, table.get_column(f"added{i}"), unit, role)
        note = msg(
            "{rows:,} rows were summarised into {n:,} batches; {loose:,} rows belonged to no batch.",
            rows=rows.height,
            n=len(summary),
            loose=len(data) - rows.height,
        )
        return Outcome(summary, len(data), note)


def _length(data: Dataset) -> pl.Expr:
    if data.time is None:
        return pl.len().cast(pl.Float64)
    return (data.col(data.time).max() - data.col(data.time).min()).dt.total_milliseconds() / 60_000
