"""`steadyline read`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from steadyline.cli._input import Batch, DayFirst, Files, Time, load_with, write_table
from steadyline.cli._terminal import tell
from steadyline.messages import msg

_SEPARATORS = {"tab": "\t", "space": " "}


def command(
    files: Files,
    out: Annotated[Path, typer.Option(help="A .parquet or .csv file.")],
    day_first: DayFirst = None,
    time: Time = None,
    batch: Batch = None,
    missing: Annotated[
        list[float] | None, typer.Option(help="A number that stands for no reading; may repeat.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="The name of a workbook's sheet.")] = None,
    zone: Annotated[
        str | None, typer.Option(help="The plant's time zone, such as Asia/Shanghai, for UTC times.")
    ] = None,
    time_format: Annotated[str | None, typer.Option(help="Such as %y/%m/%d %H:%M.")] = None,
    decimal: Annotated[Literal[".", ","] | None, typer.Option(help="The decimal mark, for numbers like 1,234.")] = None,
    header_row: Annotated[int | None, typer.Option(min=0, help="The row of column names; 0 for none.")] = None,
    separator: Annotated[str | None, typer.Option(help="One character, or 'tab' or 'space'.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as gb18030.")] = None,
    layout: Annotated[Literal["wide", "long"] | None, typer.Option(help="A column a tag, or a row a reading.")] = None,
    tag: Annotated[str | None, typer.Option(help="A long table's column of tag names.")] = None,
    value: Annotated[str | None, typer.Option(help="A long table's column of readings.")] = None,
    text: Annotated[list[str] | None, typer.Option(help="A column to keep as text; may repeat.")] = None,
    number: Annotated[list[str] | None, typer.Option(help="A column to read as numbers; may repeat.")] = None,
) -> None:
    """Write the table as understood: one column a tag, in time order. Whatever is not given is worked out."""
    from steadyline.sources.files.options import Kind, ReadOptions
    from steadyline.sources.writing import check_format

    check_format(out)
    kinds: dict[str, Kind] = dict.fromkeys(text or [], "text")
    kinds.update((name, "number") for name in number or [])
    options = ReadOptions(
        time=time,
        batch=batch,
        day_first=day_first,
        decimal=decimal,
        time_format=time_format,
        zone=zone,
        missing=tuple(missing or ()),
        sheet=sheet,
        header_row=header_row,
        encoding=encoding,
        separator=separator and _SEPARATORS.get(separator, separator),
        layout=layout,
        tag=tag,
        value=value,
        kinds=kinds,
    )
    data = load_with(files, options)
    write_table(data.to_frame(), out)
    tell(
        msg(
            "Wrote {rows:,} rows and {columns:,} columns to {path}.",
            rows=len(data),
            columns=len(data.columns),
            path=str(out),
        )
    )
