"""The languages on offer, and their gettext catalogues: `locale/<code>/*.po`, one file an area."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from steadyline.errors import SteadylineError
from steadyline.messages import msg, translations
from steadyline.paths import PACKAGE

LANGUAGES = {"en": "English", "zh": "简体中文"}
CATALOGUES = {"zh": PACKAGE / "locale" / "zh_CN"}
language: ContextVar[str] = ContextVar("language", default="en")


@cache
def catalogue(code: str) -> dict[str, str]:
    if code not in CATALOGUES:
        return {}
    from babel.messages.pofile import read_po

    entries: dict[str, str] = {}
    for path in sorted(CATALOGUES[code].glob("*.po")):
        with path.open("rb") as file:
            entries |= {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id and entry.string}
    return entries


def set_language(code: str) -> None:
    """Speak `code` from here on, in this thread."""
    if code not in LANGUAGES:
        raise SteadylineError(
            msg("There is no language “{code}”.", code=code), msg("Choose one of: {names}.", names=list(LANGUAGES))
        )
    language.set(code)
    translations.set(catalogue(code))


@contextmanager
def speaking(code: str) -> Iterator[None]:
    before = language.get()
    set_language(code)
    try:
        yield
    finally:
        set_language(before)
