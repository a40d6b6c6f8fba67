"""From readings to alarms: each rule's measure of trouble, and the latch that adds delay and hysteresis."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from steadyline.dataset import Floats, Rows
from steadyline.messages import Message
from steadyline.monitor.plan import Limits, Plan, Rule, RuleName
from steadyline.prepare.step import Mask, latest

Where = Callable[[int], tuple[int, str]]
HABIT_ROWS = 60  # a tag's habit is judged on this many readings before it stopped


@dataclass(frozen=True)
class Event:
    rule: RuleName
    tag: str
    key: int  # of the row that decided it
    when: str
    message: Message | None  # None when the alarm clears


@dataclass
class Latch:
    active: bool = False
    bad: int = 0  # readings in a row
    good: int = 0

    def feed(self, excess: Floats, rule: Rule) -> Iterator[tuple[int, bool]]:
        """The rows where the alarm is raised or cleared. `excess` is positive when bad, and NaN where unknown."""
        if not self.active and len(excess) and (worst := excess.max()) <= 0 and worst <= -rule.deadband:  # all is well
            self.bad, self.good = 0, self.good + len(excess)
            return
        known = np.flatnonzero(~np.isnan(excess))
        if not len(known):
            return
        bad, good = _streaks(excess[known] > 0, self.bad), _streaks(excess[known] <= -rule.deadband, self.good)
        self.bad, self.good = int(bad[-1]), int(good[-1])
        deciding = np.flatnonzero((bad >= rule.delay) | (good >= rule.clear_after))
        states = np.concatenate([[self.active], bad[deciding] > 0])
        for change in np.flatnonzero(states[1:] != states[:-1]):
            self.active = not self.active
            yield int(known[deciding[change]]), self.active


@dataclass
class Alarms:
    plan: Plan
    latches: dict[str, Latch] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)  # not yet stored

    def check(self, name: RuleName, tag: str, where: Where, excess: Floats, say: Callable[[int], Message]) -> None:
        """`where` gives a row's key and time, and `say` words the alarm that is raised at it."""
        rule = self.plan.rule(name)
        judged = excess if rule.enabled else np.full(len(excess), -1.0)
        for row, raised in self.latches.setdefault(f"{name}:{tag}", Latch()).feed(judged, rule):
            self.events.append(Event(name, tag, *where(row), say(row) if raised else None))

    def switch(self, name: RuleName, tag: str, key: int, when: str, message: Message | None) -> None:
        """Raise or clear at once an alarm whose delay is counted on the clock."""
        latch = self.latches.setdefault(f"{name}:{tag}", Latch())
        if latch.active != (raised := message is not None and self.plan.rule(name).enabled):
            latch.active = raised
            self.events.append(Event(name, tag, key, when, message if raised else None))

    def active(self, name: RuleName, tag: str) -> bool:
        return self.latches.get(f"{name}:{tag}", Latch()).active


def beyond(values: Floats, limits: Limits, span: float) -> Floats:
    """How far values lie outside the limits, as a share of the room between them, or of `span` for a lone limit."""
    low, high = -np.inf if limits.low is None else limits.low, np.inf if limits.high is None else limits.high
    room = high - low if np.isfinite(high - low) else span
    return np.maximum(low - values, values - high) / max(room, 1e-12)


def frozen(values: Floats) -> Floats:
    """1 where a tag that usually moves repeats its value, -1 where it moves. Set-points, which rest, give NaN."""
    excess = np.full(len(values), np.nan)
    known = np.flatnonzero(~np.isnan(values))
    excess[known[1:]] = _against_habit(np.diff(values[known]) != 0)
    return excess


def silent(values: Floats) -> Floats:
    """1 where a tag that usually has a value lacks one, -1 where it has one. Lab values, which are rare, give NaN."""
    return _against_habit(~np.isnan(values))


def _against_habit(alive: Mask) -> Floats:
    if alive.all():
        return np.full(len(alive), -1.0)
    so_far = np.concatenate([[0], np.cumsum(alive)])
    end = latest(alive) + 1
    habitual = so_far[end] - so_far[np.maximum(end - HABIT_ROWS, 0)] >= HABIT_ROWS / 2
    return np.where(alive, -1.0, np.where(habitual, 1.0, np.nan))


def _streaks(marked: Mask, before: int) -> Rows:
    broken = latest(~marked)
    streaks: Rows = np.arange(len(marked)) - broken + np.where(broken < 0, before, 0)
    return streaks
