"""`steadyline quality`: one tag's control charts and capability, as a report."""

from datetime import datetime
from typing import Annotated

import typer

from steadyline.cli._input import Batch, DayFirst, File, Time, load
from steadyline.cli._quality import Brand, Column, Lower, Out, Steady, Subgroup, Upper
from steadyline.cli._work import analyse, save
from steadyline.spc.options import EWMA_WEIGHT, ChartKind, Limit

_DATES = ["%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S"]


def command(
    file: File,
    column: Column,
    out: Out,
    lsl: Lower = None,
    usl: Upper = None,
    chart: Annotated[ChartKind | None, typer.Option(help="Default: i-mr, or what suits the subgroups.")] = None,
    subgroup: Subgroup = None,
    size: Annotated[int | None, typer.Option(help="Or the readings in a row that make a subgroup.")] = None,
    rule: Annotated[list[int] | None, typer.Option(help="Nelson's 1 to 8, or 9, a CUSUM. May repeat.")] = None,
    baseline: Annotated[float | None, typer.Option(help="The first per cent of points, which set the limits.")] = None,
    weight: Annotated[float, typer.Option(help="The EWMA's weight on the newest reading.")] = EWMA_WEIGHT,
    textbook: Annotated[bool, typer.Option("--textbook", help="Do not allow for autocorrelation.")] = False,
    brand: Brand = None,
    only_brand: Annotated[str | None, typer.Option(help="Study this brand alone.")] = None,
    change_at: Annotated[datetime | None, typer.Option(formats=_DATES, help="Compare before and after.")] = None,
    steady: Steady = True,
    time: Time = None,
    batch: Batch = None,
    day_first: DayFirst = None,
) -> None:
    """Control charts, capability, quality by batch, and before and after a date."""
    from steadyline.workflow.quality import Settings

    settings = Settings(
        column,
        limits=() if lsl is None and usl is None else (Limit(lsl, usl),),
        brand=brand,
        only_brand=only_brand,
        chart=chart,
        subgroup=subgroup,
        size=size,
        rules=tuple(rule) if rule else None,
        baseline=baseline,
        weight=weight,
        textbook=textbook,
        steady=steady,
        change_at=change_at,
    )
    result = analyse(load(file, time=time, batch=batch, day_first=day_first), settings)
    save(result, out)
    print(result.verdict)
