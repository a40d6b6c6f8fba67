"""Text for people, in the reader's language.

`_()` translates at once, for pages and reports. `msg()` puts translation off until the text is shown, so that a
verdict stored by a worker today can be read in either language tomorrow.
"""

import json
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field, fields
from datetime import date
from functools import reduce
from typing import Any

translations: ContextVar[Mapping[str, str] | None] = ContextVar("translations", default=None)


def _(template: str, /, **values: object) -> str:
    """Translate `template` and fill its `{placeholders}`. A list is shown as its items with commas between."""
    catalogue = translations.get() or {}
    comma = catalogue.get(", ", ", ")
    shown = {k: comma.join(map(str, v)) if isinstance(v, list | tuple) else v for k, v in values.items()}
    return catalogue.get(template, template).format(**shown)


@dataclass(frozen=True)
class Message:
    """A sentence that is translated when it is turned into a string. Its values may be messages too."""

    template: str
    values: dict[str, Any] = field(default_factory=dict, hash=False)

    def __str__(self) -> str:
        return _(self.template, **self.values)


def msg(template: str, /, **values: object) -> Message:
    return Message(template, values)


def joined(*sentences: Message) -> Message:
    return reduce(lambda first, second: msg("{first} {second}", first=first, second=second), sentences)


def duration(seconds: float) -> Message:
    """A length of time in the unit that an engineer would say."""
    if seconds < 180:
        return msg("{n:g} s", n=round(seconds, 2))
    if seconds < 7200:
        return msg("{n:g} min", n=round(seconds / 60, 1))
    if seconds < 172800:
        return msg("{n:g} h", n=round(seconds / 3600, 1))
    return msg("{n:g} days", n=round(seconds / 86400, 1))


def to_json(value: object, indent: int | None = None) -> str:
    """JSON that keeps messages translatable. Numpy values become numbers and lists, and dates ISO text."""
    return json.dumps(value, default=_plain, ensure_ascii=False, indent=indent)


def from_json(text: str | bytes) -> Any:
    return json.loads(text, object_hook=_revived)


def _plain(value: Any) -> object:
    if isinstance(value, Message):
        return {"$message": value.template, "values": value.values}
    if isinstance(value, date):
        return value.isoformat()
    if hasattr(value, "__dataclass_fields__"):
        return {each.name: getattr(value, each.name) for each in fields(value)}
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} cannot be stored as JSON")


def _revived(item: dict[str, Any]) -> object:
    return Message(item["$message"], item["values"]) if item.keys() == {"$message", "values"} else item
