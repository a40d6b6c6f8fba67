"""A monitor's log as tables for people."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from steadyline.monitor.store import KEPT_POINTS, Store


def trend(store: Store, slot: int, target: str, last: int = KEPT_POINTS) -> pl.DataFrame:
    """A target's points with `low` and `high`. `at` is the row's time or number, and `due` that of what it predicts."""
    model = store.get("about")["models"][slot]
    points = store.points(slot, target, last)
    at = pl.col("time" if points["time"].count() else "key")
    value, width = pl.col("value"), pl.col("width")
    points = points.with_columns(at=at, low=value - width, high=value + width)
    return points.with_columns(due=pl.col("at") + ahead(points, model, model["horizon"]))


def ahead(points: pl.DataFrame, model: Mapping[str, Any], steps: int | pl.Expr) -> pl.Expr:
    """What to add to `at` to go `steps` rows on."""
    rows = pl.lit(steps) if isinstance(steps, int) else steps
    if points["at"].dtype != pl.Datetime:
        return rows
    return pl.duration(microseconds=rows.cast(pl.Int64) * round((model["step_seconds"] or 0) * 1e6), time_unit="us")


def predictions(store: Store) -> pl.DataFrame:
    """Every point that is kept, model by model."""
    parts = [
        trend(store, slot, target).select(
            "target",
            horizon=pl.lit(model["horizon"]),
            **{name: name for name in ("at", "due", "actual", "value", "low", "high", "outside", "version")},
            uncorrected="plain",
        )
        for slot, model in enumerate(store.get("about")["models"])
        for target in model["targets"]
    ]
    return pl.concat([part for part in parts if part.height] or parts[:1])


def alarm_log(store: Store, most: int = -1) -> pl.DataFrame:
    """In the reader's language."""
    rows = [(a.id, a.raised, a.rule, a.tag, str(a.message), a.cleared, a.acknowledged) for a in store.alarms(most)]
    names = ("raised", "rule", "tag", "message", "cleared", "acknowledged")
    return pl.DataFrame(rows, {"id": pl.Int64} | dict.fromkeys(names, pl.String), orient="row")
