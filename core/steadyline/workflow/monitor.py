"""Run a monitor until it is stopped. Its log is kept in the project's `monitor` folder, where the page reads it."""

import math
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import msg, to_json
from steadyline.monitor import feeds, service
from steadyline.monitor.delivery import Webhook, WriteBack, check_webhook
from steadyline.monitor.head import Band
from steadyline.monitor.plan import Plan
from steadyline.monitor.store import Store
from steadyline.prepare.replay import raw_names, replay
from steadyline.progress import Progress
from steadyline.project import Project, new_id
from steadyline.sources.influx import Client, Connection
from steadyline.sources.influx_query import Selection
from steadyline.storage import parse
from steadyline.workflow import execute

if TYPE_CHECKING:
    from steadyline.runtime.model import Model

_REPLAY_PAUSE = 0.5


@dataclass(frozen=True)
class Replay:
    data: str  # a dataset of the project's, as `Project.store` names it
    first: int = 0  # rows before this one are only the past
    speed: float = 0  # rows a second; 0 for as fast as possible
    reveal_every: int = 1  # a soft sensor is shown only each nth value of its target


@dataclass(frozen=True)
class Follow:
    connection: Connection
    selection: Selection  # its `start`, if any, is where a new monitor begins; otherwise among the newest rows
    write_to: str = ""  # the measurement for predictions
    poll_seconds: float = 5


@dataclass(frozen=True)
class Settings:
    models: tuple[str, ...]  # paths of model files
    source: Replay | Follow
    plan: Plan = field(default_factory=Plan)
    band: Band | None = None
    webhook: str = field(default="", repr=False)
    language: str = "en"  # of the webhook's messages
    afresh: bool = False  # otherwise the latest monitor of the same models and source goes on where it stopped

    def __post_init__(self) -> None:
        if self.webhook:
            check_webhook(self.webhook)
        if not self.models:
            raise SteadylineError(msg("The monitor needs a model."), msg("Choose a soft sensor or a forecast."))
        if isinstance(self.source, Follow) and self.source.write_to == self.source.selection.measurement != "":
            raise SteadylineError(
                msg("Predictions cannot go into the measurement that is being read."), msg("Choose another name.")
            )


def perform(project: Project, settings: Settings, progress: Progress) -> None:
    from steadyline.export.modelfile import load_model
    from steadyline.monitor.engine import Engine

    source = settings.source
    with service.alone(project.path):
        models = [load_model(path) for path in settings.models]
        feed = _feed(project, source, models)
        store = _store(project, settings, models, feed)
        store.put(plan=settings.plan, webhook_problem=None, write_problem=None)
        couriers = [Webhook(store, settings.webhook, settings.language).send] if settings.webhook else []
        if isinstance(source, Follow) and source.write_to:
            couriers.append(WriteBack(store, Client(source.connection), source.write_to).send)
        engine = Engine(store, feed, settings.plan, retrain, settings.band, announce=bool(settings.webhook))
        pause = source.poll_seconds if isinstance(source, Follow) else _REPLAY_PAUSE
        with store.held_open():
            service.keep_running(engine, couriers, pause, lambda: progress(engine.state.key / (feed.last or math.inf)))


def retrain(model: "Model", raw: Dataset) -> bytes:
    """The model file that the settings in `model` give on other rows."""
    from steadyline.workflow import compare

    recipe = model.manifest["data"]["recipe"]
    data = replay(raw, recipe["steps"]) if recipe["steps"] else model.prepare(raw)
    settings = parse(compare.Settings, model.manifest["settings"])
    return execute(replace(data.with_roles(recipe["roles"]), reading=recipe["reading"]), settings).files["model.zip"]


def _feed(project: Project, source: Replay | Follow, models: list["Model"]) -> feeds.Feed:
    from steadyline.monitor.engine import raw_inputs

    recipes = [model.manifest["data"]["recipe"] for model in models]
    targets = [raw_names(recipe["steps"], model.targets) for recipe, model in zip(recipes, models, strict=True)]
    labs = [name for names, model in zip(targets, models, strict=True) if not model.horizon for name in names]
    if isinstance(source, Replay):
        data = project.dataset(source.data)
        return feeds.Replay(feeds.with_sparse(data, labs, source.reveal_every), source.first, source.speed)
    inputs = list(dict.fromkeys(name for model in models for name in raw_inputs(model)))
    return feeds.Live(
        Client(source.connection), source.selection, inputs, labs, recipes[0]["time"], recipes[0]["batch"]
    )


def _store(project: Project, settings: Settings, models: list["Model"], feed: feeds.Feed) -> Store:
    source, contents = settings.source, [Path(path).read_bytes() for path in settings.models]
    if isinstance(source, Replay):
        fingerprint = project.dataset(source.data).fingerprint
        followed: list[Any] = [fingerprint, source.first, source.reveal_every]
    else:
        followed = [source.connection.url, source.connection.database, replace(source.selection, start=None)]
    identity = sha256(to_json(followed).encode() + b"".join(contents)).hexdigest()
    latest = Store.all(project.path)[:1]
    if latest and not settings.afresh and latest[0].get("about")["identity"] == identity:
        return latest[0]
    about = {
        "identity": identity,
        "origin": feed.origin(),
        "last": feed.last,
        "title": project.dataset(source.data).title if isinstance(source, Replay) else source.selection.measurement,
        "models": [_summary(model) for model in models],
    }
    return Store.create(project.path / "monitor" / new_id(), about, contents)


def _summary(model: "Model") -> dict[str, Any]:
    return {
        "targets": {target["name"]: target["unit"] for target in model.manifest["targets"]},
        "horizon": model.horizon,
        "level": model.manifest["level"],
        "step_seconds": model.manifest["data"]["step_seconds"],
    }
