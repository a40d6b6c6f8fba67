"""Writes that happen whole or not at all, and JSON checked against a dataclass."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from steadyline.errors import SteadylineError
from steadyline.messages import from_json, msg, to_json

T = TypeVar("T")
DRAFT = ".draft-"

# Windows refuses to replace or open a file for the moment that another process holds it.
patiently = retry(
    retry=retry_if_exception_type(PermissionError), stop=stop_after_delay(2), wait=wait_fixed(0.02), reraise=True
)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a draft path for a file or a new folder. It takes `path`'s place only once it is whole and on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{DRAFT}{uuid.uuid4().hex[:8]}{path.suffix}")
    try:
        yield draft
        for written in filter(Path.is_file, [draft, *draft.rglob("*")]):
            with written.open("rb+") as file:
                os.fsync(file.fileno())
        patiently(draft.replace)(path)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = str(path)
        raise
    finally:
        remove(draft)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as draft:
        draft.write_bytes(content)


def write_json(path: Path, value: object) -> None:
    write_bytes(path, to_json(value, indent=1).encode())


@patiently
def read_json(path: Path) -> Any:
    return from_json(path.read_bytes())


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
