"""A study's trials, kept on disk as each one ends.

A search is repeatable, so resuming it is running it again: trials that are on record are not trained twice.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.evaluation.task import Task
from steadyline.messages import msg, to_json
from steadyline.models.contract import Family
from steadyline.progress import Progress
from steadyline.storage import read_json, write_json
from steadyline.tuning.trials import Order, Outcome, attempt

if TYPE_CHECKING:
    from steadyline.executor import Executor

FORMAT = 1


def record_path(folder: str, data: Dataset, task: Task, model: str, method: str) -> Path:
    """A file for each question, so that other data or another task never meets these trials."""
    asked = [FORMAT, data.fingerprint, data.columns, data.time, data.batch, task, model, method]
    return Path(folder) / f"study-{sha256(to_json(asked).encode()).hexdigest()[:16]}.json"


def recorded(path: Path | None) -> list[Outcome]:
    return [Outcome(**each) for each in read_json(path)] if path and path.exists() else []


@dataclass
class Study:
    family: Family
    start: dict[str, Any]  # the settings to beat
    executor: "Executor"
    path: Path | None
    deadline: float
    progress: Progress
    scale: float  # from a relative error to the figure that is shown
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    share_done: float = 0.0  # set by the search; the clock may be further on

    def __post_init__(self) -> None:
        self.outcomes = {self.order(each.settings, each.screen).key: each for each in recorded(self.path)}
        self.resumed, self._began = len({to_json(each.settings) for each in self.outcomes.values()}), time.monotonic()

    def order(self, changes: dict[str, Any], screen: bool = False) -> Order:
        return Order(self.family.name, self.start | changes, screen)

    def error(self, order: Order) -> float | None:
        return self.outcomes[order.key].error if order.key in self.outcomes else None

    @property
    def scored(self) -> list[Outcome]:
        return [each for each in self.outcomes.values() if not each.screen and each.error is not None]

    def run(self, orders: Sequence[Order]) -> bool:
        """Train whichever of `orders` are not on record. Returns false if the time ran out first."""
        wanted = list({order.key: order for order in orders if order.key not in self.outcomes}.values())
        for order, outcome in self.executor.map(attempt, wanted, self.deadline):
            if outcome.failure and order == self.order({}):
                raise SteadylineError(*outcome.failure)
            self.outcomes[order.key] = outcome
            if self.path:
                write_json(self.path, list(self.outcomes.values()))
            self._report()
        return all(order.key in self.outcomes for order in orders)

    def _report(self) -> None:
        errors = [each.error for each in self.scored if each.error is not None]
        if errors:
            self.progress.plot(msg("Best validation error so far"), len(errors), min(errors) * self.scale)
        elapsed = (time.monotonic() - self._began) / (self.deadline - self._began)
        self.progress(max(self.share_done, elapsed), msg("Trials finished: {n}", n=len(errors)))
