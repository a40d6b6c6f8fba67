"""BP networks started by sparrow search, a genetic algorithm or a particle swarm."""

from dataclasses import replace
from functools import partial

from steadyline.messages import Message, msg
from steadyline.models.contract import Family, Fit, Problem
from steadyline.models.families import bp
from steadyline.models.settings import Setting, Values

_UNITS = Setting(
    "units",
    msg("Hidden units"),
    0,
    0,
    512,
    sweep=(4, 8, 16, 32, 64),
    log=True,
    help=msg("0 tries ten sizes and keeps the best on the validation rows."),
)
SETTINGS = (
    _UNITS,
    Setting("population", msg("Population"), 30, 5, 500, sweep=(10, 20, 30, 50), log=True),
    Setting("iterations", msg("Search iterations"), 100, 3, 2000, sweep=(20, 50, 100, 200), log=True),
    *(each for each in bp.SETTINGS if each.name != "units"),
)


def _learn(method: str | None, title: Message, problem: Problem, settings: Values) -> Fit:
    from steadyline.models.swarm_start import fit_started

    return fit_started(problem, settings, method, title)


def started(name: str, method: str | None, title: Message, about: Message) -> Family:
    """The BP network that `method`, one of `swarm.SEARCHES` or None, starts."""
    return Family(name, title, about, partial(_learn, method, title), SETTINGS)


FAMILIES = tuple(
    replace(started(f"{method}-bp", method, title, about), order=order)
    for order, (method, title, about) in enumerate(
        (
            ("ssa", msg("SSA-BP"), msg("A BP network started by a sparrow search.")),
            ("tent-ssa", msg("Tent-SSA-BP"), msg("SSA-BP with its first sparrows spread by a tent map.")),
            ("ga", msg("GA-BP"), msg("A BP network started by a genetic algorithm.")),
            ("pso", msg("PSO-BP"), msg("A BP network started by a particle swarm.")),
        ),
        start=61,
    )
)
