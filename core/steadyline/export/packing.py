"""Writing a model file: the manifest, the weights, the ONNX, a self-test, and the light runtime with an example."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import numpy as np
import polars as pl

from steadyline.dataset import Dataset, Floats
from steadyline.errors import SteadylineError
from steadyline.export import onnx_file
from steadyline.export.modelfile import FORMAT
from steadyline.messages import from_json, msg, to_json
from steadyline.models.contract import LEVEL, Fit, Problem
from steadyline.models.tabular import clumped, thinned
from steadyline.paths import PACKAGE
from steadyline.result import describe
from steadyline.runtime.catalogue import stored
from steadyline.runtime.model import Model
from steadyline.runtime.selftest import self_test
from steadyline.runtime.signals import Signals

_LIGHT = ("messages.py", "errors.py", "dataset.py", "prepare/*.py", "runtime/*.py")
_SAMPLE_ROWS, _SAMPLE_CELLS = 1000, 50_000
_TEST_ROWS, _CHECKED_ROWS = 64, 1000


def pack(
    data: Dataset,
    problem: Problem,
    fit: Fit,
    margins: Floats,
    about: Mapping[str, Any],
    extras: Mapping[str, bytes] | None = None,
) -> bytes:
    """The `model.zip` of `fit`. `about` adds to the manifest: at least `family`, and its `scores` and `settings`."""
    manifest = from_json(to_json(_manifest(data, problem, fit, margins) | dict(about)))
    graph = onnx_file.describe(fit)
    serialised = onnx_file.serialise(graph, fit, problem.y.shape[1])
    model = Model(manifest, serialised)
    rows = problem.train[problem.train > problem.train[-1] - _TEST_ROWS]
    first = max(int(rows[0]) - min(model.history, 5000), 0)
    recent = slice(first, int(rows[-1]) + 1)
    tail = Signals(problem.signals.x[recent], np.maximum(problem.signals.start[recent] - first, 0))
    case = _case(replace(problem, signals=tail), fit, rows - first)
    if not (self_test(model, case) and self_test(model, _case(problem, fit, clumped(problem.train, _CHECKED_ROWS)))):
        raise SteadylineError(
            msg("The exported model does not agree with the trained one, so it was not saved."),
            msg("Choose another model, and please report this message."),
        )
    entries = {
        "manifest.json": to_json(manifest, indent=1).encode(),
        "model.onnx": serialised,
        "weights.npz": _npz(onnx_file.weights(graph)),
        "selftest.npz": _npz(case),
        "example.py": (PACKAGE / "export" / "example.py").read_bytes(),
        "steadyline/__init__.py": b"",
        **{
            f"steadyline/{path.relative_to(PACKAGE).as_posix()}": path.read_bytes()
            for pattern in _LIGHT
            for path in sorted(PACKAGE.glob(pattern))
        },
        **(extras or {}),
    }
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def _manifest(data: Dataset, problem: Problem, fit: Fit, margins: Floats) -> dict[str, Any]:
    sample = thinned(problem.train, min(_SAMPLE_ROWS, max(_SAMPLE_CELLS // len(problem.names), 50)), 0)
    known = data.matrix(problem.targets)[problem.train]
    return {
        "format": FORMAT,
        "steadyline": version("steadyline"),
        "targets": [
            {"name": name, "unit": data.column(name).unit, "mean": np.nanmean(values), "sd": np.nanstd(values)}
            for name, values in zip(problem.targets, known.T, strict=True)
        ],
        "inputs": problem.inputs,
        "steps": problem.steps,
        "ordered": problem.ordered,
        "regular": _regular(data),
        "level": LEVEL,
        "margins": margins,
        "views": [stored(part.view) for part in fit.parts],
        "chosen": fit.chosen,
        "notes": fit.notes,
        "data": describe(data),
        "sample": problem.signals.x[sample],
    }


def _regular(data: Dataset) -> bool:
    """Whether rows come at a fixed interval, so that a lag in rows is a lag in time."""
    if data.time is None or not data.step_seconds or data.one_row_a_batch:
        return False
    ratio = data[data.time].dt.epoch("us").diff().cast(pl.Float64) / (data.step_seconds * 1e6)
    return int(ratio.is_between(0.8, 1.25).sum()) > 0.7 * len(data)


def _case(problem: Problem, fit: Fit, rows: Any) -> dict[str, Any]:
    signals = problem.signals
    return {
        "x": signals.x,
        "start": signals.start,
        "rows": rows,
        "expected": fit.predict(signals, rows) + problem.level(rows),
    }


def _npz(arrays: Mapping[str, Any]) -> bytes:
    np.savez(buffer := io.BytesIO(), allow_pickle=False, **arrays)
    return buffer.getvalue()
