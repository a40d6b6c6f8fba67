"""The check that a model still gives what the app gave, on real rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from steadyline.runtime.model import Model
from steadyline.runtime.signals import Signals

TOLERANCE = 1e-4  # of the target's SD


def self_test(model: Model, case: Mapping[str, Any]) -> bool:
    """Score the case's rows all at once, and the last on its own."""
    signals, rows, expected = Signals(case["x"], case["start"]), case["rows"], case["expected"]
    allowed = TOLERANCE * np.tile([target["sd"] for target in model.manifest["targets"]], len(model.steps))
    return all(
        bool((np.abs(model.evaluate(signals, rows[part]) - expected[part]) <= allowed).all())
        for part in (slice(None), slice(-1, None))
    )
