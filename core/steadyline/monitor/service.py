"""Keeping a monitor going: through outages, and with its deliveries on threads of their own."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from steadyline.errors import SteadylineError, explain
from steadyline.messages import msg
from steadyline.sources.influx import Unavailable

if TYPE_CHECKING:
    from steadyline.monitor.engine import Engine

Courier = Callable[[], bool]  # sends what it can, and says whether nothing is left
_LOOK_BACK_ROUNDS = 12
_COURIER_PAUSE = 0.25
_LAST_DELIVERY_SECONDS = 30


@contextmanager
def alone(folder: Path, patience: float = 2) -> Iterator[None]:
    """Hold the folder's lock, which the system frees however the process ends."""
    lock = FileLock(folder / "monitor" / "running.lock", timeout=patience)
    try:
        lock.acquire()
    except Timeout:
        raise SteadylineError(
            msg("A monitor is already running in “{path}”.", path=str(folder)), msg("Stop it, or use another folder.")
        ) from None
    try:
        yield
    finally:
        lock.release()


def is_running(folder: Path) -> bool:
    try:
        with alone(folder, 0):
            return False
    except SteadylineError:
        return True


def keep_running(engine: "Engine", couriers: Sequence[Courier], pause: float, tell: Callable[[], None]) -> None:
    """Return when a replay ends. A live monitor stops only for an error in its first round that waiting cannot cure."""
    done = Event()
    threads = [Thread(target=_deliver, args=(courier, done), daemon=True) for courier in couriers]
    for thread in threads:
        thread.start()
    live, rounds = engine.feed.last is None, 0
    try:
        while not engine.finished:
            problem = None
            try:
                behind = engine.round()
                if live and rounds % _LOOK_BACK_ROUNDS == 0:
                    engine.look_back()
                engine.retrain()
                rounds += 1
            except Exception as error:  # nobody is watching, so it says what is wrong and tries again
                if not live or not (rounds or isinstance(error, Unavailable)):
                    raise
                problem, behind = explain(error).cause, False
                engine.restore()
            if live:
                engine.check_clock()
            if problem != engine.store.get("problem"):
                engine.store.put(problem=problem)
            tell()
            time.sleep(0 if behind else pause)
    finally:
        done.set()
    for thread in threads:
        thread.join(_LAST_DELIVERY_SECONDS)


def _deliver(courier: Courier, done: Event) -> None:
    """Go on until the monitor has ended and nothing is left."""
    while True:
        ended = done.is_set()
        with suppress(sqlite3.OperationalError):  # a full disk or a long lock: the queue is still there afterwards
            if courier() and ended:
                return
        time.sleep(_COURIER_PAUSE)
