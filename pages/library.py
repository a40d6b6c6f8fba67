"""Library: every run of the project, and scoring new files."""

from steadyline.messages import _
from steadyline.ui import library_project, library_runs, library_score, page, session
from steadyline.ui.tabs import lazy_tabs

page.heading(_("Library"), _("Every run is kept here, to reopen, compare, report on, or use on new data."))
project = session.project()
runs = project.runs() if project else []
listed, compared, scoring, whole = lazy_tabs(
    [_("Runs"), _("Compare"), _("Score a new file"), _("Whole project")], "library.tab"
)
if listed.open:
    with listed:
        if not runs:
            page.lacks(_("There are no runs yet."), "models", _("Train a model"))
        library_runs.browse(runs)
if compared.open:
    with compared:
        library_runs.compare(runs)
if scoring.open:
    with scoring:
        library_score.score_form(project, runs)
if whole.open:
    with whole:
        if project is None:
            page.lacks(_("There is no project yet."), "data", _("Open your own data"))
        library_project.manage(project, runs)
