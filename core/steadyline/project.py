"""The project store: a folder with one plant's data, the user's choices and every finished run.

Data and runs are written once, under a draft name, and renamed into place. Only `project.json` and a run's name
change afterwards, under a lock, so a killed process or a second tab can damage nothing.
"""

from __future__ import annotations

import os
import uuid
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from filelock import FileLock

from steadyline import paths
from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg, to_json
from steadyline.storage import DRAFT, atomic, clear_drafts, discard, is_stale, read_json, remove, write_json

if TYPE_CHECKING:  # the app lists projects on its first page, which draws without polars
    import polars as pl

    from steadyline.dataset import Dataset
    from steadyline.result import Result

FORMAT = 1


def new_id() -> str:
    """An id that sorts by age and is a valid file name everywhere."""
    return f"{datetime.now():%Y%m%d-%H%M%S-%f}-{uuid.uuid4().hex[:4]}"


@dataclass(frozen=True)
class Run:
    """A stored result. Listing runs reads only these few fields."""

    path: Path
    kind: str
    name: Message | str
    created: str
    verdict: Message

    @property
    def id(self) -> str:
        return self.path.name

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(path, **read_json(path / "run.json"))

    def load(self) -> Result:
        return _load_result(self.path)

    def rename(self, name: str) -> None:
        write_json(self.path / "run.json", read_json(self.path / "run.json") | {"name": name})

    def delete(self) -> None:
        discard(self.path)


@dataclass(frozen=True)
class Project:
    path: Path

    @classmethod
    def create(cls, name: str, data: Dataset | None = None, **state: object) -> Self:
        project = cls(paths.home() / new_id())
        with atomic(project.path) as draft:
            write_json(draft / "project.json", {"format": FORMAT, "name": name})
            if data is None:
                cls(draft).put(**state)
            else:
                cls(draft).set_data(data, None, **state)
        return project

    @classmethod
    def all(cls) -> list[Self]:
        """The user's projects, newest first."""
        found = paths.home().glob("[!.]*/project.json")
        return [cls(path.parent) for path in sorted(found, reverse=True)]

    @property
    def id(self) -> str:
        return self.path.name

    @property
    def name(self) -> str:
        try:
            return str(self.get("name"))
        except SteadylineError:
            return self.id

    def get(self, key: str, default: Any = None) -> Any:
        """One of the user's stored choices."""
        return self._state().get(key, default)

    def put(self, **values: object) -> None:
        """Store choices as JSON, leaving the other keys as they are. Never a password or a token."""
        with FileLock(self.path / "project.lock"):
            write_json(self.path / "project.json", self._state() | values)

    def raw(self) -> Dataset | None:
        """The data as it was read."""
        return self._current("raw")

    def data(self) -> Dataset | None:
        """The data after preparation, with the roles that the user gave its columns."""
        return self._current("prepared")

    def set_data(self, raw: Dataset, prepared: Dataset | None = None, /, **choices: object) -> None:
        """Change the data, and in the same write the `choices` that belong to it."""
        stored = self.store(raw)
        self.put(raw=stored, prepared=stored if prepared is None else self.store(prepared), **choices)

    def store(self, data: Dataset) -> str:
        """Keep a dataset and return its id. Equal tables share one file."""
        table = self.path / "data" / f"{data.fingerprint}.parquet"
        with suppress(OSError):
            os.utime(table)  # so that `sweep` spares it
        if not table.exists():
            with atomic(table) as draft:
                data.table.write_parquet(draft, compression="lz4", statistics=False)
        about = {name: getattr(data, name) for name in data.__dataclass_fields__} | {"table": data.fingerprint}
        key = sha256(to_json(about).encode()).hexdigest()[:20]
        if not (described := table.with_name(f"{key}.json")).exists():
            write_json(described, about)
        return key

    def dataset(self, key: str) -> Dataset:
        return _load_dataset(self.path / "data" / f"{key}.json")

    def runs(self, kind: str | None = None) -> list[Run]:
        """Finished runs, newest first."""
        runs = []
        for path in sorted(self.path.glob("runs/[!.]*"), reverse=True):
            with suppress(FileNotFoundError, NotADirectoryError):  # another tab has just deleted it, or it is no run
                runs.append(Run.open(path))
        return [run for run in runs if kind in (None, run.kind)]

    def save(self, result: Result, run_id: str | None = None) -> Run:
        path = self.path / "runs" / (run_id or new_id())
        with atomic(path) as draft:
            (draft / "files").mkdir(parents=True)
            for name, table in result.tables.items():
                table.write_parquet(draft / f"{name}.parquet")
            for name, content in result.files.items():
                (draft / "files" / name).write_bytes(content)
            write_json(draft / "result.json", replace(result, tables={}, files={}))
            created = f"{datetime.now():%Y-%m-%d %H:%M:%S}"
            about = {"kind": result.kind, "name": result.title, "created": created, "verdict": result.verdict}
            write_json(draft / "run.json", about)
        return Run.open(path)

    def delete(self) -> None:
        discard(self.path)

    def sweep(self) -> None:
        """Free the space of drafts that killed processes left, and of day-old tables that nothing refers to."""
        for folder in {draft.parent for draft in self.path.rglob(f"{DRAFT}*")}:
            clear_drafts(folder)
        used = {data.fingerprint for data in (self.raw(), self.data()) if data is not None}
        used |= {read_json(run.path / "result.json")["data"].get("fingerprint") for run in self.runs()}
        unused = [path for path in self.path.glob("data/*.parquet") if path.stem not in used]
        for path in filter(is_stale, [*self.path.glob(f"*/{DRAFT}*"), *unused]):
            remove(path)

    def _current(self, which: str) -> Dataset | None:
        state = self._state()
        if which not in state:
            return None
        stored = self.dataset(state[which])
        return _with_roles(stored, tuple(state.get("roles", {}).items()))

    def _state(self) -> dict[str, Any]:
        try:
            state: dict[str, Any] = read_json(self.path / "project.json")
        except ValueError:
            raise SteadylineError(
                msg("The project in “{path}” is damaged.", path=str(self.path)),
                msg("Restore the folder from a backup, or open another project."),
            ) from None
        if state["format"] > FORMAT:
            raise SteadylineError(
                msg("This project was saved by a newer Steadyline."), msg("Update Steadyline to open it.")
            )
        return state


def _read_parquet(path: Path) -> pl.DataFrame:
    import polars as pl

    return pl.read_parquet(path, glob=False)


@lru_cache(maxsize=3)
def _load_table(path: Path) -> pl.DataFrame:
    return _read_parquet(path).rechunk()


@lru_cache(maxsize=3)
def _load_dataset(path: Path) -> Dataset:
    from steadyline.dataset import Column, Dataset

    about = read_json(path)
    table = _load_table(path.with_name(f"{about['table']}.parquet"))
    columns = tuple(Column(**column) for column in about["columns"])
    tuples = {"notes": tuple(about["notes"]), "steps": tuple(about["steps"])}
    data = Dataset(**(about | tuples | {"table": table, "columns": columns}))
    vars(data)["fingerprint"] = about["table"]
    return data


@lru_cache(maxsize=3)
def _with_roles(stored: Dataset, roles: tuple[tuple[str, Any], ...]) -> Dataset:
    """The same object for the same choices, so that callers can cache on it."""
    data = stored.with_roles(dict(roles))
    vars(data)["fingerprint"] = stored.fingerprint
    return data


@lru_cache(maxsize=6)
def _load_result(path: Path) -> Result:
    from steadyline.result import Result

    tables = {file.stem: _read_parquet(file) for file in path.glob("*.parquet")}
    files = {file.name: file.read_bytes() for file in sorted(path.glob("files/*"))}
    return Result(**(read_json(path / "result.json") | {"tables": tables, "files": files}))
