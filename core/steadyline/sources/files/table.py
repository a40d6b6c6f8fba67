"""One file on its way from cells to a dataset."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from steadyline.dataset import no_such_column
from steadyline.messages import Message, msg


@dataclass
class Table:
    """Columns by name. The series themselves never carry a user's name, which polars could take for a pattern."""

    columns: dict[str, pl.Series] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    time: str | None = None
    notes: list[Message] = field(default_factory=list)
    words: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # that became gaps
    found: dict[str, Any] = field(default_factory=dict)  # what was worked out, under the names of `ReadOptions`

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def column(self, name: str) -> pl.Series:
        if name not in self.columns:
            raise no_such_column(name, list(self.columns))
        return self.columns[name]

    def keep(self, rows: pl.Series) -> None:
        """Keep the rows of a mask, or those at the given positions. One column at a time, to spare memory."""
        for name, series in self.columns.items():
            self.columns[name] = series.filter(rows) if rows.dtype == pl.Boolean else series.gather(rows)

    def rename(self, names: dict[str, str]) -> None:
        self.columns = {names.get(name, name): series for name, series in self.columns.items()}
        self.units = {names.get(name, name): unit for name, unit in self.units.items()}
        self.time = self.time and names.get(self.time, self.time)

    def spell_as(self, names: Iterable[str]) -> None:
        """Take the spelling of `names` for columns that differ from them only in case or spaces."""
        wanted = {_plain(name): name for name in names if name not in self.columns}
        own = [name for name in self.columns if name not in set(names)]
        renamed = {name: wanted.pop(_plain(name)) for name in own if _plain(name) in wanted}
        self.rename(renamed)
        self.notes += [msg("Column “{old}” is taken as “{new}”.", old=old, new=new) for old, new in renamed.items()]


def unique_names(names: Iterable[str]) -> list[str]:
    """`names`, with a number for each that is empty or repeated."""
    taken: dict[str, None] = {}
    for position, given in enumerate(names, 1):
        name = base = given or f"Column {position}"
        copy = 1
        while name in taken:
            copy += 1
            name = f"{base} ({copy})"
        taken[name] = None
    return list(taken)


def _plain(name: str) -> str:
    return "".join(name.split()).casefold()
