"""`steadyline prepare`: replay saved steps on an export."""

from pathlib import Path
from typing import Annotated

import typer

from steadyline.cli._input import Batch, DayFirst, Files, Time, load, write_table
from steadyline.cli._terminal import tell


def command(
    files: Files,
    steps: Annotated[Path, typer.Option(help="The steps, as downloaded from the Prepare page.")],
    out: Annotated[Path, typer.Option(help="The prepared table: .csv or .parquet.")],
    time: Time = None,
    batch: Batch = None,
    day_first: DayFirst = None,
) -> None:
    """Apply the steps of the Prepare page to an export."""
    from steadyline.prepare.replay import from_file, replay

    recorded = from_file(steps.read_bytes())
    data = load(files, time=time, batch=batch, day_first=day_first)
    prepared = replay(data, recorded)
    tell(*prepared.notes[len(data.notes) :])
    write_table(prepared.to_frame(), out)
