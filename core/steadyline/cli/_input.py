"""The arguments that every command with a data file shares, and the reading of that file."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from steadyline.cli._terminal import progress_bar, tell

if TYPE_CHECKING:
    import polars as pl

    from steadyline.dataset import Dataset
    from steadyline.sources.files import ReadOptions

File = Annotated[Path, typer.Argument(metavar="FILE", help="A CSV, text, Excel, Parquet or JSON Lines export.")]
Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Exports of one table; they are appended.")]
Time = Annotated[str | None, typer.Option("--time", help='The time column, or "" for none. Default: worked out.')]
Batch = Annotated[str | None, typer.Option("--batch", help='The batch column, or "" for none. Default: worked out.')]
DayFirst = Annotated[
    bool | None,
    typer.Option("--day-first/--month-first", help="Whether 04/06/2019 is 4 June or 6 April.", show_default=False),
]


def load(
    files: Path | Sequence[Path], *, time: str | None = None, batch: str | None = None, day_first: bool | None = None
) -> "Dataset":
    from steadyline.sources.files import ReadOptions

    return load_with(files, ReadOptions(time=time, batch=batch, day_first=day_first))


def load_with(files: Path | Sequence[Path], options: "ReadOptions") -> "Dataset":
    """Read with a progress bar, and say on standard error what was guessed."""
    from steadyline.sources.files import read_files

    with progress_bar() as progress:
        data = read_files([files] if isinstance(files, Path) else files, options, progress)
    tell(*data.notes)
    return data


def write_table(frame: "pl.DataFrame", path: Path) -> None:
    """`sources.writing.write_table`, without loading polars for `--help`."""
    from steadyline.sources import writing

    writing.write_table(frame, path)
