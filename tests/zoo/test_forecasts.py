import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.evaluation.task import Task, pose
from steadyline.evaluation.trial import relative_error, run_trial
from steadyline.export.modelfile import load_model
from steadyline.export.packing import pack
from steadyline.models.registry import family
from steadyline.models.season import estimate_season
from steadyline.runtime.filters import Arima, HoltWinters
from steadyline.runtime.signals import Signals

STEPS = (1, 2, 5, 9)
FILTERS = [
    HoltWinters(column=0, steps=STEPS, alpha=0.4),
    HoltWinters(column=0, steps=STEPS, alpha=0.4, beta=0.1, gamma=0.2, phi=0.9, season=6),
    HoltWinters(column=0, steps=STEPS, alpha=0.4, beta=0.1, gamma=0.2, phi=1.0, season=6, multiplicative=True),
    Arima(column=0, steps=STEPS, ar=(0.5, -0.2), differences=1, ma=(0.4, 0.1)),
    Arima(column=0, steps=STEPS, ma=(0.6,), mean=50.0),
]


def seasonal(rows, season=12, seed=0):
    t = np.arange(rows)
    return (50 + 0.05 * t) * (1 + 0.2 * np.sin(2 * np.pi * t / season)) + np.random.default_rng(seed).normal(size=rows)


def trial(values, model, horizon, settings=None, **columns):
    data = Dataset.from_frame(pl.DataFrame({"y": values, **columns}), batch="batch" if "batch" in columns else None)
    return run_trial(pose(data, Task(("y",), horizon=horizon)), family(model), settings)


@pytest.mark.parametrize(("rows", "season"), [(40, 7), (100, 24), (1000, 12), (5000, 144)])
def test_the_season_is_found_through_a_trend_and_gaps(rows, season):
    values = seasonal(rows, season)
    values[5::37] = np.nan
    assert estimate_season(values) == season


@pytest.mark.parametrize(("rows", "allowed"), [(30, 3), (300, 1), (3000, 0)])
def test_noise_and_drift_seldom_pass_for_a_season(rows, allowed):
    noise = np.random.default_rng(0).normal(size=(50, rows))
    assert np.count_nonzero([estimate_season(each) for each in [*noise, *noise.cumsum(1)]]) <= allowed
    assert estimate_season(np.arange(rows) * 0.1) == estimate_season(np.full(rows, np.nan)) == 0


@pytest.mark.parametrize("view", FILTERS[1:3])
def test_holt_winters_forecasts_what_statsmodels_does(view):
    from statsmodels.tsa.holtwinters import ExponentialSmoothing

    values = seasonal(100, 6)
    opening = view.opening(values[:12])
    reference = ExponentialSmoothing(
        values[12:],
        trend="add",
        damped_trend=view.phi < 1,
        seasonal="mul" if view.multiplicative else "add",
        seasonal_periods=6,
        initialization_method="known",
        initial_level=opening["level"][0],
        initial_trend=opening["level"][1],
        initial_seasonal=opening["cycle"],
    ).fit(view.alpha, view.beta, view.gamma, view.phi, optimized=False)
    assert view.advance({}, values)[1][-1] == pytest.approx(reference.forecast(9)[np.array(STEPS) - 1])


def test_arima_forecasts_what_statsmodels_does():
    from statsmodels.tsa.arima.model import ARIMA

    values = seasonal(200)
    reference = ARIMA(values, order=(2, 1, 2)).filter([0.5, -0.2, 0.4, 0.1, 1.0]).forecast(9)
    assert FILTERS[3].advance({}, values)[1][-1] == pytest.approx(reference[np.array(STEPS) - 1])


@given(st.sampled_from(FILTERS), st.sets(st.integers(1, 59)))
def test_readings_fed_in_pieces_give_the_same_forecasts(view, cuts):
    values, state, pieces = seasonal(60, 6), {}, []
    for piece in np.split(values, sorted(cuts)):
        state, forecasts = view.advance(state, piece)
        pieces.append(forecasts)
    assert np.concatenate(pieces) == pytest.approx(view.advance({}, values)[1])


def test_a_sliding_stream_takes_in_each_reading_once():
    taken = []

    class Counted(HoltWinters):
        def advance(self, state, values):
            taken.append(len(values))
            return super().advance(state, values)

    values, view = seasonal(200)[:, None], Counted(column=0, steps=STEPS, alpha=0.4, memory=50)
    live = [view.build(Signals(values[t - 60 : t + 1], np.zeros(61, int)), np.array([60])) for t in range(100, 200)]
    assert taken == [51] + [1] * 99
    whole = FILTERS[0].build(Signals(values, np.zeros(200, int)), np.arange(100, 200))
    assert np.concatenate(live) == pytest.approx(whole)


@pytest.mark.parametrize("view", FILTERS)
def test_a_filter_starts_afresh_at_each_batch(view):
    values = np.concatenate([seasonal(40, 6) * 100, seasonal(40, 6)])[:, None]
    both = view.build(Signals(values, np.repeat([0, 40], 40)), np.arange(80))
    assert both[40:] == pytest.approx(view.build(Signals(values[40:], np.zeros(40, int)), np.arange(40)))


def test_holt_winters_finds_a_multiplicative_season_and_reaches_the_noise():
    done = trial(seasonal(1500), "holt-winters", 6)
    assert done.fit.chosen["forms"][0] | {"trend": ""} == {"seasonal": "multiplicative", "season": 12, "trend": ""}
    assert done.validation_error() * done.posed.spread[0] < 1.15


def test_arima_recovers_an_autoregression_across_batches():
    shocks, values = np.random.default_rng(0).normal(size=(20, 100)), np.zeros((20, 100))
    for t in range(100):
        values[:, t] = 0.7 * values[:, t - 1] + shocks[:, t]
    done = trial(values.ravel() + 12, "arima", 1, {"p": 1, "d": 0, "q": 0}, batch=np.arange(2000) // 100)
    assert done.fit.parts[0].view.ar == pytest.approx([0.7], abs=0.05)


@pytest.mark.parametrize("model", ["holt-winters", "arima"])
def test_a_stored_model_goes_on_from_its_state_and_a_short_stream_agrees(model):
    values = seasonal(9000)
    done = trial(values[:600], model, 3)
    posed = done.posed
    stored = load_model(pack(posed.data, posed.problem, done.fit, np.ones(3), {"family": model}))
    whole, view = stored.predict(pl.DataFrame({"y": values}))["y"], stored.views[0]
    assert stored.history < len(values)
    assert stored.predict(pl.DataFrame({"y": values[-stored.history :]}))["y"][-1] == pytest.approx(whole[-1])
    after = int(posed.split.train[-1]) + 4
    assert view.advance(view.state, values[after : after + 1])[1][0, -1] == pytest.approx(whole[after])


@pytest.mark.parametrize("model", ["holt-winters", "arima"])
def test_a_random_walk_is_forecast_as_its_last_value(model):
    done = trial(np.random.default_rng(1).normal(size=1000).cumsum(), model, 5)
    last = relative_error(done.posed, done.posed.problem.level(done.posed.split.validation))
    assert done.validation_error() == pytest.approx(last, rel=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_twenty_nearly_constant_points_give_a_nearly_flat_forecast(cli, tmp_path, seed):
    pl.DataFrame({"y": 12.5 + np.random.default_rng(seed).normal(0, 0.01, 20)}).write_csv(tmp_path / "in.csv")
    assert cli("forecast", tmp_path / "in.csv", "--target", "y", "--horizon", 10, "--out", tmp_path / "f.csv")[0] == 0
    assert pl.read_csv(tmp_path / "f.csv")["value"].to_list() == pytest.approx([12.5] * 10, abs=0.02)


@pytest.mark.parametrize(
    ("shift", "horizon", "settings", "words"),
    [
        (0, 1, {"season": 60}, "season of 60 rows is too long"),
        (-50, 1, {"seasonal": "multiplicative"}, "needs values above zero"),
        (0, 95, {}, "too short to forecast 95 rows"),
    ],
)
def test_bad_input_is_explained(shift, horizon, settings, words):
    with pytest.raises(SteadylineError, match=words):
        trial(seasonal(100) + shift, "holt-winters", horizon, settings)


def test_a_zero_at_scoring_does_not_break_a_multiplicative_model():
    values = seasonal(200, 6)
    clean = FILTERS[2].advance({}, values)[1]
    values[[3, 100]] = 0
    assert FILTERS[2].advance({}, values)[1][-1] == pytest.approx(clean[-1], rel=0.01)


def dryer(steam):
    """Simulated: moisture follows steam with a dead time of 2 rows and a time constant of 5."""
    moisture = np.full(len(steam), 20 - 2 * steam[0])
    for t in range(3, len(steam)):
        moisture[t] = moisture[t - 1] + (20 - 2 * steam[t - 3] - moisture[t - 1]) / 5
    return moisture


def test_seq2seq_forecasts_the_response_to_a_step():
    random = np.random.default_rng(0)
    steam = random.normal(3, 0.5, 50).repeat(40)
    settings = {"epochs": 15, "window": 16, "units": 16}
    done = trial(dryer(steam) + random.normal(0, 0.03, 2000), "seq2seq", 10, settings, steam=steam)
    stepped = np.repeat([3.5, 4.5], 40)  # away from the training mean
    truth = dryer(stepped)
    signals = Signals(np.column_stack([stepped, truth]), np.zeros(80, int))
    assert 0.7 < done.fit.predict(signals, np.array([40]))[0, -1] / (truth[50] - truth[40]) < 1.3
    attention = np.array(done.fit.facts["attention"]["weights"])
    assert attention.shape == (6, 16)
    assert attention.sum(1) == pytest.approx(1, abs=1e-4)
