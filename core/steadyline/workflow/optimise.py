"""Advise on set-points with a stored model, for the conditions in the data's last row."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import polars as pl

from steadyline.dataset import Dataset
from steadyline.messages import Message, msg
from steadyline.optimise.question import Aim, Setting, check
from steadyline.progress import Progress
from steadyline.result import Result
from steadyline.sources.writing import csv_bytes

if TYPE_CHECKING:
    from steadyline.optimise.advice import Advice
    from steadyline.runtime.model import Model


@dataclass(frozen=True)
class Settings:
    model: str  # the path of a model.zip
    aims: list[Aim]
    adjust: list[Setting]
    today: dict[str, float] = field(default_factory=dict)  # conditions that differ from the last row's


def run(data: Dataset, settings: Settings, progress: Progress) -> Result:
    from steadyline.export.modelfile import load_model

    progress(0, msg("Looking for the smallest change"))
    return run_with(load_model(settings.model), data, settings)


def run_with(model: "Model", data: Dataset, settings: Settings) -> Result:
    from steadyline.export.modelfile import unproven
    from steadyline.optimise.advice import advise
    from steadyline.optimise.curves import response_curves
    from steadyline.optimise.response import respond

    check(settings.aims, settings.adjust)
    data = model.prepare(data)
    targets, names = [aim.name for aim in settings.aims], [setting.name for setting in settings.adjust]
    response = respond(model, data, targets, names, settings.today)
    advice = advise(response, data, settings.aims, settings.adjust)
    if doubtful := [name for name in unproven(model) if name in targets]:
        no_skill = msg(
            "The model showed no skill on {names} when it was tested, so do not act on this advice without the trial.",
            names=doubtful,
        )
        advice = replace(advice, warnings=[no_skill, *advice.warnings])
    units = {each.name: each.unit for each in model.inputs} | {
        each["name"]: each["unit"] for each in model.manifest["targets"]
    }
    tables = {
        key: table.with_columns(unit=pl.Series([units.get(name, "") for name in table["name"]], dtype=pl.String))
        for key, table in {"settings": advice.settings, "results": advice.results, "trial": advice.trial}.items()
    }
    tables["curves"] = response_curves(advice.response, advice.settings["proposed"].to_numpy())
    verdict, good = _verdict(advice)
    sheet = csv_bytes(tables["settings"].select("name", "unit", "now", "proposed", "change"))
    return Result(
        "optimise",
        msg("Set-points for {targets}", targets=targets),
        verdict,
        good,
        list(response.notes),
        tables,
        {"warnings": advice.warnings},
        {"setpoints.csv": sheet},
    )


def _verdict(advice: "Advice") -> tuple[Message, bool]:
    moves = advice.settings.filter(pl.col("change") != 0).height
    missed = advice.results.filter(~pl.col("met"))
    limits = set(advice.settings["limit"])
    if missed.is_empty():
        if not moves:
            return msg("Today's settings already meet the aim: change nothing."), not advice.warnings
        text = msg("Changing {n} of the settings meets the aim. This is unconfirmed until it has been tried.", n=moves)
        return text, not advice.warnings
    if "held" in limits:
        why = msg("The effect of a setting cannot be trusted, so run the trial first.")
    elif limits == {"no_effect"}:
        why = msg("The model finds no effect of these settings on it.")
    elif limits & {"bound", "move"}:
        why = msg("Your bounds or largest moves stop it.")
    elif "region" in limits:
        why = msg("Going further would leave the region that the data covers.")
    else:
        why = msg("These settings cannot do more; allow others to move, or ease an aim.")
    nearest = [msg("{name} {value:.5g}", name=name, value=value) for name, value in missed["name", "predicted"].rows()]
    return msg("The aim is out of reach; the nearest is {nearest}. {why}", nearest=nearest, why=why), False
