"""What a worker does for a tuning study: train with some settings, and measure the validation error."""

import time
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from steadyline.errors import explain
from steadyline.evaluation.task import Posed
from steadyline.evaluation.trial import run_trial
from steadyline.messages import Message, to_json
from steadyline.models.registry import family

if TYPE_CHECKING:
    from steadyline.executor import Executor

_SCREEN_ROWS, _SCREEN_EPOCHS = 300, 15


@dataclass(frozen=True)
class Order:
    model: str
    settings: dict[str, Any]  # every setting's value
    screen: bool = False  # a quick look: the last quarter of the training rows, and few epochs

    @property
    def key(self) -> str:
        return to_json([self.screen, sorted(self.settings.items())])


@dataclass(frozen=True)
class Outcome:
    settings: dict[str, Any]
    screen: bool
    error: float | None  # `relative_error` on the validation rows; None if it failed
    seconds: float
    failure: list[Message] = field(default_factory=list)  # cause and remedy


def workers_for(posed: Posed, scheduler: str, workers: int) -> "closing[Executor]":
    """An executor whose shared data is `posed`, without the table that it came from."""
    from steadyline.executor import executor

    problem = replace(posed.problem, threads=1)
    slim = replace(posed, data=posed.data.with_table(posed.data.table.clear()), problem=problem)
    return executor(slim, scheduler, workers, problem.signals.x.nbytes)


def attempt(posed: Posed, order: Order) -> Outcome:
    settings, started = order.settings, time.perf_counter()
    if order.screen:
        rows = posed.problem.train
        posed = replace(posed, problem=replace(posed.problem, train=rows[-max(len(rows) // 4, _SCREEN_ROWS) :]))
        if "epochs" in settings:
            settings = settings | {"epochs": min(settings["epochs"], _SCREEN_EPOCHS)}
    try:
        error, failure = run_trial(posed, family(order.model), settings).validation_error(), []
    except Exception as fault:
        told = explain(fault)
        error, failure = None, [told.cause, told.remedy]
    return Outcome(order.settings, order.screen, error, time.perf_counter() - started, failure)
