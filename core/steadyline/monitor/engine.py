"""The monitor's rounds: take new rows, score them, apply the rules, and store the outcome in one transaction."""

import math
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from steadyline.dataset import ROW, Dataset, Rows
from steadyline.export.modelfile import load_model
from steadyline.messages import duration, msg
from steadyline.monitor.alarms import Alarms, Latch
from steadyline.monitor.calibration import Issued
from steadyline.monitor.feeds import ROUND_ROWS, Feed
from steadyline.monitor.head import Band
from steadyline.monitor.plan import Plan
from steadyline.monitor.retraining import Retraining, Train
from steadyline.monitor.rules import Inspection, check_silence, subject
from steadyline.monitor.store import Point, Store, now
from steadyline.monitor.watch import Outlook, Scored, Watch, WatchState
from steadyline.prepare.replay import raw_names
from steadyline.runtime.model import Model
from steadyline.storage import parse

LATE_ROWS = 10_000  # how far back a late lab value or reading is still found
_TREND_ROWS = 60
_LEAST_SILENCE = 60.0  # seconds


@dataclass
class State:
    key: int  # the last raw row that was taken
    watches: list[WatchState]
    latches: dict[str, Latch] = field(default_factory=dict)


def raw_inputs(model: Model) -> list[str]:
    return raw_names(model.manifest["data"]["recipe"]["steps"], [each.name for each in model.inputs])


class Engine:
    """With `announce`, alarms are also queued for the webhook."""

    def __init__(
        self, store: Store, feed: Feed, plan: Plan, train: Train, band: Band | None = None, announce: bool = False
    ) -> None:
        self.store, self.feed, self.plan, self.band, self.announce = store, feed, plan, band, announce
        self.retraining = Retraining(store, feed, plan, train)
        self.watches: list[Watch] = []
        self._loaded: dict[int, int] = {}
        self._heard = time.monotonic()
        self.restore()

    def restore(self) -> None:
        """Go back to what was last stored, as after a round that failed half way."""
        slots = range(len(self.store.get("about")["models"]))
        stored = self.store.get("state")
        self.state = (
            parse(State, stored)
            if stored
            else State(self.store.get("about")["origin"], [WatchState() for _slot in slots])
        )
        self.alarms = Alarms(self.plan, self.state.latches)
        self.live: dict[str, Any] = self.store.get("live", {"trends": {}, "ahead": {}})
        for watch, state in zip(self.watches, self.state.watches, strict=False):
            watch.state = state
        self._follow_versions()

    @property
    def finished(self) -> bool:
        return self.feed.last is not None and self.state.key >= self.feed.last

    def round(self) -> bool:
        """Whether there were so many new rows that more are likely to be waiting."""
        self._follow_versions()
        after, until = self.state.key, self.feed.newest(self.state.key)
        if until <= after:
            return False
        context = max(
            [watch.context for watch in self.watches] + [self.plan.head_rows + 1, self.band.context if self.band else 0]
        )
        window = self.feed.window(after, until, context)
        self.state.key = until
        points = self._take(window, after) if len(window) else []
        if fresh := int((window.table[ROW] > after).sum()):
            self._heard = time.monotonic()
            self.alarms.switch("silent", "", until, now(), None)
        self._commit(points)
        return fresh >= ROUND_ROWS // 4

    def retrain(self) -> None:
        if self.plan.retrain_batches or self.plan.retrain_on_drift:
            for watch in self.watches:
                drifting = any(self.alarms.active("drift", subject(watch.model, name)) for name in watch.model.targets)
                self.retraining.consider(watch, self.state.key, drifting)
            self._commit([])

    def check_clock(self) -> None:
        """Raise one alarm when a live source sends nothing at all, whether the plant or the database is the cause."""
        step = self.watches[0].model.manifest["data"]["step_seconds"] or 0
        patience = max(self.plan.rule("silent").delay * step, _LEAST_SILENCE)
        if time.monotonic() - self._heard > patience:
            told = msg("No new data has arrived for {time}.", time=duration(patience))
            self.alarms.switch("silent", "", self.state.key, now(), told)
            if self.alarms.events:
                self._commit([])

    def look_back(self) -> None:
        """Find lab values and whole rows that were written after the monitor had passed their time."""
        self.feed.refresh()
        window = self.feed.window(self.state.key, self.state.key, LATE_ROWS + max(w.context for w in self.watches))
        points = []
        for watch in self.watches if len(window) else []:
            scored = watch.prepare(window)
            for place in range(len(watch.model.targets)):
                points += self._late(watch, scored, place)
        self._commit(points)

    def _take(self, window: Dataset, after: int) -> list[Point]:
        numeric = set(window.tags)
        needed = dict.fromkeys(name for watch in self.watches for name in raw_inputs(watch.model))
        check_silence(self.alarms, window, after, [name for name in needed if name in numeric])
        points: list[Point] = []
        judged: set[str] = set()
        offered = set(window.names)
        for watch in sorted(self.watches, key=lambda each: each.model.horizon):
            scored = watch.prepare(window)
            offered |= {*scored.data.names, *watch.model.targets}
            if not len(scored.data) or not len(rows := watch.fresh_rows(scored, window, after, self.finished)):
                continue
            outlooks = watch.advance(scored, rows)
            points += [point for outlook in outlooks for point in outlook.points]
            inspection = Inspection(self.alarms, scored, rows)
            inspection.model(outlooks)
            estimates = {} if watch.model.horizon else {outlook.target: outlook.steps[:, 0] for outlook in outlooks}
            wanted = [*watch.model.targets, *self.plan.limits, *(each.name for each in watch.model.inputs)]
            readable = {*scored.data.tags, *estimates} - judged
            for name in dict.fromkeys(name for name in wanted if name in readable):
                inspection.tag(name, estimates.get(name))
                self._show_trend(scored, rows, name)
                judged.add(name)
            self._show_ahead(watch, outlooks)
            if self.band and not watch.slot and (head := self.band.follow(scored.data)):
                self.live["head"] = head
        self.live["unknown"] = [name for name in self.plan.limits if name not in offered]
        return points

    def _show_trend(self, scored: Scored, rows: Rows, name: str) -> None:
        values = scored.values(name)[: rows[-1] + 1][-_TREND_ROWS:]
        self.live["trends"][name] = values[~np.isnan(values)].tolist()

    def _show_ahead(self, watch: Watch, outlooks: list[Outlook]) -> None:
        """The newest forecast at every step, with its half-range."""
        margins = watch.model.margins.reshape(len(watch.model.steps), -1)
        for place, outlook in enumerate(outlooks if watch.model.horizon else []):
            newest = outlook.points[-1]
            widths = margins[:, place] * newest.width / max(newest.plain_width, 1e-12)
            fan = zip(watch.model.steps, outlook.steps[-1].tolist(), widths.tolist(), strict=True)
            self.live["ahead"][subject(watch.model, outlook.target)] = list(fan)

    def _late(self, watch: Watch, scored: Scored, place: int) -> list[Point]:
        target = watch.model.targets[place]
        stored = {row["key"]: row for row in self.store.points(watch.slot, target, LATE_ROWS).iter_rows(named=True)}
        if not stored:
            return []
        rows = np.flatnonzero((scored.keys >= min(stored)) & (scored.keys <= max(stored)))
        rows, actual, points = rows[-LATE_ROWS:], scored.values(target), []
        missed = rows[~np.isin(scored.keys[rows], list(stored))]
        for row, plain in zip(missed.tolist(), scored.plain(missed)[:, -1, place].tolist(), strict=True):
            points.append(watch.point(scored, row, target, actual[row], watch.issue(place, plain)))
        for row in [] if watch.model.horizon else rows.tolist():
            known = stored.get(scored.keys[row])
            if known and known["actual"] is None and not math.isnan(actual[row]):
                issued = Issued(*(known[name] for name in Issued._fields))
                points.append(watch.point(scored, row, target, actual[row], issued))
                if known["version"] == watch.state.version:
                    watch.learn(target, float(actual[row]), issued)
                    Inspection(self.alarms, scored, np.array([row])).drift(
                        target, np.array([watch.calibration(target).drift])
                    )
        return points

    def _follow_versions(self) -> None:
        """Take up a model that has won its trial or was rolled back to. Its corrections start afresh."""
        for slot, state in enumerate(self.state.watches):
            version = self.store.versions(slot, "current")[0].id
            if version != state.version:
                state.version, state.calibrations, state.waiting = version, {}, {}
            if self._loaded.get(slot) != version:
                model = load_model(self.store.model_file(version))
                self.watches[slot : slot + 1] = [Watch(slot, model, state, self.plan.correct)]
                self._loaded[slot] = version

    def _commit(self, points: list[Point]) -> None:
        self.store.commit(points, self.alarms.events, self.announce, {"state": self.state, "live": self.live})
        self.alarms.events.clear()
