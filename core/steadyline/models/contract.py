"""The model contract: a family turns a `Problem` into a `Fit`.

A fit is a weighted sum of parts. Each part pairs a view of the past with one function, given twice: as the library
computes it, and as ONNX. Export checks that the two agree; a stored model runs the ONNX.
"""

import math
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from steadyline.dataset import Floats, Rows
from steadyline.messages import Message
from steadyline.models.graph import Graph
from steadyline.models.settings import Setting, Values, resolve
from steadyline.progress import SILENT, Progress
from steadyline.runtime.signals import Input, Signals, signal_names
from steadyline.runtime.views import Lagged, Term, View, alike, pieces

LEVEL = 0.9  # the chance that a prediction's range holds the true value


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Problem:
    """What to learn. It never holds a test row's target.

    `y` has a column for each step and target, targets varying fastest. A soft sensor has the one step 0. For a
    forecast, the targets are inputs too, and `y` is the change from their present values.
    """

    signals: Signals
    y: Floats
    train: Rows
    validation: Rows  # for early stopping and choices; empty in a refit, which replays `chosen`
    inputs: tuple[Input, ...]
    targets: tuple[str, ...]
    steps: tuple[int, ...] = (0,)
    ordered: bool = True
    step_seconds: float | None = None
    groups: Rows | None = None  # each row's batch, where there are batches
    seed: int = 0
    chosen: Mapping[str, Any] = field(default_factory=dict)  # an earlier fit's choices, to be made again
    view: Lagged | None = None  # the features to use, in place of the family's own
    delayed: tuple[Term, ...] = ()  # inputs at their dead times, to read beside the family's own
    deadline: float = math.inf  # on the clock of time.monotonic
    threads: int = field(default_factory=cores)
    progress: Progress = SILENT

    @property
    def horizon(self) -> int:
        return self.steps[-1]

    @cached_property
    def names(self) -> list[str]:
        """For each signal, the input that it comes from."""
        return signal_names(self.inputs)

    @property
    def anchors(self) -> list[int]:
        """The signals that hold a forecast's targets."""
        return [self.names.index(target) for target in self.targets] if self.horizon else []

    def level(self, rows: Rows) -> Floats:
        """What a model's outputs are added to: a forecast's present values, or zero."""
        if not self.horizon:
            return np.zeros((len(rows), 1))
        return self.signals.x[rows[:, None], self.anchors * len(self.steps)]

    @property
    def late(self) -> bool:
        return time.monotonic() > self.deadline


@dataclass(frozen=True)
class Part:
    view: View
    forward: Callable[[Floats], Floats]  # what the view gives -> rows by outputs
    write: Callable[[Graph, str], str]  # the same function, from a float64 input to a float64 result
    share: float | Floats = 1.0


@dataclass(frozen=True)
class Equation:
    """A polynomial in a view's terms, each first scaled to `(term - centre) * factor`."""

    view: Lagged
    centre: Floats
    factor: Floats
    products: list[tuple[int, ...]]  # the terms multiplied in each summand; () is the constant
    coefficients: Floats  # products by outputs


@dataclass(frozen=True)
class Fit:
    parts: tuple[Part, ...]
    chosen: dict[str, Any] = field(default_factory=dict)  # JSON: what validation rows or the clock decided
    notes: tuple[Message, ...] = ()  # what it did, in the user's terms
    curves: dict[Message, list[tuple[float, float]]] = field(default_factory=dict)  # error by round
    equation: Equation | None = None
    residuals: Floats | None = None  # from forward folds of its own, before the validation rows
    facts: dict[str, Any] = field(default_factory=dict)  # JSON for the report, such as an attention map

    def predict(self, signals: Signals, rows: Rows) -> Floats:
        total: Floats = np.zeros(())
        for view, places in alike([part.view for part in self.parts]):
            parts, seen = [self.parts[place] for place in places], partial(view.build, signals)
            values = [sum(part.share * part.forward(x) for part in parts) for x in map(seen, pieces(view, rows))]
            total = total + np.concatenate(values)
        return total


@dataclass(frozen=True)
class Family:
    name: str
    title: Message
    about: Message  # one plain sentence: when to pick it
    learn: Callable[[Problem, Values], Fit]
    settings: tuple[Setting, ...] = ()
    order: int = 100  # its place in lists: simpler first, which also settles a tie
    needs_order: bool = False
    forecasts_only: bool = False
    fills_budget: bool = False  # it works until the deadline, less the time that its own refit will take

    def fit(self, problem: Problem, settings: Values | None = None) -> Fit:
        return self.learn(problem, resolve(self.settings, settings or {}))
