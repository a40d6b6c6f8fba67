"""The predictions for a new file."""

import math
from functools import partial

import polars as pl

from steadyline.charts.predictions import over_time
from steadyline.messages import _
from steadyline.report.document import Block, Chart, Figures, Section, Table, Text
from steadyline.result import Result


def _places(error: float) -> int:
    """The decimals that give an error three digits."""
    return min(max(2 - math.floor(math.log10(error)), 0), 9) if 0 < error < math.inf else 3


def sections(result: Result) -> list[Section]:
    facts, preview = result.facts, result.tables["preview"]
    blocks: list[Block] = []
    for target, label in facts["labels"].items():
        trace = result.tables["trace"].filter(target=target).with_columns(model=pl.lit(""))
        blocks.append(Chart(target, partial(over_time, trace, label), _("The band is the 90 % range.")))
        if check := facts["checks"].get(target):
            figures = {
                _("Typical error (RMSE)"): f"{check['rmse']:.4g}",
                _("Average error"): f"{check['bias']:+z.{_places(check['rmse'])}f}",
                _("Readings inside the range"): f"{check['coverage']:.0%}",
            }
            blocks.append(Figures(figures))
    if facts["checks"]:
        blocks.append(Text(_("If the model learned from these same rows, these figures flatter it."), "note"))
    if ahead := facts["horizon"]:
        text = _(
            "The chart draws each forecast at the time it predicts. In the table it stands {n} rows earlier.", n=ahead
        )
        blocks.append(Text(text, "note"))
    table = Table(_("The first rows"), preview, dict(zip(preview.columns, facts["columns"], strict=True)))
    return [Section(_("Chart"), blocks), Section(_("Table"), [table])]
