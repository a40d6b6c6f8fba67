"""Progress bars and results in a terminal. Standard output holds only the result."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from steadyline.messages import Message, to_json
from steadyline.progress import SILENT, Progress

if TYPE_CHECKING:
    import polars as pl


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield SILENT
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.BarColumn(), bars.TimeElapsedColumn(), bars.TextColumn("{task.description}", markup=False)
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)

        class Watcher:
            def advance(self, fraction: float, doing: Message | None) -> None:
                bar.update(task, completed=fraction, description=str(doing) if doing else None)

            def plot(self, curve: Message, x: float, y: float) -> None:
                """A terminal draws no curves."""

        yield Progress(Watcher())


def tell(*notes: Message | str) -> None:
    """Say what was guessed, dropped or filled, on standard error."""
    for note in notes:
        print(note, file=sys.stderr)


def print_json(value: object) -> None:
    print(to_json(value))


def print_table(frame: "pl.DataFrame") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD)
    for series in frame:
        table.add_column(Text(series.name), justify="right" if series.dtype.is_numeric() else "left")
    for row in frame.iter_rows():
        table.add_row(*(Text("" if v is None else f"{v:.5g}" if isinstance(v, float) else str(v)) for v in row))
    Console(width=None if sys.stdout and sys.stdout.isatty() else 200).print(table)
