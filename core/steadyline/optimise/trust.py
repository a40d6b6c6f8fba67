"""Whether a model's gains can be acted on.

Where an operator or a controller moves a setting to cancel a disturbance, the two cannot be told apart except in
the moves that the setting made on its own. A model that predicts well may then still have the gain backwards. So
each such gain is checked against a regression that adjusts for what the setting follows.
"""

from dataclasses import dataclass, replace

import numpy as np

from steadyline.dataset import Dataset, Floats
from steadyline.messages import Message, msg
from steadyline.network import memory
from steadyline.network.moments import Moments
from steadyline.optimise.question import Setting
from steadyline.optimise.response import Response

_FOLLOWS = 0.3  # the share of a setting's variance that other tags explain, from which it counts as following them
_CLEAR = 3.0  # standard errors
_MOST_COVARIATES, _MOST_ROWS, _FEWEST_ROWS = 40, 5000, 50


@dataclass(frozen=True)
class Checked:
    response: Response  # with the gains that the check corrected
    gains: Floats  # settings by targets
    held: list[str]  # settings whose gain cannot be trusted; they are not moved
    warnings: list[Message]


def check(response: Response, data: Dataset, settings: list[Setting]) -> Checked:
    claimed = local_gains(response)
    history, covariates = _history(response, data)
    gains, held, warnings = claimed.copy(), [], []
    for i, setting in enumerate(settings):
        stated = np.array([setting.signs.get(name, 0) for name in response.targets])
        doubtful = np.zeros(len(stated), dtype=bool)
        acts = (claimed[i] != 0) | (not response.causal)
        if acts.any() and (leader := _leader(history, setting.name, covariates)):
            others = [name for name in (*response.settings, *covariates) if name != setting.name]
            found, error, left = _adjusted(history, setting.name, others, response)
            clear, straight = acts & (np.abs(found) > _CLEAR * error), left < 1.15 * response.noise
            gains[i] = np.where(clear & straight & (np.abs(found - claimed[i]) > 0.15 * np.abs(found)), found, gains[i])
            doubtful = np.where(clear, found * gains[i] < 0, (2 * error > np.abs(gains[i])) & (gains[i] != 0))
            doubtful &= stated * gains[i] <= 0
            warnings.append(_following(setting.name, leader, doubtful.any(), (gains[i] != claimed[i]).any()))
        if (stated * gains[i] < 0).any():
            warnings.append(
                msg(
                    "The data shows “{name}” acting against the direction that you stated. That is the mark of "
                    "feedback on something unrecorded, so the size of its effect is unknown and it is not moved. "
                    "Run the trial.",
                    name=setting.name,
                )
            )
        if doubtful.any() or (stated * gains[i] < 0).any():
            held.append(setting.name)
    replaced = (gains != claimed).any(1)
    now = response.now

    def predict(x: Floats) -> Floats:
        linear: Floats = (x - now)[:, replaced] @ gains[replaced]
        return response.predict(np.where(replaced, now, x)) + linear

    return Checked(replace(response, predict=predict), gains, held, warnings)


def local_gains(response: Response) -> Floats:
    """Settings by targets: the slope over half a standard deviation either way, which a tree's steps cannot fool."""
    steps = np.diag(response.spreads / 2)
    up, down = np.split(response.predict(response.now + np.vstack([steps, -steps])), 2)
    return np.asarray((up - down) / response.spreads[:, None])


def _following(name: str, leader: str, doubtful: bool, corrected: bool) -> Message:
    if doubtful:
        return msg(
            "“{name}” has followed “{leader}” so closely that the data cannot show its own effect, so it is not "
            "moved. Run the trial, or state its direction.",
            name=name,
            leader=leader,
        )
    if corrected:
        return msg(
            "“{name}” has followed “{leader}”, as under feedback, and the model confuses the two. Its gain is taken "
            "from a regression that separates them. Confirm it with the trial.",
            name=name,
            leader=leader,
        )
    return msg(
        "“{name}” has followed “{leader}”, as under feedback. That is allowed for, but confirm its gain with the "
        "trial.",
        name=name,
        leader=leader,
    )


def _history(response: Response, data: Dataset) -> tuple[Moments, list[str]]:
    """The rows to check against, and the tags to adjust for.

    The data at hand is used if it is long enough, since it may hold a tag that the model left out. Otherwise it is
    what the model recorded of its training rows.
    """
    ours = [*response.settings, *response.targets]
    known = [*response.conditions, *response.suspects]
    history = response.past
    extra = [name for name in data.with_role("measured") if name in data.tags and name not in response.today]
    names = [name for name in dict.fromkeys([*ours, *known, *extra]) if name in data.tags]
    names = [name for name in names if name in ours or data[name].null_count() < 0.2 * len(data)]
    if (
        names[: len(ours)] == ours
        and len(data) >= _FEWEST_ROWS
        and all(name in names for name in known if name in data)
    ):
        values = data.matrix(names)
        values = memory.group_means(values, np.arange(len(values)) // -(-len(values) // _MOST_ROWS))
        values = values[~np.isnan(values).any(1)]
        if len(values) >= _FEWEST_ROWS and np.ptp(values[:, : len(ours)], axis=0).all():
            standard = np.searchsorted(sorted(memory.level_changes(values)), np.arange(len(values)), side="right")
            history = Moments.of(names, memory.centred(values, standard))
            known = names[len(ours) :]
    relevance = np.abs(history.correlation[np.ix_(history.places(known), history.places(ours))]).max(1)
    most = min(_MOST_COVARIATES, int(history.rows) // 4)
    return history, [known[i] for i in np.argsort(-relevance, kind="stable")[:most]]


def _leader(history: Moments, name: str, covariates: list[str]) -> str | None:
    """The tag that the setting follows most, if it follows any."""
    place, others = history.places([name]), history.places(covariates)
    left = history.regress(place, others)[1][0, 0] * history.rows / max(history.rows - len(others), 1)
    if not others or left > 1 - _FOLLOWS:
        return None
    return covariates[int(np.abs(history.correlation[place[0], others]).argmax())]


def _adjusted(history: Moments, name: str, others: list[str], response: Response) -> tuple[Floats, Floats, Floats]:
    """For each target: the setting's gain with `others` held, its standard error, and the SD that is left."""
    places = history.places([name, *response.targets])
    spreads = history.spreads[places]
    left = history.regress(places, history.places(others))[1] * np.outer(spreads, spreads)
    own = max(left[0, 0], 1e-9 * spreads[0] ** 2)
    gains = left[0, 1:] / own
    noise = np.sqrt(np.maximum(left.diagonal()[1:] - gains**2 * own, 0))
    freedom = max(history.rows - len(others) - 2, 1)
    assumed = np.maximum(noise, response.noise) if history is response.past else np.maximum(noise, 1e-4 * spreads[1:])
    return gains, assumed / np.sqrt(own * freedom), noise
