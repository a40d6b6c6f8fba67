"""Running an analysis for a command, and writing its folder."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from steadyline.cli._input import write_table
from steadyline.cli._terminal import progress_bar, tell

if TYPE_CHECKING:
    import polars as pl

    from steadyline.dataset import Dataset
    from steadyline.result import Result

Seed = Annotated[int, typer.Option("--seed", min=0, help="The same seed repeats a run.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
Report = Annotated[bool, typer.Option(help="Also write report.html.")]


def analyse(data: "Dataset", settings: object, report: bool = True) -> "Result":
    """Run with a progress bar, and say on standard error what was left out or assumed. `report`: one will follow."""
    from steadyline.workflow import execute

    if report:
        from steadyline.report.formats import engine

        engine.start()
    with progress_bar() as progress:
        result = execute(data, settings, progress)
    tell(*result.notes)
    return result


def save(result: "Result", out: Path, report: bool = True, **tables: "pl.DataFrame") -> None:
    """Write the result's files and report. Each of `tables` becomes NAME.csv, with every name exactly as it is.

    It takes the place of the result's own file of that name, in which names are guarded for Excel.
    """
    from steadyline.report.formats import write_folder

    exact = {f"{name}.csv": table for name, table in tables.items()}
    others = {name: content for name, content in result.files.items() if name not in exact}
    write_folder(replace(result, files=others), out, report)
    for name, table in exact.items():
        write_table(table, out / name)
