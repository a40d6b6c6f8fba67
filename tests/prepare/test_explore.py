import numpy as np
import pytest

from sample_data.simulator import plant
from steadyline.charts.explore_traces import trace
from steadyline.explore import guess, views
from steadyline.explore.health import findings
from steadyline.prepare.replay import add
from tests.support.tables import timed


def cured(data, finding):
    for step in finding.steps:
        data = add(data, step).data
    return data


def test_one_spike_in_480000_rows_is_drawn():
    data = plant(480_000, 1, drivers=1).dataset()
    data = data.with_column("y", data["y"].clone().scatter(123_457, 99.0))
    line = trace(data, "y")
    assert line.height < 1500
    assert line["y"].max() == 99
    moment = views.clock(data)[123_457]
    assert trace(data, "y", (moment - 50_000, moment + 50_000)).height == 11


def test_the_line_is_lifted_over_a_stop():
    assert trace(timed([0, 10, 20, 5000, 5010], x=range(5)), "x")["part"].to_list() == [0, 0, 0, 1, 1]


def test_healthy_data_has_no_findings():
    assert findings(plant(5000, 10).dataset()) == []


def test_each_planted_fault_is_found_worst_first_and_cured_by_its_steps():
    flow, gappy, spiky, stuck = np.random.default_rng(1).normal(100, 1, (4, 2000))
    flow[500:900], gappy[::100], spiky[1234], stuck[1000:1200] = 0, np.nan, 115, 100.5
    data = timed(flow=flow, gappy=gappy, spiky=spiky, stuck=stuck, dead=[1.0] * 2000)
    found = findings(data)
    assert [finding.kind for finding in found] == ["stops", "frozen", "constant", "gaps", "spikes"]
    for finding in found:
        assert finding.kind not in [left.kind for left in findings(cured(data, finding)) if left.cure]


def test_a_long_export_is_offered_a_grid_at_its_tags_own_rate():
    seconds = [60 * minute + offset for minute in range(50) for offset in (1, 2, 3)]
    columns = {name: [i if i % 3 == k else None for i in range(150)] for k, name in enumerate("abc")}
    data = timed(seconds, **columns)
    grid = cured(data, findings(data)[0])
    assert (len(grid), grid.step_seconds) == (50, 60)
    assert grid.to_frame().null_count().row(0) == (0, 0, 0, 0)


def test_head_and_tail_are_proposed_from_the_signal():
    shape = np.r_[np.linspace(0, 9, 10), np.full(85, 10.0), np.linspace(9, 0, 5)]
    x = np.tile(shape, 4) + np.random.default_rng(0).normal(0, 0.05, 400)
    assert guess.head_and_tail(timed(x=x, lot=np.repeat(range(4), 100), batch="lot"), "x") == (100, 50)


def test_correlations_use_the_rows_that_both_tags_have():
    a, b = np.random.default_rng(0).normal(size=(2, 200))
    b += a
    data = timed(a=a + 1e9, b=np.where(np.arange(200) % 2, b, np.nan), flat=np.ones(200))
    r = views.correlations(data, ("a", "b", "flat"))
    assert r[0, 1] == pytest.approx(np.corrcoef(a[1::2], b[1::2])[0, 1], abs=1e-6)
    assert np.isnan(r[0, 2])


def test_a_histogram_counts_every_reading_once():
    histogram = views.histogram(timed(x=[1, 1, 2, None, 3], brand=list("AABBB")), "x", "brand")
    assert histogram.bars.select("group", "low", "rows").rows() == [("A", 0.5, 2), ("B", 1.5, 1), ("B", 2.5, 1)]
