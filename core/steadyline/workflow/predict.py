"""Scoring raw exports with a stored model."""

from collections.abc import Sequence
from pathlib import Path

from steadyline.dataset import Dataset
from steadyline.runtime.model import Model
from steadyline.sources.files import read_like


def read_for(model: Model, paths: Sequence[Path], day_first: bool | None = None) -> Dataset:
    """Read files the way that the model's training data was read."""
    reading = model.manifest["data"]["recipe"]["reading"]
    return read_like(paths, reading if day_first is None else reading | {"day_first": day_first})
