"""The monitor's dashboard. It only reads the log, so it shows the same whether or not the monitor is running."""

import math
from typing import Any

import polars as pl
import streamlit as st

from steadyline.charts import monitor as charts
from steadyline.dataset import Column
from steadyline.messages import _, duration
from steadyline.monitor import results
from steadyline.monitor.store import Standing, Store
from steadyline.report.document import Table
from steadyline.sources.writing import csv_bytes
from steadyline.ui import session
from steadyline.ui.tables import show_table
from steadyline.ui.text import md

_SHOWN_ROWS = 200
_LISTED_ALARMS = 3
_LOG_ROWS = 500


def status(store: Store, running: bool) -> str:
    about = store.get("about")
    told = [] if running else [_("The monitor is not running.")]
    if about["last"] is None:
        told += [_("Following “{name}”.", name=about["title"]) if running else _("Started again, it catches up.")]
        newest = store.points(0, next(iter(about["models"][0]["targets"])), 1)["time"]
        told += [_("The latest row is from {time}.", time=f"{time:%Y-%m-%d %H:%M:%S}") for time in newest]
    else:
        done = store.get("state", {"key": about["origin"]})["key"] - about["origin"]
        told += [_("Replay: {done:,} of {rows:,} rows.", done=done, rows=about["last"] - about["origin"])]
        if about["origin"]:
            told += [_("The model has learned from these rows, so its errors look smaller than they will be.")]
    return " ".join(told)


def dashboard(store: Store) -> None:
    about, live = store.get("about"), store.get("live", {"trends": {}, "ahead": {}})
    for problem in store.problems():
        st.warning(md(problem), icon=":material/cloud_off:")
    units = {name: unit for model in about["models"] for name, unit in model["targets"].items()}
    left, right = st.columns([2, 1], gap="medium")
    with left:
        target = st.selectbox(_("Target"), list(units), key="monitor.target") if len(units) > 1 else next(iter(units))
        _target(store, about, live, Column("", target, units[target]))
    with right:
        _alarms(store)
        if head := live.get("head"):
            _head(head)
    log, values, versions = st.tabs([_("Alarm log"), _("Live values"), _("Models in use")])
    with log:
        _log(store)
    with values:
        _values(store, live)
    with versions:
        _versions(store, about)


def _target(store: Store, about: dict[str, Any], live: dict[str, Any], target: Column) -> None:
    models = {slot: model for slot, model in enumerate(about["models"]) if target.name in model["targets"]}
    trends = {slot: found for slot in models if (found := results.trend(store, slot, target.name, _SHOWN_ROWS)).height}
    if not trends:
        st.info(_("Waiting for the first rows."), icon=":material/hourglass:")
        return
    measured = next(iter(trends.values())).select("at", value="actual")
    estimates = {}
    with st.container(horizontal=True):
        known = measured.drop_nulls()
        st.metric(md(_("Measured: {name}", name=target.label)), f"{known['value'][-1]:.5g}" if known.height else "–")
        for slot, trend in trends.items():
            model, newest = models[slot], trend.row(-1, named=True)
            name = model_name(model)
            estimates[name] = trend.select("value", "low", "high", at="due")
            if fan := live["ahead"].get(f"{target.name} +{model['horizon']}"):
                estimates[name] = _with_fan(trend, model, fan)
            meaning = _("The range holds the true value {level:.0%} of the time.", level=model["level"])
            st.metric(md(name), _with_range(newest["value"], newest["width"]), help=meaning)
    limits = store.get("plan", {"limits": {}})["limits"].get(target.name, {})
    lines = [limit for limit in limits.values() if limit is not None]
    st.altair_chart(charts.live(measured, estimates, lines, target.label), width="stretch")


def _with_range(value: float, width: float) -> str:
    digits = min(max(1 - math.floor(math.log10(width)), 0), 6) if width > 0 else 3
    return f"{value:.{digits}f} ± {width:.{digits}f}"


def model_name(model: dict[str, Any]) -> str:
    if not model["horizon"]:
        return _("Soft sensor")
    if model["step_seconds"]:
        return _("Forecast, {time} ahead", time=duration(model["horizon"] * model["step_seconds"]))
    return _("Forecast, {n} rows ahead", n=model["horizon"])


def _with_fan(trend: pl.DataFrame, model: dict[str, Any], fan: list[list[float]]) -> pl.DataFrame:
    """Earlier forecasts at the times that they predicted, and from now on the newest one."""
    now, value, width = trend["at"][-1], pl.col("value"), pl.col("width")
    steps = pl.DataFrame(fan, {"step": pl.Int64, "value": pl.Float64, "width": pl.Float64}, orient="row")
    at = (pl.lit(now) + results.ahead(trend, model, pl.col("step"))).cast(trend["at"].dtype)
    past = trend.filter(pl.col("due") <= now).select("value", "low", "high", at="due")
    return pl.concat([past, steps.select(value, low=value - width, high=value + width, at=at)])


def _head(head: dict[str, Any]) -> None:
    st.markdown(f"##### {md(_('Start-up of batch {batch}', batch=head['batch']))}", anchors=False)
    st.altair_chart(charts.head(head), width="stretch")
    if head["left_at"] is not None:
        st.caption(_("It left the band at step {n}.", n=head["left_at"]))


def _alarms(store: Store) -> None:
    standing, unseen, newest = store.alarm_counts()
    if not standing:
        st.success(_("No active alarm."), icon=":material/check_circle:")
    for alarm in store.alarms(min(standing, _LISTED_ALARMS)):
        show = st.warning if alarm.acknowledged else st.error
        show(f"{md(alarm.message)}  \n:small[{md(alarm.raised)}]", icon=":material/notifications_active:")
    if standing > _LISTED_ALARMS:
        st.caption(_("{n:,} more are in the log.", n=standing - _LISTED_ALARMS))
    if unseen:
        label = _("Acknowledge all ({n:,})", n=unseen)
        st.button(label, icon=":material/done_all:", on_click=store.acknowledge, args=(1, newest), key="monitor.seen")


def _log(store: Store) -> None:
    log = results.alarm_log(store, _LOG_ROWS)
    if log.is_empty():
        st.caption(_("No alarm so far."))
    else:
        labels = {
            "id": _("No."),
            "raised": _("Raised"),
            "message": _("Alarm"),
            "cleared": _("Cleared"),
            "acknowledged": _("Acknowledged"),
        }
        wide = {labels[key]: st.column_config.Column(width=150) for key in ("raised", "cleared", "acknowledged")}
        st.dataframe(Table("", log, labels).labelled(), hide_index=True, column_config=wide, placeholder="")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if waiting := log.filter(pl.col("acknowledged").is_null())["id"].to_list():
            one = st.selectbox(_("Alarm No."), waiting, None, placeholder="", width=140, key="monitor.alarm")
            st.button(_("Acknowledge"), disabled=one is None, on_click=store.acknowledge, args=(one, one))
        for label, table, name in (
            (_("Download the alarm log"), results.alarm_log, "alarms.csv"),
            (_("Download the predictions"), results.predictions, "predictions.csv"),
        ):
            content = session.localised(lambda table=table: csv_bytes(table(store)))
            st.download_button(label, content, name, icon=":material/download:", on_click="ignore")


def _values(store: Store, live: dict[str, Any]) -> None:
    limits = store.get("plan", {"limits": {}})["limits"]
    rows = [
        (tag, values[-1] if values else None, *map(limits.get(tag, {}).get, ("low", "high")), values)
        for tag, values in live["trends"].items()
    ]
    numbers = {"now": _("Latest"), "low": _("Lower limit"), "high": _("Upper limit")}
    schema: dict[str, Any] = {"tag": pl.String, **dict.fromkeys(numbers, pl.Float64), "trend": pl.List(pl.Float64)}
    columns = {key: st.column_config.NumberColumn(label, format="%.6g") for key, label in numbers.items()}
    columns |= {"tag": st.column_config.TextColumn(_("Tag")), "trend": st.column_config.LineChartColumn(_("Trend"))}
    st.dataframe(pl.DataFrame(rows, schema, orient="row"), hide_index=True, column_config=columns, placeholder="")


def _versions(store: Store, about: dict[str, Any]) -> None:
    standings: dict[Standing, str] = {
        "current": _("In use"),
        "retired": _("Replaced"),
        "trial": _("On trial"),
        "lost": _("Not taken"),
        "withdrawn": _("Rolled back"),
    }
    for slot, model in enumerate(about["models"]):
        versions = store.versions(slot)
        rows = [(v.id, v.made, standings[v.standing], str(v.note)) for v in versions]
        st.markdown(f"**{md(model_name(model))}** · {md(', '.join(model['targets']))}")
        show_table(pl.DataFrame(rows, [_("No."), _("Made"), _("Standing"), _("Why")], orient="row"))
        with st.container(horizontal=True):
            path = store.model_file(next(v.id for v in versions if v.standing == "current"))
            st.download_button(_("Download model"), path.read_bytes, "model.zip", on_click="ignore", key=f"zip.{slot}")
            if any(version.standing == "retired" for version in versions):
                st.button(
                    _("Roll back"), icon=":material/undo:", on_click=store.roll_back, args=(slot,), key=f"undo.{slot}"
                )
