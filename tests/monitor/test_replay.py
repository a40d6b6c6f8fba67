import numpy as np
import polars as pl
import pytest

from steadyline.dataset import Dataset
from steadyline.evaluation.task import Task
from steadyline.export.modelfile import load_model
from steadyline.monitor import feeds, results
from steadyline.monitor.head import Band
from steadyline.monitor.plan import Limits, Plan, Rule
from steadyline.monitor.store import Store
from steadyline.prepare.grid import Aggregate
from steadyline.progress import SILENT
from steadyline.project import Project
from steadyline.workflow import compare, execute, monitor, startup
from tests.monitor.plant import changed, joined, model_file, plant
from tests.support.servers import webhook


def run(folder, data, models, plan=None, every=1, **more):
    project = Project(folder / "out")
    source = monitor.Replay(project.store(data), reveal_every=every)
    monitor.perform(project, monitor.Settings(tuple(map(str, models)), source, plan or Plan(), **more), SILENT)
    return Store.all(project.path)[0]


@pytest.fixture
def short_rounds(monkeypatch):
    monkeypatch.setattr(feeds, "ROUND_ROWS", 37)
    monkeypatch.setattr(monitor, "_REPLAY_PAUSE", 0)


@pytest.mark.parametrize(
    ("horizon", "steps"), [(0, None), (5, None), (0, [Aggregate(seconds=30, step_seconds=10).to_dict()])]
)
def test_streamed_and_batch_predictions_agree(tmp_path, short_rounds, horizon, steps):
    data, model = changed(plant(900, seed=1), "steam", range(70, 80), None), model_file(tmp_path, horizon, steps)
    streamed = results.predictions(run(tmp_path, data, [model], Plan(correct=False)))
    whole = load_model(model).predict(data)
    assert streamed["at"].to_list() == whole["when"].to_list()
    for ours, theirs in {"value": "moisture", "low": "moisture_low", "outside": "outside"}.items():
        assert np.allclose(streamed[ours], whole[theirs], rtol=0, atol=1e-9)


def test_a_healthy_plant_raises_no_alarm(tmp_path):
    models = [model_file(tmp_path), model_file(tmp_path, 5)]
    assert not run(tmp_path, plant(3000, seed=2), models, Plan({"moisture": Limits(7, 17)})).alarms()


@pytest.mark.parametrize(
    ("tag", "value", "rule", "row"),
    [
        ("moisture", 20.0, "limits", 302),
        ("moisture", 20.0, "drift", 315),
        ("steam", 9.0, "outside", 304),
        ("feed", 0.5, "frozen", 330),
        ("feed", None, "silent", 309),
    ],
)
def test_each_fault_raises_its_alarm_once_after_its_delay_and_clears(tmp_path, short_rounds, tag, value, rule, row):
    data = changed(plant(seed=3), tag, range(300, 360), value)
    store = run(tmp_path, data, [model_file(tmp_path)], Plan({"moisture": Limits(high=17)}))
    [alarm] = [alarm for alarm in store.alarms() if alarm.rule == rule]
    assert alarm.raised == str(data["when"][row])
    assert alarm.cleared > str(data["when"][359])
    assert tag in str(alarm.message)


def test_the_forecast_warns_before_the_limit_is_left(tmp_path):
    store = run(tmp_path, plant(seed=4), [model_file(tmp_path, 5)], Plan({"moisture": Limits(high=13.5)}))
    first = {rule: min(a.raised for a in store.alarms() if a.rule == rule) for rule in ("forecast", "limits")}
    assert first["forecast"] < first["limits"]


def test_a_webhook_gets_each_event_once_and_in_order_despite_failures(tmp_path):
    data = changed(plant(seed=3), "feed", range(300, 360), 0.5)
    with webhook(failures=2) as (address, received):
        plan = Plan(rules={"drift": Rule(enabled=False)})
        store = run(tmp_path, data, [model_file(tmp_path)], plan, webhook=f"{address}/?token=hush", language="zh")
    assert [(each["rule"], each["event"]) for each in received] == [("frozen", "raised"), ("frozen", "cleared")]
    assert "数值" in received[0]["message"]
    assert not store.problems()
    assert not any(b"hush" in path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file())


def test_a_challenger_takes_over_after_a_real_change_and_can_be_rolled_back(tmp_path, monkeypatch, cli):
    monkeypatch.setattr(feeds, "ROUND_ROWS", 200)
    monkeypatch.setattr(monitor, "_REPLAY_PAUSE", 0)
    store = run(tmp_path, plant(1200, seed=5, gain=3), [model_file(tmp_path)], Plan(retrain_on_drift=True))
    assert [version.standing for version in store.versions(0)] == ["current", "retired"]
    errors = store.points(0, "moisture").group_by("version").agg((pl.col("plain") - pl.col("actual")).std())
    old, new = errors.sort("version")["plain"]
    assert new < old / 2
    assert cli("monitor", "model.zip", "--roll-back", "--out", tmp_path / "out")[0] == 0
    assert [version.standing for version in store.versions(0)] == ["withdrawn", "current"]


def test_a_challenger_that_learned_a_passing_upset_is_not_taken(tmp_path, monkeypatch):
    monkeypatch.setattr(feeds, "ROUND_ROWS", 250)
    monkeypatch.setattr(monitor, "_REPLAY_PAUSE", 0)
    data = joined(plant(500, seed=6, gain=3), plant(300, seed=7, first=500))
    store = run(tmp_path, data, [model_file(tmp_path)], Plan(retrain_batches=4))
    assert [version.standing for version in store.versions(0)] == ["lost", "current"]


def test_the_newest_batch_is_laid_over_the_band(tmp_path):
    made = execute(plant(1500), startup.Settings(("feed",), 8, conditions=(), learners=()))
    data = changed(plant(505), "feed", range(502, 505), 50.0)
    head = run(tmp_path, data, [model_file(tmp_path)], band=Band.from_result(made)).get("live")["head"]
    assert (head["batch"], head["left_at"], head["values"]) == ("B5", 2, data["feed"][500:].to_list())
    assert head["low"] == made.tables["reference"]["low"].to_list()


def test_limits_can_leave_out_the_head(tmp_path):
    data = changed(plant(seed=3), "moisture", [*range(300, 310), *range(400, 420)], 20.0)
    store = run(tmp_path, data, [model_file(tmp_path)], Plan({"moisture": Limits(high=17)}, head_rows=10))
    assert [alarm.raised for alarm in store.alarms() if alarm.rule == "limits"] == [str(data["when"][412])]


def test_sparse_lab_values_correct_the_gas_turbine(tmp_path, public_data):
    frame = pl.read_csv(public_data / "tasks" / "gas_turbine.csv")
    past, future = frame[: int(len(frame) * 0.8)], frame[int(len(frame) * 0.8) :]
    made = execute(Dataset.from_frame(past), compare.Settings(Task(("y",)), ("linear",)))
    (tmp_path / "model.zip").write_bytes(made.files["model.zip"])
    found = results.predictions(run(tmp_path, Dataset.from_frame(future), [tmp_path / "model.zip"], every=24))
    assert found["actual"].count() == len(future) // 24
    after, before = (((found[name] - future["y"]) ** 2).mean() ** 0.5 for name in ("value", "uncorrected"))
    assert after < 0.8 * before
    assert 0.85 <= future["y"].is_between(found["low"], found["high"]).mean() <= 0.95


def test_the_command_replays_a_file_and_does_not_repeat_its_alarms(tmp_path, cli):
    changed(plant(seed=3), "moisture", range(300, 304), 20.0).to_frame().write_csv(tmp_path / "day.csv")
    (tmp_path / "rules.toml").write_text("[drift]\nenabled = false\n[limits]\ndelay = 1", encoding="utf-8")
    command = ["monitor", model_file(tmp_path), tmp_path / "day.csv", "--out", tmp_path / "out"]
    code, out, _err = cli(*command, "--limit", "moisture=:17", "--rules", tmp_path / "rules.toml")
    assert (code, out) == (0, "2024-03-01 08:50:00\tlimits\t“moisture” is 20, above its limit of 17.\n")
    assert cli(*command, "--limit", "moisture=:17")[:2] == (0, "")
    assert [pl.read_csv(tmp_path / "out" / name).height for name in ("predictions.csv", "alarms.csv")] == [600, 1]
    assert "lacks stem" in cli(*command, "--afresh", "--limit", "stem=0:1")[2]
    assert "not below" in cli(*command, "--limit", "steam=2:1")[2]
