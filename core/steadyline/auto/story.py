"""What Auto chose, in an engineer's terms."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from steadyline.auto.candidates import RIDGE
from steadyline.auto.features import TITLES
from steadyline.messages import Message, msg
from steadyline.models.contract import Problem
from steadyline.models.registry import family
from steadyline.ranking.actions import Action


def story(problem: Problem, chosen: Mapping[str, Any]) -> tuple[Message, ...]:
    families, features, drift = Counter[str](), Counter[str](), 0.0
    for member in chosen["members"]:
        candidate = member["candidate"]
        families["linear" if candidate["family"] == RIDGE else candidate["family"]] += member["share"]
        features[candidate["features"]] += member["share"]
        drift += member["share"] * bool(candidate["steadied"] or candidate["settings"].get("drift"))
    parts = [
        msg("{model} {share:.0%}", model=family(name).title, share=share) for name, share in families.most_common()
    ]
    actions = [Action(**each) for each in chosen["actions"]]
    told = [each.told(problem.step_seconds) for each in actions if each.lag or each.tau >= 1]
    if prompt := list(dict.fromkeys(each.name for each in actions if not each.lag and each.tau < 1)):
        told.append(msg("Acting at once: {names}.", names=prompt))
    told.append(msg("Auto tried {n} models and blends these: {parts}.", n=chosen["tried"], parts=parts))
    if problem.ordered:
        told.append(msg("The blend mostly reads {features}.", features=TITLES[features.most_common(1)[0][0]]))
    if drift > 0.3:
        told.append(msg("The target drifts slowly for reasons that no tag shows, so recent rows set its level."))
    return tuple(told)
