"""Advice, applied to plants whose truth is known."""

import json

import numpy as np
import polars as pl
import pytest

from benchmarks.network import deviation_removed
from sample_data.signals import respond, wander
from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.evaluation.task import Task
from steadyline.export.modelfile import load_model
from steadyline.optimise.question import Aim, Setting
from steadyline.report.formats import render
from steadyline.workflow import compare, execute, network, optimise


def table(**columns):
    return Dataset.from_frame(pl.DataFrame(columns))


def train(data, family, target="y", horizon=0, **own):
    """`family` None is a Network run with no roles given."""
    settings = compare.Settings(Task((target,), horizon=horizon), (family,), {family: own})
    return load_model(execute(data, settings if family else network.Settings(bootstrap=0)).files["model.zip"])


def ask(model, data, aims, *settings, **more):
    adjust = [Setting(each) if isinstance(each, str) else each for each in settings]
    return optimise.run_with(model, data, optimise.Settings("", aims, adjust, **more))


def column(result, key, table="settings"):
    return dict(result.tables[table]["name", key].rows())


@pytest.fixture(scope="module")
def simple():
    """y = 2a + b + weather, with a and b at zero today."""
    a, b, weather, noise = np.random.default_rng(0).normal(size=(4, 800))
    a[-1] = b[-1] = weather[-1] = 0
    data = table(a=a, b=b, weather=weather, y=2 * a + b + weather + 0.1 * noise)
    return train(data, "linear"), data


def feedback(own_moves, seed=0):
    """Water truly raises moisture one for one, and the operator sets it against the inlet."""
    inlet, own, noise = np.random.default_rng(seed).normal(size=(3, 1000))
    inlet[-1] = own[-1] = 0
    water = -0.8 * inlet + own_moves * own
    return {"inlet": inlet, "water": water, "y": inlet + water + 0.2 * noise}


def test_the_change_is_the_smallest_that_meets_the_aim(simple):
    result = ask(*simple, [Aim("y", 1.0)], "a", "b")
    assert column(result, "proposed") == pytest.approx({"a": 0.4, "b": 0.2}, abs=0.03)
    assert result.good
    assert "unconfirmed" in str(result.verdict)


def test_bounds_and_largest_moves_hold_and_the_rest_make_up_for_them(simple):
    result = ask(*simple, [Aim("y", 1.0)], Setting("a", largest_move=0.1), Setting("b", high=0.9))
    assert column(result, "proposed") == pytest.approx({"a": 0.1, "b": 0.8}, abs=0.02)
    assert column(result, "limit")["a"] == "move"


def test_todays_conditions_can_be_typed_over(simple):
    result = ask(*simple, [Aim("y", 0.0)], "a", today={"weather": 1.0})
    assert column(result, "proposed")["a"] == pytest.approx(-0.5, abs=0.02)


def test_a_limit_is_met_with_room_for_noise_and_its_chance_is_given(simple):
    expected = ask(*simple, [Aim("y", low=1.0)], "a").tables["results"].row(0, named=True)
    assert expected["chance_now"] < 0.01
    assert expected["chance"] == pytest.approx(0.95, abs=0.02)
    assert "change nothing" in str(ask(*simple, [Aim("y", low=-1.0, high=1.0)], "a").verdict)


def test_a_far_aim_is_out_of_reach_and_the_advice_stays_in_the_data(simple):
    result = ask(*simple, [Aim("y", 50.0)], "a", "b")
    assert "out of reach" in str(result.verdict)
    assert "region" in str(result.verdict)
    assert 3 < np.hypot(*result.tables["settings"]["proposed"]) < 4.2


def test_settings_that_always_moved_together_are_not_pulled_apart():
    a, apart, noise = np.random.default_rng(0).normal(size=(3, 800))
    data = table(a=a, b=a + 0.1 * apart, y=apart + 0.05 * noise)
    proposed = column(ask(train(data, "linear"), data, [Aim("y", 10.0)], "a", "b"), "proposed")
    assert 0.2 < proposed["b"] - proposed["a"] < 0.45


@pytest.mark.parametrize("seed", range(3))
def test_advice_removes_nine_tenths_of_the_lines_deviation(seed):
    assert deviation_removed(seed) > 0.9


@pytest.mark.parametrize("own_moves", [0.0, 0.01, 0.3])
@pytest.mark.parametrize("family", [None, "network", "linear", "pls", "tree", "gbdt"])
def test_feedback_never_gives_the_wrong_direction_once_the_inlet_is_recorded(family, own_moves):
    data = table(**feedback(own_moves))
    model = train(data, family)
    for rows in (data, data.with_table(data.table.tail(1))):
        for aim in (-0.5, 0.5):
            result = ask(model, rows, [Aim("y", aim)], "water")
            change = column(result, "change")["water"]
            assert change * aim >= 0
            assert "followed “inlet”" in str(result.facts["warnings"][0])
            if own_moves == 0.3 and rows is data:
                assert change == pytest.approx(aim, abs=0.25)


def test_a_stated_sign_stops_advice_that_hidden_feedback_has_turned_round():
    columns = feedback(0.05)
    data = table(water=columns["water"], y=columns["y"])
    model = train(data, "linear")
    assert column(ask(model, data, [Aim("y", 0.3)], "water"), "change")["water"] < 0
    result = ask(model, data, [Aim("y", 0.3)], Setting("water", signs={"y": 1}))
    assert column(result, "change")["water"] == 0
    assert column(result, "step_to", "trial")["water"] > 0
    assert not result.good


def test_a_network_acts_through_a_mediator_and_does_not_move_a_consequence():
    x, first, second, third = np.random.default_rng(0).normal(size=(4, 1000))
    x[-1] = first[-1] = 0
    flow = x + first
    data = table(x=x, flow=flow, y=2 * flow + 0.5 * second, z=2 * flow + 0.5 * second + third)
    roles = {"x": "adjustable", "y": "target"}
    settings = network.Settings({"1": ["x", "flow", "y"], "2": ["z"]}, roles, bootstrap=0)
    model = load_model(execute(data, settings).files["model.zip"])
    assert column(ask(model, data, [Aim("y", 2.0)], "x"), "proposed")["x"] == pytest.approx(1, abs=0.1)
    assert column(ask(model, data, [Aim("y", 2.0)], "z"), "limit")["z"] == "no_effect"


@pytest.mark.parametrize(("horizon", "memory"), [(0, 21), (2, 5)])
def test_a_dynamic_model_is_judged_by_where_it_settles(horizon, memory):
    rng = np.random.default_rng(0)
    x = wander(rng, 3000, 0.8)
    data = table(x=x, y=3 * respond(x, 2, 4) + 0.02 * rng.normal(size=3000))
    model = train(data, "linear", horizon=horizon, memory=memory)
    assert column(ask(model, data, [Aim("y", 1.5)], "x"), "proposed")["x"] == pytest.approx(0.5, abs=0.05)


def test_a_curved_response_is_followed():
    x, noise = np.random.default_rng(0).uniform(0, 3, (2, 600))
    data = table(x=x, y=x**2 + 0.02 * noise)
    for family in ("polynomial", "gbdt"):
        proposed = column(ask(train(data, family), data, [Aim("y", 4.0)], "x"), "proposed")["x"]
        assert proposed == pytest.approx(2, abs=0.06)


def test_a_recent_unexplained_shift_is_allowed_for(simple):
    model, data = simple
    result = ask(model, data.with_column("y", data["y"] + 1), [Aim("y", 1.0)], "a")
    assert column(result, "change")["a"] == pytest.approx(0, abs=0.05)
    assert "lately" in str(result.notes[0])


@pytest.mark.parametrize(
    ("aim", "setting", "said"),
    [
        (Aim("y"), Setting("a"), "no aim"),
        (Aim("y", 5, 0, 1), Setting("a"), "contradict"),
        (Aim("b", 1), Setting("a"), "does not predict"),
        (Aim("y", 1), Setting("y"), "twice"),
        (Aim("y", 1), Setting("z"), "no numeric input"),
        (Aim("y", 1), Setting("a", 2, 1), "no value"),
        (Aim("y", 1), Setting("a", 2, 3, 0.5), "outside its bounds"),
    ],
)
def test_impossible_questions_are_explained(simple, aim, setting, said):
    with pytest.raises(SteadylineError, match=said):
        ask(*simple, [aim], setting)


def test_the_sheet_shows_settings_expectation_and_trial(simple):
    html = render([ask(*simple, [Aim("y", 1.0, 0.5, 1.5)], "a", "b")], "html").decode()
    assert all(title in html for title in ("What to set", "Chance within limits", "Confirming trial"))


def test_the_commands_go_from_a_file_to_settings(cli, tmp_path):
    source, model = tmp_path / "in.csv", tmp_path / "model.zip"
    pl.DataFrame(feedback(0.5)).write_csv(source)
    assert cli("network", source, "--unordered", "--bootstrap", 0, "--out", tmp_path)[0] == 0
    question = "optimise", model, source, "--aim", "y=0.5", "--aim", "y=0..1", "--adjust", "water", "--json"
    code, printed, _told = cli(*question, "--sign", "water=+", "--out", tmp_path)
    assert code == 0
    assert json.loads(printed)["settings"] == pytest.approx({"water": 0.5}, abs=0.05)
    assert (tmp_path / "setpoints.xlsx").exists()
    assert json.loads(cli(*question, "--bounds", "water=..0.2")[1])["settings"]["water"] == pytest.approx(0.2)
    assert "cannot be read" in cli(*question, "--max-move", "water=lots")[2]


@pytest.mark.parametrize("family", ["linear", None])
def test_advice_from_a_model_without_skill_is_a_warning(family):
    a, noise = np.random.default_rng(0).normal(size=(2, 600))
    data = table(a=a, y=np.where(np.arange(600) < 420, a, -a) + 0.3 * noise).with_roles({"y": "target"})
    result = ask(train(data, family), data, [Aim("y", 0.5)], "a")
    assert "showed no skill" in str(result.facts["warnings"][0])
    assert not result.good
