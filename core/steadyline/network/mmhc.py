"""Max-min hill climbing (Tsamardinos, Brown and Aliferis, 2006), scored by the Gaussian BIC."""

import math
from functools import cache

import numpy as np
import numpy.typing as npt

from steadyline.network.graph import Parents, Rules, arcs, mask_of, members
from steadyline.network.score import MOST_PARENTS, Evidence

_Z = 1.96  # Fisher's test at 5 %
_LARGEST_SUBSET = 3
_MOST_NEIGHBOURS = 16


def mmhc(evidence: Evidence, rules: Rules, linked: npt.NDArray[np.bool_] | None = None) -> Parents:
    """`linked` marks the pairs that an earlier screen let through."""
    size = len(evidence.correlation)
    near = []
    for v in range(size):
        possible = [u for u in range(size) if rules.allowed[v] >> u & 1 or rules.allowed[u] >> v & 1]
        near.append(_neighbours(evidence, v, [u for u in possible if linked is None or linked[u, v]]))
    edges = [(u, v) for u, v in arcs(near) if near[u] >> v & 1 and rules.allowed[v] >> u & 1]
    return _climb(evidence, rules.required, [(u, v) for u, v in edges if not rules.required[v] >> u & 1])


def _neighbours(evidence: Evidence, node: int, candidates: list[int]) -> int:
    """Max-min parents and children. One stack holds the partial covariances given every subset of those chosen."""
    alive = np.array([node, *candidates])
    stack = evidence.correlation[np.ix_(alive, alive)][None]
    sizes = np.zeros(1)
    given = np.zeros((1, len(alive)), dtype=bool)  # which nodes each subset holds
    chosen = np.arange(len(alive)) == 0
    while True:
        variances = np.maximum(np.einsum("sii->si", stack), 1e-12)
        partial = np.minimum(np.abs(stack[:, 0]) / np.sqrt(variances * variances[:, :1]), 1 - 1e-12)
        z = np.arctanh(partial) * np.sqrt(np.maximum(evidence.rows - sizes - 3, 0))[:, None]
        weakest = np.where(given, np.inf, z).min(0)
        waiting = np.where(chosen, 0, weakest)
        best = int(waiting.argmax())
        if waiting[best] <= _Z or chosen.sum() > _MOST_NEIGHBOURS:
            return mask_of(alive[chosen & (weakest > _Z)].tolist()) & ~(1 << node)
        chosen[best] = True
        grows = sizes < _LARGEST_SUBSET
        column = stack[grows, best] / np.sqrt(variances[grows, best, None])
        stack = np.concatenate([stack, stack[grows] - column[:, :, None] * column[:, None]])
        given = np.concatenate([given, given[grows] | (np.arange(len(alive)) == best)])
        sizes = np.concatenate([sizes, sizes[grows] + 1])
        keep = (chosen | (weakest > _Z)).nonzero()[0]
        alive, chosen, given, stack = alive[keep], chosen[keep], given[:, keep], stack.take(keep, 1).take(keep, 2)


def _climb(evidence: Evidence, start: Parents, edges: list[tuple[int, int]]) -> Parents:
    """Add, drop or turn whichever of `edges` gains most, until none gains."""
    matrix = evidence.correlation + 1e-9 * np.eye(len(start))
    penalty, turnable, parents = math.log(evidence.rows), set(edges), list(start)

    @cache
    def log_volume(mask: int) -> float:
        chosen = members(mask)
        return float(np.linalg.slogdet(matrix.take(chosen, 0).take(chosen, 1))[1])

    @cache
    def cost(node: int, mask: int) -> float:
        if mask.bit_count() > max(MOST_PARENTS, start[node].bit_count()):
            return math.inf
        return evidence.rows * (log_volume(mask | 1 << node) - log_volume(mask)) + penalty * mask.bit_count()

    @cache
    def toggling(u: int, v: int, mask: int) -> float:
        return round(cost(v, mask ^ 1 << u) - cost(v, mask), 6)

    while True:
        moves = []
        for u, v in edges:
            change = toggling(u, v, parents[v])
            if change < 0 and not parents[u] >> v & 1:
                moves.append((change, u, v, False))
            if parents[v] >> u & 1 and (v, u) in turnable and (change := change + toggling(v, u, parents[u])) < -1e-5:
                moves.append((change, u, v, True))
        for _, u, v, turn in sorted(moves):
            if turn and not _descends(parents, parents[v] ^ 1 << u, u):
                parents[u] |= 1 << v
            elif turn or (not parents[v] >> u & 1 and _descends(parents, 1 << u, v)):
                continue
            parents[v] ^= 1 << u
            break
        else:
            return tuple(parents)


def _descends(parents: list[int], nodes: int, source: int) -> bool:
    """Whether `source` is one of `nodes` or of their ancestors."""
    seen = 0
    while nodes and not nodes >> source & 1:
        seen |= nodes
        for node in members(nodes):
            nodes |= parents[node]
        nodes &= ~seen
    return bool(nodes)
