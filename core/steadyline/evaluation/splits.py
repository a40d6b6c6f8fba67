"""Training, validation and test rows: in time order, by whole batches, with a gap for the horizon."""

from dataclasses import dataclass

import numpy as np

from steadyline.dataset import Dataset, Rows
from steadyline.errors import SteadylineError
from steadyline.messages import msg

SHARES = (0.7, 0.2, 0.1)
FEWEST_ROWS = 10


@dataclass(frozen=True)
class Split:
    train: Rows
    validation: Rows
    test: Rows
    groups: Rows | None = None  # every row's batch number, where whole batches were kept together


def split_rows(
    data: Dataset,
    rows: Rows,
    *,
    horizon: int = 0,
    unordered: bool = False,
    shares: tuple[float, float, float] = SHARES,
    seed: int = 0,
) -> Split:
    """Split `rows`, the ascending rows of `data` that have a target. With under three batches, rows are split."""
    if min(shares) <= 0:
        raise SteadylineError(msg("Each part of the split needs some rows."), msg("Use shares such as 7:2:1."))
    if len(rows) < FEWEST_ROWS:
        raise SteadylineError(
            msg("Only {n} rows have a value for the target.", n=len(rows)),
            msg("At least {n} are needed, and a few hundred are better. Export a longer period.", n=FEWEST_ROWS),
        )
    groups = None if data.batch is None or data.one_row_a_batch else data.batch_numbers()
    if groups is not None and len(np.unique(groups[rows])) < 3:
        groups = None
    unit = np.arange(len(rows)) if groups is None else np.unique(groups[rows], return_inverse=True)[1]
    count = int(unit.max()) + 1
    if unordered:
        unit = np.random.default_rng(seed).permutation(count)[unit]
    filled = np.cumsum(np.bincount(unit)) / len(rows)
    first, second = (int(np.abs(filled - sum(shares[:k]) / sum(shares)).argmin()) + 1 for k in (1, 2))
    second = min(max(second, 2), count - (2 if groups is None else 1))
    first = min(first, second - 1)
    train, validation, test = rows[unit < first], rows[(unit >= first) & (unit < second)], rows[unit >= second]
    if horizon and groups is None:  # a forecast never leaves its batch, so whole batches need no gap
        train, validation = train[train + horizon < validation[0]], validation[validation + horizon < test[0]]
        if len(train) < 5 or not len(validation):
            raise too_far(horizon)
    return Split(train, validation, test, groups)


def too_far(horizon: int) -> SteadylineError:
    return SteadylineError(
        msg("The data, or its batches, are too short to forecast {n:,} rows ahead.", n=horizon),
        msg("Forecast fewer rows ahead, or export a longer period."),
    )
