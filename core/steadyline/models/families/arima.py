"""ARIMA. statsmodels estimates it; `runtime.filters` runs it."""

from contextlib import suppress
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from steadyline.dataset import Floats
from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg
from steadyline.models.contract import Family, Fit, Problem
from steadyline.models.settings import Setting, Values
from steadyline.models.univariate import Form, Method, Series, fit_each_target
from steadyline.runtime.filters import Arima

_CHOOSE = msg("-1 lets the validation rows choose.")
SETTINGS = (
    Setting("p", msg("Past values (p)"), -1, -1, 48, sweep=(0, 1, 2, 3, 5, 8), help=_CHOOSE),
    Setting("d", msg("Differences (d)"), -1, -1, 2, sweep=(0, 1), help=_CHOOSE),
    Setting("q", msg("Past errors (q)"), -1, -1, 12, sweep=(0, 1, 2), help=_CHOOSE),
)
_ORDERS = (
    *((0, 1, 0), (1, 0, 0), (0, 1, 1), (2, 0, 0), (1, 0, 1), (1, 1, 1)),
    *((4, 0, 0), (2, 0, 2), (2, 1, 2), (8, 0, 0), (8, 1, 0), (30, 1, 0)),
)
_FITTED_ROWS = 2000  # by maximum likelihood; a pure autoregression is cheap, and takes ten times as many
_ROWS_A_TERM = 5


def _forms(settings: Values, series: Series) -> list[Form]:
    forms = [
        {name: usual if settings[name] < 0 else settings[name] for name, usual in zip("pdq", order, strict=True)}
        for order in _ORDERS
    ]
    rows = sum(map(len, series.stretches))
    forms = [f for i, f in enumerate(forms) if f not in forms[:i] and sum(f.values()) * _ROWS_A_TERM <= rows]
    if not forms:
        raise SteadylineError(
            msg("{rows:,} training rows are too few for an ARIMA of this order.", rows=rows),
            msg("Lower p and q, or export a longer period."),
        )
    return forms


def _estimate(series: Series, form: Form) -> Arima:
    p, d, q = (form[name] for name in "pdq")
    mean = float(np.concatenate(series.stretches).mean())
    # Blanks between the stretches keep one batch's end from explaining the next one's start.
    moves = [np.pad(np.diff(each - mean, d), (p + q, 0), constant_values=np.nan) for each in series.stretches]
    spaced, weights = np.concatenate(moves)[p + q :][-_FITTED_ROWS * (1 if q else 10) :], np.zeros(p + q)
    if p + q and (spread := np.nanstd(spaced)) > 0:
        with suppress(np.linalg.LinAlgError):  # a series without noise: the zeros stand, and lose to another order
            weights = _likeliest(spaced / spread, p, q) if q else _regressed(spaced / spread, p)
    ar, ma = weights[:p].tolist(), weights[p:].tolist()
    return Arima(column=series.column, steps=series.steps, ar=ar, differences=d, ma=ma, mean=mean)


def _likeliest(values: Floats, p: int, q: int) -> Floats:
    from statsmodels.tsa.arima.model import ARIMA

    model = ARIMA(values, order=(p, 0, q), trend="n", concentrate_scale=True)
    return np.asarray(model.fit(return_params=True, low_memory=True), np.float64)


def _regressed(values: Floats, p: int) -> Floats:
    """A pure autoregression by least squares; zeros where the stretches are too short for it."""
    from statsmodels.regression.linear_model import OLS

    windows = sliding_window_view(values, p + 1)[:, ::-1]
    windows = windows[~np.isnan(windows).any(1)]
    return np.asarray(OLS(windows[:, 0], windows[:, 1:]).fit().params) if len(windows) > 2 * p else np.zeros(p)


def _describe(name: str, view: Arima) -> Message:
    return msg("“{name}”: ARIMA({p}, {d}, {q}).", name=name, p=len(view.ar), d=view.differences, q=len(view.ma))


def _learn(problem: Problem, settings: Values) -> Fit:
    return fit_each_target(problem, Method(partial(_forms, settings), _estimate, _describe))


FAMILIES = (
    Family(
        "arima",
        msg("ARIMA"),
        msg("The classic forecast from the target's own past; reads no other tag."),
        _learn,
        SETTINGS,
        order=16,
        needs_order=True,
        forecasts_only=True,
    ),
)
