"""Pages without a browser, through Streamlit's AppTest."""

import time

from streamlit.testing.v1 import AppTest

from steadyline import jobs
from steadyline.ui import session
from steadyline.ui.server import shell


def open_page(name, project=None, language="en"):
    app = AppTest.from_file(str(shell()), default_timeout=120)
    app.session_state["language"] = language
    if project:
        app.session_state["project"] = project.id
    app.run().switch_page(session.page_path(name)).run()
    assert not app.exception, app.exception
    return app


def click(app, label):
    next(button for button in app.button if button.label == label).click().run()
    if not (app.exception or app.header or app.main.button):  # the empty run between two projects
        app.run()
    assert not app.exception, app.exception
    return app


def wait_for_jobs(project, seconds=240):
    """Wait until the project is idle, and return the status of its latest job."""
    end = time.monotonic() + seconds
    while any(job.status().state == "running" for job in jobs.jobs(project)):
        assert time.monotonic() < end, "the job did not finish"
        time.sleep(0.05)
    return jobs.jobs(project)[0].status()
