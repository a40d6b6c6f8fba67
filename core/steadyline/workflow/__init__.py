"""Settings in, result out. The pages, the command line and the API all come through here.

Each module of this package is one kind of work, and declares a frozen dataclass `Settings` and one of:

- `run(data, settings, progress) -> Result`: an analysis, stored as a run and shown by `report.<kind>`;
- `perform(project, settings, progress) -> None`: a change to the project, such as an import. Its settings are never
  stored, so they may hold a password.
"""

import pkgutil
from dataclasses import replace
from importlib import import_module
from types import ModuleType

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import from_json, msg, to_json
from steadyline.progress import SILENT, Progress
from steadyline.result import Result, describe


def module_for(kind: str) -> ModuleType:
    if kind not in {module.name for module in pkgutil.iter_modules(__path__)}:
        raise SteadylineError(
            msg("This version of Steadyline has no analysis called “{kind}”.", kind=kind),
            msg("Update Steadyline, or download the settings again."),
        )
    return import_module(f"{__name__}.{kind}")


def kind_of(settings: object) -> str:
    return type(settings).__module__.rpartition(".")[2]


def execute(data: Dataset, settings: object, progress: Progress = SILENT) -> Result:
    """Run the analysis that `settings` belongs to, and record what is needed to repeat it."""
    result: Result = module_for(kind_of(settings)).run(data, settings, progress)
    progress(1)
    plain = from_json(to_json({"facts": result.facts, "settings": settings}))  # as a stored run will hold them
    return replace(result, data=describe(data), **plain)
