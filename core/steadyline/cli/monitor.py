"""`steadyline monitor`."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from steadyline import languages
from steadyline.cli import _influx, _input
from steadyline.cli._terminal import tell
from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg
from steadyline.progress import Progress

if TYPE_CHECKING:
    from steadyline.monitor.plan import Limits


def command(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model.zip.")],
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="An export to replay.")] = None,
    out: Annotated[Path, typer.Option(help="The log's folder. With a project's, the page shows it.")] = Path(
        "monitoring"
    ),
    also: Annotated[list[Path] | None, typer.Option(help="A further model, such as a forecast.")] = None,
    limit: Annotated[list[str] | None, typer.Option(metavar="TAG=LOW:HIGH", help="Either may be empty.")] = None,
    rules: Annotated[Path | None, typer.Option(help="A TOML file of delays and deadbands.")] = None,
    head_rows: Annotated[int, typer.Option(min=0, metavar="N", help="No limits for a batch's first N rows.")] = 0,
    webhook: Annotated[str, typer.Option(envvar="STEADYLINE_WEBHOOK", help="Post alarms here.")] = "",
    correct: Annotated[bool, typer.Option(help="Adapt bias and ranges to measured values.")] = True,
    retrain_batches: Annotated[int, typer.Option(min=0, metavar="N", help="Retrain after every N batches.")] = 0,
    retrain_on_drift: Annotated[bool, typer.Option("--retrain-on-drift")] = False,
    roll_back: Annotated[bool, typer.Option("--roll-back", help="Go back to the model before, and exit.")] = False,
    afresh: Annotated[bool, typer.Option("--afresh", help="Start a new log rather than go on.")] = False,
    speed: Annotated[float, typer.Option(min=0, help="Replay: rows a second; 0 is at once.")] = 0,
    reveal_every: Annotated[int, typer.Option(min=1, metavar="N", help="Replay: show each Nth target only.")] = 1,
    measurement: Annotated[str, typer.Option(help="Follow this InfluxDB measurement.")] = "",
    database: _influx.Database = "",
    where: _influx.Where = None,
    every: Annotated[int, typer.Option(min=0, max=3600, metavar="SECONDS", help="Score interval means.")] = 0,
    since: Annotated[datetime | None, typer.Option(help="Where a new log starts. Default: 100 rows back.")] = None,
    write_to: Annotated[str, typer.Option(help="Write predictions back to this measurement.")] = "",
    poll: Annotated[float, typer.Option(min=0.05, metavar="SECONDS")] = 5,
    url: _influx.Url = _influx.LOCAL,
    user: _influx.User = "",
    zone: _influx.Zone = None,
) -> None:
    """Score InfluxDB live, or replay FILE, with alarms. The same command later goes on where it stopped."""
    from steadyline.export.modelfile import load_model
    from steadyline.monitor import results
    from steadyline.monitor.plan import Plan, read_rules
    from steadyline.monitor.store import Store
    from steadyline.project import Project
    from steadyline.sources.files import read_like
    from steadyline.sources.influx_query import Selection
    from steadyline.workflow import monitor

    if roll_back:
        return _roll_back(out)
    if (file is None) == (not measurement):
        raise SteadylineError(
            msg("The monitor needs one source of data."), msg("Give a FILE to replay, or --database and --measurement.")
        )
    changed = read_rules(rules) if rules else {}
    plan = Plan(_limits(limit or []), changed, head_rows, correct, retrain_batches, retrain_on_drift)
    source: monitor.Replay | monitor.Follow
    if file:
        data = read_like([file], load_model(model).manifest["data"]["recipe"]["reading"])
        tell(*data.notes)
        source = monitor.Replay(Project(out).store(data), 0, speed, reveal_every)
    else:
        selection = Selection(measurement, filters=_influx.filters(where), start=since, every_seconds=every)
        source = monitor.Follow(_influx.connection(url, database, user, zone), selection, write_to, poll)
    models = tuple(str(path) for path in [model, *(also or [])])
    settings = monitor.Settings(models, source, plan, None, webhook, languages.language.get(), afresh)
    with suppress(KeyboardInterrupt):
        monitor.perform(Project(out), settings, Progress(_Announcer(out)))
    for store in Store.all(out)[:1]:
        _input.write_table(results.predictions(store), out / "predictions.csv")
        _input.write_table(results.alarm_log(store).sort("id"), out / "alarms.csv")
        tell(msg("Predictions and alarms are in “{path}”.", path=str(out)))
    return None


class _Announcer:
    """Prints each new alarm, and each new problem on standard error."""

    def __init__(self, folder: Path) -> None:
        from steadyline.monitor.store import Store

        self.latest: Callable[[], list[Store]] = lambda: Store.all(folder)[:1]
        self.told = {store.path: store.alarm_counts()[2] for store in self.latest()}
        self.problems: list[Message] = []

    def advance(self, fraction: float, doing: Message | None) -> None:
        for store in self.latest():
            for alarm in store.alarms_after(self.told.get(store.path, 0)):
                print(f"{alarm.raised}\t{alarm.rule}\t{alarm.message}", flush=True)
                self.told[store.path] = alarm.id
            before, self.problems = self.problems, store.problems()
            tell(*(problem for problem in self.problems if problem not in before))

    def plot(self, curve: Message, x: float, y: float) -> None:
        """A monitor has no training curves."""


def _limits(given: list[str]) -> dict[str, "Limits"]:
    from steadyline.monitor.plan import Limits

    found = {}
    for text in given:
        try:
            tag, numbers = text.rsplit("=", 1)
            low, high = (float(number) if number.strip() else None for number in numbers.split(":"))
        except ValueError:
            raise typer.BadParameter("write it as TAG=LOW:HIGH", param_hint="--limit") from None
        found[tag] = Limits(low, high)
    return found


def _roll_back(folder: Path) -> None:
    from steadyline.monitor.store import Store

    if not (stores := Store.all(folder)):
        raise SteadylineError(
            msg("No monitor has run in “{path}”.", path=str(folder)), msg("Name its folder with --out.")
        )
    stores[0].roll_back(0)
    tell(msg("The earlier model is back in use."))
