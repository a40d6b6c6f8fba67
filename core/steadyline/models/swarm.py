"""Population searches over a box. Each scores its whole population in one call, and spends the same evaluations."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import numpy.typing as npt

Points: TypeAlias = npt.NDArray[np.float32]  # individuals by coordinates
Fitness: TypeAlias = Callable[[Points], Points]  # lower is better

BOUND = 1.0  # every coordinate stays within plus and minus this


@dataclass
class Search:
    """A budget of evaluations, and the best point that it has bought."""

    fitness: Fitness
    dimensions: int
    population: int
    iterations: int
    random: np.random.Generator
    stop: Callable[[], bool] = lambda: False
    used: int = 0
    lowest: float = np.inf
    best: Points = field(init=False)
    curve: list[tuple[float, float]] = field(default_factory=list)  # the lowest fitness, by evaluations

    @property
    def budget(self) -> int:
        return self.population * (self.iterations + 1)

    @property
    def going(self) -> bool:
        return self.used < self.budget and not self.stop()

    def score(self, points: Points) -> Points:
        """Hold `points` inside the box, in place, and evaluate them. Any beyond the budget score infinity."""
        points.clip(-BOUND, BOUND, out=points)
        scores = np.full(len(points), np.inf, np.float32)
        if paid := min(len(points), self.budget - self.used):
            scores[:paid] = self.fitness(points[:paid])
            self.used += paid
            if scores[winner := scores.argmin()] < self.lowest:
                self.lowest, self.best = float(scores[winner]), points[winner].copy()
            self.curve.append((self.used, self.lowest))
        return scores

    def uniform(self, *shape: int) -> Points:
        return self.random.random(shape, np.float32)

    def normal(self, *shape: int) -> Points:
        return self.random.standard_normal(shape, np.float32)

    def scattered(self) -> Points:
        return BOUND * (2 * self.uniform(self.population, self.dimensions) - 1)


def restarts(search: Search) -> None:
    """The control: a fresh random population each time."""
    while search.going or not search.used:
        search.score(search.scattered())


def sparrows(search: Search, tent: bool = False) -> None:
    """Sparrow search (Xue and Shen, 2020). In each iteration the scouts' move takes the place of their usual one."""
    n, lead = search.population, max(search.population // 5, 1)
    x = tent_points(search, 3 * n) if tent else search.scattered()
    f = search.score(x)
    rank = np.arange(1, n + 1, dtype=np.float32)[:, None]

    def keep_better(which: slice) -> None:
        scores = search.score(moved[which])
        better = scores < f[which]
        x[which][better], f[which][better] = moved[which][better], scores[better]

    while search.going:
        order = f.argsort()[:n]
        x, f = x[order], f[order]
        moved = np.empty_like(x)
        scouts = search.random.permutation(n)[: max(round(0.15 * n), 1)]
        scouting = _scout(search, x, f, scouts)
        if search.random.random() < 0.8:  # no alarm
            moved[:lead] = x[:lead] * np.exp(-rank[:lead] / ((1 - search.uniform(lead, 1)) * search.iterations))
        else:
            moved[:lead] = x[:lead] + search.normal(lead, 1)
        moved[scouts] = scouting
        keep_better(slice(lead))
        producer, half = x[f[:lead].argmin()], max(n // 2, lead)
        signs = np.sign(search.uniform(half - lead, search.dimensions) - 0.5)
        moved[lead:half] = producer + (np.abs(x[lead:half] - producer) * signs).mean(1, keepdims=True)
        moved[half:] = search.normal(n - half, 1) * np.exp((x[-1] - x[half:]) / rank[half:] ** 2)
        moved[scouts] = scouting
        keep_better(slice(lead, None))


def _scout(search: Search, x: Points, f: Points, scouts: npt.NDArray[np.int64]) -> Points:
    """`x` is sorted, best first. Scouts fly to the best sparrow; the best itself moves by its lead over the worst."""
    towards = x[0] + search.normal(len(scouts), search.dimensions) * np.abs(x[scouts] - x[0])
    away = x[0] + (2 * search.uniform(1) - 1) * np.abs(x[0] - x[-1]) / (f[0] - f[-1] - 1e-8)
    return np.asarray(np.where(f[scouts, None] > f[0], towards, away), np.float32)


def tent_points(search: Search, count: int) -> Points:
    """Each point is a sequence of the tent map. Its random term keeps the map from falling to zero."""
    z = search.random.random((search.dimensions, count))
    z[1:] /= search.dimensions
    for i in range(1, search.dimensions):
        z[i] = (2 * z[i - 1] + z[i]) % 1
    return np.ascontiguousarray(BOUND * (2 * z.T - 1), np.float32)


def genetic(search: Search) -> None:
    """A real-coded GA: tournaments, blend crossover, Gaussian mutation, and the best of parents and children live."""
    n, x = search.population, search.scattered()
    f = search.score(x)
    while search.going:
        order = f.argsort()[:n]
        x, f = x[order], f[order]
        mothers, fathers = x[search.random.integers(n, size=(2, 2, n)).min(0)]
        children = mothers + (2 * search.uniform(n, search.dimensions) - 0.5) * (fathers - mothers)
        genes = search.random.integers(children.size, size=max(children.size // 30, 1))
        children.ravel()[genes] += 0.2 * BOUND * search.normal(len(genes))
        x, f = np.concatenate([x, children]), np.concatenate([f, search.score(children)])


def particles(search: Search) -> None:
    """Particle swarm optimisation, with an inertia weight that falls from 0.9 to 0.4."""
    x = search.scattered()
    own, own_f, speed = x.copy(), search.score(x), np.zeros_like(x)
    while search.going:
        pulls = 2 * search.uniform(2, *x.shape)
        speed *= 0.9 - 0.5 * search.used / search.budget
        speed += pulls[0] * (own - x) + pulls[1] * (search.best - x)
        x += speed.clip(-0.1 * BOUND, 0.1 * BOUND, out=speed)
        f = search.score(x)
        better = f < own_f
        own[better], own_f[better] = x[better], f[better]


SEARCHES: dict[str, Callable[[Search], None]] = {
    "restarts": restarts,
    "ssa": sparrows,
    "tent-ssa": lambda search: sparrows(search, tent=True),
    "ga": genetic,
    "pso": particles,
}


def usual_reach(inputs: int, units: int, outputs: int) -> Points:
    """For each weight, the bound of its usual random start. A wider box saturates the units, and training suffers."""
    return np.repeat([inputs**-0.5, units**-0.5], [(inputs + 1) * units, (units + 1) * outputs]).astype(np.float32)


def network_error(x: npt.ArrayLike, y: npt.ArrayLike, units: int) -> Fitness:
    """The mean squared error of many one-layer tanh networks at once, their weights laid out as `fit_perceptron`'s."""
    rows, wanted = (np.ascontiguousarray(np.transpose(each), np.float32) for each in (x, y))
    rows = np.vstack([rows, np.ones_like(rows[:1])])
    inputs, outputs = len(rows) - 1, len(wanted)
    a, b, c = np.cumsum([inputs * units, units, units * outputs])

    def error(points: Points) -> Points:
        n = len(points)
        hidden = np.concatenate([points[:, :a].reshape(n, units, inputs), points[:, a:b, None]], 2)
        inner = hidden.reshape(n * units, -1) @ rows
        miss = points[:, b:c].reshape(n, outputs, units) @ np.tanh(inner, out=inner).reshape(n, units, -1)
        miss += points[:, c:, None] - wanted
        squares: Points = np.einsum("nor,nor->n", miss, miss)
        return squares / np.float32(wanted.size)

    return error
