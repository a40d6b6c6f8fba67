"""`steadyline startup`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from steadyline.cli._input import Batch, DayFirst, File, Time, load
from steadyline.cli._pairs import number, pairs
from steadyline.cli._terminal import print_table
from steadyline.cli._work import Report, Seed, analyse, save


def command(
    file: File,
    signal: Annotated[list[str], typer.Option(help="A tag to draw the reference for; may repeat.")],
    steps: Annotated[int, typer.Option(help="The length of the start-up, in rows.")],
    out: Annotated[Path, typer.Option(help="The folder for reference.csv, methods.csv and ranking.csv.")],
    batch: Batch = None,
    brand: Annotated[str | None, typer.Option(metavar="COLUMN=VALUE", help="Use only this brand's batches.")] = None,
    start: Annotated[str | None, typer.Option(help="Start each batch where this tag, such as a flow, starts.")] = None,
    start_level: Annotated[float | None, typer.Option(help="The level that --start must pass.")] = None,
    best: Annotated[int | None, typer.Option(min=2, help="Learn from this many of the best batches.")] = None,
    pick: Annotated[list[str] | None, typer.Option(help="Learn from this batch; may repeat.")] = None,
    rule: Annotated[Literal["reach", "off_spec", "sd"], typer.Option(help="What makes a batch the best.")] = "reach",
    judged_on: Annotated[str | None, typer.Option(help="The tag that the rule reads. Default: the signal.")] = None,
    low: Annotated[float | None, typer.Option(help="That tag's lower limit.")] = None,
    high: Annotated[float | None, typer.Option(help="That tag's upper limit.")] = None,
    given: Annotated[
        list[str] | None, typer.Option(metavar="TAG=VALUE", help="An initial condition of the next batch; may repeat.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Leave out the LSTM, Holt-Winters and Seq2Seq.")] = False,
    report: Report = False,
    seed: Seed = 0,
    time: Time = None,
    day_first: DayFirst = None,
) -> None:
    """Draw the next batch's reference curve, with a 90 % band."""
    import polars as pl

    from steadyline.workflow.startup import Settings

    settings = Settings(
        signals=tuple(dict.fromkeys(signal)),
        steps=steps,
        brand=pairs([brand]).popitem() if brand else None,
        start_tag=start,
        start_level=start_level,
        best=best,
        picked=tuple(pick or ()),
        rule=rule,
        judged_on=judged_on,
        low=low,
        high=high,
        conditions=(),
        given={name: number(value) for name, value in pairs(given).items()},
        learners=() if quick else Settings.learners,
        seed=seed,
    )
    result = analyse(load(file, time=time, batch=batch, day_first=day_first), settings, report)
    methods = pl.DataFrame([{"signal": g["signal"]} | score for g in result.facts["guides"] for score in g["scores"]])
    save(result, out, report, reference=result.tables["reference"], ranking=result.tables["ranking"], methods=methods)
    print_table(methods)
    print(result.verdict)
