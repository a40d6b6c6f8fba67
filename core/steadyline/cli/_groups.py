"""Options that several commands declare once, as the fields of a dataclass."""

from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any


def flattened(command: Callable[..., None]) -> Callable[..., None]:
    """`command` as Typer must see it: a parameter whose type is a dataclass gives way to that class's fields."""
    own = signature(command).parameters.values()
    groups = {each.name: each.annotation for each in own if isinstance(each.annotation, type)}
    groups = {name: kind for name, kind in groups.items() if is_dataclass(kind)}

    @wraps(command)
    def call(**given: Any) -> None:
        for name, kind in groups.items():
            given[name] = kind(**{field: given.pop(field) for field in signature(kind).parameters})
        command(**given)

    flat = [
        parameter.replace(kind=Parameter.KEYWORD_ONLY)
        for each in own
        for parameter in (signature(each.annotation).parameters.values() if each.name in groups else [each])
    ]
    call.__signature__ = Signature(flat)  # type: ignore[attr-defined]
    call.__annotations__ = {each.name: each.annotation for each in flat}
    return call
