"""The frame around every page: navigation, language and project."""

from collections import Counter
from collections.abc import Iterator

import streamlit as st

from steadyline.errors import SteadylineError
from steadyline.languages import LANGUAGES, set_language
from steadyline.messages import _
from steadyline.paths import PACKAGE
from steadyline.ui import own_words, session
from steadyline.ui.text import show_error

_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 2.6rem 2.5rem 3rem; max-width: 1400px; }
[data-testid="stSidebarHeader"] { margin-bottom: 0; height: 3rem; }
[data-testid="stSidebarNavLink"] { line-height: 1.65; }
[data-testid="stSidebarUserContent"] { padding-bottom: 1rem; }
[data-testid="stHeader"] { background: none; pointer-events: none; }
[data-testid="stHeader"] * { pointer-events: none; }
[data-testid="stHeader"] button { pointer-events: auto; }
[data-testid="stMain"] button[data-variant="segmented_control"] { min-height: 2.5rem; }
[data-testid="stApp"][data-test-script-state="running"]::after {
  content: ""; position: fixed; z-index: 1000000; top: 0; left: -30%; width: 30%; height: 3px; background: #0F766E;
  animation: working 1.4s linear 0.6s infinite;
}
@keyframes working { to { transform: translateX(433%); } }
[data-testid="InputInstructions"] { display: none; }
.st-key-result [data-testid="stMetric"] > div { padding: 0.45rem 0.9rem; }
.st-key-result { min-height: calc(100vh - 3rem); gap: 0.6rem; padding-top: 0.7rem; border-top: 1px solid #DCE3E7; }
</style>"""

_SHOWN = "keep.shown"


def _menu() -> dict[str, list[tuple[str, str, str]]]:
    return {
        "": [("start", _("Start"), "home")],
        _("Get ready"): [
            ("data", _("Data"), "table"),
            ("prepare", _("Prepare"), "cleaning_services"),
            ("explore", _("Explore"), "show_chart"),
        ],
        _("Learn"): [
            ("rank", _("Rank"), "sort"),
            ("models", _("Models"), "model_training"),
            ("network", _("Network"), "account_tree"),
        ],
        _("Improve"): [
            ("optimise", _("Optimise"), "tune"),
            ("startup", _("Start-up"), "rocket_launch"),
            ("balance", _("Balance"), "balance"),
            ("quality", _("Quality"), "verified"),
        ],
        _("Use"): [("monitor", _("Monitor"), "monitor_heart"), ("library", _("Library"), "folder_open")],
    }


def _choose_language() -> None:
    """Each choice is set again: the browser knows it only by its label, which is about to change.

    Keys that begin `form.` are left alone, since only the browser has what was typed there and not yet sent.
    """
    st.session_state["language"] = st.session_state["keep.language"]
    for key, value in st.session_state.to_dict().items():
        one = value[0] if isinstance(value, list) and value else value
        if type(one) in (str, int) and not str(key).startswith("form."):
            st.session_state[key] = value


def _project_picker() -> None:
    if (project := session.project()) is None:
        return
    projects = {each.id: each for each in project.all()}
    labels, seen = {}, Counter[str]()
    for key, each in reversed(projects.items()):
        seen[name := each.name] += 1
        labels[key] = name if seen[name] == 1 else f"({seen[name]}) {name}"
    ids = list(projects)
    chosen = st.selectbox(
        _("Project"), ids, ids.index(project.id), format_func=labels.__getitem__, key=f"picker.{project.id}"
    )
    if chosen != project.id:
        session.open_project(projects[chosen])
        st.rerun()
    if st.query_params.get("project") != project.id:
        st.query_params["project"] = project.id


def _same_page_of_another_project(page: str) -> bool:
    """After the picker, a sample button, an upload, or a deletion in this tab or another."""
    project, before = st.session_state.get("project"), st.session_state.get(_SHOWN, (None, None))
    st.session_state[_SHOWN] = project, page
    return before[0] not in (None, project) and before[1] == page


def _rerun_when_shown(first: Iterator[bool]) -> None:
    if not next(first, False):
        if project := session.project():
            session.open_project(project)  # this run's request still carried the old values
        st.rerun()


def on_error(error: Exception) -> bool:
    show_error(error)
    return True


def main() -> None:
    language = session.language()
    set_language(language)
    st.set_page_config("Steadyline", str(PACKAGE / "ui" / "icon.svg"), layout="wide")
    st.html(_STYLE)
    if language != "en":
        own_words.translate()
    st.logo(str(PACKAGE / "ui" / "logo.svg"), size="large")
    menu = {
        group: [st.Page(session.page_path(name), title=title, icon=f":material/{icon}:") for name, title, icon in pages]
        for group, pages in _menu().items()
    }
    page = st.navigation(menu, expanded=True)
    with st.sidebar:
        _project_picker()
        st.segmented_control(
            "Language / 语言",
            list(LANGUAGES),
            default=language,
            required=True,
            format_func=LANGUAGES.__getitem__,
            key="keep.language",
            on_change=_choose_language,
            label_visibility="collapsed",
            width="stretch",
        )
    if st.query_params.get("lang") != language:
        st.query_params["lang"] = language
    if _same_page_of_another_project(page.url_path):
        # The browser keeps a widget's value until a run ends without it, and would hand it to the next project.
        st.fragment(_rerun_when_shown, run_every=0.1)(iter([True]))
        return
    try:
        page.run()
    except SteadylineError as error:
        show_error(error)


if __name__ == "__main__":
    main()
