"""Opening a simulated case as a project of its own."""

from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.project import Project
from steadyline.sources.cases import CASES
from steadyline.sources.samples import read_sample

__all__ = ["CASES", "open_sample"]


def open_sample(name: str) -> Project:
    """A new project that holds the sample, named in the current language, with every page's choices made."""
    if name not in CASES:
        raise SteadylineError(
            msg("There is no sample “{name}”.", name=name), msg("Choose one of: {names}.", names=list(CASES))
        )
    title = str(CASES[name].title)
    data, state = read_sample(name, title)
    return Project.create(title, data, **state)
