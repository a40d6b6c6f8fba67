"""Training a challenger, and letting it replace the model only if it wins on rows that came after both were trained."""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Thread

import numpy as np

from steadyline.dataset import Dataset, Floats
from steadyline.errors import explain
from steadyline.export.modelfile import load_model
from steadyline.messages import msg
from steadyline.monitor.feeds import Feed
from steadyline.monitor.plan import Plan
from steadyline.monitor.store import Store, Version
from steadyline.monitor.watch import Scored, Watch
from steadyline.runtime.model import Model

Train = Callable[[Model, Dataset], bytes]
TRAINING_ROWS = 100_000
_FEWEST, _MOST = 30, 1000  # measured values in a trial
_MARGIN = 0.95


@dataclass
class Retraining:
    store: Store
    feed: Feed
    plan: Plan
    train: Train
    _training: dict[int, Thread] = field(default_factory=dict)

    def training(self, slot: int) -> bool:
        return slot in self._training and self._training[slot].is_alive()

    def consider(self, watch: Watch, key: int, drifting: bool) -> None:
        """Judge a challenger whose trial is over, or start one that is due. A replay waits; live scoring goes on."""
        if self.training(watch.slot):
            return
        state = watch.state
        tried = state.measured >= _FEWEST and (state.measured >= _MOST or state.rows >= trial_rows(watch))
        if challengers := self.store.versions(watch.slot, "trial"):
            if tried:
                self._judge(watch, challengers[0], key)
        elif 0 < self.plan.retrain_batches <= state.batches or (self.plan.retrain_on_drift and drifting and tried):
            history = self.feed.window(key, key, TRAINING_ROWS)
            state.batches = state.measured = state.rows = 0
            state.trained_at = key
            self._training[watch.slot] = Thread(target=self._challenge, args=(watch, history), daemon=True)
            self._training[watch.slot].start()
            if self.feed.last is not None:
                self._training[watch.slot].join()

    def _challenge(self, watch: Watch, history: Dataset) -> None:
        try:
            content = self.train(watch.model, history)
        except Exception as error:  # whatever training meets, the monitor must go on
            self.store.add_version(
                watch.slot, "lost", None, msg("Training failed: {cause}", cause=explain(error).cause)
            )
        else:
            self.store.add_version(watch.slot, "trial", content, msg("It is being tried on new rows."))

    def _judge(self, watch: Watch, version: Version, key: int) -> None:
        rival = Watch(watch.slot, load_model(self.store.model_file(version.id)), watch.state, correct=False)
        window = self.feed.window(watch.state.trained_at, key, max(watch.context, rival.context))
        old, new = (_errors(each.prepare(window), watch.state.rows) for each in (watch, rival))
        parts = [
            (a.mean(), b.mean()) for a, b in zip(np.array_split(old, 4), np.array_split(new, 4), strict=True) if len(a)
        ]
        ratio = float(np.sqrt(new.mean() / max(old.mean(), 1e-300))) if len(old) else 1.0
        won = ratio < _MARGIN and sum(b < a for a, b in parts) >= 3
        told = msg(
            "On {n:,} newer values its error was {ratio:.0%} of the model's then in use.", n=len(old), ratio=ratio
        )
        self.store.decide(version, won, told)


def trial_rows(watch: Watch) -> int:
    """A trial lasts a tenth as long as the model's training data, so that it spans more than one passing state."""
    return int(watch.model.manifest["data"]["rows"]) // 10


def _errors(scored: Scored, last: int) -> Floats:
    """Squared errors, without bias correction, of what was predicted at the `last` rows and has since been measured."""
    model, n = scored.model, len(scored.data)
    rows = np.arange(max(n - last, 0), max(n - model.horizon, 0))
    rows = rows[scored.signals.start[rows + model.horizon] <= rows]
    actual = np.column_stack([scored.values(name)[rows + model.horizon] for name in model.targets])
    known = ~np.isnan(actual).all(axis=1)
    squares = (scored.plain(rows[known])[:, -1] - actual[known]) ** 2
    errors: Floats = np.nanmean(squares / np.maximum(np.nanvar(actual[known], axis=0), 1e-12), axis=1)
    return errors
