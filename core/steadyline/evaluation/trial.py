"""One family, trained on the training rows and judged on the validation rows."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from steadyline.dataset import Floats, Rows
from steadyline.errors import SteadylineError
from steadyline.evaluation.task import Posed
from steadyline.messages import msg
from steadyline.models.contract import Family, Fit
from steadyline.models.settings import Values
from steadyline.progress import SILENT, Progress


@dataclass(frozen=True)
class Trial:
    posed: Posed
    family: Family
    settings: Values
    fit: Fit
    seconds: float

    def predict(self, rows: Rows) -> Floats:
        """Rows by outputs, in engineering units."""
        values = self.fit.predict(self.posed.problem.signals, rows) + self.posed.problem.level(rows)
        if not np.isfinite(values).all():
            raise SteadylineError(
                msg("“{model}” did not converge.", model=self.family.title),
                msg("Lower its learning rate, or return to its default settings."),
            )
        return values

    def validation_error(self) -> float:
        return relative_error(self.posed, self.predict(self.posed.split.validation))


def relative_error(posed: Posed, validation: Floats) -> float:
    """Validation RMSE at the full horizon, in SDs of each target: the one figure that every choice is made by."""
    errors = (validation - posed.actual[posed.split.validation])[:, posed.last] / posed.spread
    return float(np.sqrt((errors**2).mean()))


def suits(family: Family, horizon: int, unordered: bool) -> bool:
    return not ((family.forecasts_only and not horizon) or (family.needs_order and unordered))


def run_trial(
    posed: Posed,
    family: Family,
    settings: Values | None = None,
    progress: Progress = SILENT,
    deadline: float = math.inf,
    chosen: Values | None = None,
) -> Trial:
    """`deadline` is on the clock of `time.monotonic`; `chosen` replays an earlier fit's choices."""
    if family.forecasts_only and not posed.task.horizon:
        raise SteadylineError(
            msg("“{model}” only forecasts.", model=family.title),
            msg("Set how many rows ahead to forecast (--horizon)."),
        )
    if not suits(family, posed.task.horizon, posed.task.unordered):
        raise SteadylineError(
            msg("“{model}” needs rows in time order.", model=family.title),
            msg("Choose another model, or do not mark the rows as unordered."),
        )
    started = time.perf_counter()
    fit = family.fit(replace(posed.problem, progress=progress, deadline=deadline, chosen=chosen or {}), settings)
    return Trial(posed, family, settings or {}, fit, time.perf_counter() - started)
