"""Plain-language checks on the recommended model. Each says what was found and what to do."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from steadyline.dataset import Floats
from steadyline.evaluation.leaderboard import FEWEST_BATCHES, Entry, Verdict, figure
from steadyline.evaluation.task import Posed
from steadyline.messages import Message, msg
from steadyline.models.tabular import clumped, thinned


@dataclass(frozen=True)
class Check:
    name: str
    finding: Message
    remedy: Message


def checks(posed: Posed, winner: Entry, verdicts: dict[str, Verdict]) -> list[Check]:
    assert winner.trial is not None
    rows = clumped(posed.split.train, 2000)
    fitted = winner.trial.predict(rows) - posed.actual[rows]
    found = list(_unseen_inputs(posed))
    for output, (target, verdict) in enumerate(verdicts.items(), -len(verdicts)):
        errors = winner.test[:, output] - posed.actual[posed.split.test, output]
        found += _skill(target, verdict)
        found += _overfit(target, fitted[:, output], errors, posed.spread[output])
        found += _drift(target, errors, posed.spread[output])
        found += _lagging(posed, winner, output, verdict) if posed.task.horizon else _copies(posed, output)
    return found


def _skill(target: str, verdict: Verdict) -> Iterator[Check]:
    if verdict.too_few:
        yield Check(
            "few-batches",
            msg("Rows of one batch are alike, so it takes {n} test batches to judge a model.", n=FEWEST_BATCHES),
            msg("Export more batches, or give the test rows a larger share."),
        )
    elif not verdict.skilled:
        yield Check(
            "no-skill",
            msg("The model of “{target}” does not clearly beat a guess that needs no model.", target=target),
            msg("Do not act on it yet. Add the tags that drive the target, remove stops, or export a longer period."),
        )


def _overfit(target: str, fitted: Floats, errors: Floats, spread: float) -> Iterator[Check]:
    seen, unseen = _rms(fitted), float(errors.std())
    if unseen > 3 * seen and unseen > 0.4 * spread:
        yield Check(
            "overfit",
            msg(
                "It has partly memorised “{target}”: the error is {seen} on training rows but {unseen} on new ones.",
                target=target,
                seen=figure(seen),
                unseen=figure(_rms(errors)),
            ),
            msg("Trust only the test error. More rows, fewer inputs or a simpler model narrow the gap."),
        )


def _drift(target: str, errors: Floats, spread: float) -> Iterator[Check]:
    bias = float(errors.mean())
    if len(errors) >= 10 and abs(bias) > 0.6 * _rms(errors) and abs(bias) > 0.2 * spread:
        yield Check(
            "drift",
            msg(
                "“{target}” has drifted since the training rows: predictions are off by {bias:+.3g} on average.",
                target=target,
                bias=bias,
            ),
            msg("Use the Monitor page, which corrects the bias as lab values arrive, and retrain on recent data."),
        )


def _unseen_inputs(posed: Posed) -> Iterator[Check]:
    outside = posed.problem.signals.outside
    expected = 2 * len(posed.problem.inputs) / len(posed.split.train)  # each input has two extremes to pass by chance
    if outside is not None and (share := float(outside[posed.split.test].mean())) > 0.25 + 2 * expected:
        x, names = posed.problem.signals.x[posed.split.test], posed.problem.names
        numeric = [(each, x[:, names.index(each.name)]) for each in posed.problem.inputs if not each.levels]
        beyond = {each.name: float(((seen < each.low) | (seen > each.high)).mean()) for each, seen in numeric}
        found = msg("{share:.0%} of the test rows have an input outside its range in the training rows.", share=share)
        if mostly := [name for name in sorted(beyond, key=lambda n: -beyond[n])[:3] if beyond[name] > share / 4]:
            found = msg("{finding} Mostly: {names}.", finding=found, names=mostly)
        yield Check(
            "drift",
            found,
            msg("The plant has moved. The downloaded model has learned these rows too; retrain if it moves again."),
        )


def _copies(posed: Posed, output: int) -> Iterator[Check]:
    rows = thinned(posed.split.train, 5000, 0)
    for name, values in zip(posed.problem.names, posed.problem.signals.x[rows].T, strict=True):
        if abs(_correlation(values, posed.actual[rows, output])) > 0.998:
            yield Check(
                "copy",
                msg("“{name}” is almost a copy of “{target}”.", name=name, target=posed.task.targets[output]),
                msg("If it is computed from the target, or known only afterwards, ignore it and train again."),
            )


def _lagging(posed: Posed, winner: Entry, output: int, verdict: Verdict) -> Iterator[Check]:
    now = posed.problem.level(posed.split.test)[:, output]
    forecast, happened = winner.test[:, output] - now, posed.actual[posed.split.test, output] - now
    if not verdict.skilled and _rms(forecast) < 0.6 * _rms(happened):
        yield Check(
            "lag",
            msg("The forecast of “{target}” mostly repeats the last reading, late.", target=posed.task.targets[output]),
            msg("Forecast fewer rows ahead, or add upstream tags that move before the target does."),
        )


def _rms(values: Floats) -> float:
    return float(np.sqrt((values**2).mean()))


def _correlation(a: Floats, b: Floats) -> float:
    return float(np.corrcoef(a, b)[0, 1]) if np.ptp(a) > 0 and np.ptp(b) > 0 else 0.0
