"""The process network: its graph, each key parameter's influences, its test and its edges."""

from functools import partial

import polars as pl

from steadyline.charts import network as charts
from steadyline.messages import _
from steadyline.report.document import Block, Chart, Section, Table, Text
from steadyline.result import Result

_MOST_KEYS = 12


def sections(result: Result) -> list[Section]:
    nodes, edges = result.tables["nodes"], result.tables["edges"]
    keys = nodes.filter(pl.col("role") == "target")["name"].head(_MOST_KEYS)
    found = [Section(_("Network"), [Chart("", partial(charts.graph, nodes, edges), legend())])]
    if len(keys):
        found.append(Section(_("Key parameters"), [_terms(), *(block for key in keys for block in _key(result, key))]))
    if "deviations" in result.tables:
        found.append(Section(_("Test"), _test(result)))
    return [*found, Section(_("All links"), [_terms(), _edges("", edges, {"from": _("Cause"), "to": _("Effect")})])]


def legend() -> str:
    return _("A thicker line is a larger effect. A paler line came up in fewer resamples of the rows.")


def _terms() -> Text:
    told = _(
        "Effect of one unit: how far the effect moves when the cause rises by 1, each in its own unit. "
        "Standardised weight: the same in standard deviations, so that causes can be compared. "
        "Strength: how often the link was found again in resamples of the rows."
    )
    return Text(told, "note")


def influences(result: Result, name: str) -> list[Block]:
    """What acts on one tag."""
    edges = result.tables["edges"].filter(pl.col("to") == name)
    if edges.is_empty():
        return [Text(_("Nothing in the network acts on “{name}”.", name=name))]
    explained = dict(result.tables["nodes"]["name", "explained"].rows())[name]
    said = [_("Together these explain {share:.0f} % of its variation.", share=explained)]
    if earlier := edges.filter("earlier_stage")["share"].sum():
        said.append(_("{share:.0f} % of the influence comes from the stages before.", share=earlier))
    if unsure := edges.filter(~pl.col("directed"))["from"].to_list():
        said.append(_("The link with {names} may run the other way.", names=unsure))
    return [Chart(_("What acts on “{name}”", name=name), partial(charts.shares, edges), " ".join(said))]


def _key(result: Result, name: str) -> list[Block]:
    edges = result.tables["edges"].filter(pl.col("to") == name)
    return [*influences(result, name), *([_edges("", edges, {"from": _("Cause")})] if len(edges) else [])]


def _edges(title: str, edges: pl.DataFrame, ends: dict[str, str]) -> Table:
    shown = edges.with_columns(
        pl.col("directed").replace_strict({True: _("known"), False: _("open")}),
        pl.col("coefficient").round_sig_figs(3),
        pl.col("share").round(1),
        pl.col("standardised").round(2),
        (pl.col("strength") * 100).round(),
    )
    labels = {
        "coefficient": _("Effect of one unit"),
        "standardised": _("Standardised weight"),
        "share": _("Share (%)"),
        "strength": _("Strength (%)"),
        "directed": _("Direction"),
    }
    return Table(title, shown, ends | labels)


def _test(result: Result) -> list[Block]:
    table, traces = result.tables["deviations"], result.tables["traces"]
    labels = {"key": _("Key parameter")} | {key: f"{name} (%)" for key, name in charts.predictors().items()}
    return [
        Text(str(result.facts["test"])),
        Chart(_("How far off each prediction is"), partial(charts.deviations, table)),
        Table("", table.with_columns(pl.col(*charts.predictors()).round(2)), labels),
        *(
            Chart(key, partial(charts.trace, traces.filter(pl.col("key") == key), result.facts["labels"][key]))
            for key in table["key"].head(_MOST_KEYS)
        ),
    ]
