"""What a table's columns seem to be: the batch, the parts that they play, and a code for missing readings."""

from collections.abc import Sequence
from typing import cast

import polars as pl

from steadyline.dataset import Dataset, Role
from steadyline.sources.files.table import Table
from steadyline.sources.files.vocabulary import BATCH, COUNTER, LABEL, SET_POINT, TIME, Words

_CODES = {-99, -100, -200, -999, -999.25, -999.9, -1000, -9999, -99999, -999999, -32767, -32768}
_CODES |= {999, 999.9, 9999, 99999, 999999, 32767, 65535}
_MOST_CATEGORIES = 100
_NO_RESULT = Words(r".*(time|时间).*")
_TARGET = Words(r"y|y[-.].+|.*(target|目标).*")
_OUTCOME = Words(r".*((outlet|out|exit|final).*moisture|yield|出口.*水分|出口.*含水率|收率|得率|合格率).*")


def batch(table: Table) -> str | None:
    """A column that is named as a batch, and whose values each come in one stretch of rows, or nearly so."""
    for name, series in table.columns.items():
        if name in BATCH and name != table.time and (series.dtype == pl.String or series.dtype.is_integer()):
            values = series.drop_nulls()
            if 2 * len(values) > len(series) and 1 < values.n_unique() >= 0.8 * len(values.rle()):
                return name
    return None


def unusable(table: Table) -> list[str]:
    """Columns that a model should not read: empty ones, names of rows, row counters and further dates."""
    return [name for name, series in table.columns.items() if name != table.time and _is_unusable(name, series)]


def _is_unusable(name: str, series: pl.Series) -> bool:
    if not series.count() or series.dtype.is_temporal() or name in BATCH:
        return True
    if series.dtype == pl.String:
        distinct = series.n_unique()
        return distinct > _MOST_CATEGORIES or (distinct > 5 and 2 * distinct > series.count())
    if name in COUNTER or name in TIME:
        steps = series.cast(pl.Float64).diff().drop_nulls().round_sig_figs(6)
        return len(steps) > 1 and steps.n_unique() == 1 and steps[0] > 0
    return name in LABEL and series.n_unique() > 20


def roles(data: Dataset) -> dict[str, Role]:
    """A start for the user: set-points can be adjusted, and the target is the likeliest result or the last tag."""
    usable = set(data.with_role("measured"))
    tags = [name for name in data.tags if name in usable]
    proposed: dict[str, Role] = {name: "adjustable" for name in tags if name in SET_POINT}
    results = [name for name in reversed(tags) if name not in proposed and name not in _NO_RESULT]
    varied = (name for name in results if data[name].drop_nulls().head(5000).n_unique() > 2)
    if target := _TARGET.first(results) or _OUTCOME.first(results) or next(varied, None):
        proposed[target] = "target"
    return proposed


def missing_codes(numeric: Sequence[pl.Series]) -> dict[float, int]:
    """Well-known codes that lie far outside some column's other values, with how many cells hold each."""
    codes = set()
    for series in numeric:
        for code in _CODES & {series.min(), series.max()}:
            others = series.filter(series != code)
            if len(others) and (abs(code) > 1000 or series.count() - len(others) > 1):
                low, high = cast(float, others.min()), cast(float, others.max())
                if max(low - code, code - high) > (high - low) / 2 > 0:
                    codes.add(float(code))
    return {code: sum(int((series.cast(pl.Float64) == code).sum()) for series in numeric) for code in sorted(codes)}
