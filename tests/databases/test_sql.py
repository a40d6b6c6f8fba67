import sqlite3
from contextlib import closing
from datetime import datetime

import polars as pl
import psycopg
import pytest

from steadyline.errors import SteadylineError
from steadyline.sources import sql, sql_guard
from tests.support.servers import PASSWORD, running_postgres

TABLE = """
    CREATE TABLE batches (batch text, started timestamp, "in %" numeric, note text);
    INSERT INTO batches VALUES ('B1', '2024-03-01 08:00:00', 12, NULL), ('B2', '2024-03-01 09:00:00', 12.5, 'a:b');
"""


@pytest.fixture(scope="module")
def postgres():
    with running_postgres() as url:
        with psycopg.connect(url.format(user="mes")) as connection:
            connection.execute(TABLE + "CREATE SEQUENCE counter;")
        yield url


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "配方 #1.db")) as connection:
        connection.executescript(TABLE)
    return f"sqlite:///{tmp_path / '配方 #1.db'}"


@pytest.fixture(params=["sqlite", "mes", "postgres"])
def url(request):
    if request.param == "sqlite":
        return sql.address(request.getfixturevalue("sqlite"))
    return sql.address(request.getfixturevalue("postgres").format(user=request.param))


@pytest.fixture
def shared(monkeypatch):
    monkeypatch.setattr(sql_guard, "shared", lambda: True)


def test_a_table_is_read_with_its_times_and_numbers(url):
    data = sql.read(url, sql.tables(url)["batches"] + " WHERE batch LIKE 'B%' OR note = 'a:b';")
    assert data.time == "started"
    assert data["started"].to_list() == [datetime(2024, 3, 1, 8), datetime(2024, 3, 1, 9)]
    assert data["in %"].to_list() == [12, 12.5]


def test_a_join_keeps_both_columns_of_one_name(url):
    frame = sql.query_frame(url, "-- pairs\nSELECT a.batch, b.batch FROM batches a, batches b", limit=3)
    assert (frame.columns, frame.height) == (["batch", "batch (2)"], 3)


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM batches",
        "SELECT 1; DELETE FROM batches",
        "SELECT 1; COMMIT; DELETE FROM batches; COMMIT",
        "WITH x AS (SELECT 1) DELETE FROM batches RETURNING batch",
        "WITH x AS (DELETE FROM batches RETURNING batch) SELECT * FROM x",
        "SELECT * INTO other FROM batches",
        "SELECT nextval('counter')",
    ],
)
def test_nothing_can_be_written(url, query):
    with pytest.raises(SteadylineError):
        sql.query_frame(url, query)
    assert list(sql.tables(url)) == ["batches"]
    assert sql.query_frame(url, "SELECT * FROM batches").height == 2


@pytest.mark.parametrize("query", ["SELECT 1 DELETE batches", "SELECT * INTO other FROM batches", "SELECT 1; SELECT 2"])
def test_for_other_servers_writing_words_are_refused(query):
    sql_guard.check_query("SELECT updated_at, last_update FROM batches", "mssql")
    with pytest.raises(SteadylineError, match="Only a query that reads"):
        sql_guard.check_query(query, "mssql")


def test_a_time_with_a_zone_keeps_the_servers_clock(postgres):
    frame = sql.query_frame(sql.address(postgres.format(user="mes")), "SELECT timestamptz '2024-03-01 00:00+00'")
    assert frame.item() == datetime(2024, 3, 1, 8)


def test_a_column_may_change_type_after_the_first_piece(sqlite):
    query = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10002) "
    frame = sql.query_frame(
        sql.address(sqlite), query + "SELECT iif(i > 10000, 2.5, 1), iif(i > 10001, 7, NULL) FROM n"
    )
    assert (frame.height, frame.row(-1)) == (10002, (2.5, 7))


def test_no_error_shows_the_password(postgres):
    wrong = postgres.format(user="mes").replace(PASSWORD, "wrong-word")
    for text in [wrong, wrong.replace("wrong-word", "x@wrong-word"), wrong.replace("postgresql", "none"), "wrong-word"]:
        with pytest.raises(SteadylineError) as caught:
            sql.query_frame(sql.address(text), "SELECT 1")
        assert "wrong-word" not in str(caught.value)
    assert "wrong-word" not in sql.public(sql.address(wrong + "?password=wrong-word&odbc_connect=PWD%3Dwrong-word"))


def test_a_missing_file_is_not_created(tmp_path):
    with pytest.raises(SteadylineError, match="no database file"):
        sql.tables(sql.address(f"sqlite:///{tmp_path / 'absent.db'}"))
    assert not (tmp_path / "absent.db").exists()


def test_a_visitor_cannot_use_the_hosts_files_or_logins(shared, sqlite, postgres, tmp_path):
    plain = postgres.format(user="mes")
    for text in [sqlite, f"{plain}?passfile={tmp_path / 'pass'}", plain.replace(f":{PASSWORD}", "")]:
        with pytest.raises(SteadylineError, match="A shared Steadyline reads only PostgreSQL"):
            sql.query_frame(sql.address(text), "SELECT 1")
    with pytest.raises(SteadylineError, match="can read the server's files"):
        sql.query_frame(sql.address(postgres.format(user="postgres")), "SELECT 1")
    with pytest.raises(SteadylineError, match="permission denied"):
        sql.query_frame(sql.address(plain), "SELECT pg_read_file('PG_VERSION')")
    assert sql.query_frame(sql.address(plain), "SELECT * FROM batches").height == 2


def test_the_command_line_takes_the_password_from_the_environment(postgres, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("STEADYLINE_SQL_PASSWORD", PASSWORD)
    url = postgres.format(user="mes").replace(f":{PASSWORD}", "")
    code, out, err = cli("sql-read", url, "--query", "SELECT * FROM batches", "--out", tmp_path / "t.parquet")
    assert code == 0 and PASSWORD not in out + err
    assert pl.read_parquet(tmp_path / "t.parquet")["batch"].to_list() == ["B1", "B2"]
