"""Directed graphs as bit masks: bit `u` of `parents[v]` stands for the edge u -> v."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Self

Parents = tuple[int, ...]


def members(mask: int) -> list[int]:
    found = []
    while mask:
        found.append((mask & -mask).bit_length() - 1)
        mask &= mask - 1
    return found


def mask_of(nodes: Iterable[int]) -> int:
    return sum(1 << node for node in set(nodes))


def arcs(parents: Sequence[int]) -> list[tuple[int, int]]:
    return [(u, v) for v, mask in enumerate(parents) for u in members(mask)]


def topological(parents: Sequence[int]) -> list[int]:
    """Causes first. Raises `graphlib.CycleError` where there is no such order."""
    return list(TopologicalSorter({v: members(mask) for v, mask in enumerate(parents)}).static_order())


def ancestors(parents: Sequence[int]) -> list[int]:
    above = list(parents)
    for v in topological(parents):
        for u in members(parents[v]):
            above[v] |= above[u]
    return above


@dataclass(frozen=True)
class Rules:
    """What is known before the data is seen, as a mask for each node."""

    allowed: Parents  # its possible parents
    required: Parents  # its certain parents
    earlier: Parents  # the nodes that must precede it: those of earlier stages, and its required ancestors

    @classmethod
    def none(cls, size: int) -> Self:
        return cls(tuple((1 << size) - 1 - (1 << v) for v in range(size)), (0,) * size, (0,) * size)


def pattern(parents: Sequence[int], rules: Rules) -> Parents:
    """What the data and the rules can tell of a graph: an edge of open direction stands in it both ways."""
    near = list(parents)
    edges = arcs(parents)
    for u, v in edges:
        near[u] |= 1 << v
    fixed = [0] * len(parents)
    for u, v in edges:
        collides = parents[v] & ~near[u] & ~(1 << u)
        if collides or not rules.allowed[u] >> v & 1:
            fixed[v] |= 1 << u
    while forced := [(u, v) for u, v in edges if not fixed[v] >> u & 1 and _forced(u, v, near, fixed)]:
        for u, v in forced:
            fixed[v] |= 1 << u
    marks = list(parents)
    for u, v in edges:
        if not fixed[v] >> u & 1:
            marks[u] |= 1 << v
    return tuple(marks)


def _forced(u: int, v: int, near: list[int], fixed: list[int]) -> bool:
    """Meek's four rules: v -> u would make a new collider or a cycle."""
    if fixed[u] & ~near[v]:
        return True
    between = fixed[v] & near[u]
    return any(
        fixed[w] >> u & 1 or (not fixed[u] >> w & 1 and between & ~near[w] & ~(1 << w)) or fixed[w] & near[u] & ~near[v]
        for w in members(between)
    )


def orient(marks: Parents, rules: Rules, lateness: Sequence[int]) -> Parents:
    """A graph without cycles that follows `marks`, built from its last node backwards (Dor and Tarsi, 1992).

    Open edges point so as to make no new collider, and then to the node with the greater `lateness`. Should the
    arrows themselves form a cycle, as few as possible are turned.
    """
    size = len(marks)
    out, near = [0] * size, list(marks)
    for u, v in arcs(marks):
        out[u] |= 1 << v
        near[u] |= 1 << v
    left, parents = (1 << size) - 1, [0] * size

    def objections(v: int) -> tuple[int, bool, int]:
        undecided = members(out[v] & marks[v] & left)
        collides = any(near[v] & left & ~near[u] & ~(1 << u) for u in undecided)
        return (out[v] & ~marks[v] & left).bit_count(), collides, -lateness[v]

    while left:
        needed = 0
        for v in members(left):
            needed |= rules.earlier[v]
        last = min(members(left & ~needed), key=objections)
        left ^= 1 << last
        parents[last] = near[last] & left & rules.allowed[last]
    return tuple(parents)
