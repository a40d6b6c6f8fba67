"""The searches, against graphs that are known."""

import json
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sample_data.graphs import from_pgmpy, random_network, wrong_edges
from steadyline.network.distance import distance_covariances, screen
from steadyline.network.graph import Rules, arcs, mask_of, orient, pattern, topological
from steadyline.network.knowledge import Knowledge
from steadyline.network.learn import learn
from steadyline.network.observations import from_matrix
from steadyline.network.score import Evidence, Scorer


def learnt(values, method="orders", **more):
    return learn(from_matrix(values, [str(i) for i in range(values.shape[1])], False), Knowledge(), method, **more)


@st.composite
def graphs(draw, size=5):
    order = draw(st.permutations(range(size)))
    parents = [0] * size
    for place, node in enumerate(order):
        parents[node] = mask_of(other for other in order[:place] if draw(st.booleans()))
    return tuple(parents)


def colliders(parents):
    linked = {frozenset(arc) for arc in arcs(parents)}
    return {(a, b, v) for a, v in arcs(parents) for b, w in arcs(parents) if v == w and a < b and {a, b} not in linked}


@given(graphs())
def test_an_edge_is_open_exactly_when_equivalent_graphs_disagree_on_it(parents):
    marks = [0] * 5
    for order in permutations(range(5)):
        other = [0] * 5
        for arc in arcs(parents):
            cause, effect = sorted(arc, key=order.index)
            other[effect] |= 1 << cause
        if colliders(other) == colliders(parents):
            marks = [a | b for a, b in zip(marks, other, strict=True)]
    assert pattern(parents, Rules.none(5)) == tuple(marks)


@given(graphs(7), st.lists(st.integers(0, 3), min_size=7, max_size=7))
def test_orienting_a_pattern_gives_an_equivalent_graph(parents, lateness):
    rules = Rules.none(7)
    assert pattern(orient(pattern(parents, rules), rules, lateness), rules) == pattern(parents, rules)


def test_arrows_that_form_a_cycle_still_give_a_graph_without_one():
    parents = orient((0b100, 0b001, 0b010), Rules.none(3), [0, 0, 0])
    assert len(topological(parents)) == len(arcs(parents)) == 3


def test_a_family_costs_what_least_squares_says():
    values, _parents = random_network(6, 10, rows=300, seed=1)
    z = (values - values.mean(0)) / values.std(0)
    squares = np.linalg.lstsq(z[:, [1, 4]], z[:, 2])[1][0]
    family = Scorer(Evidence(np.corrcoef(z.T), 300), 7.0, Rules.none(6)).family(2, 0b10010)
    assert family.cost == pytest.approx(300 * np.log(squares / 300) + 14, abs=1e-4)


def test_a_parent_is_exchanged_for_its_better_twin():
    rng = np.random.default_rng(0)
    cause = rng.normal(size=2000)
    values = np.array([cause + 0.05 * rng.normal(size=2000), cause, cause + rng.normal(size=2000)])
    assert Scorer(Evidence(np.corrcoef(values), 2000), 30.0, Rules.none(3)).settle(2, 0b001, 0b011).parents == 0b010


@pytest.mark.parametrize(("method", "most"), [("orders", 2), ("mmhc", 10)])
def test_a_random_network_is_recovered(method, most):
    values, parents = random_network(16, 20, seed=2)
    assert wrong_edges(learnt(values, method)[0], parents) <= most


def test_the_public_networks_are_recovered(public_data):
    for name, most in {"ecoli70": 10, "magic-niab": 8}.items():
        values, parents = from_pgmpy(json.loads((public_data / "networks" / f"{name}.json").read_text()), seed=2)
        assert wrong_edges(learnt(values)[0], parents) <= most


@pytest.mark.parametrize("method", ["orders", "mmhc"])
def test_real_edges_are_strong_and_absent_ones_weak(method):
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 600))
    network, strength = learnt(np.array([a, b, a + noise]).T, method, bootstrap=40)
    a, b, c = network.moments.places("012")
    assert strength[a, c] == strength[c, a] == 1
    assert strength[a, b] < 0.3


@given(st.integers(4, 40), st.integers(0, 99))
def test_distance_covariance_is_that_of_its_definition(rows, seed):
    values = np.random.default_rng(seed).integers(0, 9, (rows, 3)).astype(float)
    a = np.abs(values.T[:, :, None] - values.T[:, None])
    a = a - a.mean(1, keepdims=True) - a.mean(2, keepdims=True) + a.mean((1, 2), keepdims=True)
    assert distance_covariances(values) == pytest.approx(np.einsum("aij,bij->ab", a, a) / rows**2, abs=1e-9)


def test_the_screen_sees_a_curve_that_correlation_misses_in_a_long_table():
    x, other = np.random.default_rng(0).normal(size=(2, 200_000))
    linked = screen(np.array([x, x**2, other]).T)
    assert linked[0, 1]
    assert not linked[0, 2]
