"""The rows that a quality figure should count: each batch's steady phase."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from steadyline.dataset import Dataset, Floats
from steadyline.messages import Message, msg
from steadyline.prepare.batches import batch_firsts
from steadyline.prepare.phases import STEADY, phase_column, positions
from steadyline.prepare.step import Mask

_SHORTEST = 30  # rows; a shorter batch has no head or tail worth the name
_STUDIED = 60  # batches


def steady_rows(data: Dataset, names: Sequence[str]) -> tuple[Mask, list[Message]]:
    """Follow the data's phase column. Without one, cut the same head and tail off every batch.

    One length for all, taken from the typical batch, cannot hide a batch that was slow to settle.
    """
    if column := phase_column(data):
        keep = data[column].eq_missing(STEADY).to_numpy()
        note = msg("{n:,} rows that “{name}” marks as head or tail were left out.", n=int((~keep).sum()), name=column)
        return keep, [] if keep.all() else [note]
    everything = np.ones(len(data), dtype=bool)
    if data.batch is None or not len(data):
        return everything, []
    firsts = batch_firsts(data)
    edges = np.append(np.flatnonzero(firsts), len(data))
    spans = [slice(a, b) for a, b in pairwise(edges) if b - a >= _SHORTEST]
    if 2 * len(spans) < len(edges) - 1:
        return everything, []
    spans = spans[:: -(-len(spans) // _STUDIED)]
    head, tail = (
        max(_settling([values[span][::way] for span in spans]) for values in map(data.numbers, names))
        for way in (1, -1)
    )
    since, until = positions(data, firsts, timed=False)
    keep = (since >= head) & (until >= tail)
    note = msg(
        "Each batch's first {head} and last {tail} rows were left out as its head and tail: {n:,} rows in all.",
        head=head,
        tail=tail,
        n=int((~keep).sum()),
    )
    return keep, [] if keep.all() else [note]


def _settling(batches: list[Floats]) -> int:
    """The rows that the typical batch takes to reach its own middle level; 0 if it starts there."""
    longest = int(np.median([len(batch) for batch in batches])) // 3
    openings, variances = [], []
    for batch in batches:
        middle = batch[len(batch) // 3 : -len(batch) // 3]
        if len(middle := middle[np.isfinite(middle)]) > 1 and len(batch) >= longest:
            openings.append(batch[:longest] - middle.mean())
            variances.append(middle.var())
    if not openings:
        return 0
    offset = np.abs(pl.DataFrame(np.array(openings), orient="row", nan_to_null=True).median().to_numpy()[0])
    deviation, known = np.sqrt(np.median(variances)), offset[np.isfinite(offset)]
    if not len(known) or known[0] <= 4 * deviation:
        return 0
    settled = offset <= deviation / 2
    return min(int(1.25 * settled.argmax()) + 1, longest) if settled.any() else longest
