"""Every model family, found by looking in `families/`."""

import pkgutil
from functools import cache
from importlib import import_module

from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.models import families as package
from steadyline.models.contract import Family

_AUTO = "steadyline.auto"  # a family too, but built on all the others and on the ranking


@cache
def families() -> dict[str, Family]:
    names = [f"{package.__name__}.{module.name}" for module in pkgutil.iter_modules(package.__path__)]
    found: list[Family] = [each for name in [*names, _AUTO] for each in import_module(name).FAMILIES]
    return {each.name: each for each in sorted(found, key=lambda each: each.order)}


def family(name: str) -> Family:
    if name not in families():
        raise SteadylineError(
            msg("There is no model called “{name}”.", name=name), msg("Choose one of: {names}.", names=list(families()))
        )
    return families()[name]
