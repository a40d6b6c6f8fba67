"""Other processes: whether one is still there, and ending together."""

import os
import time
from contextlib import suppress
from threading import Thread

import psutil

_LOOK_SECONDS = 0.5
_DYING_SECONDS = 5


def running(pid: int) -> psutil.Process | None:
    """The process, unless it has ended. One that has not yet been collected by its parent has ended too."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        with suppress(psutil.AccessDenied):
            if process.status() == psutil.STATUS_ZOMBIE:
                return None
        return process
    return None


def kill(process: psutil.Process) -> None:
    """Kill it and its descendants, and wait for them: until then Windows keeps their files locked."""
    family = [process]
    with suppress(psutil.NoSuchProcess):
        family += process.children(recursive=True)
    for member in family:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    deadline = time.monotonic() + _DYING_SECONDS
    while any(running(member.pid) == member for member in family) and time.monotonic() < deadline:
        time.sleep(0.01)


def end_with(pid: int) -> None:
    """End this process when that one ends: if it is killed, it cannot stop its workers itself."""

    def watch() -> None:
        owner = running(pid)
        while owner is not None and running(pid) == owner:  # a later process with the same number is not equal
            time.sleep(_LOOK_SECONDS)
        os._exit(1)

    Thread(target=watch, daemon=True).start()
