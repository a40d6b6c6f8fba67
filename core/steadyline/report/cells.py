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
    """One number of decimals for a column, so that its points line up. None if its figures differ too much in size."""
    values = series.cast(pl.Float64).drop_nulls().abs()
    sizes = values.filter(values.is_finite() & (values > 0)).to_numpy()
    if not (len(sizes) and series.dtype.is_float()):
        return 0
    largest, smallest = (math.floor(math.log10(size)) for size in (sizes.max(), sizes.min()))
    most = max(_DIGITS - 1 - largest, 1)
    if most > _MOST_DECIMALS or largest >= 15:
        return None
    exact = (places for places in range(most + 1) if (abs(sizes.round(places) - sizes) < 1e-6 * sizes).all())
    return next(exact, most if smallest + most >= 2 else None)
