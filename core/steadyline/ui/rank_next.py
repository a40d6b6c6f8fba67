"""What the Rank page offers once there is a ranking: taking inputs to Models, and the study of how many."""

import streamlit as st

from steadyline.dataset import Dataset
from steadyline.evaluation.trial import suits
from steadyline.messages import _
from steadyline.models.registry import families
from steadyline.project import Project
from steadyline.report.document import Text
from steadyline.report.study import blocks
from steadyline.result import Result
from steadyline.ui import session, work
from steadyline.ui.downloads import downloads
from steadyline.ui.results import show_blocks
from steadyline.workflow import rank, study


def take_top(project: Project, data: Dataset, ranking: Result) -> None:
    names = ranking.tables["ranking"]["column"].to_list()
    with st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="bottom"):
        k = st.number_input(
            _("Inputs to keep"), 1, len(names), ranking.facts["worth_taking"], width=130, key=f"rank.keep.{names}"
        )
        if st.button(
            _("Take the top {k} to Models", k=k), type="primary", icon=":material/arrow_forward:", key="rank.take"
        ):
            _to_models(project, data, ranking.facts["target"], names[:k])


def study_tab(project: Project, data: Dataset, ranking: Result) -> None:
    ranked = rank.Settings(**ranking.settings)
    offered = {name: str(each.title) for name, each in families().items() if suits(each, 0, ranked.unordered)}
    saved = study.Settings(ranked, **project.get("study", {}))
    inputs = min(ranking.tables["ranking"].height, study.MOST_SETS)
    st.caption(
        _("Trains one model on the best input, then on the best two, and so on, and picks the smallest good set.")
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        usual = list(offered).index(saved.model if saved.model in offered else "gbdt")
        model = st.selectbox(
            _("Model"), list(offered), usual, format_func=offered.__getitem__, width=220, key="study.model"
        )
        most = st.number_input(
            _("Most inputs"), 1, inputs, min(saved.most, inputs), width=150, key=f"study.most.{inputs}"
        )
        if st.button(_("Find the smallest good set"), disabled=work.busy(project, "study")):
            project.put(study={"model": model, "most": most})
            work.launch(project, study.Settings(ranked, model, most), data)

    run = work.follow(project, "study")
    if run is None:
        return
    result = run.load()
    if (result.settings["ranking"], result.data["fingerprint"]) != (ranking.settings, data.fingerprint):
        return
    show_blocks([Text(str(result.verdict), "good" if result.good else "warning")])
    if result.facts["chosen"] and st.button(_("Take this set to Models"), icon=":material/arrow_forward:"):
        _to_models(project, data, ranked.target, result.facts["chosen"])
    show_blocks(blocks(result))
    downloads(run)


def _to_models(project: Project, data: Dataset, target: str, inputs: list[str]) -> None:
    """The inputs were chosen for `target`, so it becomes the only target."""
    roles = dict.fromkeys(data.with_role("target"), "measured") | {target: "target"}
    project.put(inputs=inputs, roles=project.get("roles", {}) | roles)
    st.switch_page(session.page_path("models"))
