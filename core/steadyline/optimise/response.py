"""How the key parameters settle when the settings move and today's conditions hold, by any kind of model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import NormalDist

import numpy as np

from steadyline.dataset import Dataset, Floats, Role
from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg
from steadyline.network.fitted import Network
from steadyline.network.graph import members
from steadyline.network.moments import Moments
from steadyline.runtime.model import Model
from steadyline.runtime.signals import Signals, hold, signal_names

_RECENT = 20  # rows whose mean error corrects the prediction, if it is clearly not chance
_LOOK_BACK = 200


@dataclass(frozen=True)
class Response:
    settings: list[str]
    targets: list[str]
    today: dict[str, float]  # every tag that the model reads
    predict: Callable[[Floats], Floats]  # rows of settings -> rows of targets
    noise: Floats  # each target's SD around its prediction
    past: Moments  # what the model learnt from
    conditions: list[str]  # the tags that stay as they are
    suspects: list[str] = field(default_factory=list)  # tags taken to follow a setting, which may instead lead it
    notes: tuple[Message, ...] = ()
    causal: bool = False  # a gain of zero means that no path leads there, not that the model missed one

    @property
    def now(self) -> Floats:
        return np.array([self.today[name] for name in self.settings])

    @property
    def spreads(self) -> Floats:
        return self.past.spreads[self.past.places(self.settings)]


def network_of(model: Model) -> Network | None:
    stored = model.manifest["chosen"].get("network") if model.manifest["family"] == "network" else None
    return None if stored is None else Network.from_dict(stored)


def choices(model: Model) -> tuple[list[str], list[str]]:
    """The tags that can be aimed at, and those that can be adjusted."""
    if network := network_of(model):
        return network.names, network.names
    varied = [each.name for each in model.inputs if not each.levels and each.high > each.low]
    return model.targets, [name for name in varied if name not in model.targets]


def respond(
    model: Model, data: Dataset, targets: list[str], settings: list[str], given: Mapping[str, float] | None = None
) -> Response:
    """For the conditions in the last row of the prepared `data`, apart from those that are `given`."""
    if not len(data):
        raise SteadylineError(msg("The data has no rows."), msg("Give a file whose last row holds today's conditions."))
    aimable, movable = choices(model)
    _offered(targets, aimable, msg("The model does not predict “{name}”."))
    _offered([*settings, *(given or {})], movable, msg("The model has no numeric input “{name}” that varied."))
    recent = data.with_table(data.table.tail(_LOOK_BACK + model.history))
    if network := network_of(model):
        response, errors = _intervention(network, recent, targets, settings, given or {})
    else:
        response, errors = _settled(model, recent, targets, settings, given or {})
    return _corrected(response, errors) if model.manifest["ordered"] else response


def _offered(names: Sequence[str], offered: list[str], refusal: Message) -> None:
    for name in names:
        if name not in offered:
            raise SteadylineError(
                Message(refusal.template, {"name": name}), msg("Choose one of: {names}.", names=offered[:30])
            )


def _intervention(
    network: Network, data: Dataset, targets: list[str], settings: list[str], given: Mapping[str, float]
) -> tuple[Response, Floats]:
    """Cut the edges into what is set. What lies downstream is recomputed, and nothing upstream is inferred."""
    roles: dict[str, Role] = dict.fromkeys(settings, "adjustable")
    network = network.with_roles(roles | dict.fromkeys(targets, "target"))
    past, names, roles = network.moments, network.names, network.known.roles
    moved, aimed = past.places(settings), past.places(targets)
    cut = {i for i, name in enumerate(names) if roles.get(name) == "adjustable"}
    effects = network.effects(cut)
    following = set(np.flatnonzero(effects[[*moved, *aimed]].any(0)).tolist()) - cut
    fixed = set(range(len(names))) - following
    needed = [names[v] for v in sorted(fixed) if v in moved or effects[v, aimed].any()]
    rows = np.column_stack([data.numbers(name) if name in data else np.full(len(data), np.nan) for name in names])
    last = np.array([hold(column, np.zeros(len(data), np.int64))[-1] for column in rows.T])
    last[past.places(given)] = list(given.values())
    if absent := [name for name in settings if np.isnan(last[names.index(name)])]:
        raise SteadylineError(
            msg("The last rows have no value for {names}.", names=absent),
            msg("Give a file that holds today's settings."),
        )
    unknown = [name for name in needed if np.isnan(last[names.index(name)])]
    keys = {i for i, name in enumerate(names) if roles.get(name) == "target"} & following
    observed = set(range(len(names))) - keys
    state = network.propagate(last[None], observed)[0]
    gains, base, now = effects[np.ix_(moved, aimed)], state[aimed], state[moved]
    uncertain = sorted(following | set(past.places(unknown)))
    noise = np.sqrt(network.noise[uncertain] @ effects[np.ix_(uncertain, aimed)] ** 2)
    open_ends = {u for v in moved for u in members(network.marks[v]) if u in following and u not in keys}
    response = Response(
        settings,
        targets,
        dict(zip(names, state.tolist(), strict=True)),
        lambda x: base + (x - now) @ gains,
        noise,
        past,
        [names[v] for v in sorted(fixed) if v not in moved],
        [names[u] for u in sorted(open_ends)],
        (msg("No recent value for {names}; the network's estimate is used.", names=unknown),) if unknown else (),
        causal=True,
    )
    return response, (rows - network.propagate(rows, observed))[:, aimed]


def _settled(
    model: Model, data: Dataset, targets: list[str], settings: list[str], given: Mapping[str, float]
) -> tuple[Response, Floats]:
    """Hold every input for ever. A forecast settles where it predicts no further change of its own targets."""
    signals, inputs = model.signals(data), signal_names(model.inputs)
    names = [
        f"{each.name}={level}" if each.levels else each.name for each in model.inputs for level in each.levels or ("",)
    ]
    state, moved = signals.x[-1].copy(), [inputs.index(name) for name in settings]
    state[[inputs.index(name) for name in given]] = list(given.values())
    outputs = slice(-len(model.targets), None)
    aimed = [model.targets.index(name) for name in targets]
    own = [inputs.index(name) for name in model.targets] if model.horizon else []
    sample = np.array(model.manifest["sample"], dtype=float)

    def held(x: Floats) -> Floats:
        return model.evaluate(Signals.settled(x))[:, outputs]

    settling = _settling(held, state, own, sample[:, own].std(0))

    def settle(x: Floats) -> Floats:
        for _ in range(6 if own else 0):
            x[:, own] += (held(x) - x[:, own]) @ settling
        return held(x)

    def predict(values: Floats) -> Floats:
        x = np.tile(state, (len(values), 1))
        x[:, moved] = values
        return settle(x)[:, aimed]

    kept = [i for i in range(len(names)) if i not in own]
    past = Moments.of([names[i] for i in kept] + targets, np.hstack([sample[:, kept], settle(sample.copy())[:, aimed]]))
    for each in model.inputs:  # a sample's range is narrower than the data's
        if each.name in settings:
            place = past.names.index(each.name)
            past.low[place], past.high[place] = each.low, each.high
    margins = model.margins[outputs][aimed] / NormalDist().inv_cdf((1 + model.manifest["level"]) / 2)
    notes = [msg("The model has memory: these are the values at which the process settles.")] * any(
        view.history for view in model.views
    )
    if empty := [name for name in dict.fromkeys(inputs) if data[name].tail(1).has_nulls() and name not in given]:
        notes.append(msg("The last row has gaps in {names}; the last reading or the usual value is used.", names=empty))
    response = Response(
        settings,
        targets,
        {names[i]: float(state[i]) for i in kept},
        predict,
        np.maximum(margins, 1e-6 * past.spreads[-len(targets) :]),
        past,
        [names[i] for i in kept if i not in moved],
        notes=tuple(notes),
    )
    if model.horizon or any(name not in data for name in targets):
        return response, np.empty((0, len(targets)))
    rows = np.arange(len(data))[-_LOOK_BACK:]
    return response, data.matrix(targets)[rows] - model.evaluate(signals, rows)[:, aimed]


def _settling(held: Callable[[Floats], Floats], state: Floats, own: list[int], spreads: Floats) -> Floats:
    """The matrix that turns a forecast's next change into the whole change that is still to come."""
    if not own:
        return np.empty((0, 0))
    nudges = np.zeros((len(own), len(state)))
    nudges[range(len(own)), own] = spreads
    kept = (held(state + nudges) - held(state - nudges)) / (2 * spreads[:, None])
    if np.linalg.eigvals(kept).real.max() > 0.98:
        raise SteadylineError(
            msg("This forecast follows its own last value, so it cannot say where the process would settle."),
            msg("Train a soft sensor instead: a model that estimates the present value from the inputs alone."),
        )
    return np.asarray(np.linalg.inv(np.eye(len(own)) - kept), float)


def _corrected(response: Response, errors: Floats) -> Response:
    """Add a target's recent mean error where it is clear: something unrecorded has shifted."""
    offsets, notes = np.zeros(len(response.targets)), list(response.notes)
    for i, (name, column) in enumerate(zip(response.targets, errors.T, strict=True)):
        recent = column[~np.isnan(column)][-_RECENT:]
        if len(recent) >= 5 and abs(recent.mean()) > 3.5 * max(recent.std(), response.noise[i]) / np.sqrt(len(recent)):
            offsets[i] = recent.mean()
            notes.append(
                msg(
                    "“{name}” has lately run {offset:+.3g} from the model's prediction; that is allowed for.",
                    name=name,
                    offset=float(offsets[i]),
                )
            )
    return replace(response, predict=lambda x: response.predict(x) + offsets, notes=tuple(notes))
