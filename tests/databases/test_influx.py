import json
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.sources import rows
from steadyline.sources.files import read_files
from steadyline.sources.influx import Client, Connection, Unavailable
from steadyline.sources.influx_query import Selection, check_read_only
from steadyline.sources.influx_read import read
from steadyline.sources.influx_write import proposed_tags, write_dataset
from tests.support.servers import PASSWORD, ROW_CAP, answering, running_influx

INPUTS = Path(__file__).parents[1] / "inputs"
START = datetime(2024, 3, 1, 8)


def export(n=120, **columns):
    frame = pl.DataFrame(
        {
            "time": [START + timedelta(seconds=10 * i) for i in range(n)],
            "batch": [f"B{i * 2 // n}" for i in range(n)],
            "brand": ["红塔 A,=1" if i < n // 2 else "O'Neil" for i in range(n)],
            "flow": np.arange(n, dtype=float),
            "moisture": [None if i == 3 else 12 + i / 7 for i in range(n)],
        }
        | columns
    )
    return Dataset.from_frame(frame, time="time", batch="batch")


def send(client, data, name="dryer"):
    return write_dataset(client, data, name, proposed_tags(data))


def test_an_export_comes_back_as_it_went_in_with_brand_and_batch_as_tags(influx):
    data = export()
    send(influx, data)
    send(influx, data)
    back = read(influx, Selection("dryer"))
    assert back.to_frame().select(data.names).equals(data.to_frame())
    assert (back.time, back.batch) == ("time", "batch")
    assert influx.measurements() == ["dryer"]
    assert influx.fields("dryer") == {"flow": "float", "moisture": "float"}
    assert influx.tag_values("dryer", "brand") == ["O'Neil", "红塔 A,=1"]
    assert read(Client(replace(influx.connection, zone="UTC")), Selection("dryer"))["time"][0] == datetime(2024, 3, 1)


def test_range_filter_and_aggregation(influx):
    send(influx, export())
    assert read(influx, Selection("dryer", filters={"brand": ["O'Neil"]}))["flow"].to_list() == list(range(60, 120))
    minutes = Selection("dryer", ("flow",), end=START + timedelta(minutes=3), every_seconds=60)
    assert read(influx, minutes)["flow"].to_list() == [2.5, 8.5, 14.5]
    days = read(influx, Selection("dryer", every_seconds=86400, aggregate="max"))
    assert days["time"].to_list() == [datetime(2024, 3, 1)] * 2
    assert len(read(influx, Selection("dryer"), limit=7)) == 7
    typed = read(influx, Selection(query='SELECT flow * 2 AS twice FROM "dryer" WHERE flow < 2 GROUP BY brand'))
    assert typed["twice"].to_list() == [0, 2]


def test_a_tag_that_names_the_signal_becomes_columns(influx):
    influx.write(
        "\n".join(f"history,name={n} value={t + k} {t}000000000" for t in range(5) for k, n in enumerate("ab"))
    )
    back = read(influx, Selection("history"))
    assert back.names == ["time", "a", "b"]
    assert back["b"].to_list() == [1, 2, 3, 4, 5]


def test_a_row_cap_loses_nothing(influx):
    send(influx, export(ROW_CAP + 1))
    assert len(read(influx, Selection("dryer"))) == ROW_CAP + 1


def test_too_large_a_result_is_refused(influx, monkeypatch):
    send(influx, export())
    monkeypatch.setattr(rows, "MAX_CELLS", 100)
    with pytest.raises(SteadylineError, match="more than 100 cells"):
        read(influx, Selection("dryer"))


def test_awkward_names_survive(influx):
    data = read_files([INPUTS / "awkward-names.csv"])
    times = pl.Series([START + timedelta(seconds=i) for i in range(len(data))])
    data = replace(data.with_column(data.time or "when", times), time=data.time or "when")
    write_dataset(influx, data, 'a "line", 1', [])
    back = read(influx, Selection('a "line", 1'))
    for name in set(data.tags) - {"time"}:
        assert np.array_equal(back.numbers(name), data.numbers(name), equal_nan=True), name


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("ab ,=\"'#/*^$水;", min_size=1, max_size=6).filter(str.strip))
def test_any_name_or_text_is_only_data(influx, text):
    data = export(2, **{f"x{text}": [1.5, 2.5], "brand": [text, text], "remark": [text + "\\", "\n"]})
    write_dataset(influx, data, f"m{text}", ["brand"])
    back = read(influx, Selection(f"m{text}", filters={"brand": [text]}))
    assert all(back[name].to_list() == data[name].to_list() for name in data.names)


def test_the_repeated_hour_keeps_all_its_rows(influx):
    times = [datetime(2024, 10, 27, h, m) for h, m in [(1, 30), (2, 0), (2, 30), (2, 0), (2, 30), (3, 0)]]
    berlin = Client(replace(influx.connection, zone="Europe/Berlin"))
    send(berlin, export(6, time=times))
    back = read(berlin, Selection("dryer"))
    assert (back["time"].to_list(), back["flow"].to_list()) == (times, [0, 1, 2, 3, 4, 5])


def test_rows_that_would_overwrite_each_other_are_refused(influx):
    with pytest.raises(SteadylineError, match="2 rows repeat"):
        send(influx, export(4, time=[START] * 4))


def test_a_partial_write_is_an_error(influx):
    influx.write(f'dryer flow="text" {int(START.timestamp())}000000000')
    with pytest.raises(SteadylineError, match=r"Writing stopped.*type conflict"):
        send(influx, export())


def test_a_wrong_password_is_named_but_not_shown(influx):
    with pytest.raises(SteadylineError, match="did not accept the user and password") as caught:
        Client(replace(influx.connection, password="wrong-one")).databases()
    assert "wrong-one" not in str(caught.value)
    assert PASSWORD not in repr(influx.connection)


def test_a_dead_server_is_named():
    with running_influx() as server:
        server.stop()
        with pytest.raises(Unavailable, match="does not answer"):
            Client(server.connection).databases()


def test_an_error_inside_a_200_reply_is_raised(influx):
    with pytest.raises(SteadylineError, match="database not found"):
        read(Client(replace(influx.connection, database="absent")), Selection(query="SELECT * FROM dryer"))
    with pytest.raises(SteadylineError, match="error parsing query"):
        read(influx, Selection(query="SELECT FROM"))


@pytest.mark.parametrize(
    ("ending", "told"),
    [(b"", "only part of the rows"), (b'{"results": [{"error": "limit"}]}', "limit"), (b"<html>", "not InfluxDB")],
)
def test_a_reply_that_stops_half_way_is_an_error(ending, told):
    piece = {"results": [{"series": [{"columns": ["time", "v"], "values": [[1, 2]], "partial": True}]}]}
    reply = json.dumps(piece).encode() + b"\n" + ending
    with answering(lambda body: (200, reply)) as url, pytest.raises(SteadylineError, match=told):
        read(Client(Connection(url, "db")), Selection(query="SELECT v FROM m"))


@pytest.mark.parametrize(
    "query",
    [
        "DROP MEASUREMENT dryer",
        "DELETE FROM dryer",
        "SELECT * FROM dryer; DROP MEASUREMENT dryer",
        "select * into copy from dryer",
        "SELECT flow*1.0INTO copy FROM dryer",
        "SELECT * FROM dryer WHERE brand =~ /'/; DROP MEASUREMENT dryer --'",
        "SELECT * FROM dryer -- '\n; DROP MEASUREMENT dryer --'",
    ],
)
def test_a_query_that_writes_never_reaches_the_server(influx, query):
    send(influx, export(2))
    with pytest.raises(SteadylineError, match="Only a query that reads"):
        read(influx, Selection(query=query))
    assert influx.measurements() == ["dryer"]


def test_writing_words_are_allowed_inside_quotes():
    check_read_only("SELECT \"air into dryer\" FROM m WHERE brand = 'a;b';")


@pytest.mark.parametrize(
    "url", ["localhost:8086", "http://me:word@127.0.0.1", "http://127.0.0.1?p=word", "http://[", ""]
)
def test_an_address_cannot_carry_a_password(url):
    with pytest.raises(SteadylineError, match="address is not valid") as caught:
        Connection(url)
    assert "word@" not in str(caught.value)


def test_the_command_line_writes_and_reads(influx, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("STEADYLINE_INFLUX_PASSWORD", PASSWORD)
    server = ["--url", influx.connection.url, "--user", "admin", "--database", "made_by_command"]
    export().to_frame().write_csv(tmp_path / "line.csv")
    code, out, err = cli("influx-write", tmp_path / "line.csv", *server)
    assert code == 0 and "120 rows were written" in err
    code, out, err = cli(
        "influx-read", *server, "--measurement", "line", "--where", "batch=B1", "--out", tmp_path / "o.csv"
    )
    assert code == 0 and PASSWORD not in out + err
    assert pl.read_csv(tmp_path / "o.csv")["flow"].to_list() == list(range(60, 120))
