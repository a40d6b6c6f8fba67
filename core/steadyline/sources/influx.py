"""A connection to InfluxDB, through the v1 API (`/query` and `/write`) that versions 1, 2 and 3 share."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self
from urllib.parse import urlsplit

import polars as pl
from tzlocal import get_localzone_name

from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.sources.influx_query import check_read_only, identifier

_TIMEOUT_MS = (5_000, 120_000)  # to connect, and for each piece of a reply
_CHUNK_ROWS = 10_000


class Unavailable(SteadylineError):
    """The server cannot be reached, or broke off. Trying again later may work."""


class Refused(SteadylineError):
    """The server understood the request and rejected what was in it. Sending it again will not help."""


def local_zone() -> str:
    return get_localzone_name() or "UTC"


@dataclass(frozen=True)
class Connection:
    url: str = "http://localhost:8086"
    database: str = ""
    user: str = ""
    password: str = field(default="", repr=False)  # for versions 2 and 3, the token
    zone: str = field(default_factory=local_zone)  # the plant's time zone; InfluxDB itself keeps UTC

    def __post_init__(self) -> None:
        if not _is_plain_address(self.url):
            raise SteadylineError(
                msg("The InfluxDB address is not valid."),
                msg("Write it like http://localhost:8086, and give the user and password separately."),
            )
        try:
            pl.Series(dtype=pl.Datetime).dt.replace_time_zone(self.zone or "?")
        except pl.exceptions.PolarsError:
            raise SteadylineError(
                msg("There is no time zone “{zone}”.", zone=self.zone), msg("Use a name such as Asia/Shanghai or UTC.")
            ) from None

    def public(self) -> Self:
        """What may be stored."""
        return replace(self, password="")


def _is_plain_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and not {*"@?#"} & {*url}
    except ValueError:
        return False


class Client:
    """Reads are checked to be read-only. Every reply is either whole or an error."""

    def __init__(self, connection: Connection) -> None:
        from influxdb_client import InfluxDBClient

        self.connection = connection
        signed = bool(connection.user or connection.password)
        token = f"{connection.user or 'token'}:{connection.password}" if signed else None
        self._client = InfluxDBClient(connection.url.rstrip("/"), token, auth_basic=signed, timeout=_TIMEOUT_MS)

    def series(self, query: str) -> Iterator[dict[str, Any]]:
        """The reply in pieces, each with `columns`, `values` and perhaps `tags`. Times are UTC nanoseconds."""
        check_read_only(query)
        asked = {"q": query, "epoch": "ns", "chunked": "true", "chunk_size": _CHUNK_ROWS}
        unfinished = True
        with self._request("GET", "/query", asked) as reply:
            for line in filter(bytes.strip, reply):
                for result in self._results(line):
                    pieces = result.get("series", [])
                    unfinished = bool(result.get("partial") or (pieces and pieces[-1].get("partial")))
                    yield from (piece for piece in pieces if piece.get("values"))
        if unfinished:
            raise Unavailable(
                msg("InfluxDB sent only part of the rows."), msg("Try again, or choose a shorter time range.")
            )

    def databases(self) -> list[str]:
        return [name for name in self._listed("SHOW DATABASES") if not name.startswith("_")]

    def measurements(self) -> list[str]:
        return self._listed("SHOW MEASUREMENTS")

    def fields(self, measurement: str) -> dict[str, str]:
        """Each field's type: float, integer, string or boolean."""
        pieces = self.series(f"SHOW FIELD KEYS FROM {identifier(measurement)}")
        return {name: kind for piece in pieces for name, kind in piece["values"]}

    def tags(self, measurement: str) -> list[str]:
        return self._listed(f"SHOW TAG KEYS FROM {identifier(measurement)}")

    def tag_values(self, measurement: str, tag: str) -> list[str]:
        return self._listed(f"SHOW TAG VALUES FROM {identifier(measurement)} WITH KEY = {identifier(tag)}", -1)

    def create_database(self) -> None:
        with self._request("POST", "/query", {"q": f"CREATE DATABASE {identifier(self.connection.database)}"}) as reply:
            self._results(reply.read())

    def write(self, lines: str) -> None:
        """Store line protocol. Writing the same point twice stores it once."""
        with self._request("POST", "/write", {}, lines.encode()) as reply:
            reply.read()

    def _listed(self, query: str, column: int = 0) -> list[str]:
        return [row[column] for piece in self.series(query) for row in piece["values"]]

    def _results(self, line: bytes) -> list[dict[str, Any]]:
        """Errors come inside replies whose status is 200."""
        try:
            reply = json.loads(line)
            results: list[dict[str, Any]] = [reply] if "error" in reply else reply["results"]
        except (ValueError, KeyError, TypeError):
            raise self._stranger() from None
        for result in results:
            if "error" in result:
                raise self._refusal(result["error"])
        return results

    @contextmanager
    def _request(self, method: str, path: str, asked: Mapping[str, object], body: bytes | None = None) -> Iterator[Any]:
        from influxdb_client.rest import ApiException
        from urllib3.exceptions import HTTPError

        try:
            with self._client.api_client.call_api(
                path,
                method,
                query_params=[("db", self.connection.database), *asked.items()],
                header_params={"Accept": "application/json", "Content-Type": "text/plain; charset=utf-8"},
                body=body or b"",
                _preload_content=False,
                _return_http_data_only=True,
            ) as reply:
                yield reply
        except ApiException as error:
            raise self._failure(error.status, error.body) from None
        except (HTTPError, OSError):
            raise self._failure(0, None) from None

    def _failure(self, status: int, body: bytes | None) -> SteadylineError:
        if status in (401, 403):
            return SteadylineError(
                msg("InfluxDB did not accept the user and password, or that user may not do this."),
                msg("Check them, and the user's rights on the database. For InfluxDB 2 or 3, the password is a token."),
            )
        if status in (0, 408, 429) or status >= 500:
            return Unavailable(
                msg("InfluxDB at {url} does not answer, or broke off.", url=self.connection.url),
                msg("Check the address, the network and that the server is running."),
            )
        with suppress(ValueError, KeyError, TypeError):
            reply = json.loads(body or b"")
            return (
                self._refusal(reply.get("error") or reply["message"]) if isinstance(reply, dict) else self._stranger()
            )
        return self._stranger()

    def _refusal(self, detail: object) -> Refused:
        secret = self.connection.password
        told = str(detail).replace(secret, "***") if secret else str(detail)
        return Refused(
            msg("InfluxDB refused: {detail}", detail=told[:400]),
            msg("Check the names and the query. If it names a limit, choose a shorter range or average over time."),
        )

    def _stranger(self) -> Unavailable:
        return Unavailable(
            msg("What answers at {url} is not InfluxDB.", url=self.connection.url),
            msg("Check the address and the port, which is usually 8086."),
        )
