"""A table on a page, laid out to be read: figures under their headings, and no word cut off."""

from typing import Any

import polars as pl
import streamlit as st

from steadyline.messages import _
from steadyline.report.cells import decimals, text_width

_SENT_ROWS = 5000
_UNSCROLLED_ROWS = 25
_ROW_PIXELS, _LETTER_PIXELS, _MARGIN_PIXELS, _WIDEST_PIXELS = 30, 6.4, 22, 480


def show_table(frame: pl.DataFrame) -> None:
    shown = frame.head(_SENT_ROWS)
    st.dataframe(
        shown,
        width="content",
        height="content" if shown.height <= _UNSCROLLED_ROWS else round(16.6 * _ROW_PIXELS),
        hide_index=True,
        column_config={series.name: _column(series) for series in shown},
        row_height=_ROW_PIXELS,
        placeholder="",
    )
    if frame.height > _SENT_ROWS:
        st.caption(_("The first {shown:,} of {rows:,} rows.", shown=_SENT_ROWS, rows=frame.height))


def _column(series: pl.Series) -> Any:
    if series.dtype.is_numeric():
        return st.column_config.NumberColumn(format=_number_format(series))
    if series.dtype == pl.String:  # Streamlit would size it from a sample of the rows
        letters = max(map(text_width, [series.name, *series.drop_nulls().unique()]))
        return st.column_config.TextColumn(width=min(round(letters * _LETTER_PIXELS) + _MARGIN_PIXELS, _WIDEST_PIXELS))
    return st.column_config.Column()


def _number_format(series: pl.Series) -> str:
    if (places := decimals(series)) is not None:
        return f"%.{places}f"
    whole_digits = len(f"{series.abs().fill_nan(0).fill_null(0).to_numpy().max():.0f}")
    return f"%.{min(max(whole_digits, 5), 15)}g"
