"""What leaves the monitor: alarms to a webhook, and predictions to InfluxDB. Both catch up from the log."""

import time
from dataclasses import dataclass
from urllib.parse import urlsplit

import polars as pl

from steadyline.errors import SteadylineError
from steadyline.languages import speaking
from steadyline.messages import Message, msg
from steadyline.monitor.store import Store
from steadyline.sources.influx import Client, Refused
from steadyline.sources.influx_write import lines, utc_nanoseconds

_TIMEOUT_SECONDS = 10
_LONGEST_WAIT = 60
_REFUSALS = 5  # an alarm that the receiver rejects this often is dropped, so that it does not hold up the others
_POINTS_A_WRITE = 5000


def check_webhook(url: str) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        valid = False
    if not valid:
        raise SteadylineError(msg("The webhook's address is not valid."), msg("Start it with http:// or https://."))


@dataclass
class Webhook:
    """Posts each alarm in order until it is accepted. The address may hold a token, so nothing here repeats it."""

    store: Store
    url: str
    language: str
    _next_try: float = 0.0

    def send(self) -> bool:
        """Whether the queue is now empty."""
        import httpx

        if not (queue := self.store.undelivered(100)) or time.monotonic() < self._next_try:
            return not queue
        with httpx.Client(timeout=_TIMEOUT_SECONDS, trust_env=False) as client, speaking(self.language):
            for entry, event, attempts, alarm in queue:
                body = {
                    "id": f"{self.store.path.name}/{alarm.id}/{event}",
                    "event": event,
                    "rule": alarm.rule,
                    "tag": alarm.tag,
                    "time": alarm.raised if event == "raised" else alarm.cleared,
                    "message": str(alarm.message),
                }
                try:
                    status = client.post(self.url, json=body).status_code
                except (httpx.HTTPError, httpx.InvalidURL):
                    status = 0
                rejected = 300 <= status < 500 and status not in (408, 429) and attempts + 1 >= _REFUSALS
                self.store.attempted(entry, finished=200 <= status < 300 or rejected)
                self.store.put(webhook_problem=_problem(status))
                if not 200 <= status < 300:
                    self._next_try = time.monotonic() + min(0.25 * 2 ** min(attempts, 10), _LONGEST_WAIT)
                    break
        return not self.store.undelivered(1)


def _problem(status: int) -> Message | None:
    if 200 <= status < 300:
        return None
    if status:
        return msg("The webhook answered with status {status}.", status=status)
    return msg("The webhook does not answer. Alarms wait in the log, and are sent when it does.")


@dataclass
class WriteBack:
    """A soft sensor's points are stamped with their row's time, and a forecast's with the time that they predict."""

    store: Store
    client: Client
    measurement: str

    def send(self) -> bool:
        """Whether everything has been written."""
        points = self.store.points_after(self.store.get("written", 0), _POINTS_A_WRITE)
        if points.is_empty():
            return True
        problem, finished = None, True
        try:
            self.client.write(self._lines(points))
        except SteadylineError as error:
            problem = msg("Predictions cannot be written back. {cause}", cause=error.cause)
            finished = isinstance(error, Refused)
        self.store.put(write_problem=problem, **({"written": points["id"][-1]} if finished else {}))
        return finished and points.height < _POINTS_A_WRITE

    def _lines(self, points: pl.DataFrame) -> str:
        models = self.store.get("about")["models"]
        horizon = pl.Series("horizon", [model["horizon"] for model in models])[points["slot"]]
        ahead = pl.Series([round(m["horizon"] * (m["step_seconds"] or 0) * 1e9) for m in models])[points["slot"]]
        reshaped = points["key"] == points["time"].dt.epoch("us")
        own = utc_nanoseconds(points["time"], self.client.connection.zone).zip_with(reshaped, points["key"] * 1000)
        value, width = pl.col("value"), pl.col("width")
        fields = points.select(value, "outside", uncorrected="plain", low=value - width, high=value + width)
        return str(
            lines(self.measurement, own + ahead, [points["target"], horizon], list(fields)).str.join("\n").item()
        )
