"""Repeat a run on new data, from its settings file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from steadyline.dataset import Dataset, Role
from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.prepare.replay import replay
from steadyline.progress import SILENT, Progress
from steadyline.report.formats.outline import SETTINGS_FORMAT
from steadyline.result import Result
from steadyline.sources.files import read_like
from steadyline.storage import parse, read_json
from steadyline.workflow import execute, module_for


@dataclass(frozen=True)
class _Recipe:
    reading: dict[str, Any] = field(default_factory=dict)
    steps: list[dict[str, Any]] = field(default_factory=list)
    time: str | None = None
    batch: str | None = None
    roles: dict[str, Role] = field(default_factory=dict)


@dataclass(frozen=True)
class _Order:
    steadyline_settings: int
    kind: str
    settings: dict[str, Any]
    recipe: _Recipe = field(default_factory=_Recipe)


def repeat(settings_file: Path, paths: Sequence[Path], progress: Progress = SILENT) -> Result:
    """Read and prepare `paths` as the first run's data was, and run the same analysis."""
    order = _read(settings_file)
    module = module_for(order.kind)
    if not hasattr(module, "run"):
        raise _foreign(settings_file)
    settings = parse(module.Settings, order.settings)
    return execute(_prepared(paths, order.recipe), settings, progress)


def _prepared(paths: Sequence[Path], recipe: _Recipe) -> Dataset:
    data = read_like(paths, recipe.reading)
    time = recipe.time if recipe.time in data else data.time
    if recipe.batch in data or not recipe.steps:
        data = data.arranged(time, recipe.batch)
    return replay(data, recipe.steps).with_roles(recipe.roles)


def _read(path: Path) -> _Order:
    try:
        content = read_json(path)
    except ValueError:
        raise _foreign(path) from None
    if not isinstance(content, dict) or not isinstance(content.get("steadyline_settings"), int):
        raise _foreign(path)
    if content["steadyline_settings"] > SETTINGS_FORMAT:
        raise SteadylineError(
            msg("These settings were saved by a newer Steadyline."), msg("Update Steadyline to open it.")
        )
    return parse(_Order, content)


def _foreign(path: Path) -> SteadylineError:
    return SteadylineError(
        msg("“{name}” is not the settings file of a run.", name=path.name),
        msg("Download it from the run, under “More downloads”, or take settings.json from a command's output folder."),
    )
