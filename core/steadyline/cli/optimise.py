"""`steadyline optimise`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from steadyline.cli._input import DayFirst, File, write_table
from steadyline.cli._pairs import edge, interval, number, pairs
from steadyline.cli._terminal import print_json, print_table, tell
from steadyline.cli._work import AsJson
from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.optimise.question import Aim, Setting

Many = list[str] | None


def command(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model.zip from compare or network.")],
    file: File,
    aim: Annotated[list[str], typer.Option(metavar="Y=V", help="A target, or limits as Y=LOW..HIGH; may repeat.")],
    adjust: Annotated[list[str], typer.Option(help="A tag that may be moved; may repeat.")],
    bounds: Annotated[Many, typer.Option(metavar="C=LOW..HIGH", help="Either end may be left out.")] = None,
    max_move: Annotated[Many, typer.Option(metavar="C=D", help="The largest move of a setting.")] = None,
    sign: Annotated[
        Many,
        typer.Option(metavar="C=+", help="Raising C raises (+) or lowers (-) the first aim; C->Y=+ names the aim."),
    ] = None,
    today: Annotated[Many, typer.Option(metavar="C=V", help="A condition that differs from the last row's.")] = None,
    out: Annotated[Path | None, typer.Option(help="A folder for the set-point sheet.")] = None,
    day_first: DayFirst = None,
    as_json: AsJson = False,
) -> None:
    """Find the smallest change of the settings that meets the aims, for the conditions in FILE's last row."""
    from steadyline.export.modelfile import load_model
    from steadyline.workflow import optimise
    from steadyline.workflow.predict import read_for

    aims = _aims(aim)
    adjusted = _settings(list(dict.fromkeys(adjust)), pairs(bounds), pairs(max_move), pairs(sign), aims[0].name)
    settings = optimise.Settings(str(model), aims, adjusted, {name: number(v) for name, v in pairs(today).items()})
    loaded = load_model(model)
    data = read_for(loaded, [file], day_first)
    result = optimise.run_with(loaded, data, settings)
    table, warnings = result.tables["settings"], result.facts["warnings"]
    if out:
        from steadyline.report.formats import render
        from steadyline.result import describe
        from steadyline.storage import write_bytes

        write_table(table, out / "setpoints.csv")
        write_bytes(out / "setpoints.xlsx", render([replace(result, data=describe(data))], "xlsx"))
    tell(*data.notes, *result.notes, *warnings, result.verdict)
    if as_json:
        print_json(
            {
                "settings": dict(table["name", "proposed"].rows()),
                "now": dict(table["name", "now"].rows()),
                "reached": result.tables["results"]["met"].all(),
                "results": result.tables["results"].to_dicts(),
                "trial": result.tables["trial"].to_dicts(),
                "warnings": [str(warning) for warning in warnings],
                "verdict": str(result.verdict),
            }
        )
    else:
        print_table(table.select("name", "now", "proposed", "change", "limit"))
        print_table(result.tables["results"].select("name", "target", "now", "predicted", "low", "high", "chance"))
        print_table(result.tables["trial"].drop("unit"))


def _aims(options: list[str]) -> list[Aim]:
    """A key parameter may be named twice: once for its target and once for its limits."""
    aims: dict[str, Aim] = {}
    for option in options:
        for name, text in pairs([option]).items():
            aim = aims.get(name, Aim(name))
            aims[name] = Aim(name, aim.value, *interval(text)) if ".." in text else replace(aim, value=number(text))
    return list(aims.values())


def _settings(
    names: list[str], bounds: dict[str, str], moves: dict[str, str], signs: dict[str, str], first: str
) -> list[Setting]:
    stated: dict[str, dict[str, Literal[-1, 1]]] = {}
    for text, direction in signs.items():
        name, target = edge(text) if text not in names and "->" in text else (text, first)
        up = number(f"{direction}1" if direction in ("+", "-") else direction) > 0
        stated.setdefault(name, {})[target] = 1 if up else -1
    if stray := [name for name in (*bounds, *moves, *stated) if name not in names]:
        raise SteadylineError(
            msg("“{name}” is not one of the tags to adjust.", name=stray[0]), msg("Add it with --adjust.")
        )
    return [
        Setting(
            name,
            *interval(bounds.get(name, "..")),
            number(moves[name]) if name in moves else None,
            stated.get(name, {}),
        )
        for name in names
    ]
