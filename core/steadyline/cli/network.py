"""`steadyline network`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from steadyline.cli._input import Batch, DayFirst, File, Time, load
from steadyline.cli._pairs import edge, number, pairs
from steadyline.cli._work import Report, analyse, save

Names = list[str] | None


def command(
    file: File,
    out: Annotated[Path, typer.Option(help="The folder for edges.csv, model.zip and network.pgmpy.json.")],
    unordered: Annotated[bool, typer.Option("--unordered", help="The rows have no order.")] = False,
    bootstrap: Annotated[int, typer.Option(help="Resamples for each edge's strength; 0 for none.")] = 100,
    method: Annotated[
        Literal["orders", "mmhc"], typer.Option(help="mmhc: a distance-covariance screen, then MMHC.")
    ] = "orders",
    stage: Annotated[Names, typer.Option(metavar="NAME=A,B", help="A stage and its tags; repeat in order.")] = None,
    target: Annotated[Names, typer.Option(help="A key parameter; may repeat.")] = None,
    adjust: Annotated[Names, typer.Option(help="An adjustable tag; may repeat.")] = None,
    ignore: Annotated[Names, typer.Option(help="A tag to leave out; may repeat.")] = None,
    require: Annotated[Names, typer.Option(metavar="A->B", help="An edge that must be there.")] = None,
    forbid: Annotated[Names, typer.Option(metavar="A->B", help="An edge that must not be there.")] = None,
    change: Annotated[str | None, typer.Option(metavar="DATE", help="When the new standard began.")] = None,
    group: Annotated[str | None, typer.Option(help="A column of brands, each with its own mean.")] = None,
    setpoint: Annotated[Names, typer.Option(metavar="Y=V", help="A key parameter's set-point.")] = None,
    report: Report = False,
    time: Time = None,
    batch: Batch = None,
    day_first: DayFirst = None,
) -> None:
    """Learn which tag drives which, as a linear Gaussian Bayesian network."""
    from steadyline.dataset import Role
    from steadyline.workflow import network

    data = load(file, time=time, batch=batch, day_first=day_first)
    stages: dict[str, list[str]] = {}
    for title, _equals, tags in (each.partition("=") for each in stage or []):
        stages.setdefault(title, []).extend([tags] if tags in data else tags.split(","))
    chosen: dict[Role, Names] = {"adjustable": adjust, "target": target, "ignored": ignore}
    settings = network.Settings(
        stages,
        {name: role for role, names in chosen.items() for name in names or []},
        [edge(each) for each in require or []],
        [edge(each) for each in forbid or []],
        method,
        bootstrap,
        unordered,
        change,
        group,
        {name: number(value) for name, value in pairs(setpoint).items()},
    )
    result = analyse(data, settings, report)
    save(result, out, report, edges=result.tables["edges"])
    print(result.verdict)
