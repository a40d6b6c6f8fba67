"""How wide a table's text is, and how many decimals its figures get. Pages and printed reports share it."""

import math
from unicodedata import east_asian_width

import polars as pl

_DIGITS = 5
_MOST_DECIMALS = 6


def text_width(text: str) -> int:
    """In Latin letters; a Chinese character is as wide as two."""
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def decimals(series: pl.Series) -> int | None:
    """One number of decimals for a column, so that its points line up.

    None where that would hide the digits of a small figure, or pad a rounded one with zeros that it does not have.
    """
    values = series.cast(pl.Float64).drop_nulls().abs()
    sizes = values.filter(values.is_finite() & (values > 0))
    if sizes.is_empty() or not series.dtype.is_float():
        return 0
    largest, smallest = (math.floor(math.log10(size)) for size in sizes.sort().gather([-1, 0]))
    most = max(_DIGITS - 1 - largest, 1)
    if most > _MOST_DECIMALS or largest >= 15:
        return None

    def unchanged(rounded: pl.Series) -> bool:
        return bool(((rounded - sizes).abs() < 1e-12 * sizes).all())

    places = next((places for places in range(most + 1) if unchanged(sizes.round(places))), most)
    padded = places and largest + places > 0 and unchanged(sizes.round_sig_figs(largest + places))
    hidden = smallest + places < 2 and not unchanged(sizes.round(places))
    return None if padded or hidden else places
