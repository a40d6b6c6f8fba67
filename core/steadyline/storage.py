"""Writes that happen whole or not at all, and JSON checked against a dataclass."""

import os
import re
import shutil
import socket
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from steadyline.errors import SteadylineError
from steadyline.messages import from_json, msg, to_json

T = TypeVar("T")
DRAFT = ".draft-"
_STALE_SECONDS = 86400
_PATIENCE_SECONDS = 5
_COMPUTER = f"{zlib.crc32(socket.gethostname().encode(errors='replace')):08x}"
_OWNER = re.compile(rf"{re.escape(DRAFT)}(?P<computer>[0-9a-f]{{8}})-(?P<pid>[0-9]{{1,9}})-[0-9a-f]{{8}}(\..*)?")


def patiently(action: Callable[[], T]) -> T:
    """Windows refuses to replace or open a file while another process, often a virus scanner, holds it."""
    with suppress(PermissionError):
        return action()
    from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

    refused, stop = retry_if_exception_type(PermissionError), stop_after_delay(_PATIENCE_SECONDS)
    return Retrying(retry=refused, stop=stop, wait=wait_fixed(0.02), reraise=True)(action)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a draft path for a file or a new folder. It takes `path`'s place only once it is whole and on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    clear_drafts(path.parent)
    draft = _draft(path)
    try:
        yield draft
        for written in filter(Path.is_file, [draft, *draft.rglob("*")]):
            patiently(partial(_flush, written))
        patiently(lambda: draft.replace(path))
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        remove(draft)


def discard(path: Path) -> None:
    """Delete a folder. It is renamed first, so that a half-deleted one is never listed."""
    remove(patiently(lambda: path.rename(_draft(path))))


def remove(path: Path) -> None:
    """Delete what is no longer wanted, as far as the system lets go of it."""
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()


def clear_drafts(folder: Path) -> None:
    """Remove the drafts of killed processes. Another computer's, in a shared folder, get a day to be finished."""
    for draft in folder.glob(f"{DRAFT}*"):
        if (owner := _OWNER.fullmatch(draft.name)) and (is_stale(draft) or _has_ended(**owner.groupdict())):
            remove(draft)


def is_stale(path: Path) -> bool:
    """Whether it was last changed over a day ago."""
    try:
        return time.time() - path.stat().st_mtime > _STALE_SECONDS
    except OSError:
        return False


def _draft(path: Path) -> Path:
    """A name beside `path` that says who is writing it."""
    return path.with_name(f"{DRAFT}{_COMPUTER}-{os.getpid()}-{os.urandom(4).hex()}{path.suffix}")


def _has_ended(computer: str, pid: str) -> bool:
    from steadyline.processes import running

    return computer == _COMPUTER and running(int(pid)) is None


def _flush(path: Path) -> None:
    with path.open("rb+") as file:  # Windows flushes only what is open for writing
        os.fsync(file.fileno())


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as draft:
        draft.write_bytes(content)


def write_json(path: Path, value: object) -> None:
    write_bytes(path, to_json(value, indent=1).encode())


def read_json(path: Path) -> Any:
    return from_json(patiently(path.read_bytes))


def parse(kind: type[T], value: object) -> T:
    """Turn plain JSON values into the dataclass `kind`, naming the field that does not fit."""
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise SteadylineError(
            msg("The setting “{field}” is not valid: {detail}.", field=field, detail=first["msg"]),
            msg("Correct it and try again."),
        ) from None
