"""Options of the forms NAME=VALUE, LOW..HIGH and A->B."""

import math
from collections.abc import Iterable

from steadyline.errors import SteadylineError
from steadyline.messages import msg


def pairs(options: Iterable[str] | None) -> dict[str, str]:
    """Split at the last equals sign, since a name may hold one."""
    found = {}
    for option in options or []:
        name, _equals, value = option.rpartition("=")
        if not name:
            raise _unreadable(option, "NAME=VALUE")
        found[name] = value
    return found


def number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        raise _unreadable(text, "12.5") from None
    if not math.isfinite(value):
        raise _unreadable(text, "12.5")
    return value


def interval(text: str) -> tuple[float | None, float | None]:
    """Either end may be left out."""
    low, dots, high = text.partition("..")
    if not dots:
        raise _unreadable(text, "12..13")
    return number(low) if low else None, number(high) if high else None


def edge(text: str) -> tuple[str, str]:
    cause, _arrow, effect = text.partition("->")
    if not effect:
        raise _unreadable(text, "A->B")
    return cause.strip(), effect.strip()


def _unreadable(text: str, form: str) -> SteadylineError:
    return SteadylineError(msg("“{value}” cannot be read.", value=text), msg("Write it like this: {form}", form=form))
