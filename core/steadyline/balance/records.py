"""Each stage's readings as arrays, with whatever is wrong with them named."""

from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Self

import numpy as np
import numpy.typing as npt

from steadyline.balance.stages import Stage
from steadyline.dataset import Dataset, Floats, Rows
from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg

Mask = npt.NDArray[np.bool_]

_KILOGRAMS = {
    "kg": 1,
    "千克": 1,
    "公斤": 1,
    "t": 1000,
    "吨": 1000,
    "g": 0.001,
    "克": 0.001,
    "lb": 0.45359237,
    "斤": 0.5,
}
_OTHER_UNIT = 100  # a weight this many times off its column's usual one is in another unit
_IMPOSSIBLE_YIELD = 20
_POOR_CLOSURE = 0.25
_HANDOVER_GAP = 0.005
_NAMED = 8


@dataclass(frozen=True)
class Readings:
    """One row a batch, in kilograms. Moisture is a fraction, and zero where it is not measured."""

    inlet: Floats
    outlet: Floats
    moisture: Floats  # inlet, outlet
    added: Floats
    removed: Floats

    def __len__(self) -> int:
        return len(self.inlet)

    def __getitem__(self, rows: Mask | Rows | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def fed(self, inlet: Floats) -> Self:
        """The same batches at another size: streams in proportion, moistures as they were."""
        ratio = inlet / self.inlet
        streams = {"added": self.added * ratio[:, None], "removed": self.removed * ratio[:, None]}
        return replace(self, inlet=inlet, outlet=self.outlet * ratio, **streams)


@dataclass(frozen=True)
class Records:
    readings: Readings
    impossible: Mask  # a negative weight, or a cell in another unit
    missing: Mask

    @property
    def usable(self) -> Mask:
        return ~(self.impossible | self.missing)


def read_records(data: Dataset, stages: tuple[Stage, ...], batches: list[str]) -> tuple[list[Records], list[Message]]:
    reader = _Reader(data, batches)
    records = [reader.stage(stage) for stage in stages]
    for (one, before), (two, after) in pairwise(zip(stages, records, strict=True)):
        both = before.usable & after.usable
        handed = np.median(after.readings.inlet[both] / before.readings.outlet[both]) if both.any() else 1
        if abs(handed - 1) > _HANDOVER_GAP:
            reader.notes.append(
                msg(
                    "“{after}” takes in {share:.1%} of what “{before}” puts out. A stage may be missing between them, "
                    "or their scales differ in unit or calibration.",
                    after=two.name,
                    before=one.name,
                    share=float(handed),
                )
            )
    return records, reader.notes


class _Reader:
    """Reads each column once, so that a scale which two stages share is reported once."""

    def __init__(self, data: Dataset, batches: list[str]) -> None:
        self.data = data
        self.batches = batches
        self.notes: list[Message] = []
        self.values: dict[str, Floats] = {}
        self.impossible: dict[str, Mask] = {}

    def stage(self, stage: Stage) -> Records:
        for name in stage.weights:
            self._weight(name, stage)
        self._compare_units(stage)
        for name in stage.moistures:
            self._moisture(name, stage)
        names = [*stage.weights, *stage.moistures]
        impossible = np.any([self.impossible[name] for name in names], axis=0)
        missing = np.isnan(self._side_by_side(tuple(names))).any(1) & ~impossible
        self._name(
            missing, msg("Stage “{stage}” has missing readings, so its balance cannot be drawn", stage=stage.name)
        )
        readings = Readings(
            self.values[stage.inlet],
            self.values[stage.outlet],
            self._side_by_side((stage.inlet_moisture, stage.outlet_moisture)) / 100,
            self._side_by_side(stage.added),
            self._side_by_side(stage.removed),
        )
        records = Records(readings, impossible, missing)
        self._check_closure(stage, readings[records.usable])
        return records

    def _side_by_side(self, names: tuple[str | None, ...]) -> Floats:
        rows = len(self.data)
        return np.array([self.values[name] if name else np.zeros(rows) for name in names]).reshape(-1, rows).T

    def _numbers(self, name: str, stage: Stage) -> Floats:
        try:
            if self.data[name].null_count() < len(self.data):
                return self.data.numbers(name)
        except SteadylineError as error:
            raise SteadylineError(
                msg("Stage “{stage}”: {cause}", stage=stage.name, cause=error.cause), error.remedy
            ) from None
        raise SteadylineError(
            msg("Stage “{stage}” is missing from the data: “{name}” is empty.", stage=stage.name, name=name),
            msg("Fill the column, or take it out of the stages."),
        )

    def _weight(self, name: str, stage: Stage) -> None:
        if name in self.values:
            return
        values = self._numbers(name, stage)
        unit = self.data.column(name).unit
        if (factor := _KILOGRAMS.get(unit.lower(), 1)) != 1:
            values = values * factor
            self.notes.append(msg("“{name}” was converted from the unit {unit} to kg.", name=name, unit=unit))
        main = name in (stage.inlet, stage.outlet)
        negative, zero = values < 0, (values == 0) & main
        ratio = values / _usual(values[values > 0])
        odd_unit = (ratio > _OTHER_UNIT) | ((ratio > 0) & (ratio < 1 / _OTHER_UNIT) & main)
        self._name(negative, msg("“{name}” has negative weights", name=name))
        self._name(zero, msg("“{name}” has weights of zero", name=name))
        self._name(odd_unit, msg("“{name}” has mixed units: weights about 1,000 times off the rest", name=name))
        self.values[name], self.impossible[name] = values, negative | zero | odd_unit

    def _moisture(self, name: str, stage: Stage) -> None:
        if name in self.values:
            return
        values = self._numbers(name, stage)
        if 0 < _usual(values) < 1 and self._is_fraction(name, stage):
            values = values * 100
            self.notes.append(
                msg("The moisture “{name}” is a fraction, not per cent: it was multiplied by 100.", name=name)
            )
        elif np.nanmax(values) <= 1:
            self.notes.append(
                msg("The moisture “{name}” is all below 1. It was taken as per cent, not as a fraction.", name=name)
            )
        fraction = (values > 0) & (values < 1) & (values * 20 < _usual(values))
        outside = (values < 0) | (values >= 100)
        self._name(fraction, msg("The moisture “{name}” is given as a fraction, not per cent", name=name))
        self._name(outside, msg("The moisture “{name}” is outside 0 to 100 per cent", name=name))
        self.values[name], self.impossible[name] = values, fraction | outside

    def _is_fraction(self, name: str, stage: Stage) -> bool:
        """Powders do have moistures under 1 %, so the reading that closes the dry-matter balance better decides."""
        if len(stage.moistures) < 2:
            return True
        raw = np.array([self._numbers(each, stage) for each in stage.moistures])
        low = np.array([[_usual(values) < 1] for values in raw])
        fraction = np.array([[each == name] for each in stage.moistures]) | low

        def scatter(percent: Floats) -> float:
            with np.errstate(all="ignore"):
                kept = self.values[stage.outlet] * (100 - percent[1]) / (self.values[stage.inlet] * (100 - percent[0]))
                return _usual(np.abs(kept / _usual(kept) - 1))

        return not scatter(raw) < 0.8 * scatter(np.where(fraction, raw * 100, raw))

    def _compare_units(self, stage: Stage) -> None:
        inlet = _usual(self.values[stage.inlet])
        for name in stage.weights[1:]:
            ratio = _usual(self.values[name]) / inlet if inlet > 0 else 0
            if ratio > _IMPOSSIBLE_YIELD or (name == stage.outlet and 0 < ratio < 1 / _IMPOSSIBLE_YIELD):
                raise SteadylineError(
                    msg(
                        "Stage “{stage}” has mixed units: “{name}” is about {ratio:.3g} times “{inlet}”.",
                        stage=stage.name,
                        name=name,
                        ratio=ratio,
                        inlet=stage.inlet,
                    ),
                    msg("Give every weight in kilograms."),
                )

    def _check_closure(self, stage: Stage, readings: Readings) -> None:
        """More out than in, or far less than the moistures explain, is a fault of the records and not of a batch."""
        dry_in, dry_out = (1 - readings.moisture).T if len(stage.moistures) == 2 else (1, 1)
        most = _usual(readings.outlet * dry_out / (readings.inlet * dry_in + readings.added.sum(1)))
        least = _usual((readings.outlet * dry_out + readings.removed.sum(1)) / (readings.inlet * dry_in))
        if most > 1 + _POOR_CLOSURE or (least < 1 - _POOR_CLOSURE and len(stage.moistures) == 2):
            self.notes.append(
                msg(
                    "Stage “{stage}” does not close: it puts out {share:.0%} of what it takes in. Check for mixed "
                    "units, a missing stream or a missing stage.",
                    stage=stage.name,
                    share=most if most > 1 else least,
                )
            )

    def _name(self, rows: Mask, fault: Message) -> None:
        if count := int(rows.sum()):
            named = [self.batches[row] for row in np.flatnonzero(rows)[:_NAMED]] + ["…"] * (count > _NAMED)
            self.notes.append(msg("{fault} (batches: {n}): {names}.", fault=fault, n=count, names=named))


def _usual(values: Floats) -> float:
    """A median that is one of the values, so that a column half in tonnes gives one unit or the other."""
    known = values[np.isfinite(values)]
    return float(np.quantile(known, 0.5, method="higher")) if len(known) else float("nan")
