"""What belongs to one browser tab: its language and its project. Both are in the address, to survive a refresh."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import streamlit as st

from steadyline import languages, paths

if TYPE_CHECKING:
    from steadyline.project import Project

P = ParamSpec("P")
T = TypeVar("T")


def language() -> str:
    if "language" not in st.session_state:
        asked = st.query_params.get("lang") or (st.context.locale or "en")[:2]
        st.session_state["language"] = asked if asked in languages.LANGUAGES else "en"
    return str(st.session_state["language"])


def localised(function: Callable[P, T]) -> Callable[P, T]:
    """For what Streamlit calls outside the page's own run: fragments, dialogs, callbacks and deferred downloads."""
    code = language()

    @wraps(function)
    def speaking(*args: P.args, **kwargs: P.kwargs) -> T:
        with languages.speaking(code):
            return function(*args, **kwargs)

    return speaking


def with_value(key: str, act: Callable[[Any], None]) -> Callable[[], None]:
    """A callback that hands `act` the value of the widget `key`.

    It does nothing once `open_project` has forgotten the widget: the browser may still send a change of it.
    """

    def changed() -> None:
        if key in st.session_state:
            act(st.session_state[key])

    return localised(changed)


def project() -> "Project | None":
    """This tab's project; at first the one in the address, or else the newest."""
    if not any(paths.home().glob("[!.]*/project.json")):
        st.session_state.pop("project", None)
        return None
    from steadyline.project import Project

    projects = {each.id: each for each in Project.all()}
    wanted = st.session_state.get("project") or st.query_params.get("project", "")
    chosen = projects.get(wanted) or next(iter(projects.values()))
    if st.session_state.setdefault("project", chosen.id) != chosen.id:  # it has been deleted
        open_project(chosen)
    return chosen


def open_project(chosen: "Project") -> None:
    """Switch this tab to `chosen`, forgetting the widgets of the one before. Keys that begin `keep.` stay."""
    for key in list(st.session_state):
        if key != "language" and not str(key).startswith("keep."):
            del st.session_state[key]
    st.session_state["project"] = chosen.id


def to_new_data() -> None:
    """The Data page, with its place for a new file unfolded."""
    st.session_state[f"data.other.{st.session_state.get('project')}"] = True
    st.switch_page(page_path("data"))


def page_path(name: str) -> str:
    """The page `pages/<name>.py`, for `st.page_link` and `st.switch_page`."""
    return str(paths.ASSETS / "pages" / f"{name}.py")
