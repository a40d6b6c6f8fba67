"""The T² and SPE watch, on planted faults and on a pump rig."""

from datetime import datetime

import numpy as np
import polars as pl
import pytest

from sample_data.signals import wander
from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.sources.files import read_files
from steadyline.workflow import execute
from steadyline.workflow.multivariate import Settings


def linked_tags(seed, rows=4000):
    """Eight tags that follow two slow hidden causes."""
    rng = np.random.default_rng(seed)
    angles = np.linspace(0, np.pi, 8, endpoint=False)
    causes = np.column_stack([wander(rng, rows, 0.9), wander(rng, rows, 0.9)])
    return causes @ [np.cos(angles), np.sin(angles)] + 0.15 * rng.normal(size=(rows, 8))


def watch(values, settings=None, **more):
    frame = pl.DataFrame(values, [f"tag {i}" for i in range(values.shape[1])]).with_columns(**more)
    return execute(Dataset.from_frame(frame), settings or Settings())


def test_normal_running_rarely_alarms():
    results = [watch(linked_tags(seed)) for seed in range(10)]
    assert np.mean([result.facts["share"] for result in results]) < 0.005
    assert sum(result.good for result in results) >= 9


@pytest.mark.parametrize("tag", [0, 3, 6])
def test_a_biased_sensor_is_named_although_it_stays_inside_its_own_range(tag):
    values = linked_tags(tag)
    values[3000:3200, tag] -= 1.2
    result = watch(values)
    gravest = result.tables["alarms"].row(0, named=True)
    assert gravest["tags"] == f"tag {tag} ↓" and abs(gravest["row"] - 3001) <= 12
    assert not result.good and f"tag {tag}" in str(result.verdict)


def test_a_change_of_brand_is_no_alarm_and_gaps_and_constants_are_told():
    values, later = linked_tags(1), np.arange(4000) >= 2000
    values[:, 2] += 20 * later
    values[5, 1] = np.nan
    result = watch(values, Settings(brand="brand"), brand=pl.Series(np.where(later, "B", "A")), frozen=pl.lit(0.1))
    assert result.facts["share"] < 0.02
    assert "frozen" in str(result.notes[0]) and "1 empty" in str(result.notes[1])


def test_too_little_to_learn_from_is_refused():
    with pytest.raises(SteadylineError, match="baseline has 12 rows"):
        watch(linked_tags(0, rows=40))
    with pytest.raises(SteadylineError, match="there are 1"):
        watch(linked_tags(0)[:, :1])


def test_the_pump_rig_alarms_while_its_valve_is_closed(public_data):
    result = execute(read_files([public_data / "raw" / "valve1_0.csv"]), Settings())
    during = result.tables["points"].filter(pl.col("row").is_between(574, 974))
    assert "anomaly" not in result.facts["tags"] and during["alarm"].mean() > 0.7
    assert result.tables["alarms"]["time"][0] > datetime(2020, 3, 9, 10, 22)
