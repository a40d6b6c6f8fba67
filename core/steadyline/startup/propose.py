"""The choices that the Start-up page opens with."""

import re

import numpy as np

from steadyline.dataset import Dataset
from steadyline.sources.files.vocabulary import SET_POINT
from steadyline.startup.batches import Batches

_FLOW = re.compile(r"flow|feed|流量", re.IGNORECASE)
_CLOCK = re.compile(r"time|step|时间", re.IGNORECASE)
_LEAST_CHANGES = 0.2  # the share of a measurement's readings that differ from the one before


def start_tag(batches: Batches) -> str | None:
    """A flow that is near zero when batches begin."""
    for tag in filter(_FLOW.search, batches.data.tags):
        first, values = batches.initial(tag), batches.data.numbers(tag)
        if np.isfinite(first).any() and abs(np.nanmedian(first)) < 0.2 * np.nanmedian(values):
            return tag
    return None


def signal(batches: Batches, steps: int, start: str | None) -> str | None:
    """The measured tag that moves most in a start-up, against its scatter between batches; an adjustable one if any."""
    tags = [tag for tag in usable_tags(batches.data) if tag != start and not _CLOCK.search(tag)]
    tags = [tag for tag in tags if _is_measured(batches.data, tag)] or tags
    adjustable = [tag for tag in batches.data.with_role("adjustable") if tag in tags]

    def movement(tag: str) -> float:
        curves = np.ma.masked_invalid(batches.curves(tag, steps)[-50:])
        return float(np.ma.filled(curves.mean(0).std() / (curves.std() + 1e-12), 0))

    return max((adjustable or tags)[:100], key=movement, default=None)


def _is_measured(data: Dataset, tag: str) -> bool:
    """A set-point is named as one, or holds its value from row to row."""
    readings = data[tag].drop_nulls().head(10_000)
    return tag not in SET_POINT and len(readings.rle()) > _LEAST_CHANGES * len(readings)


def usable_tags(data: Dataset) -> list[str]:
    ignored = data.with_role("ignored")
    return [tag for tag in data.tags if tag not in ignored]
