"""One monitor's folder: its model files, and a SQLite log that the page reads while the monitor writes."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import polars as pl

from steadyline.errors import SteadylineError
from steadyline.messages import Message, from_json, msg, to_json
from steadyline.monitor.alarms import Event
from steadyline.storage import atomic, write_bytes

KEPT_POINTS = 2_000_000
Standing = Literal["current", "retired", "trial", "lost", "withdrawn"]

_SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT);
    CREATE TABLE points (
        id INTEGER PRIMARY KEY, slot, target, key, time, actual, plain, plain_width, value, width, outside, version,
        UNIQUE (slot, target, key));
    CREATE TABLE alarms (
        id INTEGER PRIMARY KEY, rule, tag, key, raised, message, cleared, acknowledged, UNIQUE (rule, tag, key));
    CREATE INDEX standing ON alarms (rule, tag) WHERE cleared IS NULL;
    CREATE TABLE outbox (id INTEGER PRIMARY KEY, alarm, event, attempts DEFAULT 0);
    CREATE TABLE versions (id INTEGER PRIMARY KEY, slot, standing, made, note);
"""
_POINT_TYPES = {"id": pl.Int64, "slot": pl.Int64, "target": pl.String, "key": pl.Int64, "time": pl.Int64}


class Point(NamedTuple):
    slot: int  # which of the monitor's models
    target: str
    key: int
    time: int | None  # plant time, in microseconds
    actual: float | None
    plain: float
    plain_width: float
    value: float
    width: float
    outside: int  # 1 or 0
    version: int


@dataclass(frozen=True)
class Alarm:
    id: int
    rule: str
    tag: str
    raised: str  # plant time, or a row number
    message: Message
    cleared: str | None
    acknowledged: str | None


@dataclass(frozen=True)
class Version:
    id: int
    slot: int
    standing: Standing
    made: str
    note: Message


@dataclass(frozen=True)
class Store:
    path: Path

    @classmethod
    def create(cls, path: Path, about: Mapping[str, Any], models: Iterable[bytes]) -> Self:
        with atomic(path) as draft:
            draft.mkdir()
            with closing(sqlite3.connect(draft / "monitor.db")) as db:
                db.executescript(_SCHEMA)
            cls(draft).put(about=about)
            for slot, content in enumerate(models):
                cls(draft).add_version(slot, "current", content, msg("The model that the monitor started with."))
        return cls(path)

    @classmethod
    def all(cls, folder: Path) -> list[Self]:
        """The monitors that have run in a project or an output folder, newest first."""
        return [cls(db.parent) for db in sorted(folder.glob("monitor/[!.]*/monitor.db"), reverse=True)]

    @contextmanager
    def _db(self) -> Iterator[sqlite3.Connection]:
        """One transaction."""
        with closing(sqlite3.connect(self.path / "monitor.db", timeout=60)) as db, db:
            yield db

    @contextmanager
    def held_open(self) -> Iterator[None]:
        """While one connection stays, SQLite does not fold its journal in and delete it after every transaction."""
        with self._db() as db:
            db.execute("SELECT count(*) FROM notes").fetchall()
            yield

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._db() as db:
            return db.execute(query, values).fetchall()

    def get(self, name: str, default: Any = None) -> Any:
        found = self._rows("SELECT value FROM notes WHERE name = ?", name)
        return from_json(found[0][0]) if found else default

    def put(self, **notes: object) -> None:
        self.commit([], [], False, notes)

    def problems(self) -> list[Message]:
        """What is wrong with the source, the webhook, the writing back and the limits."""
        found = [self.get(name) for name in ("problem", "webhook_problem", "write_problem")]
        if unknown := self.get("live", {}).get("unknown"):
            found.append(msg("The data lacks {names}, so those limits are not watched.", names=unknown))
        return [problem for problem in found if problem]

    def commit(
        self, points: Iterable[Point], events: Iterable[Event], announce: bool, notes: Mapping[str, object]
    ) -> None:
        """Store a round, whole or not at all. A point that is known gains its `actual`."""
        with self._db() as db:
            db.executemany(
                "INSERT INTO points VALUES (NULL,?,?,?,?,?,?,?,?,?,?,?)"
                " ON CONFLICT (slot, target, key) DO UPDATE SET actual = excluded.actual",
                points,
            )
            db.execute("DELETE FROM points WHERE id <= (SELECT max(id) FROM points) - ?", [KEPT_POINTS])
            for event in events:
                for (alarm,) in self._log(db, event) * announce:
                    kind = "raised" if event.message else "cleared"
                    db.execute("INSERT INTO outbox (alarm, event) VALUES (?, ?)", [alarm, kind])
            db.executemany("REPLACE INTO notes VALUES (?, ?)", [(name, to_json(v)) for name, v in notes.items()])

    @staticmethod
    def _log(db: sqlite3.Connection, event: Event) -> list[tuple[int]]:
        if event.message is None:
            clear = "UPDATE alarms SET cleared = ? WHERE rule = ? AND tag = ? AND cleared IS NULL RETURNING id"
            return db.execute(clear, [event.when, event.rule, event.tag]).fetchall()
        add = "INSERT OR IGNORE INTO alarms VALUES (NULL, ?, ?, ?, ?, ?, NULL, NULL) RETURNING id"
        return db.execute(add, [event.rule, event.tag, event.key, event.when, to_json(event.message)]).fetchall()

    def points(self, slot: int, target: str, last: int = KEPT_POINTS) -> pl.DataFrame:
        """A target's latest points, oldest first."""
        query = "SELECT * FROM points WHERE slot = ? AND target = ? ORDER BY key DESC LIMIT ?"
        return _frame(self._rows(query, slot, target, last)[::-1])

    def points_after(self, known_id: int, most: int) -> pl.DataFrame:
        """In the order that they were stored."""
        return _frame(self._rows("SELECT * FROM points WHERE id > ? ORDER BY id LIMIT ?", known_id, most))

    def alarms(self, most: int = -1) -> list[Alarm]:
        """Those that still stand, and then the newest."""
        order = "cleared IS NOT NULL, id DESC"
        return [_alarm(row) for row in self._rows(f"SELECT * FROM alarms ORDER BY {order} LIMIT ?", most)]

    def alarms_after(self, known_id: int) -> list[Alarm]:
        return [_alarm(row) for row in self._rows("SELECT * FROM alarms WHERE id > ? ORDER BY id", known_id)]

    def alarm_counts(self) -> tuple[int, int, int]:
        """How many stand, how many are not acknowledged, and the newest one's id."""
        query = "SELECT count(*) - count(cleared), count(*) - count(acknowledged), coalesce(max(id), 0) FROM alarms"
        standing, unseen, newest = self._rows(query)[0]
        return standing, unseen, newest

    def acknowledge(self, first: int, last: int) -> None:
        query = "UPDATE alarms SET acknowledged = ? WHERE acknowledged IS NULL AND id BETWEEN ? AND ?"
        self._rows(query, now(), first, last)

    def undelivered(self, most: int = -1) -> list[tuple[int, str, int, Alarm]]:
        """The webhook's queue, oldest first: each entry's id, event, failed attempts and alarm."""
        query = "SELECT o.id, event, attempts, a.* FROM outbox o JOIN alarms a ON a.id = alarm ORDER BY o.id LIMIT ?"
        return [(row[0], row[1], row[2], _alarm(row[3:])) for row in self._rows(query, most)]

    def attempted(self, entry: int, finished: bool) -> None:
        change = "DELETE FROM outbox" if finished else "UPDATE outbox SET attempts = attempts + 1"
        self._rows(f"{change} WHERE id = ?", entry)

    def versions(self, slot: int, standing: Standing | None = None) -> list[Version]:
        """Newest first."""
        rows = self._rows("SELECT * FROM versions WHERE slot = ? ORDER BY id DESC", slot)
        return [Version(r[0], r[1], r[2], r[3], from_json(r[4])) for r in rows if standing in (None, r[2])]

    def model_file(self, version: int) -> Path:
        return self.path / f"model-{version}.zip"

    def add_version(self, slot: int, standing: Standing, content: bytes | None, note: Message) -> None:
        with self._db() as db:
            added = db.execute("INSERT INTO versions VALUES (NULL, ?, ?, ?, ?)", [slot, standing, now(), to_json(note)])
            if content is not None:
                write_bytes(self.model_file(added.lastrowid or 0), content)

    def decide(self, challenger: Version, won: bool, note: Message) -> None:
        with self._db() as db:
            if won:
                retire = "UPDATE versions SET standing = 'retired' WHERE slot = ? AND standing = 'current'"
                db.execute(retire, [challenger.slot])
            standing = "current" if won else "lost"
            db.execute(
                "UPDATE versions SET standing = ?, note = ? WHERE id = ?", [standing, to_json(note), challenger.id]
            )
        if not won:
            self.model_file(challenger.id).unlink(missing_ok=True)

    def roll_back(self, slot: int) -> None:
        """Put the model before the current one back in use. A running monitor follows in its next round."""
        earlier = self.versions(slot, "retired")
        if not earlier:
            raise SteadylineError(msg("There is no earlier model to go back to."), msg("Nothing was changed."))
        with self._db() as db:
            db.execute("UPDATE versions SET standing = 'withdrawn' WHERE slot = ? AND standing = 'current'", [slot])
            db.execute("UPDATE versions SET standing = 'current' WHERE id = ?", [earlier[0].id])


def now() -> str:
    return f"{datetime.now():%Y-%m-%d %H:%M:%S}"


def _frame(rows: list[Any]) -> pl.DataFrame:
    types = _POINT_TYPES | dict.fromkeys(Point._fields[4:9], pl.Float64) | {"outside": pl.Int8, "version": pl.Int64}
    frame = pl.DataFrame(rows, schema=types, orient="row")
    return frame.with_columns(pl.col("time").cast(pl.Datetime("us")), pl.col("outside").cast(pl.Boolean))


def _alarm(row: Any) -> Alarm:
    number, rule, tag, _key, raised, message, cleared, acknowledged = row
    return Alarm(number, rule, tag, raised, from_json(message), cleared, acknowledged)
