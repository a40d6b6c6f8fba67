"""What-if: a slider for each setting, and the response redrawn at once."""

import math

import numpy as np
import streamlit as st

from steadyline.charts import optimise as charts
from steadyline.dataset import Dataset
from steadyline.messages import _
from steadyline.optimise import trust
from steadyline.optimise.curves import ranges, response_curves
from steadyline.optimise.question import RANGE, check
from steadyline.optimise.region import Region
from steadyline.optimise.response import respond
from steadyline.report.document import Figures, Text
from steadyline.report.optimise import strongest
from steadyline.runtime.model import Model
from steadyline.ui import session
from steadyline.ui.results import show_blocks
from steadyline.ui.text import md
from steadyline.workflow.optimise import Settings


def what_if(model: Model, data: Dataset, settings: Settings) -> None:
    check(settings.aims, settings.adjust)
    data = model.prepare(data)
    targets, names = [aim.name for aim in settings.aims], [setting.name for setting in settings.adjust]
    checked = trust.check(respond(model, data, targets, names, settings.today), data, settings.adjust)
    region = Region.of(checked.response, settings.adjust, [])
    units = {column.name: column.unit for column in data.columns}
    st.fragment(session.localised(_explore))(checked, region, settings, units)
    show_blocks([Text(str(each), "warning") for each in checked.warnings])
    show_blocks([Text(str(note), "note") for note in checked.response.notes])


def _explore(checked: trust.Checked, region: Region, settings: Settings, units: dict[str, str]) -> None:
    response = checked.response
    left, right = st.columns([1, 2.4])
    keys = [f"whatif.{settings.model}.{name}.{now}" for name, now in zip(response.settings, response.now, strict=True)]
    with left:
        with st.container(height=440 if len(keys) > 5 else "content", border=True):
            at = np.array(
                [
                    _slider(md(charts.labelled(name, units.get(name, ""))), now, low, high, key)
                    for name, key, now, low, high in zip(
                        response.settings, keys, response.now, *ranges(response), strict=True
                    )
                ]
            )
        st.button(_("Back to today's settings"), on_click=_reset, args=(keys, response.now.tolist()))
    with right:
        which = 0
        if len(response.targets) > 1:
            shown = st.selectbox(
                _("Key parameter"), response.targets, label_visibility="collapsed", key="whatif.target"
            )
            which = response.targets.index(shown)
        aim, noise = settings.aims[which], float(response.noise[which])
        before, after = response.predict(np.array([response.now, at]))[:, which].tolist()
        digits = max(1 - math.floor(math.log10(RANGE * noise)), 0) if noise > 1e-4 else 5
        figures = {
            _("Predicted now"): f"{before:.{digits}f}",
            _("With these settings"): f"{after:.{digits}f} ± {RANGE * noise:.{digits}f}",
        }
        if (chance := aim.chance(after, noise)) is not None:
            figures[_("Chance within limits")] = f"{chance:.0%}"
        show_blocks([Figures(figures)])
        if region.slack((at - response.now) / response.spreads) < 0:
            show_blocks(
                [Text(_("The data has no combination of settings like this, so the prediction is a guess."), "warning")]
            )
        curves = response_curves(response, at)
        marks = {name: float(at[response.settings.index(name)]) for name in strongest(curves, aim.name)}
        lines = {"name": aim.name, "target": aim.value, "lower": aim.low, "upper": aim.high}
        st.altair_chart(charts.curves(curves, lines, marks, units, across=2), width="content")


def _slider(label: str, now: float, low: float, high: float, key: str) -> float:
    step = 10.0 ** math.floor(math.log10((high - low) / 100))
    st.session_state.setdefault(key, float(now))
    low, high = math.floor(low / step) * step, math.ceil(high / step) * step
    digits = max(-round(math.log10(step)), 0)
    return st.slider(label, min(low, float(now)), max(high, float(now)), step=step, format=f"%.{digits}f", key=key)


def _reset(keys: list[str], values: list[float]) -> None:
    st.session_state.update(dict(zip(keys, values, strict=True)))
