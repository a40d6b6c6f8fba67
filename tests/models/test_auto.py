from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import steadyline
from sample_data.signals import clock, respond, wander
from steadyline.auto.blend import shares
from steadyline.auto.candidates import RIDGE, Candidate, Workshop
from steadyline.auto.features import feature_sets
from steadyline.auto.folds import folds
from steadyline.auto.plan import ridges
from steadyline.auto.ridge import RidgePath
from steadyline.auto.skew import Root
from steadyline.dataset import Dataset
from steadyline.evaluation.task import Task, pose
from steadyline.storage import parse
from steadyline.workflow.compare import Settings
from tests.support.plants import noise, small_plant


@pytest.fixture(autouse=True)
def brief(monkeypatch):
    monkeypatch.setattr("steadyline.auto.search._ROUNDS", 0)
    monkeypatch.setattr("steadyline.auto.plan._SEQUENCE_ROWS", 10**6)


def test_it_finds_a_dead_time_says_so_and_replays_exactly():
    random = np.random.default_rng(1)
    gas, other = wander(random, 900, 0.85), wander(random, 900, 0.85)
    y = 2 * respond(gas, 9) + random.normal(0, 0.1, 900)
    frame = pl.DataFrame({"t": clock(np.arange(900), 10), "gas temperature": gas, "other": other, "y": y})
    first = steadyline.compare(frame, "y", models=["auto", "linear"], budget=1000)
    rmse = dict(first.leaderboard.select("model", "rmse").rows())
    assert rmse["auto"] < 0.15 < 1 < rmse["linear"]
    facts = first.result.facts["models"]["auto"]
    assert "“gas temperature” acts after 90 s." in map(str, facts["notes"])
    replay = parse(Settings, first.result.settings | {"models": ["auto"], "chosen": {"auto": facts["chosen"]}})
    again = steadyline.load_model(steadyline.run(frame, replay).result.files["model.zip"])
    assert again.predict(frame).select("y").equals(first.model.predict(frame).select("y"))


def test_a_budget_too_small_for_anything_still_gives_a_model():
    comparison = steadyline.compare(small_plant(), "y", budget=0.01)
    assert comparison.leaderboard.filter(model="auto")["r2"].item() > 0.9


def test_members_too_slow_to_refit_give_way_to_the_next_best(monkeypatch):
    monkeypatch.setattr("steadyline.auto.search._REFIT_COST", 1e12)
    random = np.random.default_rng(1)
    gas, other = wander(random, 900, 0.85), wander(random, 900, 0.85)
    y = 2 * respond(gas, 9) + other**2 + random.normal(0, 0.1, 900)
    comparison = steadyline.compare(pl.DataFrame({"gas": gas, "other": other, "y": y}), "y", budget=1000)
    members = comparison.result.facts["models"]["auto"]["chosen"]["members"]
    assert {member["candidate"]["family"] for member in members} == {RIDGE}
    assert comparison.leaderboard.filter(model="auto")["r2"].item() > 0.5


def test_it_claims_no_skill_on_500_columns_of_noise():
    assert steadyline.compare(noise(60, 500), "y", budget=1000).verdict.startswith("No skill")


def test_a_ridge_that_allows_for_drift_is_not_misled_by_an_input_that_trends_alike():
    random, trend = np.random.default_rng(0), np.linspace(0, 5, 2000)
    x = np.column_stack([wander(random, 2000, 0.7), trend + wander(random, 2000, 0.7)])
    y = (x[:, 0] + trend)[:, None]
    probe = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]])
    plain, steady = (RidgePath(x, y, d, np.arange(2)).predictions(probe, np.array([1e-9]))[0, :, 0] for d in (0, 0.05))
    assert plain[2] - plain[0] > 0.5
    assert steady[1:] - steady[0] == pytest.approx([1, 0], abs=0.05)


@pytest.mark.parametrize("side", [1, -1])
def test_a_target_near_a_floor_or_a_ceiling_is_learned_on_its_root(side):
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 4))
    y = 99 + side * np.maximum(x.sum(1) + 2 + random.normal(0, 0.02, 300), 0) ** 2
    frame = pl.DataFrame(x).with_columns(y=y)
    root = Root.of(y[:, None])
    assert root.undo(root.apply(y[:, None]))[:, 0] == pytest.approx(y)
    posed = pose(Dataset.from_frame(frame), Task(("y",)))
    workshop = Workshop(posed.problem, feature_sets(posed.problem, [], [], 0))
    ridge = Candidate(RIDGE, "plain", {"shrinkage": 1e-6, "drift": 0})
    plain, rooted = (workshop.fit(replace(ridge, rooted=each), posed.problem)[1][:, 0] for each in (False, True))
    truth = y[posed.split.validation]
    assert (rooted - truth).std() < 0.6 * (plain - truth).std()
    assert (side * (rooted - 99)).min() > -1 > (side * (plain - 99)).min()
    assert any(ridge.rooted for ridge in ridges(posed.problem, ["plain"]))


def test_the_blend_averages_independent_errors_and_drops_a_bad_member():
    random = np.random.default_rng(0)
    errors = [[random.normal(0, sd, (400, 1)) for _ in range(3)] for sd in (1, 1, 8)]
    assert shares(errors, True, np.zeros(3)) == pytest.approx([0.5, 0.5, 0], abs=0.12)


@pytest.mark.parametrize("horizon", [0, 5])
def test_every_fold_learns_only_from_rows_before_those_it_holds(horizon):
    found = folds(pose(Dataset.from_frame(noise(400, 2)), Task(("y",), horizon=horizon)).problem)
    assert len(found) == 5
    assert all(fold.train.max() + horizon < fold.held.min() for fold in found)
