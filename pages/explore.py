"""Explore: trends, batches, distributions, relations, delays and the data's health."""

from collections.abc import Callable

from steadyline.messages import _
from steadyline.ui import explore_views, page, prepare_change
from steadyline.ui.explore_delays import show_delays
from steadyline.ui.explore_trends import show_trends
from steadyline.ui.tabs import lazy_tabs

page.heading(_("Explore"), _("See how the tags move, how they relate, and what is wrong with the data."))
project, data = page.need_data("dryer")
if not data.tags:
    page.lacks(_("The data has no numeric columns."), "data", _("Check how it was read"))
busy = prepare_change.follow(project)

views: dict[str, Callable[[], None]] = {
    _("Trends"): lambda: show_trends(project, data, busy),
    _("Batches"): lambda: explore_views.show_batches(project, data),
    _("Histogram"): lambda: explore_views.show_histogram(project, data),
    _("Scatter"): lambda: explore_views.show_scatter(project, data),
    _("Correlations"): lambda: explore_views.show_correlations(project, data),
    _("Delays"): lambda: show_delays(project, data),
    _("Data health"): lambda: explore_views.show_health(project, data, busy),
}
for show, tab in zip(views.values(), lazy_tabs(list(views), "explore.view"), strict=True):
    if tab.open:
        with tab:
            show()
