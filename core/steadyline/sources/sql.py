"""MES tables, through a SQLAlchemy URL and a query that can only read."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

import polars as pl
import sqlalchemy as sa

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.progress import SILENT, Progress
from steadyline.sources import rows, sql_guard
from steadyline.sources.files import ReadOptions, read_files
from steadyline.sources.files.table import unique_names

_CHUNK_ROWS = 10_000
_CONNECT_SECONDS = 8
_HARMLESS_OPTIONS = ("driver", "sslmode", "charset", "service_name")


def address(text: str, password: str = "") -> sa.URL:
    """`password`, if given, replaces the one in the URL."""
    try:
        url = sa.make_url(text.strip())
    except (sa.exc.ArgumentError, ValueError):
        url = None
    if url is None or (url.host and "@" in f"{url.host}{url.database}"):  # there, an @ is the rest of a password
        raise SteadylineError(
            msg("The database address is not valid."),
            msg("Write it like postgresql://user@server/mes or sqlite:///C:/data/mes.db, with the password apart."),
        )
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    return url.set(password=password) if password and url.get_backend_name() != "sqlite" else url


def public(url: sa.URL) -> str:
    """What may be stored: no password, and no option that could hold one."""
    options = {key: value for key, value in url.query.items() if key in _HARMLESS_OPTIONS}
    return sa.URL.create(
        url.drivername, url.username, None, url.host, url.port, url.database, options
    ).render_as_string()


def tables(url: sa.URL) -> dict[str, str]:
    """Each table and view, with the query that reads all of it."""
    with _connected(url) as connection:
        inspector = sa.inspect(connection)
        names = sorted([*inspector.get_table_names(), *inspector.get_view_names()])
        return {name: f"SELECT * FROM {connection.dialect.identifier_preparer.quote(name)}" for name in names}


def query_frame(url: sa.URL, query: str, progress: Progress = SILENT, limit: int | None = None) -> pl.DataFrame:
    query = query.strip().rstrip(";")
    sql_guard.check_query(query, url.get_backend_name())
    with _connected(url) as connection:
        sql_guard.restrict(connection)
        # On PostgreSQL, streaming declares a cursor, and the server takes nothing but one SELECT for that.
        options = {"stream_results": True, "no_parameters": True}
        with connection.exec_driver_sql(query, execution_options=options) as result:
            frame = rows.gather(_pieces(result, limit or _CHUNK_ROWS, progress), limit)
    rows.check_not_empty(frame)
    return frame


def read(url: sa.URL, query: str, options: ReadOptions | None = None, progress: Progress = SILENT) -> Dataset:
    """The rows are understood as an export would be, since many MES tables keep dates and numbers as text."""
    frame = query_frame(url, query, progress.part(0, 0.8))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        frame.write_parquet(path := Path(folder) / "query.parquet", compression="lz4")
        del frame
        data = read_files([path], options, progress.part(0.8, 1))
    return replace(data, title=Path(url.database or "SQL").stem)


def _pieces(result: sa.CursorResult[Any], size: int, progress: Progress) -> Iterator[pl.DataFrame]:
    names, count = unique_names(result.keys()), 0  # a join can give two columns one name
    for part in result.partitions(size):
        yield rows.frame_of(names, part)
        count += len(part)
        progress(count / (count + 20 * _CHUNK_ROWS), msg("Read {n:,} rows", n=count))


@contextmanager
def _connected(url: sa.URL) -> Iterator[sa.Connection]:
    sql_guard.check_address(url)
    try:
        with _engine(url).connect() as connection:
            yield connection
    except (ImportError, sa.exc.NoSuchModuleError):
        raise SteadylineError(
            msg("The driver for “{name}” is not installed.", name=url.drivername),
            msg(
                "Install it with pip (pymssql, pymysql or oracledb), and name it as in mssql+pymssql://user@server/mes."
            ),
        ) from None
    except sa.exc.SQLAlchemyError as error:
        raise SteadylineError(
            msg("The database refused: {detail}", detail=_without_secrets(getattr(error, "orig", error), url)),
            msg("Check the address, the password and the query. Only one statement that reads is allowed."),
        ) from None


def _engine(url: sa.URL) -> sa.Engine:
    backend = url.get_backend_name()
    if backend != "sqlite":
        patience = {"connect_timeout": _CONNECT_SECONDS} if backend in ("postgresql", "mysql", "mariadb") else {}
        return sa.create_engine(url, poolclass=sa.NullPool, connect_args=patience)
    path = Path(url.database or "").resolve()
    if not path.is_file():
        raise SteadylineError(msg("There is no database file “{path}”.", path=str(path)), msg("Check the path."))
    uri = f"file:{'//' * path.as_posix().startswith('//')}{quote(path.as_posix(), safe='/:')}?mode=ro"
    return sa.create_engine("sqlite://", poolclass=sa.NullPool, creator=lambda: sqlite3.connect(uri, uri=True))


def _without_secrets(error: object, url: sa.URL) -> str:
    told = str(error).strip().partition("\n")[0]
    hidden = [v for key, values in url.normalized_query.items() if key not in _HARMLESS_OPTIONS for v in values]
    for secret in filter(None, [url.password, *hidden]):
        told = told.replace(secret, "***")
    return told[:400]
