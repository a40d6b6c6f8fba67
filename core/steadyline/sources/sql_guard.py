"""What keeps a SQL query from writing, and a visitor to a shared app from the host's files."""

import re
import sqlite3

from sqlalchemy import URL, Connection

from steadyline.access import shared
from steadyline.errors import SteadylineError
from steadyline.messages import msg

_LEADING_COMMENTS = re.compile(r"(?:\s|--[^\n]*\n|/\*.*?\*/|\()*", re.DOTALL)
_WRITING_WORDS = re.compile(
    r"(?<![a-z_])(insert|update|delete|merge|into|drop|alter|create|truncate|grant|revoke|deny|exec|execute|call|commit"
    r"|rollback|backup|restore|shutdown|kill|dbcc|reconfigure|disable|enable|writetext|updatetext|openrowset|openquery"
    r"|opendatasource)(?!\w)|;",
    re.IGNORECASE,
)
_SQLITE_READS = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_READ_ONLY = {
    "postgresql": "SET TRANSACTION READ ONLY",
    "mysql": "START TRANSACTION READ ONLY",
    "mariadb": "START TRANSACTION READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
}
# Whether the account, or any role that it can become, can reach the server's files.
_POSTGRES_REACHES_FILES = """
    SELECT EXISTS (
        SELECT FROM pg_catalog.pg_roles r WHERE pg_catalog.pg_has_role(session_user, r.oid, 'MEMBER') AND (
            r.rolsuper OR r.rolname ~ '^pg_(read_server_files|write_server_files|execute_server_program)$'
            OR EXISTS (
                SELECT FROM pg_catalog.pg_proc p
                WHERE p.proname IN ('pg_read_file', 'pg_read_binary_file', 'pg_ls_dir', 'lo_import', 'lo_export')
                AND pg_catalog.has_function_privilege(r.oid, p.oid, 'EXECUTE'))))
"""


def refusal() -> SteadylineError:
    return SteadylineError(
        msg("Only a query that reads is allowed."), msg("Write one SELECT statement that changes nothing.")
    )


def check_query(query: str, backend: str) -> None:
    """SQLite and PostgreSQL enforce the rest themselves. Elsewhere no writing word may occur, even in quotes."""
    statement = _LEADING_COMMENTS.sub("", query, count=1)
    if not re.match(r"(select|with)\b", statement, re.IGNORECASE):
        raise refusal()
    if backend not in ("sqlite", "postgresql") and _WRITING_WORDS.search(query):
        raise refusal()


def check_address(url: URL) -> None:
    """On a shared app, allow only a server that can be asked what its account may do, and none of the host's logins."""
    if not shared():
        return
    networked = re.fullmatch(r"[\w.:-]+", url.host or "")
    if url.drivername != "postgresql+psycopg" or not (networked and url.password) or set(url.query) - {"sslmode"}:
        raise SteadylineError(
            msg("A shared Steadyline reads only PostgreSQL over the network, with a password and no file options."),
            msg("Export the table and upload it, or run Steadyline on your own computer."),
        )


def restrict(connection: Connection) -> None:
    """Have the database itself refuse writes from here on. The transaction is never committed."""
    backend = connection.dialect.name
    if isinstance(driver := connection.connection.driver_connection, sqlite3.Connection):
        driver.set_authorizer(
            lambda action, *about: sqlite3.SQLITE_OK if action in _SQLITE_READS else sqlite3.SQLITE_DENY
        )
    if backend in _READ_ONLY:
        connection.exec_driver_sql(_READ_ONLY[backend])
    if backend == "postgresql" and connection.exec_driver_sql(_POSTGRES_REACHES_FILES).scalar():
        if shared():
            raise SteadylineError(
                msg("This database account can read the server's files, which a shared Steadyline does not allow."),
                msg("Use an account that may only read tables."),
            )
        connection.exec_driver_sql(  # a read-only transaction does not stop a superuser's functions from writing files
            "SELECT set_config('role', rolname, true) FROM pg_roles"
            " WHERE rolname = 'pg_read_all_data' AND current_setting('is_superuser') = 'on'"
        )
