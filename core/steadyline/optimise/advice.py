"""Advice: what to set, what to expect, and how to confirm it."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from steadyline.dataset import Dataset, Floats
from steadyline.messages import Message, msg
from steadyline.optimise import trust
from steadyline.optimise.question import RANGE, Aim, Setting
from steadyline.optimise.region import Region
from steadyline.optimise.response import Response
from steadyline.optimise.solve import Goal, solve

_TRIALS = 3
_POWER = 2.8  # standard errors at which a test at 5 % finds an effect four times in five


@dataclass(frozen=True)
class Advice:
    settings: pl.DataFrame  # name, now, proposed, change, moved (in SDs), limit
    results: pl.DataFrame  # name, target, limits, now, predicted and its range, the chances, met
    trial: pl.DataFrame  # name, now, step_to, watch, expected, runs
    warnings: list[Message]
    response: Response  # with the gains that were acted on


def advise(response: Response, data: Dataset, aims: list[Aim], settings: list[Setting]) -> Advice:
    checked = trust.check(response, data, settings)
    response = checked.response
    now, spreads = response.now, response.spreads
    scale = np.maximum(response.past.spreads[response.past.places(response.targets)], response.noise)
    low, high = np.array([aim.band(noise) for aim, noise in zip(aims, response.noise, strict=True)]).T
    tolerance = np.clip(0.1 * response.noise / scale, 0.005, 0.02)
    goal = Goal(lambda moves: response.predict(now + moves * spreads) / scale, low / scale, high / scale, tolerance)
    region = Region.of(response, settings, checked.held)
    move = solve(goal, region)
    proposed = np.clip(now + move * spreads, *np.array([setting.bounds for setting in settings]).T)
    before, after = response.predict(np.array([now, proposed]))
    met = np.abs(goal.miss(after / scale)) * scale <= np.maximum(tolerance * scale, 0.25 * response.noise)
    table = pl.DataFrame(
        {"name": response.settings, "now": now, "proposed": proposed, "change": proposed - now, "moved": move}
    ).with_columns(limit=pl.Series(_limits(region, move, settings, checked), dtype=pl.String))
    results = [
        {"name": aim.name, "target": aim.value, "lower": aim.low, "upper": aim.high, "now": was, "predicted": will}
        | {"low": will - RANGE * noise, "high": will + RANGE * noise, "met": reached}
        | {"chance_now": aim.chance(was, noise), "chance": aim.chance(will, noise)}
        for aim, was, will, noise, reached in zip(
            aims, before.tolist(), after.tolist(), response.noise.tolist(), met.tolist(), strict=True
        )
    ]
    numbers = dict.fromkeys(("target", "lower", "upper", "chance_now", "chance"), pl.Float64)
    warnings = list(checked.warnings)
    if region.unusual or any(not _seen(response, name) for name in response.today):
        warnings.append(msg("Today's conditions lie outside those that the model has seen, so it is less sure."))
    wanted = -goal.miss(before / scale) * scale
    trial = _trial(checked, settings, proposed - now, wanted)
    return Advice(table, pl.DataFrame(results, schema_overrides=numbers), trial, warnings, response)


def _seen(response: Response, name: str) -> bool:
    past = response.past
    place = past.names.index(name)
    allowance = past.spreads[place] / 2
    return bool(past.low[place] - allowance <= response.today[name] <= past.high[place] + allowance)


def _limits(region: Region, move: Floats, settings: list[Setting], checked: trust.Checked) -> list[str | None]:
    """What stops each setting from going further."""
    response, found = checked.response, list[str | None]()
    on_edge = (move != region.start) & (region.slack(move) < 0.01)
    for i, setting in enumerate(settings):
        value, near = response.now[i] + move[i] * response.spreads[i], 1e-3 * response.spreads[i]
        reasons = {
            "held": setting.name in checked.held,
            "bound": min(abs(value - end) for end in setting.bounds) < near,
            "move": setting.largest_move is not None and abs(value - response.now[i]) > setting.largest_move - near,
            "region": on_edge[i] or (move[i] != 0 and min(move[i] - region.low[i], region.high[i] - move[i]) < 1e-3),
            "no_effect": move[i] == 0 and not checked.gains[i].any(),
        }
        found.append(next((reason for reason, holds in reasons.items() if holds), None))
    return found


def _trial(checked: trust.Checked, settings: list[Setting], change: Floats, wanted: Floats) -> pl.DataFrame:
    """One setting at a time: each that is in doubt, then the few that the advice leans on most.

    `runs` is how many to make at each of the two values. For a doubtful gain it is enough to find a one-SD effect.
    """
    response, rows = checked.response, []
    effects = np.abs(checked.gains * change[:, None]) / response.noise
    leaned_on = [int(i) for i in np.argsort(-effects.max(1), kind="stable")[:_TRIALS] if change[i]]
    for i in dict.fromkeys([*map(response.settings.index, checked.held), *leaned_on]):
        setting, now, held = settings[i], float(response.now[i]), settings[i].name in checked.held
        watch = int((np.abs(wanted) / response.noise if held else effects[i]).argmax())
        if held:
            towards = setting.signs.get(response.targets[watch], 1) * wanted[watch] if setting.signs else 1.0
            step = math.copysign(response.spreads[i] / 2, towards)
        else:
            step = math.copysign(min(abs(change[i]), response.spreads[i]), change[i])
        reach = math.inf if setting.largest_move is None else setting.largest_move
        to = float(np.clip(now + np.clip(step, -reach, reach), *setting.bounds))
        expected = None if held else float(checked.gains[i, watch] * (to - now))
        size = 1.0 if expected is None else max(abs(expected) / response.noise[watch], 0.01)
        rows.append(
            (setting.name, now, to, response.targets[watch], expected, max(math.ceil(2 * (_POWER / size) ** 2), 2))
        )
    schema = {"name": pl.String, "now": pl.Float64, "step_to": pl.Float64, "watch": pl.String}
    return pl.DataFrame(rows, schema=schema | {"expected": pl.Float64, "runs": pl.Int64}, orient="row")
