"""Steadyline: from a plant's raw export to a model that can be trusted.

>>> data = steadyline.read("dryer.csv")  # doctest: +SKIP
>>> steadyline.compare(data, "moisture").save("run")  # doctest: +SKIP
>>> steadyline.load_model("run/model.zip").predict(steadyline.read("today.csv"))  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from steadyline.api import Comparison, Outcome, compare, rank, read, run
    from steadyline.dataset import Dataset
    from steadyline.errors import SteadylineError
    from steadyline.export.modelfile import load_model
    from steadyline.runtime.model import Model

__all__ = [
    "Comparison",
    "Dataset",
    "Model",
    "Outcome",
    "SteadylineError",
    "compare",
    "load_model",
    "rank",
    "read",
    "run",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Load the API on first use, so that the app and each command import only what they need."""
        if name not in __all__:
            raise AttributeError(f"module 'steadyline' has no attribute {name!r}")
        return getattr(import_module("steadyline.api"), name)
