"""The swarm comparison: errors over seeds, convergence, predictions and the hidden size."""

from functools import partial

import polars as pl

from steadyline.charts import predictions, tuning
from steadyline.charts.curves import curves
from steadyline.messages import _
from steadyline.report.compare import title_of
from steadyline.report.document import Block, Chart, Section, Table
from steadyline.result import Result


def sections(result: Result) -> list[Section]:
    facts = result.facts
    titles = {name: title_of(result, name) for name in facts["titles"]}
    lines = {titles[name]: points for name, points in facts["curves"].items()}
    convergence = Chart(
        _("The search for starting weights"),
        partial(curves, lines, _("Networks evaluated"), _("Training MSE (standardised)"), log=True),
        _("The median over the seeds, before back-propagation. A better start need not end in a better network."),
    )
    found = [
        Section(_("Test errors"), [block for name in facts["labels"] for block in _errors(result, titles, name)]),
        Section(_("Convergence"), [convergence]),
        Section(_("Predictions"), [block for name in facts["labels"] for block in _fit(result, titles, name)]),
    ]
    if facts["sizes"]:
        sizes, errors = [str(size) for size, _error in facts["sizes"]], [error for _size, error in facts["sizes"]]
        x, y = _("Hidden units"), _("Validation MSE (standardised)")
        used = _("Every method used {n} hidden units.", n=facts["units"])
        chart = Chart("", partial(tuning.by_value, sizes, errors, x, y), used)
        found.append(Section(_("Hidden size"), [chart, Table("", pl.DataFrame({x: sizes, y: errors}))]))
    return found


def _errors(result: Result, titles: dict[str, str], target: str) -> list[Block]:
    scores = result.tables["scores"].filter(pl.col("target") == target)
    scores = scores.with_columns(method=pl.col("model").replace(titles))
    summary = scores.group_by("method", maintain_order=True).agg(
        pl.col("mse", "rmse", "mape").mean(),
        pl.col("seconds").median().round(1),
        mse_sd=pl.col("mse").std(),
        mape_sd=pl.col("mape").std(),
    )
    labels = {"method": _("Method"), "rmse": "RMSE", "mse": "MSE", "mse_sd": _("SD of MSE"), "mape": "MAPE (%)"}
    labels |= {"mape_sd": _("SD of MAPE"), "seconds": _("Seconds")}
    label, seeded = result.facts["labels"][target], scores.drop_nulls("seed").select("method", error="rmse")
    caption = _("A dot for each seed, and a bar at their mean. Where the dots overlap, the methods tie.")
    return [
        Chart(label, partial(tuning.by_method, seeded, _("Test RMSE of {name}", name=label)), caption),
        Table("", summary.with_columns(pl.col(pl.Float64).round_sig_figs(3)), labels),
    ]


def _fit(result: Result, titles: dict[str, str], target: str) -> list[Block]:
    label, swarm = result.facts["labels"][target], result.facts["swarm"]
    rows = result.tables["predictions"].filter(pl.col("target") == target)
    misses = {
        titles[name]: rows.filter(model=name).select("row", pl.col("predicted") - pl.col("actual")).rows()
        for name in ("bp", swarm)
    }
    return [
        Chart(f"{label} · {titles[swarm]}", partial(predictions.parity, rows.filter(model=swarm), label)),
        Chart("", partial(curves, misses, _("Test row"), _("Predicted minus actual"))),
    ]
