"""What every registered family has to do. A new family is tested here without a line being added."""

from functools import cache

import numpy as np
import polars as pl
import pytest

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.evaluation.task import Task, pose
from steadyline.evaluation.trial import run_trial
from steadyline.export.modelfile import load_model
from steadyline.export.packing import pack
from steadyline.models.registry import families
from tests.support.plants import BATCH_ROWS, small_plant

every_family = pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in families()]
)
FRAME = small_plant()


def fit(name, frame=FRAME, horizon=None, targets=("y",)):
    family = families()[name]
    task = Task(targets, horizon=int(family.forecasts_only) if horizon is None else horizon)
    brief = {"epochs": 40} if any(setting.name == "epochs" for setting in family.settings) else {}
    return run_trial(pose(Dataset.from_frame(frame, batch="batch"), task), family, brief)


def stored(trial):
    problem = trial.posed.problem
    about = {"family": trial.family.name}
    return load_model(pack(trial.posed.data, problem, trial.fit, np.ones(problem.y.shape[1]), about))


@cache
def trained(name):
    trial = fit(name)
    return trial, stored(trial)


@pytest.fixture(autouse=True)
def brief_auto(monkeypatch):
    monkeypatch.setattr("steadyline.auto.search._ROUNDS", 0)
    monkeypatch.setattr("steadyline.auto.plan._SEQUENCE_ROWS", 10**6)


@every_family
def test_a_planted_signal_beats_the_mean_despite_gaps_a_constant_and_a_brand(name):
    trial, _ = trained(name)
    rows, actual = trial.posed.split.test, trial.posed.actual
    error = np.sqrt(np.mean((trial.predict(rows) - actual[rows]) ** 2))
    assert error < 0.7 * np.sqrt(np.mean((actual[trial.posed.split.train].mean() - actual[rows]) ** 2))


@every_family
def test_a_seed_repeats_whatever_the_column_order_and_the_test_rows(name):
    trial, _ = trained(name)
    late = pl.int_range(pl.len()) >= trial.posed.split.test[0]
    other = FRAME.with_columns(pl.when(late).then(pl.col(c) * 1000).otherwise(c).alias(c) for c in ("a", "b", "y"))
    again, rows = fit(name, other.select(reversed(other.columns))), trial.posed.split.validation
    assert again.fit.chosen == trial.fit.chosen
    np.testing.assert_allclose(again.predict(rows), trial.predict(rows), atol=1e-9)


@every_family
def test_the_stored_model_agrees_with_the_trained_one(name):
    trial, model = trained(name)
    rows = trial.posed.split.test
    predicted = model.predict(FRAME)["y"].to_numpy()
    assert np.isfinite(predicted).all()
    np.testing.assert_allclose(predicted[rows], trial.predict(rows)[:, 0], atol=1e-4 * FRAME["y"].std())


@every_family
def test_later_rows_never_change_earlier_predictions(name):
    _, model = trained(name)
    np.testing.assert_allclose(model.predict(FRAME[:137])["y"], model.predict(FRAME)["y"][:137], atol=1e-5)


@every_family
def test_nothing_reaches_back_into_the_batch_before(name):
    _, model = trained(name)
    alone = model.predict(FRAME[BATCH_ROWS : 2 * BATCH_ROWS])["y"]
    np.testing.assert_allclose(alone, model.predict(FRAME)["y"][BATCH_ROWS : 2 * BATCH_ROWS], atol=1e-5)


@every_family
def test_scoring_needs_no_target_and_ignores_order_and_extra_columns(name):
    _, model = trained(name)
    kept = [column for column in reversed(FRAME.columns) if model.horizon or column != "y"]
    assert model.predict(FRAME.select(*kept, extra=pl.lit("x"))).equals(model.predict(FRAME))


@every_family
def test_its_choices_replay_on_all_rows(name):
    trial, _ = trained(name)
    final = run_trial(trial.posed.on_all_rows(), trial.family, trial.settings, chosen=trial.fit.chosen)
    rows, actual = trial.posed.split.test, trial.posed.actual
    assert np.std(final.predict(rows) - actual[rows]) < 0.7 * FRAME["y"].std()


@every_family
def test_it_forecasts_two_targets(name):
    trial = fit(name, horizon=2, targets=("y", "a"))
    scored = stored(trial).predict(FRAME, every_step=True)
    rows = trial.posed.split.test
    np.testing.assert_allclose(scored.select("y+1", "a+1", "y", "a").to_numpy()[rows], trial.predict(rows), atol=1e-3)
    assert trial.validation_error() < 1


@every_family
def test_its_declared_settings_are_valid_and_enforced(name):
    family = families()[name]
    for setting in family.settings:
        assert [setting.checked(value) for value in (setting.default, *setting.sweep)] == [
            setting.default,
            *setting.sweep,
        ]
        with pytest.raises(SteadylineError, match=setting.name):
            setting.checked("no such value")
    with pytest.raises(SteadylineError, match="no setting"):
        family.fit(trained(name)[0].posed.problem, {"nonsense": 1})
