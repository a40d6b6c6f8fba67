"""Each input's dead time and time constant, from the training rows."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from steadyline.dataset import BREAK, Dataset
from steadyline.messages import Message, duration, msg
from steadyline.models.contract import Problem
from steadyline.ranking.delays import delay_curves

_MOST_TARGETS = 4


@dataclass(frozen=True)
class Action:
    """How one input acts on a target, in rows."""

    name: str
    lag: int
    tau: float

    @property
    def lags(self) -> list[int]:
        """The earlier rows that between them show its effect."""
        return sorted({self.lag + round(share * self.tau) for share in (0, 0.3, 0.7, 1.2, 2)} - {0})

    def told(self, step_seconds: float | None) -> Message:
        def span(rows: float) -> Message:
            return duration(rows * step_seconds) if step_seconds else msg("{n:g} rows", n=round(rows, 1))

        when = msg("after {time}", time=span(self.lag)) if self.lag else msg("at once")
        if self.tau < 1:
            return msg("“{name}” acts {when}.", name=self.name, when=when)
        tau = span(round(self.tau))
        return msg("“{name}” acts {when}, with a time constant of {tau}.", name=self.name, when=when, tau=tau)


def actions(problem: Problem) -> list[Action]:
    if not problem.ordered:
        return []
    numeric = [each for each in problem.inputs if not each.levels and each.name not in problem.targets]
    end = int(problem.train[-1]) + 1
    columns = {str(i): problem.signals.x[:end, problem.names.index(each.name)] for i, each in enumerate(numeric)}
    found = []
    for target in range(min(len(problem.targets), _MOST_TARGETS)):
        y = problem.signals.x[:end, problem.anchors[target]] if problem.horizon else problem.y[:end, target]
        data = Dataset.from_frame(pl.DataFrame(columns | {"y": y}))
        data = data.with_table(data.table.with_columns(pl.Series(BREAK, problem.signals.start[:end] == np.arange(end))))
        delays = delay_curves(data, "y", list(columns), problem.train)
        found += [
            Action(each.name, delay.lag, round(delay.time_constant, 2))
            for each, delay in zip(numeric, delays, strict=True)
            if delay.relation == "acts"
        ]
    return list(dict.fromkeys(found))
