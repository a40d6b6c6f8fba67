"""A few thousand points that stand for any number of rows."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from steadyline.dataset import Dataset, Floats, Rows
from steadyline.explore.memo import remembered
from steadyline.prepare.batches import batch_firsts
from steadyline.prepare.filters import as_text
from steadyline.prepare.phases import positions
from steadyline.prepare.step import microseconds

MAX_GROUPS = 10
SCATTER_POINTS = 2500
_SAMPLE_ROWS = 50_000


@remembered
def clock(data: Dataset) -> Floats:
    """Each row's place on a chart: milliseconds of plant time, or its number."""
    return microseconds(data) / 1000 if data.time else np.arange(1.0, len(data) + 1)


@remembered
def labels(data: Dataset, name: str) -> list[str]:
    """A column's distinct values, in order of appearance."""
    return as_text(data[name].drop_nulls().unique(maintain_order=True)).unique(maintain_order=True).to_list()


@remembered
def group_columns(data: Dataset) -> list[str]:
    """The text columns with few enough values to colour by, such as the brand and the phase."""
    texts = [name for name in data.names if name not in data.tags and not data[name].dtype.is_temporal()]
    return [name for name in texts if 1 < data[name].drop_nulls().n_unique() <= MAX_GROUPS]


def main_tag(data: Dataset) -> str | None:
    """The tag to show first: the target, or else the last, as exports tend to end with the result."""
    tags = data.tags
    return next((name for name in (*data.with_role("target"), *reversed(tags)) if name in tags), None)


@remembered
def batch_rows(data: Dataset) -> tuple[dict[str, Rows], Floats]:
    """Each batch's rows, and each row's distance from the start of its batch, in minutes or rows."""
    assert data.batch is not None
    numbered = pl.DataFrame({"batch": as_text(data[data.batch])}).with_row_index().drop_nulls()
    groups = numbered.group_by("batch", maintain_order=True).agg("index")
    rows = {name: own.cast(pl.Int64).to_numpy() for name, own in zip(groups["batch"], groups["index"], strict=True)}
    since = positions(data, batch_firsts(data), data.time is not None)[0]
    return rows, since / 60 if data.time else since


@dataclass(frozen=True)
class Histogram:
    bars: pl.DataFrame  # group, low, high, rows
    summary: pl.DataFrame  # group, rows, mean, sd, min, median, max


@remembered
def histogram(data: Dataset, name: str, by: str | None) -> Histogram:
    frame = _grouped(data, by, value=name)
    values = frame.get_column("value").to_numpy()
    steps = np.diff(np.unique(values[:_SAMPLE_ROWS]))
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    width = (high - low) / np.clip(np.sqrt(len(values)), 10, 60) or 1.0
    resolution = float(steps.min()) if len(steps) else width
    width = max(round(width / resolution), 1) * resolution  # rounded readings would otherwise make a comb
    first, value = low - resolution / 2, pl.col("value")
    figures = {
        "mean": value.mean(),
        "sd": value.std(),
        "min": value.min(),
        "median": value.median(),
        "max": value.max(),
    }
    bars, summaries = [], []
    for own in (frame.partition_by("group") if by else []) or [frame]:  # grouping by one constant costs more than this
        summaries.append(own.select(pl.col("group").first(), rows=pl.len(), **figures))
        counts = np.bincount(((own.get_column("value").to_numpy() - first) / width).astype(np.intp))
        filled = np.flatnonzero(counts)
        edges = {"low": first + filled * width, "high": first + (filled + 1) * width}
        bars.append(
            pl.DataFrame(edges | {"rows": counts[filled]}).with_columns(
                group=pl.lit(summaries[-1]["group"][0], pl.String)
            )
        )
    return Histogram(pl.concat(bars).sort("group", "low"), pl.concat(summaries))


@dataclass(frozen=True)
class Scatter:
    points: pl.DataFrame  # group, x, y
    rows: int
    correlation: float | None  # over all the rows


@remembered
def scatter(data: Dataset, x: str, y: str, by: str | None) -> Scatter:
    """A random sample of the rows that have both tags, and always the most extreme of each."""
    frame = _grouped(data, by, x=x, y=y)
    points = frame
    if frame.height > SCATTER_POINTS:
        ends = [pick(5, by=axis) for axis in ("x", "y") for pick in (frame.top_k, frame.bottom_k)]
        points = pl.concat([frame.sample(SCATTER_POINTS, seed=0), *ends])
    return Scatter(points, frame.height, frame.select(pl.corr("x", "y").fill_nan(None)).item())


@remembered
def correlations(data: Dataset, names: tuple[str, ...]) -> Floats:
    """Pearson's r of each pair, over the rows that have both; NaN where it cannot be told."""
    rows = data.table if len(data) <= _SAMPLE_ROWS else data.table.sample(_SAMPLE_ROWS, seed=0)
    sample = data.with_table(rows.select((v := data.col(name).cast(pl.Float64)) - v.median() for name in names))
    values = sample.matrix(names)
    read = (~np.isnan(values)).astype(np.float64)
    values = np.nan_to_num(values)
    counts, sums = read.T @ read, values.T @ read
    with np.errstate(all="ignore"):
        spreads = (values**2).T @ read - sums**2 / counts
        r = (values.T @ values - sums * sums.T / counts) / np.sqrt(spreads * spreads.T)
    return np.where((counts > 2) & np.isfinite(r), np.clip(r, -1, 1), np.nan)


def _grouped(data: Dataset, by: str | None, **tags: str) -> pl.DataFrame:
    group = pl.lit("") if by is None else as_text(data[by]).fill_null("—")
    values = {key: data.col(name).cast(pl.Float64) for key, name in tags.items()}
    return data.table.select(group=group, **values).drop_nulls()
