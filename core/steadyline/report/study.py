"""The study of how many inputs a model needs."""

import polars as pl

from steadyline.charts.rank import error_by_set
from steadyline.messages import _
from steadyline.report import rank
from steadyline.report.document import Block, Chart, Section, Table
from steadyline.result import Result


def sections(result: Result) -> list[Section]:
    return [
        Section(_("Error by number of inputs"), blocks(result)),
        Section(_("All inputs"), [rank.table(rank.remarked(result))]),
    ]


def blocks(result: Result) -> list[Block]:
    label = pl.format("{}: + {}", "k", "added").fill_null(_("None: the mean"))
    sets = result.tables["sets"].with_columns(label=label)
    caption = _("The ring marks the choice: the smallest set that ties with the best on the validation rows.")
    labels = {"label": _("Inputs"), "validation_rmse": _("Validation RMSE")}
    labels |= {"rmse": _("Test RMSE"), "mae": _("Test MAE"), "r2": _("Test R²")}
    return [
        Chart("", lambda: error_by_set(sets, len(result.facts["chosen"]), rank.error_title(result)), caption),
        Table("", sets, labels),
    ]
