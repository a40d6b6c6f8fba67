"""Each tag's dead time to a target, over all the rows. It is for looking: no model is chosen by it."""

from dataclasses import dataclass

import polars as pl

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.progress import SILENT, Progress
from steadyline.result import Result
from steadyline.workflow.rank import MOST_LAG


@dataclass(frozen=True)
class Settings:
    target: str
    longest_lag: int = 80  # rows


def run(data: Dataset, settings: Settings, progress: Progress = SILENT) -> Result:
    from steadyline.ranking.delays import delay_curves

    target, usable = settings.target, data.with_role("measured", "adjustable")
    inputs = [name for name in data.tags if name in usable and name != target and data[name].count()]
    if not inputs:
        raise SteadylineError(msg("There is no other tag to compare."), msg("Check the roles on the Data page."))
    found = delay_curves(data, target, inputs, None, min(max(settings.longest_lag, 1), MOST_LAG), progress)
    found.sort(key=lambda delay: (("acts", "follows", "none").index(delay.relation), -delay.match.max(initial=0)))
    delays = pl.DataFrame(
        {
            "column": [delay.column for delay in found],
            "relation": [delay.relation for delay in found],
            "peak": [delay.peak for delay in found],
            "lag": pl.Series([delay.lags.tolist() for delay in found], dtype=pl.List(pl.Int64)),
            "match": pl.Series([delay.match.tolist() for delay in found], dtype=pl.List(pl.Float64)),
        }
    )
    acting = delays.filter(relation="acts").height
    verdict = msg("{n} of {tags} tags act on {target} with a clear delay.", n=acting, tags=len(inputs), target=target)
    if not acting:
        verdict = msg("No tag acts on {target} with a clear delay.", target=target)
    if not any(len(delay.lags) for delay in found):
        verdict = msg("There are too few rows in a stretch to look for dead times.")
    return Result("delays", msg("Delays to {target}", target=target), verdict, acting > 0, tables={"delays": delays})
