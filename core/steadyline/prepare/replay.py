"""Apply recorded steps to a table: the one that they were made on, or any later export."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.prepare.batches import BatchColumn, BatchGaps, Stops
from steadyline.prepare.fill import Fill
from steadyline.prepare.filters import Drop, Period, Range, RowRange, Values
from steadyline.prepare.flags import Frozen, Limits, Spikes
from steadyline.prepare.formula import Formula
from steadyline.prepare.grid import Aggregate, Grid
from steadyline.prepare.joins import JoinBatches, JoinLab
from steadyline.prepare.phases import Phases
from steadyline.prepare.step import Outcome, Reach, Step, invalid
from steadyline.prepare.summary import Summary

Steps = Iterable[Mapping[str, Any]]
KINDS: dict[str, type[Step]] = {
    step.kind: step
    for group in (
        (Grid, Aggregate, Fill, BatchColumn, BatchGaps, Stops, Phases, Values, Range, Period, RowRange, Drop),
        (Spikes, Frozen, Limits, JoinBatches, JoinLab, Summary, Formula),
    )
    for step in group
}
MAX_STEPS = 100


def load(steps: Steps) -> list[Step]:
    """Stored steps, checked."""
    loaded = []
    for stored in steps:
        kind = stored.get("kind") if isinstance(stored, Mapping) else None
        if not isinstance(kind, str) or kind not in KINDS:
            raise invalid(kind, "kind")
        loaded.append(KINDS[kind].from_dict(stored))
    if len(loaded) > MAX_STEPS:
        raise SteadylineError(
            msg("There are more than {n} preparation steps.", n=MAX_STEPS), msg("Remove some of the steps.")
        )
    return loaded


def from_file(content: bytes) -> list[dict[str, Any]]:
    """The steps in a file that the Prepare page gave."""
    try:
        steps = json.loads(content)
    except (ValueError, RecursionError):
        steps = None
    if not isinstance(steps, list):
        raise SteadylineError(
            msg("That file does not hold preparation steps."), msg("Download the steps again from the Prepare page.")
        )
    return [step.to_dict() for step in load(steps)]


def replay(data: Dataset, steps: Steps, scoring: bool = False) -> Dataset:
    """`data` after `steps`, with a note from each.

    With `scoring`, steps that only chose the rows to learn from are passed over, as are those whose columns the
    data lacks, and no rows may be left, as when the line stood still.
    """
    for step in load(steps):
        if not scoring or (len(data) and step.for_scoring() and _can_run(step, data)):
            data = apply(data, step, scoring).data
    return data


def apply(data: Dataset, step: Step, scoring: bool = False) -> Outcome:
    """Apply one step, and record it in the data."""
    _check_needs(data, step)
    outcome = step.apply(data, scoring)
    if not len(outcome.data) and not scoring:
        raise SteadylineError(
            msg("No rows would be left after the step “{title}”.", title=step.title()),
            msg("Choose wider limits or other values."),
        )
    return replace(outcome, data=replace(outcome.data.noted(outcome.note), steps=(*data.steps, step.to_dict())))


def add(data: Dataset, step: Step) -> Outcome:
    """Apply a new step, having frozen into it what it learns from `data`."""
    _check_needs(data, step)
    return apply(data, step.learn(data))


def _check_needs(data: Dataset, step: Step) -> None:
    if step.needs_time() and data.time is None:
        raise SteadylineError(
            msg("The step “{title}” needs a time column.", title=step.title()), msg("Choose one on the Data page.")
        )
    if step.needs_batches() and data.batch is None:
        raise SteadylineError(
            msg("The step “{title}” needs batches.", title=step.title()), msg("Find the batches first.")
        )
    for name in step.reads():
        data.column(name)


def reach(steps: Steps) -> Reach:
    """The past that live scoring must supply, for the newest row to be prepared as it would be in a whole file."""
    rows, seconds, regular = 0, 0.0, False
    for step in load(steps):
        own = step.reach()
        if regular and step.step_seconds:  # these are no longer raw rows
            seconds += own.rows * step.step_seconds
        else:
            rows += own.rows
        seconds += own.seconds
        regular |= isinstance(step, Aggregate | Summary)
    return Reach(rows, seconds)


def raw_names(steps: Steps, names: Iterable[str]) -> list[str]:
    """The columns of a raw export from which the prepared columns `names` are made."""
    needed = list(names)
    for step in reversed(load(steps)):
        made = step.makes()
        needed = [source for name in needed for source in made.get(name, [name])]
    return list(dict.fromkeys(needed))


def _can_run(step: Step, data: Dataset) -> bool:
    lacking = (step.needs_time() and data.time is None) or (step.needs_batches() and data.batch is None)
    return not lacking and all(name in data for name in step.reads())
