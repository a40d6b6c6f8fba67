import numpy as np
import polars as pl
import pytest
from fastapi.testclient import TestClient

from steadyline.access import Hosts
from steadyline.evaluation.task import Task
from steadyline.export.modelfile import load_model
from steadyline.prepare.batches import Stops
from steadyline.prepare.formula import Formula
from steadyline.prepare.grid import Aggregate
from steadyline.prepare.replay import add
from steadyline.serve import app as server
from steadyline.workflow import compare, execute
from tests.support.tables import timed

FLOW, ROW = "flow [kg/h]", {"flow [kg/h]": 10, "TIC.101.PV": 0.5, "牌号": "A"}


def line():
    rng = np.random.default_rng(0)
    flow, heat, brand = rng.normal(10, 1, 1200), rng.normal(size=1200), rng.choice(["A", "B"], 1200)
    y = 2 * flow + heat + 3 * (brand == "B") + rng.normal(0, 0.1, 1200)
    return timed(**{FLOW: flow, "TIC.101.PV": heat, "牌号": brand, "y": y})


def trained(*steps):
    data = line()
    for step in steps:
        data = add(data, step).data
    return execute(data, compare.Settings(Task(("y",)), ("linear",))).files["model.zip"]


def client_of(model_file, token=None):
    return TestClient(server.create_app(load_model(model_file), Hosts(local=True), token), "http://127.0.0.1")


def rows(count):
    return line().to_frame().head(count).with_columns(pl.col("time").cast(pl.String)).to_dicts()


@pytest.fixture(scope="module")
def model_file():
    return trained()


@pytest.fixture(scope="module")
def client(model_file):
    return client_of(model_file)


def test_one_row_gets_the_true_value_inside_its_range(client):
    found = client.post("/predict", json={"row": ROW}).json()["prediction"]
    assert found["y_low"] < 20.5 < found["y_high"] < found["y_low"] + 1
    assert found["outside"] is False
    assert client.post("/predict", json={"row": ROW | {FLOW: 99}}).json()["prediction"]["outside"] is True


def test_a_batch_agrees_with_the_model_file_in_the_order_sent(client, model_file):
    served = client.post("/predict/batch", json={"rows": rows(50)[::-1]}).json()["predictions"]
    direct = load_model(model_file).predict(line())["y"][:50]
    assert [row["y"] for row in served][::-1] == pytest.approx(direct.to_list())


def test_the_server_describes_itself_and_its_example_works(client):
    assert client.get("/health").json() == {"status": "ok"}
    assert set(client.get("/openapi.json").json()["components"]["schemas"]["Row"]["required"]) == set(ROW)
    assert client.post("/predict", json=client.get("/").json()["example"]).status_code == 200


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"row": {FLOW: 1, "牌号": "A"}}, "TIC.101.PV"),
        ({"row": ROW | {FLOW: "Bad Input"}}, FLOW),
        ({"row": ROW | {FLOW: True}}, FLOW),
        ({"row": ROW | {"牌号": ["A"]}}, "牌号"),
        ({"row": ROW | {"time": "2026-03-02T08:00:00+08:00"}}, "time"),
        ({"row": ROW | {"time": "2026-03-02 08:00:00"}, "history": [ROW]}, "time"),
        ({"row": ROW, "histroy": []}, "histroy"),
        (ROW, "row"),
    ],
)
def test_a_bad_request_names_its_field(client, body, field):
    answer = client.post("/predict", json=body)
    assert answer.status_code == 422
    assert field in str(answer.json()["detail"][0])


@pytest.mark.parametrize("body", [b"", b"{", b"\xff", b'{"rows": []}', b'{"rows": [{"TIC.101.PV": NaN}]}'])
def test_what_is_not_rows_is_a_4xx(client, body):
    answer = client.post("/predict/batch", content=body, headers={"content-type": "application/json"})
    assert answer.status_code in (400, 422)


def test_an_oversized_body_is_refused(model_file, monkeypatch):
    monkeypatch.setattr(server, "MAX_BYTES", 1000)
    assert client_of(model_file).post("/predict/batch", json={"rows": rows(50)}).status_code == 413


def test_raw_tags_are_prepared_and_a_stopped_line_gets_no_stale_value():
    client = client_of(trained(Stops(column=FLOW, threshold=5), Formula(name="square", formula="[TIC.101.PV]^2")))
    stopped = ROW | {FLOW: 0}
    assert client.post("/predict", json={"row": ROW}).json()["prediction"]["y"] == pytest.approx(20.5, abs=0.1)
    for history in ([], [ROW]):
        assert client.post("/predict", json={"row": stopped, "history": history}).json()["prediction"] is None
    found = client.post("/predict/batch", json={"rows": [ROW, stopped, ROW]}).json()["predictions"]
    assert [each is None for each in found] == [False, True, False]


def test_a_model_of_averages_answers_once_for_each_interval():
    found = client_of(trained(Aggregate(seconds=60))).post("/predict/batch", json={"rows": rows(13)}).json()
    assert [each["time"][11:] for each in found["predictions"]] == ["08:00:00", "08:01:00", "08:02:00"]


def test_a_token_guards_all_but_the_health_check(model_file):
    client = client_of(model_file, "a long token")
    assert client.get("/health").status_code == 200
    assert client.get("/openapi.json").status_code == 401
    for token, status in (("a wrong token", 401), ("a long token", 200)):
        answer = client.post("/predict", json={"row": ROW}, headers={"authorization": f"Bearer {token}"})
        assert answer.status_code == status


def test_another_host_name_is_refused(client):
    assert client.get("/health", headers={"host": "other.test"}).status_code == 403


def test_serving_beyond_loopback_needs_a_token(cli):
    code, _out, error = cli("serve", "model.zip", "--host", "0.0.0.0")
    assert code == 1
    assert "STEADYLINE_TOKEN" in error
