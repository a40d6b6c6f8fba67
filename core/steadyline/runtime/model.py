"""A stored model: raw tags in, engineering units with a range out."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import polars as pl

from steadyline.dataset import ROW, Dataset, Floats, Rows
from steadyline.errors import SteadylineError
from steadyline.messages import duration, from_json, msg
from steadyline.prepare.replay import replay
from steadyline.runtime.catalogue import restored
from steadyline.runtime.signals import HOLD_ROWS, Input, Signals, encode, signal_names
from steadyline.runtime.views import alike, pieces


class Model:
    """`manifest` says what the model reads and how; `graph` is the ONNX that computes it.

    Its outputs run step by step, and target by target inside each step. A soft sensor has the one step 0.
    """

    def __init__(self, manifest: Mapping[str, Any], graph: bytes) -> None:
        self.manifest = manifest
        self.targets: list[str] = [target["name"] for target in manifest["targets"]]
        self.inputs = tuple(Input(**each | {"levels": tuple(each["levels"])}) for each in manifest["inputs"])
        self.steps: list[int] = manifest["steps"]
        self.horizon = self.steps[-1]
        self.margins = np.array(manifest["margins"], dtype=float)  # half the range's width, for each output
        self.views = [restored(entry) for entry in manifest["views"]]
        self._alike = alike(self.views)
        self._widest = max(self.views, key=lambda view: np.prod(view.shape))
        names = signal_names(self.inputs)
        self._anchors = [names.index(name) for name in self.targets] * len(self.steps) if self.horizon else []
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    @classmethod
    def from_folder(cls, folder: Path) -> "Model":
        """Open an unzipped model file."""
        return cls(from_json((folder / "manifest.json").read_bytes()), (folder / "model.onnx").read_bytes())

    @cached_property
    def history(self) -> int:
        """How many earlier prepared rows can bear on a prediction."""
        return max(view.history for view in self.views) + HOLD_ROWS if self.manifest["ordered"] else 0

    def predict(self, data: Dataset | pl.DataFrame, every_step: bool = False) -> pl.DataFrame:
        """Score a raw table. Gives `Y`, `Y_low` and `Y_high` for each target `Y`, and `outside`.

        A plain table gives one row for each of its rows, in its order. Time and batch are passed through. A forecast's
        row holds the value for `horizon` rows later; with `every_step`, `Y+1`, `Y+1_low` and so on are added.
        """
        prepared = self.prepare(data)
        scored = self.score(prepared, every_step)
        source = prepared.table.get_column(ROW, default=None) if len(prepared) > 1 else None
        return scored if source is None or source.is_sorted() else scored[source.arg_sort()]

    def prepare(self, data: Dataset | pl.DataFrame) -> Dataset:
        """Put raw rows in order, and replay the preparation that the training data had."""
        if isinstance(data, pl.DataFrame):
            data = Dataset.from_frame(data)
        recipe = self.manifest["data"]["recipe"]
        if data.steps and list(data.steps) == recipe["steps"]:
            return data
        time, batch = (recipe[key] if recipe[key] in data else None for key in ("time", "batch"))
        if recipe["steps"]:
            return replay(data.arranged(time or data.time, batch or data.batch), recipe["steps"], scoring=True)
        if time and data[time].dtype == pl.String:
            data = data.with_column(time, data[time].str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False))
        return data.arranged(time or data.time, batch)

    def score(self, prepared: Dataset, every_step: bool = False) -> pl.DataFrame:
        """Like `predict`, for rows that are already prepared, and in their order."""
        signals = self.signals(prepared)
        values = self.evaluate(signals)
        columns = {
            name: prepared[name].alias(name)
            for name in (prepared.time, prepared.batch)
            if name and name not in self.targets
        }
        for output, (step, target) in enumerate((step, target) for step in self.steps for target in self.targets):
            for name in [target] * (step == self.horizon) + [f"{target}+{step}"] * (every_step and step > 0):
                value, margin = values[:, output], self.margins[output]
                for suffix, shift in (("", 0), ("_low", -margin), ("_high", margin)):
                    columns[name + suffix] = pl.Series(name + suffix, value + shift)
        flag = pl.Series("outside_" if "outside" in columns else "outside", signals.outside)
        return pl.DataFrame(list((columns | {flag.name: flag}).values()))

    def signals(self, prepared: Dataset) -> Signals:
        if absent := [each.name for each in self.inputs if each.name not in prepared]:
            raise SteadylineError(
                msg("The model needs columns that this data lacks: {names}.", names=absent),
                msg("Export those tags too, under the same names as in training."),
            )
        if not self.manifest["ordered"]:
            return encode(prepared, self.inputs, np.arange(len(prepared)))
        trained = self.manifest["data"]["step_seconds"]
        if trained and self.manifest["regular"] and len(prepared) >= 10 and (self.history > HOLD_ROWS or self.horizon):
            found = prepared.step_seconds
            if found and not 2 / 3 < found / trained < 3 / 2:
                raise SteadylineError(
                    msg(
                        "The model learned from a row every {trained}, but this data has one every {found}.",
                        trained=duration(trained),
                        found=duration(found),
                    ),
                    msg("Export at the same interval, or add a time grid on the Prepare page and train again."),
                )
        return encode(prepared, self.inputs, prepared.segment_starts(trained))

    def evaluate(self, signals: Signals, rows: Rows | None = None) -> Floats:
        """Rows by outputs. `Signals.settled(x)` gives the response to conditions that are held."""
        rows = np.arange(len(signals.x)) if rows is None else rows
        values = [np.empty((0, len(self.margins)))]
        for piece in pieces(self._widest, rows):
            built = [(np.ascontiguousarray(view.build(signals, piece)), places) for view, places in self._alike]
            values.append(self._session.run(None, {f"x{i}": x for x, places in built for i in places})[0])
        change: Floats = np.concatenate(values)
        return change + signals.x[rows[:, None], self._anchors] if self._anchors else change
