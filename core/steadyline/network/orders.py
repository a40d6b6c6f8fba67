"""The default search: a walk over orders of the nodes, in which each node takes its best parents from those before it.

The move is that of BOSS and FLOP: lift one node out and try it in every position. Here the position is drawn by its
posterior probability, first flattened by a temperature that lets the walk leave a local optimum.
"""

import math
from collections.abc import Sequence
from random import Random
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from steadyline.dataset import Floats
from steadyline.network.graph import Parents, Rules, arcs, mask_of, pattern, topological
from steadyline.network.score import Evidence, Family, Scorer
from steadyline.progress import SILENT, Progress

LEAST_PENALTY = 10.83  # chi-squared at p = 0.001
_ROUNDS, _COOLING, _DRAWS = 14, 12, 6  # each round reheats, cools over some sweeps, then draws one graph a sweep
_LENIENCE = 0.45  # of the penalty, while cooling: denser graphs join optima that sparse ones keep apart
_CHANCE_EDGES = 15  # but in a large graph, no lower than lets in this many edges by chance
_STUCK = 25  # a round whose best graph costs this much more than the best of all is left out
_MAJORITY = 0.55  # of the graphs that link a pair
_WORK = 60_000  # scored families after which no further round starts: a limit that is the same on every machine


def search(evidence: Evidence, rules: Rules, progress: Progress = SILENT) -> tuple[Parents, list[list[int]], float]:
    """The most probable mark for each pair of nodes, the orders that the walk drew, and the penalty that it chose."""
    random = Random(0)
    pairs = len(evidence.correlation) ** 2
    walk = Walk(Scorer(evidence, max(math.log(evidence.rows * pairs), LEAST_PENALTY), rules), random)
    walk.cool(20, _COOLING)
    penalty = fitting_penalty(walk.scorer.t_values(walk.parents), len(walk.order))
    by_chance = NormalDist().inv_cdf(min(_CHANCE_EDGES / pairs, 0.5)) ** 2
    strict, lenient = (Scorer(evidence, each, rules) for each in (penalty, max(_LENIENCE * penalty, by_chance)))
    rounds: list[list[Draw]] = []
    while len(rounds) < _ROUNDS and (work := strict.work + lenient.work) < _WORK:
        progress(max(len(rounds) / _ROUNDS, work / _WORK))
        walk = Walk(lenient, random, walk.order, walk.parents)
        walk.cool(8, _COOLING // 2)
        walk = Walk(strict, random, walk.order, walk.parents)
        walk.cool(2, 2)
        rounds.append([walk.draw() for _ in range(_DRAWS)])
    costs = [min(draw.cost for draw in draws) for draws in rounds]
    kept = [draw for draws, cost in zip(rounds, costs, strict=True) if cost < min(costs) + _STUCK for draw in draws]
    return consensus([pattern(draw.parents, rules) for draw in kept]), [draw.order for draw in kept], penalty


def fitting_penalty(t_values: Floats, nodes: int) -> float:
    """The price of an edge by empirical Bayes: the rarer and the stronger a first graph's edges, the higher.

    It is -2 log of the prior odds of an edge, plus the Occam factor of a normal prior as wide as the median effect.
    """
    edges = len(t_values) + 1
    odds = max(nodes * (nodes - 1) - edges, 1) / edges
    spread = float(np.median(t_values**2)) if len(t_values) else 0.0
    return max(math.log1p(spread) + 2 * math.log(odds), LEAST_PENALTY)


def consensus(patterns: Sequence[Parents]) -> Parents:
    """For each pair, the likelier of no edge and its commonest mark; an arrow without a clear majority stays open."""
    size = len(patterns[0])
    marks = np.zeros((len(patterns), size, size), dtype=bool)
    for marked, each in zip(marks, patterns, strict=True):
        for u, v in arcs(each):
            marked[u, v] = True
    back = marks.transpose(0, 2, 1)
    none, both, forth = (~marks & ~back).sum(0), (marks & back).sum(0), (marks & ~back).sum(0)
    linked = np.maximum(both, np.maximum(forth, forth.T)) > none
    arrows = forth > _MAJORITY * (len(patterns) - none)
    return tuple(mask_of(column.nonzero()[0].tolist()) for column in (linked & ~arrows.T).T)


class Draw(NamedTuple):
    cost: float
    parents: Parents
    order: list[int]


class Walk:
    """One order, with the parents that it gives each node."""

    def __init__(self, scorer: Scorer, random: Random, order: Sequence[int] = (), parents: Parents = ()) -> None:
        self.scorer, self.random = scorer, random
        self.order = list(order) or topological(scorer.rules.earlier)
        self.families = [scorer.family(node, mask) for node, mask in enumerate(parents or scorer.rules.required)]
        before = 0
        for node in self.order:
            self.families[node] = scorer.settle(node, self.families[node].parents, before)
            before |= 1 << node

    @property
    def parents(self) -> Parents:
        return tuple(family.parents for family in self.families)

    def cool(self, temperature: float, sweeps: int) -> None:
        for each in np.geomspace(temperature, 1, sweeps).tolist():
            if self.scorer.work < _WORK / 2:
                self.sweep(each)

    def draw(self) -> Draw:
        if self.scorer.work < _WORK:
            self.sweep(1)
        return Draw(sum(family.cost for family in self.families), self.parents, list(self.order))

    def sweep(self, temperature: float) -> None:
        for node in self.random.sample(self.order, len(self.order)):
            self.move(node, temperature)

    def move(self, node: int, temperature: float) -> None:
        """Slide `node` both ways. Most steps change no family, and cost two mask tests."""
        order, families, settle = self.order, self.families, self.scorer.settle
        earlier = self.scorer.rules.earlier
        at, bit = order.index(node), 1 << node
        prefix = sum(1 << other for other in order[:at])
        costs = [math.inf] * len(order)
        costs[at] = 0.0
        changes: list[tuple[int, int, Family]] = []  # from this position on, that node has this family

        before, own, cost = prefix, families[node], 0.0
        for position in range(at + 1, len(order)):
            other = order[position]
            if earlier[other] & bit:
                break
            theirs = families[other]
            if theirs.parents & bit:
                new = settle(other, theirs.parents ^ bit, before)
                cost += new.cost - theirs.cost
                changes.append((position, other, new))
            before |= 1 << other
            if own.wanted & before:
                new = settle(node, own.parents, before)
                cost, own = cost + new.cost - own.cost, new
                changes.append((position, node, new))
            costs[position] = cost

        before, own, cost = prefix, families[node], 0.0
        for position in range(at - 1, -1, -1):
            other = order[position]
            passed = 1 << other
            if earlier[node] & passed:
                break
            before ^= passed
            theirs = families[other]
            if theirs.wanted & bit:
                new = settle(other, theirs.parents, before | bit)
                cost += new.cost - theirs.cost
                changes.append((position, other, new))
            if own.parents & passed:
                new = settle(node, own.parents ^ passed, before)
                cost, own = cost + new.cost - own.cost, new
                changes.append((position, node, new))
            costs[position] = cost

        lowest = min(costs)
        (to,) = self.random.choices(range(len(costs)), [math.exp((lowest - c) / (2 * temperature)) for c in costs])
        for position, changed, family in changes:
            if at < position <= to or to <= position < at:
                families[changed] = family
        order.insert(to, order.pop(at))
