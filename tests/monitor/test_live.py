"""Following a real InfluxDB."""

import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl

from steadyline.export.modelfile import load_model
from steadyline.monitor import engine, feeds
from steadyline.monitor.plan import Plan
from steadyline.monitor.store import Store
from steadyline.sources.influx_query import Selection
from steadyline.sources.influx_read import read
from steadyline.sources.influx_write import write_dataset
from steadyline.workflow.monitor import retrain
from tests.monitor.plant import START, changed, model_file, plant
from tests.support.servers import PASSWORD, eventually, running_influx, webhook


def send(client, data, rows=slice(None), names=None):
    columns = tuple(c for c in data.columns if names is None or c.name in ("when", *names))
    part = replace(data, table=data.table[rows], columns=columns)
    write_dataset(client, part, "line", [name for name in ("batch", "signal") if name in part])


def following(client, folder):
    model = model_file(folder)
    feed = feeds.Live(client, Selection("line", start=START), ["steam", "feed"], ["moisture"], "when", "batch")
    store = Store.create(folder / "monitor" / "1", {"origin": feed.origin(), "models": [{}]}, [model.read_bytes()])
    return engine.Engine(store, feed, Plan(), retrain), load_model(model)


def catch_up(monitor):
    for _round in range(3):
        monitor.round()
    return monitor.store.points(0, "moisture")


@contextmanager
def monitor_process(connection, model, out, *options):
    server = ["--url", connection.url, "--user", "admin", "--database", connection.database, "--zone", connection.zone]
    command = ["monitor", model, "--out", out, "--measurement", "line", "--since", str(START), "--poll", "0.1"]
    environment = os.environ | {"STEADYLINE_INFLUX_PASSWORD": PASSWORD}
    process = subprocess.Popen([sys.executable, "-m", "steadyline", *command, *server, *options], env=environment)

    def until(condition):
        eventually(lambda: process.poll() is not None or (Store.all(out) and condition(Store.all(out)[0])))
        assert process.poll() is None

    try:
        yield until
    finally:
        process.kill()
        process.wait()


def test_a_kill_and_an_outage_lose_no_point_and_repeat_no_alarm(tmp_path):
    faults = [*range(190, 230), *range(390, 420), *range(500, 520)]  # the first two span the kill and the outage
    data, model, out = changed(plant(seed=8), "moisture", faults, 20.0), model_file(tmp_path), tmp_path / "out"

    def scored(n):
        return lambda store: store.points(0, "moisture").height == n and not store.undelivered()

    with running_influx() as server, webhook() as (address, received):
        client = server.new_database()
        options = ["--limit", "moisture=:17", "--write-to", "predicted", "--webhook", address]
        send(client, data, slice(200))
        with monitor_process(client.connection, model, out, *options) as until:
            until(scored(200))
        send(client, data, slice(200, 400))
        with monitor_process(client.connection, model, out, *options) as until:
            until(scored(400))
            server.stop()
            until(lambda store: store.get("problem"))
            server.start()
            send(client, data, slice(400, 600))
            until(lambda store: scored(600)(store) and store.get("written") == 600 and not store.problems())
        written = read(client, Selection("predicted"))
    [store] = Store.all(out)
    points = store.points(0, "moisture")
    assert points["time"].to_list() == data["when"].to_list() == written["time"].to_list()
    assert np.allclose(points["plain"], load_model(model).predict(data)["moisture"], rtol=0, atol=1e-9)
    assert np.array_equal(written["value"], points["value"])
    raised = sorted(alarm.raised for alarm in store.alarms() if alarm.rule == "limits")
    assert raised == [str(data["when"][row]) for row in (192, 392, 502)]
    assert [each["event"] for each in received if each["rule"] == "limits"] == ["raised", "cleared"] * 3
    assert not any(PASSWORD.encode() in path.read_bytes() for path in out.rglob("*") if path.is_file())


def test_late_lab_values_and_late_rows_are_found(influx, tmp_path):
    data = plant(300, seed=9)
    for rows in (slice(100), slice(110, 300)):
        send(influx, data, rows, ["batch", "steam", "feed"])
    monitor, _model = following(influx, tmp_path)
    assert catch_up(monitor).height == 290
    send(influx, data, slice(100, 110), ["batch", "steam", "feed"])
    lab = data.with_column("when", data.col("when") + timedelta(seconds=3))
    send(influx, lab.with_column("moisture", data.col("moisture") + 1), slice(20, 300, 10), ["moisture"])
    for _look in range(2):
        monitor.look_back()
    points = monitor.store.points(0, "moisture")
    assert points["time"].to_list() == data["when"].to_list()
    assert points["actual"][20::10].to_list() == (data["moisture"][20::10] + 1).to_list()
    assert 0.7 < monitor.watches[0].calibration("moisture").bias < 1.3


def test_a_measurement_with_one_series_for_each_tag_is_followed(influx, tmp_path):
    data = plant(100, seed=10)
    for name in data.tags:
        send(influx, data.with_column("signal", pl.lit(name)).with_column("v", data[name]), names=["signal", "v"])
    monitor, model = following(influx, tmp_path)
    assert np.allclose(catch_up(monitor)["plain"], model.predict(data)["moisture"])


def test_live_means_are_those_that_loading_gives_and_wait_until_they_are_whole(influx):
    send(influx, plant(100))
    selection = Selection("line", start=START, every_seconds=60)
    feed = feeds.Live(influx, selection, ["steam", "feed"], ["moisture"], "when", "batch")
    window = feed.window(feed.origin(), max(feed.newest(feed.origin()) for _poll in range(3)), 5)
    assert np.allclose(window["steam"], read(influx, selection)["steam"][:16])


def test_a_source_that_sends_nothing_raises_one_alarm_until_it_does(influx, tmp_path):
    data = plant(20)
    send(influx, data, slice(10))
    monitor, _model = following(influx, tmp_path)
    catch_up(monitor)
    monitor._heard -= 1000
    for _look in range(2):
        monitor.check_clock()
    assert [(alarm.rule, alarm.cleared) for alarm in monitor.store.alarms()] == [("silent", None)]
    send(influx, data)
    catch_up(monitor)
    assert monitor.store.alarm_counts()[:2] == (0, 1)
