"""The simulated samples: `sample_data/<name>.csv`, described by `<name>.toml`."""

import tomllib
from collections.abc import Mapping
from typing import Any

import polars as pl

from steadyline.dataset import Dataset
from steadyline.languages import language
from steadyline.paths import ASSETS


def read_sample(name: str, title: str = "") -> tuple[Dataset, dict[str, Any]]:
    """A sample with its names in the current language, and the choices that pages should open with."""
    folder = ASSETS / "sample_data"
    described = tomllib.loads((folder / f"{name}.toml").read_text(encoding="utf-8"))
    names = described.get(language.get(), {})
    about = _renamed(described, names)
    frame = pl.read_csv(folder / f"{name}.csv", try_parse_dates=True, infer_schema_length=None, glob=False)
    data = Dataset.from_frame(frame.rename(names, strict=False), about.get("units"), title=title)
    roles = about.get("roles", {})
    data = data.arranged(about.get("time"), about.get("batch")).with_roles(roles)
    return data, {"roles": roles} | about.get("state", {})


def _renamed(value: Any, names: Mapping[str, str]) -> Any:
    """`value` with every key and every text that is one of `names` replaced."""
    if isinstance(value, dict):
        return {names.get(key, key): _renamed(item, names) for key, item in value.items()}
    if isinstance(value, list):
        return [_renamed(item, names) for item in value]
    return names.get(value, value) if isinstance(value, str) else value
