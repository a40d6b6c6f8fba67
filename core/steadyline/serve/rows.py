"""What a request's row must hold for one model, and how such rows are scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NotRequired

import polars as pl
from pydantic import BeforeValidator, Field, NaiveDatetime, with_config
from typing_extensions import TypedDict

from steadyline.dataset import ROW, Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.prepare.joins import Join
from steadyline.prepare.replay import load, raw_names
from steadyline.prepare.summary import Summary
from steadyline.runtime.model import Model

Row = Mapping[str, Any]


def _label(value: object) -> object:
    """A batch or brand may come as a number, and a switch as true or false."""
    return str(value).lower().removesuffix(".0") if isinstance(value, int | float) else value


def _written(value: object) -> object:
    if not isinstance(value, str):
        raise ValueError("write plant time as text, such as 2026-03-02 08:00:00")
    return value


_NUMBER = Annotated[float, Field(strict=True, allow_inf_nan=False)] | None
_LABEL = Annotated[str, BeforeValidator(_label)] | None
_EITHER = Annotated[float, Field(strict=True, allow_inf_nan=False)] | str | None
_TIME = Annotated[NaiveDatetime, BeforeValidator(_written)]


@dataclass(frozen=True)
class Tag:
    kind: Any
    required: bool
    unit: str = ""
    example: object = None


class Scorer:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.tags = _tags(model)
        self.time = next((name for name, tag in self.tags.items() if tag.kind is _TIME), None)
        self._summarised = any(step["kind"] == Summary.kind for step in model.manifest["data"]["recipe"]["steps"])

    def row_type(self) -> Any:
        fields = {}
        for name, tag in self.tags.items():
            kind: Any = Annotated[tag.kind, Field(description=tag.unit or None)]
            fields[name] = kind if tag.required else NotRequired[kind]
        return with_config(extra="ignore")(TypedDict("Row", fields))  # type: ignore[operator]

    def prediction_type(self) -> Any:
        values = {target + end: float | None for target in self.model.targets for end in ("", "_low", "_high")}
        return TypedDict("Prediction", values | {"outside": bool})  # type: ignore[operator]

    def score(self, rows: Sequence[Row]) -> tuple[list[Row | None], list[str]]:
        """One prediction for each row, or None where preparation left it out; and notes on what was done.

        Where preparation reshapes the rows, there is one prediction for each prepared row.
        """
        prepared, predictions = self._scored(rows)
        found: list[Row | None] = [*predictions.to_dicts()]
        if ROW in prepared.table.columns:
            by_row = dict(zip(prepared.table[ROW], found, strict=True))
            found = [by_row.get(row) for row in range(len(rows))]
        return found, [str(note) for note in prepared.notes]

    def score_last(self, rows: Sequence[Row]) -> tuple[Row | None, list[str]]:
        """The prediction for the last of `rows`, never an older one in its place."""
        prepared, predictions = self._scored(rows)
        if ROW in prepared.table.columns:
            predictions = predictions.filter(prepared.table[ROW] == len(rows) - 1)
        elif len(prepared) and self.time in rows[-1] and prepared.time and not self._summarised:
            predictions = predictions.filter(prepared[prepared.time] >= rows[-1][prepared.time])
        notes = [str(note) for note in prepared.notes]
        if len(rows) == 1 and any(view.history for view in self.model.views):
            notes.append(str(msg("No history was sent, so these values were taken to have held steady.")))
        return (predictions.row(-1, named=True) if predictions.height else None), notes

    def _scored(self, rows: Sequence[Row]) -> tuple[Dataset, pl.DataFrame]:
        if self.time is not None and len({self.time in row for row in rows}) > 1:
            raise SteadylineError(
                msg("Only some of the rows have “{name}”.", name=self.time),
                msg("Send it with every row, or with none."),
            )
        sent = [name for name, tag in self.tags.items() if tag.required or any(name in row for row in rows)]
        frame = pl.DataFrame([self._series(name, [row.get(name) for row in rows]) for name in sent])
        prepared = self.model.prepare(frame)
        return prepared, self.model.score(prepared) if len(prepared) else pl.DataFrame()

    def _series(self, name: str, values: list[Any]) -> pl.Series:
        if name == self.time:
            return pl.Series(name, values, pl.Datetime("us"))
        text = self.tags[name].kind is _LABEL or any(isinstance(value, str) for value in values)
        return pl.Series(name, values, pl.String if text else pl.Float64, strict=False)


def _tags(model: Model) -> dict[str, Tag]:
    """The raw columns behind the model's inputs, and those that only guide its preparation."""
    data = model.manifest["data"]
    recipe, inputs = data["recipe"], {each.name: each for each in model.inputs}
    steps = load(recipe["steps"])
    made = {name for step in steps for name in step.makes()}
    joined = {name for step in steps if isinstance(step, Join) for name in step.table}
    tags = {recipe["time"]: Tag(_TIME, False)} if recipe["time"] and data["first"] else {}
    for name in raw_names(recipe["steps"], inputs):
        if (each := inputs.get(name)) is None:
            tags[name] = Tag(_EITHER, name not in joined)
        elif each.levels:
            tags[name] = Tag(_LABEL, name not in joined, each.unit, each.levels[0])
        else:
            tags[name] = Tag(_NUMBER, name not in joined, each.unit, each.usual)
    if recipe["batch"] and recipe["batch"] not in made:
        tags.setdefault(recipe["batch"], Tag(_LABEL, False))
    for name in raw_names(recipe["steps"], [name for step in steps if step.for_scoring() for name in step.reads()]):
        tags.setdefault(name, Tag(_EITHER, False))
    return tags
