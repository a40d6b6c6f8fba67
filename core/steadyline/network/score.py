"""The penalised Gaussian likelihood of a node's parents, from the correlation matrix alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from steadyline.dataset import Floats
from steadyline.network.graph import Rules, members

MOST_PARENTS = 15
_FLOOR = 1e-9  # a share of variance below this is rounding error


@dataclass(frozen=True)
class Evidence:
    """All that a search reads of the data."""

    correlation: Floats
    rows: float  # how many independent rows it is worth


class Family(NamedTuple):
    """A node with one set of parents, and the single changes that would lower its cost."""

    parents: int
    cost: float  # -2 log likelihood, plus the penalty for each parent
    wanted: int  # the nodes that it would take, as a mask
    better: list[tuple[int, int]]  # (bit added or 0, bit dropped or 0), best first


class Scorer:
    """Scores each family once. A search meets the same few thousand again and again."""

    def __init__(self, evidence: Evidence, penalty: float, rules: Rules) -> None:
        self.evidence, self.penalty, self.rules = evidence, penalty, rules
        self.size = len(evidence.correlation)
        self.work = 0  # how many families have been scored
        self._matrix = evidence.correlation + _FLOOR * np.eye(self.size)
        self._price = math.exp(penalty / evidence.rows)  # a parent must shrink the residual variance by this factor
        self._most = min(MOST_PARENTS, int(evidence.rows / 5))
        self._known: list[dict[int, Family]] = [{} for _ in range(self.size)]

    def family(self, node: int, parents: int) -> Family:
        known = self._known[node]
        if parents not in known:
            known[parents] = self._score(node, parents)
        return known[parents]

    def settle(self, node: int, parents: int, candidates: int) -> Family:
        """From `parents`, add, drop or exchange one parent at a time for as long as that helps."""
        known = self._known[node]
        while True:
            family = known.get(parents) or self.family(node, parents)
            for added, dropped in family.better:
                if added & candidates or not added:
                    parents ^= added | dropped
                    break
            else:
                return family

    def t_values(self, parents: Sequence[int]) -> Floats:
        """For every edge, its weight over its standard error."""
        values = [np.zeros(0)]
        for node, mask in enumerate(parents):
            both = [node, *members(mask)]
            inverse = np.linalg.inv(self._matrix[np.ix_(both, both)])
            shares = np.minimum(inverse[0, 1:] ** 2 / (inverse[0, 0] * inverse.diagonal()[1:]), 1 - _FLOOR)
            values.append(np.sqrt(self.evidence.rows * shares / (1 - shares)))
        return np.concatenate(values)

    def _score(self, node: int, parents: int) -> Family:
        self.work += 1
        chosen = members(parents)
        rows = self._matrix.take(chosen, 0)
        inverse = np.linalg.inv(rows.take(chosen, 1)) if len(chosen) > 1 else 1 / rows.take(chosen, 1)
        weights = inverse.dot(rows)
        shared = self._matrix[node] - weights[:, node].dot(rows)  # covariances, given the parents
        own = 1 - np.vecdot(weights.T, rows.T)  # variances, likewise
        left = max(shared.item(node), _FLOOR)

        # Row 0 keeps all the parents; each further row does without one of them.
        freed = np.zeros((len(chosen) + 1, self.size))
        np.divide(weights, np.sqrt(inverse.diagonal())[:, None], out=freed[1:])
        shared = shared + freed * freed[:, node, None]
        without = shared[:, node, None]
        after = without - shared * shared / np.maximum(own + freed * freed, 100 * _FLOOR)
        after[0] *= self._price if len(chosen) < self._most else math.inf
        free, required, enough = self.rules.allowed[node] & ~parents, self.rules.required[node], (1 - 1e-6) * left
        dropped = [0, *[1 << u for u in chosen]]
        changes = [
            (rest, 0, bit)
            for each, bit in zip(without.ravel().tolist(), dropped, strict=True)
            if bit and (rest := each / self._price) < enough
        ]
        if left > 100 * _FLOOR:
            helps = after < enough
            places, others = helps.nonzero()
            found = zip(after[helps].tolist(), places.tolist(), others.tolist(), strict=True)
            changes += [(rest, 1 << u, dropped[j]) for rest, j, u in found if free >> u & 1]
        changes.sort()
        better = [(added, gone) for _rest, added, gone in changes if not gone & required]
        cost = self.evidence.rows * math.log(left) + self.penalty * len(chosen)
        return Family(parents, cost, sum({added for added, _gone in better}), better)
