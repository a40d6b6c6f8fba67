"""What every preparation step is: a frozen dataclass that is stored as a JSON object."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import MISSING, dataclass, fields, replace
from functools import cache
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, NamedTuple, Self, cast, get_args, get_origin, get_type_hints

import numpy as np
import numpy.typing as npt
import polars as pl

from steadyline.dataset import BREAK, Dataset, Rows
from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg

Mask = npt.NDArray[np.bool_]
LEARNING_SHARE = 0.7  # thresholds come from the first rows only, so that they never see a model's test rows
_LARGEST = {int: 2**62, float: 1e300}


class Reach(NamedTuple):
    """How far back a result looks: this many rows, and this much time on top."""

    rows: int = 0
    seconds: float = 0.0


@dataclass(frozen=True)
class Outcome:
    data: Dataset
    touched: int  # rows dropped, changed or labelled
    note: Message
    shown: str | None = None  # the tag on which the change is best seen


@dataclass(frozen=True, kw_only=True)
class Step:
    """`learn` freezes whatever depends on the data, so that `apply` treats every later file alike."""

    kind: ClassVar[str]

    step_seconds: float | None = None  # the usual time between rows, which says what counts as a stop

    def __post_init__(self) -> None:
        self.require(self.step_seconds is None or self.step_seconds > 0, "step_seconds")

    def title(self) -> Message:
        raise NotImplementedError

    def apply(self, data: Dataset, scoring: bool) -> Outcome:
        raise NotImplementedError

    def learn(self, data: Dataset) -> Self:
        return replace(self, step_seconds=data.step_seconds)

    def needs_time(self) -> bool:
        return False

    def needs_batches(self) -> bool:
        return False

    def reads(self) -> list[str]:
        """The columns without which the step cannot run."""
        return []

    def makes(self) -> dict[str, list[str]]:
        """The columns that the step adds, each with those it is made from."""
        return {}

    def fills(self) -> list[str]:
        """The columns in which the step repeats earlier values."""
        return []

    def reach(self) -> Reach:
        return Reach()

    def for_scoring(self) -> bool:
        """False for a step that only chose the rows to learn from."""
        return True

    def starts(self, data: Dataset) -> Rows:
        return data.segment_starts(self.step_seconds)

    def require(self, valid: object, field: str) -> None:
        if not valid:
            raise invalid(self.kind, field)

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind} | {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Check every field: steps also arrive in files from elsewhere."""
        values = {name: value for name, value in stored.items() if name != "kind"}
        kinds = _field_types(cast(Hashable, cls))
        wrong = [name for name, value in values.items() if name not in kinds or not _fits(value, kinds[name])]
        wrong += [f.name for f in fields(cls) if f.default is f.default_factory is MISSING and f.name not in values]
        if wrong:
            raise invalid(cls.kind, wrong[0])
        return cls(**values)


def invalid(kind: object, field: object) -> SteadylineError:
    return SteadylineError(
        msg("The preparation step “{kind}” has a missing or wrong “{field}”.", kind=str(kind), field=str(field)),
        msg("Correct it, or make the step again on the Prepare page."),
    )


@cache
def _field_types(step: Any) -> dict[str, Any]:
    hints = get_type_hints(step)
    return {field.name: hints[field.name] for field in fields(step)}


def _fits(value: object, kind: Any) -> bool:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return value in parts
    if origin is UnionType:
        return any(_fits(value, part) for part in parts)
    if origin is list:
        return isinstance(value, list) and all(_fits(item, parts[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(_fits(k, parts[0]) and _fits(v, parts[1]) for k, v in value.items())
    if kind in (int, float):
        return isinstance(value, int | float) and type(value) in (int, kind) and abs(value) < _LARGEST[kind]
    return value is None if kind is NoneType else isinstance(value, kind)


def present(data: Dataset, names: Iterable[str], scoring: bool) -> list[str]:
    """Those of `names` to work on. A file to be scored may lack the target, and tags that the model does not use."""
    return [name for name in names if not scoring or (name in data and data[name].count())]


def free_name(data: Dataset, name: str) -> str:
    """`name`, with a number if the data already has such a column."""
    return next(free for free in (name, *(f"{name} {n}" for n in range(2, len(data.columns) + 3))) if free not in data)


def learning_rows(data: Dataset) -> Dataset:
    return data.with_table(data.table.head(math.ceil(len(data) * LEARNING_SHARE)))


def microseconds(data: Dataset) -> Rows:
    """The time column as whole numbers. A row without a time takes that of its neighbour."""
    assert data.time is not None
    return data[data.time].dt.epoch("us").forward_fill().backward_fill().fill_null(0).to_numpy()


def latest(marked: Mask) -> Rows:
    """For each row, the last marked row up to it; -1 before the first."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), -1))


def changes(values: npt.NDArray[Any]) -> Mask:
    """True on the first row, and on each that differs from the one before."""
    changed = np.ones(len(values), dtype=bool)
    changed[1:] = values[1:] != values[:-1]
    return changed


def keep_rows(data: Dataset, keep: Mask) -> Dataset:
    """Drop the other rows, and mark each cut so that no window or fill reaches across it."""
    cut = np.zeros(len(data), dtype=bool)
    cut[1:] = ~keep[:-1]
    if data.one_row_a_batch:  # batches stay one series when some are left out
        cut[:] = False
    if BREAK in data.table.columns:
        cut |= data.table.get_column(BREAK).fill_null(False).to_numpy()
    return data.with_table(data.table.with_columns(pl.Series(BREAK, cut)).filter(pl.Series(keep)))
