"""Apply recorded steps to a table: the one that they were made on, or any later export."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.prepare.step import Outcome, Reach, Step, invalid

Steps = Iterable[Mapping[str, Any]]
KINDS: dict[str, type[Step]] = {}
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
    check_needs(data, step)
    outcome = step.apply(data, scoring)
    if not len(outcome.data) and not scoring:
        raise SteadylineError(
            msg("No rows would be left after the step “{title}”.", title=step.title()),
            msg("Choose wider limits or other values."),
        )
    return replace(outcome, data=replace(outcome.data.noted(outcome.note), steps=(*data.steps, step.to_dict())))


def check_needs(data: Dataset, step: Step) -> None:
    if step.timed and data.time is None:
        raise SteadylineError(
            msg("The step “{title}” needs a time column.", title=step.title()), msg("Choose one on the Data page.")
        )
    if step.batched and data.batch is None:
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
        regular |= step.kind in ("grid", "aggregate", "summary")
    return Reach(rows, seconds)


def raw_names(steps: Steps, names: Iterable[str]) -> list[str]:
    """The columns of a raw export from which the prepared columns `names` are made."""
    needed = list(names)
    for step in reversed(load(steps)):
        made = step.makes()
        needed = [source for name in needed for source in made.get(name, [name])]
    return list(dict.fromkeys(needed))


def _can_run(step: Step, data: Dataset) -> bool:
    lacking = (step.timed and data.time is None) or (step.batched and data.batch is None)
    return not lacking and all(name in data for name in step.reads())
