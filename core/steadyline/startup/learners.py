"""The LSTM, Holt-Winters and Seq2Seq as start-up methods. Importing it loads torch.

Each learns from the first `count` batches, and returns a function from batch numbers to their curves, in which only
the batches before each number are read. They work on at most `KNOTS` evenly spread steps.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from torch import Tensor, cat, nn

from steadyline.dataset import Floats, Rows
from steadyline.messages import msg
from steadyline.models.contract import Problem
from steadyline.models.registry import family
from steadyline.models.training import run, seeded, tensor, train
from steadyline.runtime.signals import Input, Signals
from steadyline.startup.averages import bridged, recent, weighted

Predictor = Callable[[Rows], Floats]

KNOTS = 40
_LEARNT_FROM = 100  # the latest batches
_UNITS = 16
_EPOCHS = 80
_HALF_LIFE = 20.0  # batches, in the LSTM's loss


class _Corrector(nn.Module):
    """An LSTM beside a direct path. Untrained, it corrects nothing."""

    def __init__(self, inputs: int, seed: int) -> None:
        super().__init__()
        self.layer, self.head = nn.LSTM(inputs, _UNITS, batch_first=True), nn.Linear(_UNITS + inputs, 1, bias=False)
        seeded(self, np.random.default_rng(seed))
        self.head.weight.data.zero_()

    def forward(self, z: Tensor) -> Tensor:
        correction: Tensor = self.head(cat([self.layer(z)[0], z], 2))[..., 0]
        return correction


def lstm(curves: Floats, count: int, seed: int) -> Predictor:
    """Steps through the start-up, reading the running means and the last batch, and corrects the weighted mean.

    The latest third of the batches sets the number of epochs; then it learns from all, the recent ones counting more.
    """
    knots, base = _knots(curves), recent(curves)
    actual, usual = curves[:, knots], base[:, knots]
    rows = np.arange(max(count - _LEARNT_FROM, 2), count)
    errors = actual[rows] - usual[rows]
    spread = float(np.median(np.sqrt(np.mean(np.nan_to_num(errors) ** 2, axis=1)))) or 1.0  # of a typical batch
    shape = np.nan_to_num(usual[count])
    others = [weighted(actual, half_life) for half_life in (np.inf, 4.0, 0.5)]
    position = np.broadcast_to(np.linspace(-1, 1, len(knots)), usual.shape)
    reads = [position, (usual - shape.mean()) / (shape.std() or 1.0), *((other - usual) / spread for other in others)]
    inputs = np.clip(np.nan_to_num(np.stack(reads, axis=2)), -5, 5)

    weight = 0.5 ** ((count - rows[:, None]) / _HALF_LIFE) * np.isfinite(errors)
    x, y, share = map(tensor, (inputs[rows], np.nan_to_num(errors) / spread, weight))
    problem, held_back = _as_series(curves, count, seed), len(rows) - max(len(rows) // 3, 1)

    def fitted(learnt: slice, watched: slice | None, epochs: int) -> tuple[_Corrector, int]:
        network = _Corrector(len(reads), seed)

        def loss(part: slice) -> Tensor:
            misses = nn.functional.huber_loss(network(x[part]), y[part], reduction="none", delta=2.0)
            return (misses * share[part]).sum() / share[part].sum().clamp(min=1e-9)

        watch = partial(loss, watched) if watched else None
        settings = {"epochs": epochs, "rate": 0.02, "decay": 0.5}
        trained = train(network, lambda: [loss(learnt)], watch, problem, msg("LSTM"), settings, patience=15)
        return network, trained.epochs

    epochs = fitted(slice(held_back), slice(held_back, None), _EPOCHS)[1]
    correction = run(fitted(slice(None), None, epochs)[0])
    return lambda numbers: base[numbers] + spread * _stretched(correction(inputs[numbers]), curves)


def holt_winters(curves: Floats, count: int, seed: int) -> Predictor:
    """The start-ups end to end, as one series whose season is a start-up."""
    problem = _as_series(curves, count, seed)
    return _forecaster(
        "holt-winters", curves, problem, {"seasonal": "additive", "season": problem.horizon, "trend": "none"}
    )


def seq2seq(curves: Floats, count: int, seed: int) -> Predictor:
    """Encodes one start-up and decodes the next."""
    problem = _as_series(curves, count, seed)
    ends = problem.train[problem.train % problem.horizon == problem.horizon - 1]
    problem = replace(problem, train=ends, chosen={"window": problem.horizon, "epochs": 15})
    return _forecaster("seq2seq", curves, problem, {"units": _UNITS, "batch": 16})


def _forecaster(name: str, curves: Floats, problem: Problem, settings: dict[str, object]) -> Predictor:
    fit = family(name).fit(problem, settings)

    def predict(numbers: Rows) -> Floats:
        ends = numbers * problem.horizon - 1
        return _stretched(fit.predict(problem.signals, ends) + problem.level(ends), curves)

    return predict


def _as_series(curves: Floats, count: int, seed: int) -> Problem:
    """A forecast of one whole start-up ahead. A gap takes the mean of the batches so far."""
    knots = _knots(curves)
    filled = np.where(np.isfinite(curves), curves, weighted(curves)[1:])
    series = np.nan_to_num(np.array([bridged(curve)[knots] for curve in filled])).ravel()
    steps = np.arange(1, len(knots) + 1)
    rows = np.arange(max(count - _LEARNT_FROM, 0) * len(knots), (count - 1) * len(knots))
    changes = np.full((len(series), len(steps)), np.nan)
    changes[rows] = series[rows[:, None] + steps] - series[rows, None]
    signals = Signals(series[:, None], np.zeros(len(series), dtype=np.int64))
    return Problem(signals, changes, rows, rows[:0], (Input("signal"),), ("signal",), tuple(steps.tolist()), seed=seed)


def _knots(curves: Floats) -> Rows:
    return np.linspace(0, curves.shape[1] - 1, min(curves.shape[1], KNOTS)).round().astype(np.int64)


def _stretched(values: Floats, curves: Floats) -> Floats:
    return np.array([np.interp(np.arange(curves.shape[1]), _knots(curves), row) for row in values])
