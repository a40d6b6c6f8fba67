"""One row scored in process beside Darts, and `steadyline serve` under load on loopback."""

import json
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

import psutil

from benchmarks.harness import Bench
from sample_data.simulator import plant
from steadyline.evaluation.task import Task
from steadyline.export.modelfile import load_model
from steadyline.workflow import compare, execute
from tests.support.browser import free_port, wait_for_port

REQUESTS, CLIENTS, ROUNDS = 10_000, 16, 5
CALLS = 200


def run(bench: Bench) -> None:
    made = plant(3000, 10, bench.seed, longest_delay=0, inertia=False)
    table = bench.folder / "serve.csv"
    made.frame.write_csv(table)
    row = made.frame.drop("time", "y").tail(1)
    for family in ("forest", "linear"):
        path = bench.folder / f"serve-{family}.zip"
        path.write_bytes(execute(made.dataset(), compare.Settings(Task(("y",)), (family,))).files["model.zip"])
        predict = partial(load_model(path).predict, row)
        ours = statistics.median(bench.timed(predict) for _ in range(CALLS))
        bench.record(f"{family}: one row with its range, in process", ours * 1000, "ms")
        if peer := bench.peer("darts", "darts_one_row.py", table, family, CALLS):
            bench.record(f"{family}: Darts' time for one row, over ours", peer["seconds"] / ours, "x", "2 or more")
    _load(bench, path, made.frame.drop("time", "y").to_dicts())


def _load(bench: Bench, model: Path, rows: list[dict[str, float]]) -> None:
    port = free_port()
    server = psutil.Popen([sys.executable, "-m", "steadyline", "serve", str(model), "--port", str(port)])
    try:
        wait_for_port(port, server)
        one = partial(_post, port, "/predict", json.dumps({"row": rows[0]}))
        answers, memory, start = [], [], time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as clients:
            for _ in range(ROUNDS):
                for part in clients.map(one, [REQUESTS // CLIENTS // ROUNDS] * CLIENTS):
                    answers += part
                memory.append(server.memory_info().rss / 1e6)
        seconds = time.perf_counter() - start
        failed = sum(status != 200 for status, _ in answers)
        bench.record(f"serve: failures in {len(answers):,} requests from {CLIENTS} clients", failed, "", "0")
        bench.record("serve: requests a second", len(answers) / seconds, "")
        bench.record(
            "serve: 99th percentile wait", statistics.quantiles((t for _, t in answers), n=100)[-1] * 1e3, "ms"
        )
        bench.record("serve: memory after the first fifth", memory[0], "MB")
        bench.record("serve: memory growth from then on", memory[-1] - memory[0], "MB", "flat")
        bench.record("serve: one request, alone", statistics.median(t for _, t in one(CALLS)) * 1e3, "ms")
        [(status, seconds)] = _post(port, "/predict/batch", json.dumps({"rows": rows}), 1)
        assert status == 200
        bench.record(f"serve: a batch of {len(rows):,} rows", seconds)
    finally:
        server.kill()
        server.wait()


def _post(port: int, path: str, body: str, times: int) -> list[tuple[int, float]]:
    """Each request's status and seconds, over one connection."""
    connection, answers = HTTPConnection("127.0.0.1", port), []
    for _ in range(times):
        start = time.perf_counter()
        connection.request("POST", path, body.encode(), {"content-type": "application/json"})
        answer = connection.getresponse()
        answer.read()
        answers.append((answer.status, time.perf_counter() - start))
    connection.close()
    return answers
