import errno
import sqlite3
from contextlib import closing

from streamlit.testing.v1 import AppTest

from steadyline import jobs
from steadyline.project import Project
from tests.databases.test_influx import export, send
from tests.support.pages import click, wait_for_jobs
from tests.support.servers import PASSWORD


def open_form(name):
    script = f"from steadyline.ui import databases\ndatabases.{name}()"
    return AppTest.from_string(script, default_timeout=120).run()


def fill(app, **values):
    for label, value in values.items():
        next(box for box in app.text_input if box.label.startswith(label)).set_value(value)
    return app


def choose(app, label, value):
    return next(box for box in app.selectbox if box.label == label).set_value(value).run()


def sign_in(connection, password=PASSWORD):
    app = fill(open_form("influx_form"), Address=connection.url, User="admin", Password=password)
    return click(app, "Connect")


def stored(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_connect_preview_and_load_from_influx(influx, home):
    send(influx, export())
    app = choose(sign_in(influx.connection), "Database", influx.connection.database)
    assert len(click(app, "Preview").dataframe[0].value) == 120
    click(app, "Load")
    [project] = Project.all()
    assert wait_for_jobs(project).state == "done"
    assert app.run().session_state["project"] == project.id
    assert (len(project.data()), project.data().batch) == (120, "batch")
    assert PASSWORD.encode() not in stored(home)


def test_mistype_the_password(influx):
    assert "did not accept" in sign_in(influx.connection, "wrong").error[0].value


def test_send_an_export_to_influx(influx, home):
    project = Project.create("line", export())
    app = sign_in(influx.connection)
    app.button_group[0].set_value("write").run()
    click(fill(app, Database=influx.connection.database), "Send 120 rows")
    wait_for_jobs(project)
    assert "120 rows were written" in app.run().success[0].value
    assert influx.tags("line") == ["batch", "brand"]
    assert PASSWORD.encode() not in stored(home)


def test_load_a_sql_table_after_a_query_that_fails(tmp_path):
    with closing(sqlite3.connect(tmp_path / "mes.db")) as connection:
        connection.executescript("CREATE TABLE yields (a, b); INSERT INTO yields VALUES (1, 2), (3, 4.5)")
    app = click(fill(open_form("sql_form"), Database=f"sqlite:///{tmp_path / 'mes.db'}"), "Connect")
    app.text_area[0].set_value("SELECT c FROM yields")
    click(app, "Load")
    wait_for_jobs(Project.all()[0])
    assert "no such column" in app.run().error[0].value
    assert not Project.all()
    app.text_area[0].set_value("SELECT * FROM yields")
    click(app, "Load")
    wait_for_jobs(Project.all()[0])
    assert Project.all()[0].data()["b"].to_list() == [2, 4.5]


def test_a_load_that_cannot_start_on_a_full_disk_leaves_no_project(tmp_path, monkeypatch):
    def refused(*_arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    with closing(sqlite3.connect(tmp_path / "mes.db")) as connection:
        connection.execute("CREATE TABLE yields (a, b)")
    app = click(fill(open_form("sql_form"), Database=f"sqlite:///{tmp_path / 'mes.db'}"), "Connect")
    monkeypatch.setattr(jobs, "start", refused)
    assert app.button("read_sql.load").click().run().exception  # the shell puts it into words
    assert not Project.all()
