"""Changes of standard: finding them, and testing a network across one."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

import numpy as np
import polars as pl

from steadyline.dataset import Dataset, Rows
from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg
from steadyline.network import memory
from steadyline.network.fitted import Network
from steadyline.network.observations import FEWEST_ROWS, Observations

RECENT = 20  # rows in the recent mean
_TESTED = 0.3  # the share of rows held out where there is no change of standard
_MOST_GROUPS = 50


def first_row_from(data: Dataset, seen: Observations, change: str) -> int:
    """The first observation at or after `change`: an ISO date or, without a time column, a row number."""
    try:
        if data.time:
            row = int((data[data.time] < datetime.fromisoformat(change).replace(tzinfo=None)).sum())
        else:
            row = int(change) - 1
    except ValueError:
        raise SteadylineError(
            msg("“{value}” cannot be read as the start of the new standard.", value=change),
            msg("Give a date such as 2026-08-24, or a row number if the data has no time column."),
        ) from None
    first = int(seen.source.searchsorted(row))
    if not FEWEST_ROWS <= first <= len(seen.source) - 3:
        raise SteadylineError(
            msg("There are too few rows before or after {value}.", value=change),
            msg("Choose a change of standard that lies inside the data."),
        )
    return first


def with_standards(
    data: Dataset, seen: Observations, change: str | None, group: str | None
) -> tuple[Observations, list[int]]:
    """Number each row's standard and brand, so that each gets its own mean. Also gives the changes, clearest first."""
    notes: list[Message] = []
    labels = np.zeros(len(seen.source), np.int64)
    if group is not None:
        labels = data[group].cast(pl.String).fill_null("").rank("dense").to_numpy().astype(np.int64)[seen.source] - 1
        if labels.max() >= min(_MOST_GROUPS, len(labels) / 4):
            raise SteadylineError(
                msg("“{name}” has too many different values to be a brand.", name=group), msg("Choose another column.")
            )
        notes.append(msg("Each value of “{name}” has its own mean, so that mixing them invents no edges.", name=group))
    found = memory.level_changes(memory.centred(seen.values, _numbered(labels))) if seen.ordered else []
    changes = found
    if change is not None:
        stated = first_row_from(data, seen, change)
        changes = [stated, *(row for row in found if abs(row - stated) > RECENT)]
    if changes:
        moments = [when(data, int(seen.source[row])) for row in sorted(changes)]
        notes.append(
            msg(
                "The levels change at {times}. Each stretch has its own mean, so that the change invents no edges.",
                times=moments,
            )
        )
    if seen.ordered and len(memory.drifting(seen.values)):
        notes.append(msg("Slow drift was taken out before the search, since it makes unrelated tags move together."))
    periods = np.searchsorted(sorted(changes), np.arange(len(labels)), side="right")
    return replace(seen, standard=_numbered(periods * _MOST_GROUPS + labels), notes=(*seen.notes, *notes)), changes


def when(data: Dataset, row: int) -> Message | str:
    return str(data[data.time][row])[:16] if data.time else msg("row {n:,}", n=row + 1)


def split(seen: Observations, change: int | None) -> tuple[Rows, Rows]:
    """Training and test rows: either side of the change, or else the last rows, or a random share of unordered ones."""
    n = len(seen.source)
    first = round(n * (1 - _TESTED)) if change is None else change
    rows = np.arange(n) if seen.ordered or change is not None else np.random.default_rng(0).permutation(n)
    return np.sort(rows[:first]), np.sort(rows[first:])


def validate(network: Network, seen: Observations, test: Rows, setpoints: Mapping[str, float]) -> pl.DataFrame:
    """Each key parameter on the test rows: actual, the network's prediction, the set-point and the recent mean.

    A prediction follows the edges from the other tags, and reads key parameters only of earlier stages. Without a
    set-point the median of the test rows stands in. A filled gap is neither read nor scored.
    """
    stage, roles = network.known.stage_numbers(), network.known.roles
    frames, tested = [], seen.as_read(test)
    for key, name in enumerate(network.names):
        if roles.get(name) != "target":
            continue
        earlier = {other for other in stage if stage[other] < stage.get(name, -1)}
        given = {i for i, other in enumerate(network.names) if roles.get(other) != "target" or other in earlier}
        actual = pl.Series(seen.values[:, key])
        recent = actual.rolling_mean(RECENT, min_samples=1).shift().gather(test)
        columns = {
            "key": name,
            "row": seen.source[test],
            "actual": actual.gather(test),
            "network": network.propagate(tested, given)[:, key],
            "setpoint": float(setpoints.get(name, np.median(seen.values[test, key]))),
            "recent": recent if seen.ordered else float(network.moments.means[key]),
        }
        frames.append(pl.DataFrame(columns).filter(~seen.filled[test, key]))
    return pl.concat(frames)


def deviations(traces: pl.DataFrame, seen: Observations) -> pl.DataFrame:
    """For each key parameter and predictor, the mean absolute error, in units and as a per cent of the mean level.

    That is the level of the test rows or, where it is zero, of all rows.
    """
    errors = {name: (pl.col(name) - pl.col("actual")).abs().mean() for name in ("network", "setpoint", "recent")}
    overall = pl.col("key").first().replace_strict(seen.names, np.abs(seen.values).mean(0).tolist())
    level = pl.col("actual").abs().mean().replace(0, None).fill_null(overall)
    return traces.group_by("key", maintain_order=True).agg(
        *((100 * error / level).alias(name) for name, error in errors.items()),
        *(error.alias(f"{name}_error") for name, error in errors.items()),
    )


def _numbered(labels: Rows) -> Rows:
    return np.unique(labels, return_inverse=True)[1]
