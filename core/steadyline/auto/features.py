"""Auto's feature sets: recipes that name inputs, so that they can be rebuilt on more rows."""

from collections.abc import Sequence

import numpy as np

from steadyline.messages import msg
from steadyline.models.contract import Problem
from steadyline.models.least_squares import Ridge
from steadyline.models.scaling import Scale
from steadyline.models.tabular import default_view, ladder, thinned
from steadyline.ranking.actions import Action
from steadyline.runtime.views import Lagged, Term

TITLES = {
    "plain": msg("present values"),
    "drivers": msg("each driver at its own delay"),
    "timed": msg("present values and delayed drivers"),
    "recent": msg("the last few rows"),
    "smooth": msg("running averages"),
    "past": msg("a long stretch of the past"),
    "changes": msg("present values and how they have changed"),
    "own": msg("the target's own past"),
    "moves": msg("recent moves"),
}
_MOST_INPUTS = 24  # given a past; the rest are read only at present
MOST_ROWS = 40_000  # candidates learn from a spread of at most this many


def leading_inputs(problem: Problem, actions: Sequence[Action]) -> list[str]:
    """The numeric inputs most worth a past: those that act, then those that weigh most in a ridge regression."""
    numeric = [each.name for each in problem.inputs if not each.levels]
    most = _MOST_INPUTS if len(problem.train) < MOST_ROWS else _MOST_INPUTS // 2
    rows = thinned(problem.train, 5000, 0)
    x, y = problem.signals.x[rows], problem.y[rows]
    weights = np.abs(Ridge(Scale.of(x).apply(x), Scale.of(y).apply(y)).weights(0.1)).sum(1)
    strongest = [problem.names[i] for i in np.argsort(-weights, kind="stable") if problem.names[i] in numeric]
    return list(dict.fromkeys([*(action.name for action in actions), *strongest]))[:most]


def feature_sets(problem: Problem, actions: Sequence[Action], leading: Sequence[str], reach: int) -> dict[str, Lagged]:
    """`reach` is the longest lag that the data is long enough to learn."""
    plain = [Term(column) for column in range(len(problem.names))]
    if not problem.ordered:
        return {"plain": Lagged(tuple(plain))}
    forecast, columns = problem.horizon > 0, [problem.names.index(name) for name in leading]
    categories = [Term(problem.names.index(each.name) + i) for each in problem.inputs for i in range(len(each.levels))]
    drivers = [Term(problem.names.index(action.name), action.lag, action.tau) for action in actions]

    def each(*shapes: tuple[int, float]) -> list[Term]:
        """The shapes within reach, for as many of the leading inputs as the rows can support."""
        usable = [(lag, tau) for lag, tau in shapes if lag + tau <= reach]
        room = max(2 * reach // max(len(usable), 1), 3)
        return [Term(column, lag, tau, forecast) for column in columns[:room] for lag, tau in usable]

    sets = {
        "plain": plain,
        "recent": plain + each((1, 0), (2, 0), (3, 0), (5, 0), (8, 0)),
        "smooth": plain + each((0, 2), (0, 8), (0, 32)) + drivers,
        "past": plain + each(*((lag, _width(lag)) for lag in ladder(55)), (0, 64)) + drivers,
    }
    if not forecast:
        sets["changes"] = [term._replace(relative=bool(term.lag or term.tau)) for term in sets["past"]]
    if drivers:
        sets |= {"drivers": categories + drivers, "timed": plain + drivers}
    if forecast:
        own = [term for term in default_view(problem, 48).terms if term.column in problem.anchors]
        own += [Term(column, 0, tau, True) for column in problem.anchors for tau in (8, 32, 128) if tau <= reach]
        near = [term for term in own if term.lag <= 8]
        sets = {name: terms + (own if name in ("recent", "past") else near) for name, terms in sets.items()}
        # Without levels, a forecast carries over to conditions that training never saw.
        sets |= {"own": own, "moves": [term for term in sets["past"] if term.relative]}
        # The target's own past is a strong rival, so further features have to be paid for in rows.
        sets = {name: terms if len(terms) <= reach else near for name, terms in sets.items()}
    return {name: Lagged(tuple(dict.fromkeys(terms))) for name, terms in sets.items()}


def _width(lag: int) -> float:
    """Far lags are smoothed over about the gap to the next, so that nothing between two of them is missed."""
    return 0 if lag < 5 else round(lag / 4, 1)
