"""What an engineer could say with no model. Every model has to beat the best of these."""

import numpy as np

from steadyline.dataset import Floats, Rows
from steadyline.evaluation.task import Posed
from steadyline.messages import msg
from steadyline.models.season import estimate_season

TITLES = {
    "mean": msg("the average"),
    "last-value": msg("the last reading"),
    "seasonal": msg("the reading one cycle earlier"),
    "set-point": msg("the set-point"),
}


def baselines(posed: Posed, rows: Rows, setpoint: str | float | None = None) -> dict[str, Floats]:
    """Each baseline that applies, as rows by outputs. `setpoint` is the first target's: a column or a number."""
    problem, split = posed.problem, posed.split
    mean = np.broadcast_to(posed.actual[split.train].mean(0), (len(rows), posed.actual.shape[1]))
    found: dict[str, Floats] = {"mean": mean}
    if problem.horizon:
        found["last-value"] = problem.level(rows)
        found |= _seasonal(posed, rows)
    elif problem.ordered and len(known := np.flatnonzero(~np.isnan(posed.actual).any(1))) < len(posed.actual) / 2:
        # A sparse target, such as a lab result, is held until the next one comes.
        found["last-value"] = posed.actual[known[np.maximum(np.searchsorted(known, rows) - 1, 0)]]
    if setpoint is not None:
        aim = posed.data.numbers(setpoint)[rows, None] if isinstance(setpoint, str) else np.full((1, 1), setpoint)
        first = np.arange(mean.shape[1]) % len(problem.targets) == 0
        found["set-point"] = np.where(first & ~np.isnan(aim), aim, mean)
    return found


def _seasonal(posed: Posed, rows: Rows) -> dict[str, Floats]:
    problem = posed.problem
    past = problem.signals.x[:, problem.anchors]
    seasons = [estimate_season(values[: problem.train[-1] + 1]) for values in past.T]
    if not any(seasons):
        return {}
    columns = []
    for step in problem.steps:
        for values, season in zip(past.T, seasons, strict=True):
            earlier = rows - (-step % season if season else 0)
            columns.append(values[np.where(earlier >= problem.signals.start[rows], earlier, rows)])
    return {"seasonal": np.column_stack(columns)}
