"""What a worker does for the swarm comparison: one way of starting a BP network, with one seed."""

from dataclasses import dataclass, replace
from typing import Any

from steadyline.dataset import Floats
from steadyline.evaluation.task import Posed
from steadyline.evaluation.trial import run_trial
from steadyline.messages import msg
from steadyline.models.families import swarm_bp

CONTROLS = {"bp": (None, msg("Plain BP")), "restarts-bp": ("restarts", msg("Random restarts"))}
METHODS = {
    **{name: swarm_bp.started(name, method, title, title) for name, (method, title) in CONTROLS.items()},
    **{each.name: each for each in swarm_bp.FAMILIES},
}


@dataclass(frozen=True)
class Start:
    method: str
    seed: int
    settings: dict[str, Any]


@dataclass(frozen=True)
class Finish:
    validation: float  # `relative_error`
    test: Floats  # the predictions at the full horizon
    units: int
    facts: dict[str, Any]  # the search's curve, and the error of each hidden size
    seconds: float


def attempt(posed: Posed, start: Start) -> Finish:
    posed = replace(posed, problem=replace(posed.problem, seed=start.seed))
    trial = run_trial(posed, METHODS[start.method], start.settings)
    test = trial.predict(posed.split.test)[:, posed.last]
    return Finish(trial.validation_error(), test, trial.fit.chosen["units"], trial.fit.facts, trial.seconds)
