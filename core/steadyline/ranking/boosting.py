"""Boosted trees, and the two measures of an input's importance: gain and held-out permutation."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import lightgbm as lgb
import numpy as np

from steadyline.dataset import Floats, Rows
from steadyline.messages import msg
from steadyline.progress import Progress

LEARNING_RATES, DEPTHS, TREE_COUNTS = (0.03, 0.1, 0.3), (3, 5, 7), (25, 50, 100, 200, 400)
_SHUFFLED_ROWS = 1500  # the shuffle is repeated until about this many predictions stand behind each figure
_PATIENCE = 10
_CLEARLY_BETTER = 0.9  # of the mean squared error


@dataclass(frozen=True)
class Trees:
    learning_rate: float = 0.2
    depth: int = 4
    count: int = 150  # at most


@dataclass(frozen=True)
class Features:
    values: Floats  # rows by features
    owners: Rows  # the input that each feature comes from


@dataclass(frozen=True)
class Fold:
    """Positions in `Features.values` to learn from, and to judge on."""

    learn: Rows
    judge: Rows
    blocks: int  # the parts of `judge` whose scatter shows how sure a figure is


@dataclass(frozen=True)
class Scores:
    gain: Floats  # for each input, the mean over trees
    loss: Floats  # blocks of the held-out rows by inputs: how far shuffling it raises the mean squared error
    errors: Floats  # on the held-out rows


@dataclass(frozen=True)
class _Stage:
    booster: lgb.Booster
    columns: Rows
    curve: list[float]  # the held-out mean squared error after each tree

    def predict(self, values: Floats) -> Floats:
        return np.asarray(self.booster.predict(values[:, self.columns]))


def score(
    features: Features, y: Floats, fold: Fold, openers: Sequence[Rows], trees: Trees, seed: int, progress: Progress
) -> Scores:
    """Fit on the best of `openers`, sets of inputs from narrow to wide; then let every input add what it can.

    So an input outside the opener, such as a near copy or a consequence, is credited only with what it adds.
    """
    centred = y - y[fold.learn].mean()
    choices = [np.flatnonzero(np.isin(features.owners, inputs)) for inputs in openers]
    opener = _boost(features, centred, fold, choices[0], trees, seed)
    for columns in choices[1:]:
        wider = _boost(features, centred, fold, columns, trees, seed)
        opener = wider if min(wider.curve) < _CLEARLY_BETTER * min(opener.curve) else opener
    stages, left = [opener], centred.copy()
    used = np.concatenate([fold.learn, fold.judge])
    left[used] -= opener.predict(features.values[used])
    progress(0.5)
    if len(opener.columns) < len(features.owners):
        stages.append(_boost(features, left, fold, np.arange(len(features.owners)), trees, seed))
        left[fold.judge] -= stages[1].predict(features.values[fold.judge])
    progress(0.7)

    count = int(features.owners.max()) + 1
    gains = [np.bincount(features.owners[s.columns], s.booster.feature_importance("gain"), count) for s in stages]
    repeats = int(np.clip(_SHUFFLED_ROWS // len(fold.judge), 1, 10))
    values, errors = np.tile(features.values[fold.judge], (repeats, 1)), np.tile(left[fold.judge], repeats)
    shuffle = np.random.default_rng(seed).permutation(len(values))
    before = [stage.predict(values) for stage in stages]
    loss = np.zeros((min(fold.blocks, len(fold.judge)), count))
    for owner in np.flatnonzero(sum(gains)):
        own = np.flatnonzero(features.owners == owner)
        kept = values[:, own]
        values[:, own] = kept[shuffle]
        moved = sum(s.predict(values) - b for s, b, g in zip(stages, before, gains, strict=True) if g[owner])
        rise = ((errors - moved) ** 2 - errors**2).reshape(repeats, -1).mean(axis=0)
        loss[:, owner] = [block.mean() for block in np.array_split(rise, len(loss))]
        values[:, own] = kept
    total_trees = sum(stage.booster.num_trees() for stage in stages)
    return Scores(np.sum(gains, axis=0) / total_trees, loss, left[fold.judge])


def sweep(features: Features, y: Floats, fold: Fold, inputs: Rows, seed: int, progress: Progress) -> dict[Trees, float]:
    """The held-out mean squared error for each learning rate, depth and tree count."""
    centred, columns = y - y[fold.learn].mean(), np.flatnonzero(np.isin(features.owners, inputs))
    grid = list(product(LEARNING_RATES, DEPTHS))
    errors: dict[Trees, float] = {}
    for done, (rate, depth) in enumerate(grid):
        progress(done / len(grid), msg("Trying learning rate {rate} and depth {depth}", rate=rate, depth=depth))
        stage = _boost(features, centred, fold, columns, Trees(rate, depth, max(TREE_COUNTS)), seed, stop_early=False)
        errors |= {Trees(rate, depth, count): stage.curve[:count][-1] for count in TREE_COUNTS}
    return errors


def _boost(
    features: Features, y: Floats, fold: Fold, columns: Rows, trees: Trees, seed: int, stop_early: bool = True
) -> _Stage:
    options: dict[str, Any] = {
        "learning_rate": trees.learning_rate,
        "max_depth": trees.depth,
        "num_leaves": min(2**trees.depth, 63),
        "min_data_in_leaf": int(np.clip(len(fold.learn) // 20, 2, 20)),
        "min_data_in_bin": 1,
        "max_bin": 63,
        "bin_construct_sample_cnt": 10_000,
        "boost_from_average": False,
        "force_col_wise": True,
        "deterministic": True,
        "num_threads": 1 if len(fold.learn) * len(columns) < 200_000 else 0,
        "seed": seed,
        "verbosity": -1,
    }
    learn = lgb.Dataset(features.values[np.ix_(fold.learn, columns)], y[fold.learn])
    judge = learn.create_valid(features.values[np.ix_(fold.judge, columns)], y[fold.judge])
    history: dict[str, dict[str, list[Any]]] = {}
    callbacks = [lgb.record_evaluation(history)]
    if stop_early:
        callbacks.append(lgb.early_stopping(_PATIENCE, verbose=False, min_delta=3e-4 * float(np.var(y[fold.judge]))))
    booster = lgb.train(options, learn, trees.count, [judge], ["judge"], callbacks=callbacks)
    return _Stage(booster, columns, history["judge"]["l2"])
