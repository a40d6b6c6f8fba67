"""Planning ahead with a finished balance."""

import polars as pl
import streamlit as st

from steadyline.balance.planning import Planner
from steadyline.charts.balance import decimals_for, plan_chart
from steadyline.messages import _
from steadyline.project import Run
from steadyline.report.document import Block, Chart, Figures, Table, Text
from steadyline.ui.results import show_blocks


def plan_ahead(run: Run) -> None:
    result = run.load()
    brands = result.facts["planned"]
    if not brands:
        st.info(_("Too few batches have passed every stage to plan from."), icon=":material/info:")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        brand = st.selectbox(_("Brand"), brands, width=200, key=f"plan.brand.{run.id}") if any(brands) else ""
        planner = Planner.of(result, brand)
        least, usual, most = planner.feeds_seen
        ways = {"feed": _("From a feed weight"), "output": _("From a wanted output")}
        way = st.segmented_control(
            _("Plan"), list(ways), default="feed", required=True, format_func=ways.__getitem__, key="plan.way"
        )
        label = _("Feed (kg)") if way == "feed" else _("Wanted output (kg)")
        start = usual if way == "feed" else planner.outputs(usual)["value"][-1]
        weight = st.number_input(
            label,
            0.001,
            None,
            float(f"{start:.3g}"),
            float(f"{start / 100:.1g}"),
            "%g",
            width=200,
            key=f"plan.weight.{run.id}.{brand}.{way}",
        )
    feed = weight if way == "feed" else planner.feed_for(weight)
    places = decimals_for(feed)
    plan = planner.outputs(feed).with_columns(pl.col(pl.Float64).round(places))
    last = plan.row(-1, named=True)
    figures = {
        _("Feed"): f"{feed:,.{places}f} kg",
        _("Final output"): f"{last['value']:,.{places}f} kg",
        _("90 % range"): f"{last['low']:,.{places - 1}f} – {last['high']:,.{places - 1}f} kg",
    }
    if way == "output":
        figures[_("Feed to be 95 % sure")] = f"{planner.feed_for(weight, 0.95):,.{places}f} kg"
    blocks: list[Block] = [Figures(figures)]
    if not least <= feed <= most:
        outside = _(
            "Past feeds were {least:,.0f} to {most:,.0f} kg. This plan assumes the same yields.", least=least, most=most
        )
        blocks.append(Text(outside, "warning"))
    labels = {"stage": _("Stage"), "value": _("Output (kg)"), "low": _("Low"), "high": _("High")}
    caption = _("The bars are 90 % ranges for an ordinary batch whose moistures are not yet known.")
    show_blocks([*blocks, Chart("", lambda: plan_chart(plan), caption), Table("", plan, labels)])
