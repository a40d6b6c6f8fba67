"""Where the settings may go: inside their bounds, and inside the region that the data covers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import chdtri

from steadyline.dataset import Floats
from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.optimise.question import Setting
from steadyline.optimise.response import Response

_RARE = 0.0005  # a combination of settings this unlikely has not been seen
_MOST_CONDITIONS = 40


@dataclass(frozen=True)
class Region:
    """A box and an ellipsoid, in moves from today's settings, each counted in its setting's SDs.

    The ellipsoid holds the combinations of settings that have gone with conditions like today's.
    """

    low: Floats
    high: Floats
    centre: Floats
    precision: Floats
    radius: float  # squared
    unusual: bool  # today's settings already lie outside; they may then stay as far out

    @classmethod
    def of(cls, response: Response, settings: list[Setting], held: list[str]) -> Self:
        past, now, spreads = response.past, response.now, response.spreads
        moved, others = past.places(response.settings), past.places(response.conditions)
        low, high = np.minimum(past.low[moved], now), np.maximum(past.high[moved], now)
        for i, setting in enumerate(settings):
            seen = (now[i], now[i]) if setting.name in held else (low[i], high[i])
            low[i], high[i] = _allowed(setting, now[i], seen)
        closeness = np.abs(past.correlation[np.ix_(others, moved)]).max(1)
        order = np.argsort(-closeness, kind="stable")[: min(_MOST_CONDITIONS, int(past.rows) // 10)]
        others = [others[i] for i in order if closeness[i] > 3 / np.sqrt(past.rows)]
        weights, left = past.regress(moved, others)
        today = np.array([response.today[past.names[i]] for i in others])
        expected = (today - past.means[others]) / past.spreads[others] @ weights
        centre = expected - (now - past.means[moved]) / spreads
        precision = np.asarray(np.linalg.inv(left + 1e-4 * np.eye(len(moved))), float)
        low, high = (low - now) / spreads, (high - now) / spreads
        start, radius = np.clip(0, low, high) - centre, float(chdtri(len(moved), _RARE))
        distance = float(start @ precision @ start)
        return cls(low, high, centre, precision, max(radius, distance * 1.000001), distance > radius)

    @property
    def start(self) -> Floats:
        """No move, unless today's value breaks a bound."""
        return np.zeros_like(self.low).clip(self.low, self.high)

    def slack(self, moves: Floats) -> Floats:
        """1 at the ellipsoid's centre, 0 on its surface and negative outside."""
        offsets = moves - self.centre
        return np.asarray(1 - (offsets @ self.precision * offsets).sum(-1) / self.radius)


def _allowed(setting: Setting, now: float, seen: tuple[float, float]) -> tuple[float, float]:
    """The user's bounds always hold. Inside them, the values that have been seen."""
    reach = np.inf if setting.largest_move is None else setting.largest_move
    low, high = max(setting.bounds[0], now - reach), min(setting.bounds[1], now + reach)
    if low > high:
        raise SteadylineError(
            msg(
                "“{name}” is now {now:.5g}, more than its largest move outside its bounds.", name=setting.name, now=now
            ),
            msg("Widen the bounds, or allow a larger move."),
        )
    return min(max(seen[0], low), high), min(max(seen[1], low), high)
