"""Several runs set against each other. Each is given by its name."""

from collections.abc import Mapping
from functools import partial

import polars as pl

from steadyline.charts.predictions import error_bars
from steadyline.messages import _
from steadyline.report.compare import title_of
from steadyline.report.document import Block, Chart, Figures, Table, Text, sections, verdict
from steadyline.report.formats.outline import settings_rows
from steadyline.result import Result


def scores(runs: Mapping[str, Result]) -> list[Block]:
    """For each target that two or more of the runs predict, all their models in one ranking."""
    compared = {name: result for name, result in runs.items() if result.kind == "compare"}
    labels = {target: label for result in compared.values() for target, label in result.facts["labels"].items()}
    blocks: list[Block] = []
    for target, label in labels.items():
        sharing = {name: result for name, result in compared.items() if target in result.facts["labels"]}
        if len(sharing) > 1:
            blocks += _ranking(sharing, target, label)
    return blocks


def glance(result: Result) -> list[Block]:
    """A run's verdict, its first headline figures and its first chart."""
    blocks = [block for section in sections(result) for block in section.blocks]
    figures = [block for block in blocks if isinstance(block, Figures)][:1]
    listed = [pl.DataFrame({_("Measure"): list(f.values), _("Value"): list(f.values.values())}) for f in figures]
    return [
        verdict(result),
        *(Table("", frame) for frame in listed),
        *[block for block in blocks if isinstance(block, Chart)][:1],
    ]


def differences(runs: Mapping[str, Result]) -> list[Block]:
    """The settings and data on which runs of one kind differ."""
    if len({result.kind for result in runs.values()}) > 1:
        return []
    found = {}
    for name, result in runs.items():
        data = {key: result.data.get(key) for key in ("title", "rows", "columns", "fingerprint")}
        steps = result.data.get("recipe", {}).get("steps")
        found[name] = dict(settings_rows(result.settings | {"data": data | {"steps": steps}}))
    keys = dict.fromkeys(key for rows in found.values() for key in rows)
    differing = [key for key in keys if len({rows.get(key) for rows in found.values()}) > 1]
    if not differing:
        return [Text(_("These runs have the same data and settings."), "note")]
    columns = {name: [rows.get(key, "") for key in differing] for name, rows in found.items()}
    return [Table(_("Where their settings differ"), pl.DataFrame({_("Setting"): differing} | columns))]


def _ranking(runs: Mapping[str, Result], target: str, label: str) -> list[Block]:
    boards = []
    for number, (name, result) in enumerate(runs.items()):
        board = result.tables["leaderboard"].filter(target=target)
        board = board.filter((pl.col("standing") != "baseline") | (pl.col("model") == board["baseline"][0]))
        titles = pl.Series([title_of(result, model) for model in board["model"]])
        measures = pl.col("rmse", "mae", "mape", "r2").round_sig_figs(4)
        boards.append(board.select(measures, "standing", run=pl.lit(name), number=number + 1, title=titles))
    ranked = pl.concat(boards).sort("rmse", maintain_order=True)
    names = [f"{title} ({number})" for title, number in ranked.select("title", "number").rows()]
    axis = _("Test RMSE of {name}; lower is better", name=label)
    bars = partial(error_bars, names, ranked["rmse"].to_list(), ranked["standing"].to_list(), axis)
    labels = {"run": _("Run"), "title": _("Model"), "rmse": "RMSE", "mae": "MAE", "mape": "MAPE (%)", "r2": "R²"}
    if len({_test_rows(result, target) for result in runs.values()}) > 1:
        fairness = Text(
            _("These runs were scored on different rows or horizons, so a lower error may only mean an easier test."),
            "warning",
        )
    else:
        fairness = Text(_("These runs were scored on the same test rows."), "note")
    caption = _("The number in brackets is the run's. Dark bars are recommended models, and grey bars baselines.")
    return [fairness, Chart(target, bars, caption), Table("", ranked, labels)]


def _test_rows(result: Result, target: str) -> tuple[object, ...]:
    """Equal for two runs only if they were asked the same questions."""
    sample = result.tables["sample"].filter(target=target, model=result.facts["recommended"])
    return result.settings["task"]["horizon"], *result.facts["split"][-1].values(), *sample["actual"]
