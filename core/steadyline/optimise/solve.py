"""The smallest move that brings every prediction into its band, or as near as the region allows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from steadyline.dataset import Floats
from steadyline.optimise.region import Region

_WEIGHT = 1e-5  # of a squared move, beside a squared miss
_TRIFLE = 0.03  # a move of fewer SDs than this is not worth an operator's time
_CLOUD = 400


@dataclass(frozen=True)
class Goal:
    """Moves are in SDs of the settings, predictions and bands in SDs of the targets."""

    predict: Callable[[Floats], Floats]
    low: Floats
    high: Floats
    tolerance: Floats  # a miss this small counts as met

    def miss(self, predicted: Floats) -> Floats:
        return predicted - np.clip(predicted, self.low, self.high)

    def met(self, move: Floats) -> bool:
        return bool((np.abs(self.miss(self.predict(move[None]))) <= self.tolerance).all())

    def costs(self, moves: Floats) -> Floats:
        return np.asarray((self.miss(self.predict(moves)) ** 2).sum(1) + _WEIGHT * (moves**2).sum(1))


def solve(goal: Goal, region: Region) -> Floats:
    if goal.met(region.start):
        return region.start
    move = _descend(goal, region, region.start)
    if not goal.met(move):  # a tree's steps, or a curve's far side, may hide a better place
        other = _descend(goal, region, _explore(goal, region, move))
        first, second = goal.costs(np.array([move, other]))
        move = other if second < 0.9 * first else move
    still = np.abs(move - region.start) < min(_TRIFLE, 0.2 * np.abs(move - region.start).max())
    if not still.any():
        return move
    fewer = replace(
        region, low=np.where(still, region.start, region.low), high=np.where(still, region.start, region.high)
    )
    simpler = _descend(goal, fewer, region.start)
    first, second = goal.costs(np.array([move, simpler]))
    return simpler if second < 1.05 * first + 1e-6 else move


def _descend(goal: Goal, region: Region, move: Floats) -> Floats:
    """Linearise, solve the linear problem exactly, and go as far towards its answer as the model bears out."""
    size = len(move)
    for width in (1.0, 0.5, 0.5, 0.25, 0.25, 0.1, 0.1, 0.02):
        steps = width * np.eye(size)
        values = goal.predict(np.vstack([move + steps, move - steps, move]))
        slopes = (values[:size] - values[size:-1]) / (2 * width)
        answer = _linear(goal, region, move, values[-1] - move @ slopes, slopes)
        line = move + np.linspace(0, 1, 21)[:, None] * (answer - move)
        line = line[(region.slack(line) > -1e-4) | (np.arange(len(line)) == 0)]
        move = line[goal.costs(line).argmin()]
    return move


def _linear(goal: Goal, region: Region, start: Floats, base: Floats, slopes: Floats) -> Floats:
    def cost(move: Floats) -> tuple[float, Floats]:
        miss = goal.miss(base + move @ slopes)
        return float(miss @ miss + _WEIGHT * move @ move) * 100, 200 * (slopes @ miss + _WEIGHT * move)

    inside = {
        "type": "ineq",
        "fun": region.slack,
        "jac": lambda move: -2 * region.precision @ (move - region.centre) / region.radius,
    }
    bounds = list(zip(region.low, region.high, strict=True))
    found = minimize(cost, start, jac=True, bounds=bounds, constraints=inside, method="SLSQP", tol=1e-11)
    return np.asarray(np.nan_to_num(found.x)).clip(region.low, region.high)


def _explore(goal: Goal, region: Region, move: Floats) -> Floats:
    random = np.random.default_rng(0)
    shape = np.linalg.cholesky(np.linalg.inv(region.precision)).T
    for scale in (2.0, 1.0, 0.4, 0.15):
        steps = random.standard_normal((_CLOUD, len(move))) @ shape * random.uniform(0, scale, (_CLOUD, 1))
        cloud = np.clip(move + steps, region.low, region.high)
        cloud = np.vstack([move, cloud[region.slack(cloud) >= 0]])
        move = cloud[goal.costs(cloud).argmin()]
    return move
