"""A family's settings, declared once as data. The form, the validation and the search space all come from this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg

Values: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True)
class Setting:
    """A whole number, a real number or one of `options`, as its default is."""

    name: str
    label: Message
    default: int | float | str
    low: float = 0
    high: float = 0
    sweep: tuple[float, ...] = ()  # the values worth trying; tuning searches between the first and the last
    log: bool = False
    options: Mapping[str, Message] = field(default_factory=dict)
    help: Message | None = None

    def checked(self, value: Any) -> int | float | str:
        if self.options:
            if isinstance(value, str) and value in self.options:
                return value
            remedy = msg("Choose one of: {names}.", names=list(self.options))
        else:
            whole = isinstance(self.default, int)
            if isinstance(value, int | float) and self.low <= value <= self.high and not (whole and value % 1):
                return int(value) if whole else float(value)
            remedy = (
                msg("Give a whole number from {low:g} to {high:g}.", low=self.low, high=self.high)
                if whole
                else msg("Give a number from {low:g} to {high:g}.", low=self.low, high=self.high)
            )
        raise SteadylineError(msg("“{value}” is not valid for “{name}”.", value=str(value), name=self.name), remedy)


def resolve(declared: Sequence[Setting], given: Values) -> dict[str, Any]:
    """Every setting's value: the given ones checked, the rest at their defaults."""
    names = [setting.name for setting in declared]
    if unknown := [name for name in given if name not in names]:
        raise SteadylineError(
            msg("This model has no setting “{name}”.", name=unknown[0]), msg("Choose one of: {names}.", names=names)
        )
    return {each.name: each.checked(given[each.name]) if each.name in given else each.default for each in declared}
