"""Auto's search within its budget, and the replay of what it chose."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from steadyline.auto import blend, plan
from steadyline.auto.candidates import RIDGE, Candidate, Workshop
from steadyline.auto.features import feature_sets, leading_inputs
from steadyline.auto.folds import folds
from steadyline.auto.story import story
from steadyline.dataset import Floats
from steadyline.messages import msg
from steadyline.models.contract import Fit, Problem
from steadyline.progress import SILENT
from steadyline.ranking.actions import Action, actions
from steadyline.storage import parse

_SHRINKAGES = np.append(1e-9, np.logspace(-5, 1.5, 14))
_SEARCH_SHARES = 0.6, 0.88  # the least and most of the budget; the rest is for the refit on all rows
_REFIT_COST = 1.5  # times the first fold's
_FEATURE_COST = 2.5  # features are built again for the refit, and for the validation and test rows
_MOST_THREADS = 8
_MOST_MEMBERS, _LEAST_SHARE = 28, 0.01
_EVIDENCE = 300  # independent errors that it takes to tell close variations apart
_ROUNDS, _VARIATIONS = 4, 6


@dataclass(frozen=True)
class Tried:
    candidate: Candidate
    fit: Fit  # on the problem's own training rows
    errors: list[Floats]  # by fold
    chosen: dict[str, Any]
    seconds: float  # on the first fold, less any wait for a library to load


def fit_auto(problem: Problem) -> Fit:
    with _threads(problem.threads) as pool:
        return _replay(problem, pool) if problem.chosen else _Search(problem, pool).run()


@contextmanager
def _threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """One candidate a core, each on a single thread."""
    import scipy.linalg  # noqa: F401  (its own BLAS has to be loaded before it can be limited)

    with threadpool_limits(1), ThreadPoolExecutor(min(count, _MOST_THREADS)) as pool:
        yield pool


def _workshop(problem: Problem, chosen: Mapping[str, Any]) -> Workshop:
    found = [Action(**each) for each in chosen["actions"]]
    single = replace(problem, threads=1, progress=SILENT, chosen={})
    return Workshop(single, feature_sets(problem, found, chosen["leading"], chosen["reach"]))


def _replay(problem: Problem, pool: ThreadPoolExecutor) -> Fit:
    workshop, members = _workshop(problem, problem.chosen), problem.chosen["members"]

    def refit(member: Mapping[str, Any]) -> Fit:
        replayed = replace(workshop.problem, chosen=member["chosen"], deadline=math.inf)
        return workshop.fit(parse(Candidate, member["candidate"]), replayed)[0]

    fits = []
    for fit in pool.map(refit, members):
        fits.append(fit)
        problem.progress(len(fits) / len(members))
    return _blended(problem, fits, dict(problem.chosen))


def _blended(problem: Problem, fits: Sequence[Fit], chosen: dict[str, Any]) -> Fit:
    shares = [member["share"] for member in chosen["members"]]
    parts = [replace(part, share=share) for fit, share in zip(fits, shares, strict=True) for part in fit.parts]
    return Fit(tuple(parts), chosen, story(problem, chosen))


class _Search:
    def __init__(self, problem: Problem, pool: ThreadPoolExecutor) -> None:
        self.problem, self.pool, self.started = problem, pool, time.monotonic()
        self.stop = self.started + _SEARCH_SHARES[1] * (problem.deadline - self.started)
        problem.progress(0, msg("Finding dead times"))
        found = actions(problem)
        self.chosen: dict[str, Any] = {
            "actions": [asdict(each) for each in found],
            "leading": leading_inputs(problem, found),
            "reach": len(problem.train) // 8,
        }
        self.workshop = _workshop(problem, self.chosen)
        self.folds = [fold for fold in folds(self.workshop.problem) if len(fold.held)]
        self.truth = [problem.y[fold.held] for fold in self.folds]
        self.spread = np.maximum(problem.y[problem.train].std(0), 1e-300)
        self.tried: list[Tried] = []

    def run(self) -> Fit:
        self._ridges()
        weights = blend.fold_weights(self._errors(self.tried), self.problem.ordered)
        ridges = sorted(self.tried, key=lambda each: blend.pooled(self._errors([each])[0], weights))
        self._try_all(plan.opening(self.problem, self.workshop.views, [each.candidate for each in ridges]))
        random = np.random.default_rng(self.problem.seed)
        for _ in range(_ROUNDS):
            leaders = [each for each, share in self._ranked(self.tried) if share > 0.03]
            if leaders and blend.independent(leaders[0].errors, self.problem.ordered) >= _EVIDENCE:
                self._try_all(plan.variations([each.candidate for each in leaders], _VARIATIONS, random))
        members = self._members()
        self.chosen["tried"] = len(self.tried)
        self.chosen["members"] = [
            {"candidate": asdict(each.candidate), "chosen": each.chosen, "share": share} for each, share in members
        ]
        earlier = [sum(share * each.errors[k] for each, share in members) for k in range(1, len(self.folds))]
        fit = _blended(self.problem, [each.fit for each, _ in members], self.chosen)
        return replace(fit, residuals=np.concatenate(earlier) if earlier else None)

    def _ridges(self) -> None:
        first, *others = plan.ridges(self.problem, self.workshop.views)
        self.problem.progress(0.05, msg("Trying linear models"))
        self.tried += filter(None, [self._ridge(first, needed=True), *self.pool.map(self._ridge, others)])

    def _ridge(self, ridge: Candidate, needed: bool = False) -> Tried | None:
        """With the shrinkage that does best over all the folds."""
        if not needed and time.monotonic() > (self.started + self.stop) / 2:
            return None
        errors = []
        for fold, truth in zip(self.folds, self.truth, strict=True):
            held = self.workshop.matrix(ridge.features)[self.workshop.places(fold.held)]
            predicted = self.workshop.path(ridge, fold.train).predictions(held, _SHRINKAGES)
            if ridge.rooted:
                predicted = self.workshop.root(fold.train).undo(predicted)
            errors.append((predicted - truth) / self.spread)
        by_shrinkage = list(zip(*errors, strict=True))
        weights = blend.fold_weights(by_shrinkage, self.problem.ordered)
        best = float(_SHRINKAGES[np.argmin([blend.pooled(each, weights) for each in by_shrinkage])])
        return self._try(replace(ridge, settings=ridge.settings | {"shrinkage": best}))

    def _try_all(self, candidates: list[Candidate]) -> None:
        seen = [each.candidate for each in self.tried]
        fresh = [each for i, each in enumerate(candidates) if each not in seen and each not in candidates[:i]]
        for tried in self.pool.map(self._try, fresh):
            self.tried += [tried] if tried else []
            self._leave_time_for_refit()
            done = max((time.monotonic() - self.started) / (self.stop - self.started), len(self.tried) / 75)
            self.problem.progress(done, msg("Auto has tried {n} models", n=len(self.tried)))

    def _leave_time_for_refit(self) -> None:
        budget = self.problem.deadline - self.started
        members = [each for each, _ in self._leading(self.tried)]
        features = sum(self.workshop.building[name] for name in {each.candidate.features for each in members})
        cost = _REFIT_COST * sum(each.seconds for each in members) + _FEATURE_COST * features
        search = 0.95 * budget - cost / min(self.problem.threads, _MOST_THREADS)
        self.stop = self.started + min(max(search, _SEARCH_SHARES[0] * budget), _SEARCH_SHARES[1] * budget)

    def _try(self, candidate: Candidate) -> Tried | None:
        """A candidate that is cut short by the clock, or that diverges, is dropped."""
        fits, errors, seconds = [], [], list[float]()
        longest = (self.stop - self.started) / 3 / len(self.folds)
        for fold, truth in zip(self.folds, self.truth, strict=True):
            now = time.monotonic()
            if candidate.family != RIDGE and now + max(seconds, default=0) / 2 > self.stop:
                return None
            deadline = min(now + longest, self.stop)
            problem = replace(self.workshop.problem, train=fold.train, validation=fold.held, deadline=deadline)
            fit, predicted = self.workshop.fit(candidate, problem)
            fits.append(fit)
            errors.append(predicted - truth)
            seconds.append(time.monotonic() - now)
        if not all(np.isfinite(each).all() for each in errors):
            return None
        return Tried(
            candidate, fits[0], errors, _merged([fit.chosen for fit in fits]), min(seconds[0], 2 * seconds[-1])
        )

    def _errors(self, tried: Sequence[Tried]) -> list[list[Floats]]:
        """In SDs of each output, and mostly those at the full horizon."""
        nearer = np.repeat(np.array(self.problem.steps) < self.problem.horizon, len(self.problem.targets))
        return [[fold / self.spread * np.where(nearer, 0.3, 1) for fold in each.errors] for each in tried]

    def _ranked(self, tried: Sequence[Tried]) -> list[tuple[Tried, float]]:
        """With their shares of the blend, largest first."""
        features = np.array([len(self.workshop.views[each.candidate.features].terms) for each in tried])
        shares = blend.shares(self._errors(tried), self.problem.ordered, features / len(self.problem.train))
        return [(tried[i], float(shares[i])) for i in np.argsort(-shares, kind="stable")]

    def _leading(self, tried: Sequence[Tried]) -> list[tuple[Tried, float]]:
        first, *others = self._ranked(tried)[:_MOST_MEMBERS]
        return [first, *(member for member in others if member[1] >= _LEAST_SHARE)]

    def _members(self) -> list[tuple[Tried, float]]:
        """The best blend whose refit fits in the time left; networks first, so that the threads end together.

        A late search still gets the least time for a refit: a moment over the budget is better than a poor model.
        """
        budget, threads = self.problem.deadline - self.started, min(self.problem.threads, _MOST_THREADS)
        left, pool = max(self.problem.deadline - time.monotonic(), (1 - _SEARCH_SHARES[1]) * budget), self.tried
        while True:
            kept = self._leading(pool)
            slow = [(each, share) for each, share in kept if each.candidate.family != RIDGE]
            seconds = [_REFIT_COST * each.seconds for each, _ in slow]
            if not slow or max(*seconds, sum(seconds) / threads) <= left:
                break
            dearest = max(slow, key=lambda member: member[0].seconds / member[1])[0]
            pool = [each for each in pool if each is not dearest]
        members = [member for member in self._ranked([each for each, _ in kept]) if member[1] > 0]
        return sorted(members, key=lambda member: "epochs" not in member[0].chosen)


def _merged(choices: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """One set of choices for the refit: the folds' typical count of trees or epochs, a little higher for more rows."""
    merged = dict(choices[0])
    for key in {"trees", "epochs"} & merged.keys():
        counts = np.array([each[key] for each in choices], dtype=float)
        merged[key] = np.ceil(1.1 * np.sqrt(counts).mean(0) ** 2).astype(int).tolist()
    return merged
