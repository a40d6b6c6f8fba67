"""A fitted network: each tag is a straight-line function of its parents, plus normal noise."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from io import StringIO
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from steadyline.dataset import Floats, Role
from steadyline.messages import from_json, to_json
from steadyline.network.graph import Parents, arcs, mask_of, members, orient, topological
from steadyline.network.knowledge import Knowledge
from steadyline.network.moments import Moments
from steadyline.storage import parse

if TYPE_CHECKING:
    from pgmpy.models import LinearGaussianBayesianNetwork


@dataclass(frozen=True, eq=False)
class Network:
    known: Knowledge
    marks: Parents  # an edge of open direction stands here both ways
    moments: Moments  # means under the latest standard, covariances within a standard

    @property
    def names(self) -> list[str]:
        return self.moments.names

    @cached_property
    def parents(self) -> Parents:
        """One graph that agrees with the marks; roles decide the open directions."""
        return orient(self.marks, self.known.rules(self.names), self.known.lateness(self.names, self.marks))

    @cached_property
    def standardised(self) -> Floats:
        """`[u, v]`: the standard deviations that v moves for one of u, by maximum likelihood."""
        weights = np.zeros_like(self.moments.covariance)
        for v, mask in enumerate(self.parents):
            if chosen := members(mask):
                weights[chosen, v] = self.moments.regress([v], chosen)[0][:, 0]
        return weights

    @cached_property
    def weights(self) -> Floats:
        """The same in engineering units."""
        return self.standardised * self.moments.spreads / self.moments.spreads[:, None]

    @cached_property
    def intercepts(self) -> Floats:
        return self.moments.means - self.moments.means @ self.weights

    @cached_property
    def noise(self) -> Floats:
        """Each tag's variance around what its parents predict."""
        own = self.moments.spreads**2
        return np.asarray(np.maximum(own - (self.weights * self.moments.covariance).sum(0), 1e-12 * own))

    def edges(self) -> list[tuple[int, int, bool]]:
        """Cause, effect, and whether the direction is known."""
        return [(u, v, not self.marks[u] >> v & 1) for u, v in arcs(self.parents)]

    def effects(self, cut: Collection[int]) -> Floats:
        """`[u, v]`: what one unit pushed into u does to v along all paths, with the edges into `cut` removed."""
        total = np.eye(len(self.names))
        for v in topological(self.parents):
            if v not in cut:
                total[:, v] += total @ self.weights[:, v]
        return total

    def propagate(self, values: Floats, given: Collection[int]) -> Floats:
        """Rows in which each tag that is not `given`, or has a gap, is what its parents predict."""
        result = np.array(values, dtype=np.float64)
        for v in topological(self.parents):
            chosen = members(self.parents[v])
            predicted = self.intercepts[v] + result[:, chosen] @ self.weights[chosen, v]
            result[:, v] = np.where(np.isnan(result[:, v]), predicted, result[:, v]) if v in given else predicted
        return result

    def regression(self, targets: list[int]) -> tuple[Floats, Floats]:
        """Weights (tags by targets) and constants of the best estimate of `targets` from all the other tags."""
        spreads = self.moments.spreads
        residuals = np.eye(len(self.names)) - self.standardised
        precision = residuals * (spreads**2 / self.noise) @ residuals.T
        weights = -np.asarray(np.linalg.solve(precision[np.ix_(targets, targets)], precision[targets]), float).T
        weights[targets] = 0
        weights *= spreads[targets] / spreads[:, None]
        return weights, self.moments.means[targets] - self.moments.means @ weights

    def with_roles(self, roles: Mapping[str, Role]) -> Self:
        return replace(self, known=replace(self.known, roles={**self.known.roles, **roles}))

    def to_dict(self) -> dict[str, Any]:
        marks = [members(mask) for mask in self.marks]
        return dict(from_json(to_json({"known": self.known, "marks": marks, "moments": self.moments})))

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        arrays = {key: np.array(stored["moments"][key]) for key in ("means", "covariance", "low", "high")}
        moments = Moments(**stored["moments"] | arrays)
        return cls(parse(Knowledge, stored["known"]), tuple(map(mask_of, stored["marks"])), moments)

    def pgmpy_json(self) -> str:
        """What `LinearGaussianBayesianNetwork.load` reads. It is ASCII, since pgmpy opens it in the local encoding."""
        cpds = {}
        for v, name in enumerate(self.names):
            weights = {self.names[u]: [float(self.weights[u, v])] for u in members(self.parents[v])}
            cpds[name] = {
                "coefficients": {"(Intercept)": [float(self.intercepts[v])]} | weights,
                "variance": [float(self.noise[v])],
                "parents": list(weights),
            }
        edges = [[self.names[u], self.names[v]] for u, v in arcs(self.parents)]
        return json.dumps({"nodes": self.names, "arcs": edges, "cpds": cpds}, indent=1)

    def to_pgmpy(self) -> "LinearGaussianBayesianNetwork":
        from pgmpy.models import LinearGaussianBayesianNetwork

        return LinearGaussianBayesianNetwork.load(StringIO(self.pgmpy_json()))
