"""Holt-Winters exponential smoothing. statsmodels estimates it; `runtime.filters` runs it."""

from dataclasses import replace
from functools import partial

import numpy as np

from steadyline.dataset import Floats
from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg
from steadyline.models.contract import Family, Fit, Problem
from steadyline.models.season import estimate_season
from steadyline.models.settings import Setting, Values
from steadyline.models.univariate import Form, Method, Series, fit_each_target
from steadyline.runtime.filters import HoltWinters

_AUTOMATIC = msg("Automatic")
_TRENDS = {"none": msg("No trend"), "damped": msg("Damped trend"), "additive": msg("Straight trend")}
_CYCLES = {"none": msg("No season"), "additive": msg("Additive season"), "multiplicative": msg("Multiplicative season")}
SETTINGS = (
    Setting("seasonal", msg("Kind of season"), "auto", options={"auto": _AUTOMATIC} | _CYCLES),
    Setting("season", msg("Season length (rows)"), 0, 0, 100_000, help=msg("0 estimates it from the data; 1 is none.")),
    Setting("trend", msg("Trend"), "auto", options={"auto": _AUTOMATIC} | _TRENDS),
)
_FITTED_ROWS, _FITTED_SEASONS, _FITTED_STRETCHES = 3000, 12, 9
_FEWEST = 3  # readings after the opening that a stretch needs, to be fitted on
# The lower bounds keep the filter forgetting, so that a poor start wears off.
_BOUNDS = {
    "alpha": ("smoothing_level", 0.01, 1.0),
    "beta": ("smoothing_trend", 0.01, 1.0),
    "gamma": ("smoothing_seasonal", 0.0, 1.0),
    "phi": ("damping_trend", 0.8, 0.98),
}


def _forms(settings: Values, series: Series) -> list[Form]:
    kind, asked = settings["seasonal"], settings["season"]
    longest = max(reversed(series.stretches), key=len)
    lowest = min(float(stretch.min()) for stretch in series.stretches)
    if kind == "multiplicative" and lowest <= 0:
        raise SteadylineError(
            msg(
                "A multiplicative season needs values above zero, but “{name}” falls to {value:g}.",
                name=series.name,
                value=lowest,
            ),
            msg("Choose an additive season, or remove the stops on the Prepare page."),
        )
    if kind != "none" and asked > 1 and 2 * asked + _FEWEST > len(longest):
        raise SteadylineError(
            msg(
                "A season of {season:,} rows is too long: it must fit twice into {rows:,} unbroken training rows.",
                season=asked,
                rows=len(longest),
            ),
            msg("Set a shorter season, or 0 to estimate it, or export a longer period."),
        )
    season = 0 if kind == "none" else asked or estimate_season(longest)
    if season < 2:
        kinds = ["none"]
    elif kind == "auto":
        kinds = ["none"] * (not asked) + ["additive"] + ["multiplicative"] * (lowest > 0)
    else:
        kinds = [kind]
    trends = list(_TRENDS) if settings["trend"] == "auto" else [settings["trend"]]
    if settings["trend"] == "auto" and len(longest) < 3 * series.steps[-1]:
        trends = ["none"]  # too few rows to tell a trend that far ahead from noise
    return [{"seasonal": k, "season": season * (k != "none"), "trend": trend} for k in kinds for trend in trends]


def _estimate(series: Series, form: Form) -> HoltWinters:
    """The median of the parameters of the latest long stretches."""
    blank = HoltWinters(
        column=series.column,
        steps=series.steps,
        phi=float(form["trend"] != "none"),
        season=form["season"],
        multiplicative=form["seasonal"] == "multiplicative",
    )
    shortest = max(blank.warm_up + _FEWEST, max(map(len, series.stretches)) // 3)
    usable = [each for each in series.stretches if len(each) >= shortest and np.ptp(each) > 0]
    found, rows = [], max(_FITTED_ROWS, _FITTED_SEASONS * blank.season)
    for stretch in usable[::-1][:_FITTED_STRETCHES]:
        if rows >= blank.warm_up + _FEWEST and not (blank.multiplicative and stretch.min() <= 0):
            found.append(_parameters(blank, stretch[-rows:], form["trend"] == "damped"))
            rows -= len(stretch)
    if not found:
        return blank
    values = {name: float(np.median([each[name] for each in found])) for name in found[0]}
    return replace(blank, **values)  # type: ignore[arg-type]


def _parameters(blank: HoltWinters, values: Floats, damped: bool) -> dict[str, float]:
    from statsmodels.tsa.holtwinters import ExponentialSmoothing

    values = (values - (0 if blank.multiplicative else values.mean())) / (np.diff(values).std() or 1.0)
    opening = blank.opening(values[: blank.warm_up])
    free = {"alpha": 0.3}
    free |= ({"beta": 0.05} if blank.phi else {}) | ({"gamma": 0.1} if blank.season else {})
    free |= {"phi": 0.9} if damped else {}
    fitted = ExponentialSmoothing(
        values[blank.warm_up :],
        trend="add" if blank.phi else None,
        damped_trend=damped,
        seasonal=("mul" if blank.multiplicative else "add") if blank.season else None,
        seasonal_periods=blank.season or None,
        initialization_method="known",
        initial_level=opening["level"][0],
        initial_trend=opening["level"][1] if blank.phi else None,
        initial_seasonal=opening["cycle"] if blank.season else None,
        bounds={_BOUNDS[name][0]: _BOUNDS[name][1:] for name in free},
    ).fit(start_params=list(free.values()), use_brute=False)
    return {name: float(np.nan_to_num(fitted.params[_BOUNDS[name][0]], nan=free[name])) for name in free}


def _describe(name: str, view: HoltWinters) -> Message:
    trend = _TRENDS["none" if not view.phi else "additive" if view.phi == 1 else "damped"]
    if not view.season:
        return msg("“{name}”: {trend}; no season was found, or none helped.", name=name, trend=trend)
    kind = _CYCLES["multiplicative" if view.multiplicative else "additive"]
    return msg("“{name}”: {trend}; {kind} of {rows:,} rows.", name=name, trend=trend, kind=kind, rows=view.season)


def _learn(problem: Problem, settings: Values) -> Fit:
    return fit_each_target(problem, Method(partial(_forms, settings), _estimate, _describe))


FAMILIES = (
    Family(
        "holt-winters",
        msg("Holt-Winters"),
        msg("Follows the target's own level, trend and cycle; reads no other tag."),
        _learn,
        SETTINGS,
        order=15,
        needs_order=True,
        forecasts_only=True,
    ),
)
