"""First guesses for a step's settings. The user sees each before it is applied."""

import re

import numpy as np

from steadyline.dataset import Dataset, Floats
from steadyline.explore.memo import remembered
from steadyline.prepare.grid import intervals
from steadyline.prepare.phases import batch_or_stretch_firsts, positions
from steadyline.prepare.step import changes

_ROUND_SECONDS = np.array([0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 20, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 86400])
_FLOW = re.compile(r"flow|feed|throughput|流量|进料|来料|秤|(?<![a-z])[FW](?:IC|I|T)[-_. ]?\d", re.IGNORECASE)
_SPARSE_STEPS = 10
_SAMPLE = 10_000


@remembered
def sample(data: Dataset, name: str) -> Floats:
    """Some thousands of a tag's readings, spread over the whole table."""
    readings = data[name].drop_nulls()
    return readings.gather_every(len(readings) // _SAMPLE + 1).to_numpy().astype(np.float64)


@remembered
def usual_intervals(data: Dataset) -> dict[str, float]:
    """The usual seconds between each tag's readings, for the tags that have several."""
    found = {}
    for name in data.tags:
        if not data[name].has_nulls() and data.step_seconds:
            found[name] = data.step_seconds
        elif len(gaps := intervals(data, name)):
            found[name] = float(np.median(gaps)) / 1e6
    return found


def grid_seconds(data: Dataset) -> float:
    """The typical tag's interval, as a round figure where one is near."""
    usual = sorted(usual_intervals(data).values()) or [1.0]
    typical = usual[(len(usual) - 1) // 2]
    nearest = float(_ROUND_SECONDS[np.abs(np.log(_ROUND_SECONDS / typical)).argmin()])
    return nearest if abs(nearest / typical - 1) < 0.3 else max(float(f"{typical:.3g}"), 0.001)


def sparse_tags(data: Dataset, seconds: float) -> list[str]:
    """Targets, and tags read so seldom that they look like lab results. A set-point holds however seldom it is read."""
    rare = {name for name, usual in usual_intervals(data).items() if usual > _SPARSE_STEPS * seconds}
    targets, settings = data.with_role("target"), data.with_role("adjustable")
    return [name for name in data.tags if name in targets or (name in rare and name not in settings)]


def running_level(data: Dataset, name: str) -> float:
    """A tenth of a tag's high level: above it the line runs."""
    values = sample(data, name)
    return float(f"{np.quantile(values, 0.9) / 10:.2g}") if len(values) else 0.0


@remembered
def flow_tag(data: Dataset) -> tuple[str, float] | None:
    """A tag named like a flow that now and then stays near zero, and the share of its readings that do.

    Of several, the one that stops least: a dosing flow also stops while the line runs.
    """
    found = []
    for name in filter(_FLOW.search, data.tags):
        values, level = sample(data, name), running_level(data, name)
        if level <= 0 or data.column(name).role in ("target", "ignored"):
            continue
        still = float(np.mean(np.abs(values) <= level))
        if 0.005 < still < 0.8 and np.mean(values > 5 * level) > 0.85 * (1 - still):
            stopped = (data[name].drop_nulls() <= level).to_numpy()
            if stopped.sum() >= 3 * (changes(stopped) & stopped).sum():
                found.append((name, still))
    return min(found, key=lambda flow: flow[1], default=None)


@remembered
def head_and_tail(data: Dataset, name: str) -> tuple[float, float]:
    """How long a typical batch takes to bring `name` into its steady band, and how long before its end it leaves it.

    In seconds, or in rows where there is no time.
    """
    firsts, values = batch_or_stretch_firsts(data, None), data.numbers(name)
    since, until = positions(data, firsts, data.time is not None)
    found = []
    for rows in np.split(np.arange(len(data)), np.flatnonzero(firsts)[1:])[:200]:
        rows = rows[~np.isnan(values[rows])]
        if len(rows) >= 12:
            middle = values[rows[len(rows) // 4 : -len(rows) // 4]]
            inside = np.abs(values[rows] - np.median(middle)) <= 3 * middle.std()
            settled = np.flatnonzero(np.convolve(inside, np.ones(5), "valid") == 5)  # an overshoot passes through
            if len(settled):
                found.append((since[rows[settled[0]]], until[rows[settled[-1] + 4]]))
    head, tail = np.quantile(found, 0.75, axis=0, method="higher") if found else (0.0, 0.0)
    return float(head), float(tail)
