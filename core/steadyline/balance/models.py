"""The five models of a stage. Each predicts the yield, outlet over inlet, since a scale's error grows with its load."""

import warnings
from dataclasses import dataclass, field
from itertools import combinations_with_replacement

import numpy as np

from steadyline.balance.records import Readings
from steadyline.dataset import Floats

KINDS = ("fixed", "dry", "linear", "polynomial", "cubic", "bp")  # simplest first
_ROWS_A_WEIGHT = {"fixed": 1, "dry": 1, "linear": 3, "polynomial": 4, "cubic": 4, "bp": 2}
_MOST_WEIGHTS = 130
_HIDDEN = 4
_NETWORK_ROWS = 1000
_PRIOR_WEIGHT = 0.003  # a typical scale error over the doubt about how much of a stream is solids


@dataclass(frozen=True)
class StageModel:
    """Plain numbers, so that a model can be stored as JSON. `low` and `high` bound the conditions it has seen."""

    kind: str
    weights: list[float] = field(default_factory=list)
    low: list[float] = field(default_factory=list)
    high: list[float] = field(default_factory=list)

    def predict(self, readings: Readings) -> Floats:
        """The outlet weight."""
        weights, terms = np.array(self.weights), self.terms(readings)
        if self.kind == "bp":
            terms = _hidden_layer(terms, weights[: -_HIDDEN - 1].reshape(-1, _HIDDEN))
        return np.asarray(terms @ weights[-terms.shape[1] :] * readings.inlet)

    def outside(self, readings: Readings) -> np.ndarray:
        return np.asarray((np.abs(self._scaled(readings)) > 1.2).any(1))

    def terms(self, readings: Readings) -> Floats:
        """The columns that the yield is a weighted sum of; for the network, its inputs."""
        ones, inlet = np.ones((len(readings), 1)), readings.inlet[:, None]
        if self.kind == "fixed":
            return ones
        if self.kind == "dry":
            dry_in, dry_out = np.hsplit(1 - readings.moisture, 2)
            return np.asarray(np.hstack([dry_in, readings.added / inlet, -readings.removed * dry_in / inlet]) / dry_out)
        scaled = self._scaled(readings)
        if self.kind == "linear":
            return np.hstack([ones, scaled])
        degree = {"polynomial": 2, "cubic": 3, "bp": 1}[self.kind]
        tame = np.hstack([ones, np.clip(scaled, -1.5, 1.5)])  # curves must not run away on an odd batch
        products = combinations_with_replacement(range(tame.shape[1]), degree)
        return np.column_stack([tame[:, columns].prod(1) for columns in products])

    def _scaled(self, readings: Readings) -> Floats:
        """The conditions that varied, on -1 to 1."""
        low, high = np.array(self.low), np.array(self.high)
        varied = high - low > 1e-9 * np.abs(high)
        return np.asarray(2 * (_conditions(readings) - low)[:, varied] / (high - low)[varied] - 1)


def supported(readings: Readings) -> list[str]:
    """The kinds that there are enough batches for."""
    one = readings[:1]
    terms = {kind: _unfitted(kind, readings).terms(one).shape[1] for kind in KINDS}
    terms["bp"] = (terms["bp"] + 1) * _HIDDEN + 1 if terms["bp"] > 1 else _MOST_WEIGHTS + 1
    enough = [k for k in KINDS if terms[k] <= _MOST_WEIGHTS and terms[k] * _ROWS_A_WEIGHT[k] < len(readings)]
    return enough or ["fixed"]


def fit(kind: str, readings: Readings) -> StageModel:
    model = _unfitted(kind, readings)
    terms, ratio = model.terms(readings), readings.outlet / readings.inlet
    if kind == "bp":
        weights = _train_network(terms[-_NETWORK_ROWS:, 1:], ratio[-_NETWORK_ROWS:])
    else:
        if kind == "dry":
            terms, ratio = _with_physical_prior(terms, ratio, readings)
        weights = np.linalg.lstsq(terms, ratio, rcond=1e-8)[0].astype(np.float64)
    return StageModel(kind, weights.tolist(), model.low, model.high)


def _unfitted(kind: str, readings: Readings) -> StageModel:
    conditions = _conditions(readings)
    return StageModel(kind, [], conditions.min(0).tolist(), conditions.max(0).tolist())


def _conditions(readings: Readings) -> Floats:
    """With 1/inlet among them, a model that is linear in these has a constant term in kilograms."""
    inlet = readings.inlet[:, None]
    return np.hstack([1 / inlet, readings.moisture, readings.added / inlet, readings.removed / inlet])


def _with_physical_prior(terms: Floats, ratio: Floats, readings: Readings) -> tuple[Floats, Floats]:
    """Where the batches cannot tell, half of an addition is solids (all, without moistures), and a removal counts."""
    solids = 0.5 if readings.moisture.any() else 1.0
    prior = np.array([solids] * readings.added.shape[1] + [1.0] * readings.removed.shape[1])
    return np.vstack([terms, _PRIOR_WEIGHT * np.eye(terms.shape[1])[1:]]), np.append(ratio, _PRIOR_WEIGHT * prior)


def _hidden_layer(inputs: Floats, weights: Floats) -> Floats:
    return np.column_stack([np.ones(len(inputs)), np.tanh(inputs @ weights)])


def _train_network(inputs: Floats, ratio: Floats) -> Floats:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    centre, spread = ratio.mean(), ratio.std() or 1.0
    network = MLPRegressor(
        hidden_layer_sizes=(_HIDDEN,), activation="tanh", solver="lbfgs", alpha=0.02, max_iter=100, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(inputs, (ratio - centre) / spread)
    (first, last), (first_bias, last_bias) = network.coefs_, network.intercepts_
    return np.concatenate([first_bias, first.ravel(), last_bias * spread + centre, last.ravel() * spread])


def shortfall(model: StageModel, readings: Readings) -> Floats:
    """The share of the expected outlet that did not come out."""
    return np.asarray(1 - readings.outlet / np.maximum(model.predict(readings), 1e-9))
