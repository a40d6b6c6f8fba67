"""`steadyline multivariate`: a T² and SPE chart of all tags."""

from typing import Annotated

import typer

from steadyline.cli._input import Batch, DayFirst, File, Time, load
from steadyline.cli._quality import Brand, Out, Steady
from steadyline.cli._work import analyse, save


def command(
    file: File,
    out: Out,
    tag: Annotated[list[str] | None, typer.Option(help="May repeat. Default: every numeric tag.")] = None,
    baseline: Annotated[float, typer.Option(help="The first per cent of rows, which show normal running.")] = 30,
    brand: Brand = None,
    steady: Steady = True,
    time: Time = None,
    batch: Batch = None,
    day_first: DayFirst = None,
) -> None:
    """Watch all tags at once with PCA, and name the tags behind each alarm."""
    from steadyline.workflow.multivariate import Settings

    settings = Settings(tuple(tag or ()), brand, baseline, steady=steady)
    result = analyse(load(file, time=time, batch=batch, day_first=day_first), settings)
    save(result, out)
    print(result.verdict)
