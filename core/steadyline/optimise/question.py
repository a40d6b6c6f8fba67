"""What the engineer wants, and what may be moved to get it."""

import math
from dataclasses import dataclass, field
from typing import Literal

from steadyline.errors import SteadylineError
from steadyline.messages import msg

MOST_SETTINGS = 60
RANGE = 1.645  # SDs either side of a prediction that make its 90 % range


@dataclass(frozen=True)
class Aim:
    """A target value for a key parameter, limits, or both."""

    name: str
    value: float | None = None
    low: float | None = None
    high: float | None = None

    @property
    def limits(self) -> tuple[float, float]:
        return _ends(self.low, self.high)

    def band(self, noise: float) -> tuple[float, float]:
        """Where the prediction should lie: on the target, or else far enough inside the limits to allow for noise."""
        if self.value is not None:
            return self.value, self.value
        low, high = self.limits
        inset = min(RANGE * noise, (high - low) / 2)
        return low + inset, high - inset

    def chance(self, mean: float, noise: float) -> float | None:
        """Of a result within the limits."""
        if self.low is None and self.high is None:
            return None
        low, high = (math.erf((limit - mean) / (noise * math.sqrt(2))) for limit in self.limits)
        return (high - low) / 2


@dataclass(frozen=True)
class Setting:
    name: str
    low: float | None = None
    high: float | None = None
    largest_move: float | None = None
    signs: dict[str, Literal[-1, 1]] = field(default_factory=dict)  # by key parameter: what raising it is known to do

    @property
    def bounds(self) -> tuple[float, float]:
        return _ends(self.low, self.high)


def check(aims: list[Aim], settings: list[Setting]) -> None:
    if not aims or not 0 < len(settings) <= MOST_SETTINGS:
        raise SteadylineError(
            msg("Advice needs at least one aim, and from 1 to {most} tags to adjust.", most=MOST_SETTINGS),
            msg("Say what should be reached, and what may be moved."),
        )
    names = [each.name for each in aims] + [each.name for each in settings]
    if twice := [name for name in names if names.count(name) > 1]:
        raise SteadylineError(
            msg("“{name}” is named twice.", name=twice[0]), msg("A tag is either an aim or a setting.")
        )
    for aim in aims:
        low, high = aim.limits
        if aim.value is None and aim.low is None and aim.high is None:
            raise SteadylineError(msg("“{name}” has no aim.", name=aim.name), msg("Give it a target or a limit."))
        if not low < high or (aim.value is not None and not low <= aim.value <= high):
            raise SteadylineError(
                msg("The target and limits of “{name}” contradict each other.", name=aim.name),
                msg("Put the lower limit below the upper, and the target between them."),
            )
    for setting in settings:
        if setting.bounds[0] > setting.bounds[1] or (setting.largest_move or 0) < 0:
            raise SteadylineError(
                msg("The bounds of “{name}” leave no value to choose.", name=setting.name),
                msg("Put the lowest value below the highest, and make the largest move positive."),
            )
        if unknown := [name for name in setting.signs if name not in names[: len(aims)]]:
            raise SteadylineError(
                msg("A direction is stated for “{name}”, which is not an aim.", name=unknown[0]),
                msg("Aim at it, or remove the direction."),
            )


def _ends(low: float | None, high: float | None) -> tuple[float, float]:
    return -math.inf if low is None else low, math.inf if high is None else high
