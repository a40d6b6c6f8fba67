"""Streamlit reads most text as Markdown and fetches its images. Whatever holds a user's words goes through `md`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from steadyline.errors import SteadylineError, explain

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")


def md(text: object) -> str:
    """`text` as Markdown that shows exactly those characters."""
    return _PUNCTUATION.sub(r"\\\1", " ".join(str(text).split()))


def show_error(error: BaseException) -> None:
    told = explain(error)
    st.error(f"**{md(told.cause)}**  \n{md(told.remedy)}", icon=":material/error:")


@contextmanager
def errors_shown() -> Iterator[None]:
    """Show a user's mistake here and carry on with the page. Without it, the page ends at the message."""
    try:
        yield
    except SteadylineError as error:
        show_error(error)
