"""Trials, folds and seeds in parallel: in processes on this computer, or on a Dask cluster.

Both send the shared data to each worker once, run every task on one thread, and run a task again if its worker dies.
"""

import logging
import math
import os
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import closing, suppress
from importlib.metadata import version
from typing import Any, TypeVar

import psutil
from joblib.externals import loky
from threadpoolctl import threadpool_limits

from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.processes import end_with

T = TypeVar("T")
R = TypeVar("R")

CONNECT_SECONDS = 5
_DESERTED_SECONDS = 60
_ATTEMPTS = 3
_WORKER_BYTES = 600e6  # a process with torch loaded, before any data
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")} | {"POLARS_MAX_THREADS": "1"}
_held: list[Any] = []  # in a local worker: the shared data


class Executor(ABC):
    workers: int

    def map(
        self, function: Callable[[Any, T], R], items: Sequence[T], deadline: float = math.inf
    ) -> Iterator[tuple[T, R]]:
        """Yield `(item, function(shared, item))` as each is done, until `deadline` on the clock of `time.monotonic`."""
        waiting, running, losses = deque(range(len(items))), dict[Any, int](), [0] * len(items)
        while (waiting or running) and (left := deadline - time.monotonic()) > 0:
            while waiting and len(running) < 2 * self.workers:  # loky cannot drop a longer queue cleanly
                index = waiting.popleft()
                running[self._submit(function, items[index])] = index
            done = self._wait(list(running), min(left, 1.0))
            lost = [running.pop(future) for future in done if self._lost(future)]
            for future in done:
                if future in running:
                    yield items[running.pop(future)], future.result()
            for index in sorted(lost):
                losses[index] += 1
                if losses[index] == _ATTEMPTS:
                    raise SteadylineError(
                        msg("The workers keep stopping, most likely for lack of memory."),
                        msg("Use fewer workers, rows or tags, and start again."),
                    )
                waiting.append(index)

    @abstractmethod
    def close(self) -> None:
        """Drop the work in hand."""

    @abstractmethod
    def _submit(self, function: Callable[[Any, T], R], item: T) -> Any: ...

    @abstractmethod
    def _wait(self, pending: list[Any], seconds: float) -> list[Any]:
        """The futures that have ended, once one has or `seconds` have passed."""

    @abstractmethod
    def _lost(self, future: Any) -> bool:
        """Whether it ended because a worker died."""


def executor(shared: object, scheduler: str = "", workers: int = 0, size: int = 0) -> closing[Executor]:
    """Use in `with`. Locally, `workers` 0 means one a core, as far as memory allows for data of `size` bytes."""
    if scheduler.strip():
        return closing(_Cluster(shared, scheduler.strip()))
    room = int(psutil.virtual_memory().available // (_WORKER_BYTES + 4 * size))
    return closing(_Local(shared, max(min(workers or room, loky.cpu_count()), 1)))


class _Local(Executor):
    """loky starts its workers without running the main script again, which `multiprocessing` would."""

    def __init__(self, shared: object, workers: int) -> None:
        self.workers, self._shared = workers, shared
        self._pool = self._new_pool()

    def _new_pool(self) -> Any:
        given = self._shared, os.getpid()
        return loky.ProcessPoolExecutor(self.workers, initializer=_hold, initargs=given, env=_ONE_THREAD)

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)

    def _submit(self, function: Callable[[Any, T], R], item: T) -> Any:
        try:
            return self._pool.submit(_on_held, function, item)
        except loky.BrokenProcessPool:
            self._pool = self._new_pool()
            return self._pool.submit(_on_held, function, item)

    def _wait(self, pending: list[Any], seconds: float) -> list[Any]:
        return list(futures.wait(pending, seconds, futures.FIRST_COMPLETED).done)

    def _lost(self, future: Any) -> bool:
        return isinstance(future.exception(), loky.BrokenProcessPool)


class _Cluster(Executor):
    def __init__(self, shared: object, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise SteadylineError(
                msg("A cluster needs Dask, which is not installed."), msg('Run: pip install "steadyline[cluster]"')
            ) from None
        self._dask: Any = distributed
        self._shared, self._address, self._sent = shared, address, None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self._client = self._dask.Client(address, timeout=CONNECT_SECONDS)
        except (OSError, ValueError, TypeError, RuntimeError):
            raise self._unreachable() from None
        try:
            self._check_workers()
        except BaseException:
            self.close()
            raise

    def _check_workers(self) -> None:
        self._await_workers(CONNECT_SECONDS)
        self.workers = sum(self._client.nthreads().values())
        ours = version("steadyline")
        if any(found != ours for found in self._client.run(version, "steadyline", on_error="return").values()):
            raise SteadylineError(
                msg("Some of the cluster's workers lack Steadyline {version}.", version=ours),
                msg("Install this version on every worker."),
            )

    def _await_workers(self, seconds: float) -> None:
        if self._client.status != "running":
            raise self._unreachable()
        try:
            self._client.wait_for_workers(1, timeout=seconds)
        except TimeoutError:
            raise SteadylineError(
                msg("The scheduler at “{address}” has no workers.", address=self._address),
                msg("Start one on each computer with: dask worker {address}", address=self._address),
            ) from None
        except OSError:
            raise self._unreachable() from None

    def _unreachable(self) -> SteadylineError:
        return SteadylineError(
            msg("No Dask scheduler answers at “{address}”.", address=self._address),
            msg("Check the address (tcp://host:8786) and that the scheduler runs, or leave it empty to work here."),
        )

    def close(self) -> None:
        self._client.close()

    def _submit(self, function: Callable[[Any, T], R], item: T) -> Any:
        if self._sent is None or self._sent.status != "finished":  # at first, and if every copy has been lost
            self._await_workers(_DESERTED_SECONDS)
            [self._sent] = self._client.scatter([self._shared], broadcast=True, hash=False)
        return self._client.submit(_on_one_thread, function, self._sent, item, pure=False)

    def _wait(self, pending: list[Any], seconds: float) -> list[Any]:
        with suppress(TimeoutError, futures.CancelledError):
            self._dask.wait(pending, seconds, futures.FIRST_COMPLETED)
        if not (done := [future for future in pending if future.done()]):
            self._await_workers(_DESERTED_SECONDS)
        return done

    def _lost(self, future: Any) -> bool:
        if future.status == "error":
            return isinstance(future.exception(), self._dask.KilledWorker)
        return bool(future.status != "finished")


def _hold(shared: object, owner: int) -> None:
    end_with(owner)
    _held.append(shared)


def _on_held(function: Callable[[Any, T], R], item: T) -> R:
    return function(_held[0], item)


def _on_one_thread(function: Callable[[Any, T], R], shared: object, item: T) -> R:
    threadpool_limits(1)  # not undone afterwards: the worker's other threads are running tasks too
    return function(shared, item)
