from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadyline.dataset import Dataset
from steadyline.evaluation.task import Task, pose
from steadyline.evaluation.trial import run_trial
from steadyline.models.registry import family
from steadyline.models.swarm import SEARCHES, Search, network_error, tent_points
from steadyline.tuning.swarm_trials import METHODS, Finish
from steadyline.workflow.swarms import verdict_on


def searched(method, seed=0, population=30, iterations=60):
    seen = []

    def bowl(points):
        seen.append(points.copy())
        return ((points - 0.3) ** 2).mean(1)

    search = Search(bowl, 20, population, iterations, np.random.default_rng(seed))
    SEARCHES[method](search)
    return search, np.concatenate(seen)


@pytest.fixture(scope="module")
def posed():
    x = np.random.default_rng(0).normal(size=(150, 2))
    frame = pl.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": np.tanh(x[:, 0]), "z": 500 + 40 * x[:, 1]})
    return pose(Dataset.from_frame(frame), Task(("y", "z"), unordered=True))


@given(st.sampled_from(list(SEARCHES)), st.integers(0, 99), st.integers(5, 40), st.integers(3, 8))
def test_every_method_spends_the_same_evaluations_inside_the_box(method, seed, population, iterations):
    search, seen = searched(method, seed, population, iterations)
    assert len(seen) == population * (iterations + 1)
    assert np.abs(seen).max() <= 1
    assert search.lowest == pytest.approx(((seen - 0.3) ** 2).mean(1).min())


@pytest.mark.parametrize("method", ["ssa", "tent-ssa", "ga", "pso"])
def test_a_swarm_beats_random_restarts_on_a_bowl(method):
    assert searched(method)[0].lowest < searched("restarts")[0].lowest / 4


def test_the_tent_map_stays_spread_out():
    points = tent_points(Search(np.sum, 500, 30, 3, np.random.default_rng(0)), 40)
    assert np.histogram(points[:, 100:], 4, (-1, 1))[0] == pytest.approx([4000] * 4, rel=0.1)


def test_a_population_is_scored_as_torch_would_score_each_network():
    import torch

    random = np.random.default_rng(0)
    x, y, points = (random.normal(size=shape).astype(np.float32) for shape in ((30, 5), (30, 2), (3, 34)))
    network = torch.nn.Sequential(torch.nn.Linear(5, 4), torch.nn.Tanh(), torch.nn.Linear(4, 2))
    for weights, error in zip(points, network_error(x, y, 4)(points), strict=True):
        torch.nn.utils.vector_to_parameters(torch.tensor(weights), network.parameters())
        assert error == pytest.approx(((network(torch.tensor(x)).detach().numpy() - y) ** 2).mean(), rel=1e-4)


def test_the_hidden_size_is_chosen_on_validation_rows_and_replayed(posed):
    quick = {"epochs": 30, "iterations": 10}
    trial = run_trial(posed, family("pso-bp"), quick)
    sizes = dict(trial.fit.facts["sizes"])
    assert list(sizes) == list(range(3, 13))
    assert trial.fit.chosen["units"] == min(sizes, key=sizes.get)
    assert trial.validation_error() < 0.3
    refit = run_trial(posed.on_all_rows(), family("pso-bp"), quick, chosen=trial.fit.chosen).fit
    assert (refit.chosen, refit.facts["sizes"]) == (trial.fit.chosen, [])


@pytest.mark.parametrize(
    ("errors", "words"),
    [
        ({"ssa-bp": 0.1}, "The swarm helps"),
        ({"ssa-bp": 0.1, "restarts-bp": 0.1}, "does not help"),
        (dict.fromkeys(METHODS, 5.0), "no better than the average"),
    ],
)
def test_a_swarm_helps_only_if_it_beats_both_controls(posed, errors, words):
    actual, blank = posed.actual[posed.split.test], Finish(0, np.zeros(0), 3, {}, 0)
    runs = {
        name: [replace(blank, test=actual + (errors.get(name, 0.3) + luck) * posed.spread) for luck in (0, 0.01, 0.02)]
        for name in METHODS
    }
    assert words in str(verdict_on(posed, runs, "ssa-bp", {"mean": actual * 0 + actual.mean(0)})[0])
