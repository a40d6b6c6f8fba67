"""What families that read one flat row share: their features, standardised."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from steadyline.dataset import Floats, Rows
from steadyline.messages import Message, msg
from steadyline.models.contract import Part, Problem
from steadyline.models.graph import Graph
from steadyline.models.scaling import Array, Scale, scaled_part
from steadyline.models.settings import Setting, Values
from steadyline.runtime.views import Lagged, Term

MEMORY = Setting(
    "memory",
    msg("Past rows to read"),
    0,
    0,
    1000,
    sweep=(0, 3, 8, 21, 55),
    help=msg("0 reads only the present row; a forecast always reads some of the past."),
)
_CELLS = 30_000_000  # the most that a training table may hold; beyond it, rows are thinned
_WATCHED = 20_000


@dataclass(frozen=True)
class Table:
    """Standardised training rows (`x`, `y`) and validation rows (`watch_x`, `watch_y`)."""

    view: Lagged
    x: Floats
    y: Floats
    watch_x: Floats
    watch_y: Floats
    x_scale: Scale
    y_scale: Scale
    notes: tuple[Message, ...]

    def part(self, forward: Callable[[Array], Array], write: Callable[[Graph, str], str], single: bool = False) -> Part:
        return scaled_part(self.view, self.x_scale, self.y_scale, forward, write, single)


def tabulate(problem: Problem, settings: Values, most_rows: int = _CELLS) -> Table:
    view = problem.view or default_view(problem, settings.get("memory", 0))
    usable = problem.train
    if len(whole := with_history(problem.signals.start, usable, view.history)) >= 0.95 * len(usable):
        usable = whole
    rows = thinned(usable, min(most_rows, _CELLS // len(view.terms)), problem.seed)
    watched = thinned(problem.validation, _WATCHED, problem.seed)
    x, y = view.build(problem.signals, rows), problem.y[rows]
    x_scale, y_scale = Scale.of(x), Scale.of(y)
    x -= x_scale.centre
    x *= x_scale.factor
    watch = x_scale.apply(view.build(problem.signals, watched)), y_scale.apply(problem.y[watched])
    thin = msg(
        "To stay quick it learned from {used:,} rows spread over the {rows:,}.", used=len(rows), rows=len(usable)
    )
    return Table(view, x, y_scale.apply(y), *watch, x_scale, y_scale, (thin,) if len(rows) < len(usable) else ())


def default_view(problem: Problem, memory: int) -> Lagged:
    """Each signal now and at widening lags up to `memory`. A forecast also reads how its targets have moved."""
    forecast = problem.horizon > 0
    lags = ladder(max(memory, 3 * forecast)) if problem.ordered else []
    own = range(1, min(max(2 * problem.horizon, 12, memory), 48, max(len(problem.train) // 10, 1)) + 1)
    numeric = {each.name for each in problem.inputs if not each.levels}
    terms = [Term(column) for column in range(len(problem.names))]
    for column, name in enumerate(problem.names):
        if name in numeric:
            terms += [Term(column, lag, 0.0, forecast) for lag in (own if column in problem.anchors else lags)]
    return Lagged(tuple(dict.fromkeys([*terms, *problem.delayed])))


def ladder(longest: int) -> list[int]:
    """1, 2, 3, 5, 8, ... and `longest`."""
    lags, a, b = [], 1, 2
    while a < longest:
        lags.append(a)
        a, b = b, a + b
    return [*lags, longest] if longest else []


def with_history(start: Rows, rows: Rows, history: int) -> Rows:
    """The rows that have a whole window behind them, inside their own batch."""
    return rows[rows - start[rows] >= history]


def clumped(rows: Rows, most: int) -> Rows:
    """At most `most` rows, in twenty runs. A view of the past costs far less for these than for an even spread."""
    size = most // 20
    if len(rows) <= most:
        return rows
    firsts = size * thinned(np.arange(len(rows) // size), 20, 0)
    return np.concatenate([rows[first : first + size] for first in firsts])


def thinned(rows: Rows, most: int, seed: int) -> Rows:
    """At most `most` rows: one at random from each equal stretch, so that no cycle is sampled in step."""
    if len(rows) <= most:
        return rows
    edges = np.linspace(0, len(rows), most + 1).astype(np.int64)
    return rows[np.random.default_rng(seed).integers(edges[:-1], edges[1:])]
