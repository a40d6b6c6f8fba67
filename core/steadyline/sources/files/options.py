"""What the user may say about a file, and the questions that only they can answer."""

from dataclasses import dataclass, field
from typing import Literal

from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg

Kind = Literal["number", "text"]

MAX_BYTES = 4 * 1024**3  # of all the files that are read together
MAX_SHEET_BYTES = 512 * 1024**2  # of a workbook, a web page or JSON, which are parsed whole
MAX_COLUMNS = 10_000
MAX_CELLS = 1_000_000_000


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is None is worked out from the file."""

    time: str | None = None  # "" for no time column
    batch: str | None = None  # "" for no batch column
    day_first: bool | None = None  # settles dates that can be read either way
    decimal: Literal[".", ","] | None = None  # settles numbers that can be read either way
    time_format: str | None = None  # as for strptime
    zone: str | None = None  # the plant's time zone, for times that carry an offset or count from 1970
    missing: tuple[float, ...] = ()  # numbers that stand for no reading
    sheet: str | None = None
    header_row: int | None = None  # counted from 1; 0 for none
    encoding: str | None = None
    separator: str | None = None  # " " for any run of spaces and tabs
    layout: Literal["wide", "long"] | None = None
    tag: str | None = None  # the columns of a long table
    value: str | None = None
    kinds: dict[str, Kind] = field(default_factory=dict)


class Question(SteadylineError):
    """The file can be read in two ways. Each answer is a value for the field `option` of `ReadOptions`."""

    def __init__(self, cause: Message, remedy: Message, option: str, answers: list[tuple[object, Message]]) -> None:
        super().__init__(cause, remedy)
        self.option = option
        self.answers = answers


def check_size(size: int, parsed_whole: bool = False) -> None:
    limit = MAX_SHEET_BYTES if parsed_whole else MAX_BYTES
    if size > limit:
        raise SteadylineError(
            msg(
                "{size:,.0f} MB is too much to read: the limit is {limit:,.0f} MB.",
                size=size / 2**20,
                limit=limit / 2**20,
            ),
            msg("Export a shorter period or fewer tags, as CSV or Parquet."),
        )


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise SteadylineError(
            msg("A table of {rows:,} rows and {columns:,} columns is too large.", rows=rows, columns=columns),
            msg("Export at most {columns:,} tags and {cells:,} cells.", columns=MAX_COLUMNS, cells=MAX_CELLS),
        )
