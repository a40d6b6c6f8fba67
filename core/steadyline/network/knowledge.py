"""What the engineer knows of the process, turned into rules for the search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError

from steadyline.dataset import Role
from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.network.graph import Parents, Rules, ancestors, mask_of, members


@dataclass(frozen=True)
class Knowledge:
    stages: dict[str, list[str]] = field(default_factory=dict)  # in process order; a tag may be in none
    roles: dict[str, Role] = field(default_factory=dict)
    required: list[tuple[str, str]] = field(default_factory=list)
    forbidden: list[tuple[str, str]] = field(default_factory=list)

    def stage_numbers(self) -> dict[str, int]:
        numbers: dict[str, int] = {}
        for number, tags in enumerate(self.stages.values()):
            for tag in tags:
                if numbers.setdefault(tag, number) != number:
                    raise SteadylineError(msg("“{name}” is in two stages.", name=tag), msg("Keep it in one."))
        return numbers

    def rules(self, names: Sequence[str]) -> Rules:
        """Nothing acts on an earlier stage, and a key parameter acts on a setting only of a later stage."""
        stage, index = self.stage_numbers(), {name: i for i, name in enumerate(names)}
        required = [0] * len(names)
        for cause, effect in self.required:
            self._check_required(cause, effect, index)
            required[index[effect]] |= 1 << index[cause]
        banned = {*self.forbidden, *((effect, cause) for cause, effect in self.required)}
        allowed = [
            mask_of(index[u] for u in names if u != v and (u, v) not in banned and self._possible(u, v, stage))
            for v in names
        ]
        staged = [mask_of(index[u] for u in names if stage.get(u, len(names)) < stage.get(v, -1)) for v in names]
        try:
            earlier = ancestors([a | b for a, b in zip(staged, required, strict=True)])
        except CycleError as cycle:
            raise SteadylineError(
                msg(
                    "The required edges contradict each other or the order of the stages: {path}.",
                    path=" → ".join(names[node] for node in cycle.args[1]),
                ),
                msg("Remove one of those edges, or change the stages."),
            ) from None
        return Rules(tuple(a | b for a, b in zip(allowed, required, strict=True)), tuple(required), tuple(earlier))

    def lateness(self, names: Sequence[str], marks: Parents) -> list[int]:
        """Which end of an open edge to take as the effect: the one with the higher number.

        Settings act on measurements, and both on key parameters. But a measurement that shares a key parameter with
        a setting comes first: the setting may be following it, and its gain must then be adjusted for it.
        """
        roles = [self.roles.get(name, "measured") for name in names]
        settings = mask_of(i for i, role in enumerate(roles) if role == "adjustable")
        followed = 0
        for key in (i for i, role in enumerate(roles) if role == "target"):
            for setting in members(marks[key] & settings):
                followed |= marks[key] & marks[setting]
        late: Mapping[Role, int] = {"adjustable": 1, "target": 3}
        return [late.get(role, 0 if followed >> i & 1 else 2) for i, role in enumerate(roles)]

    def _possible(self, cause: str, effect: str, stage: Mapping[str, int]) -> bool:
        if cause in stage and effect in stage and stage[cause] != stage[effect]:
            return stage[cause] < stage[effect]
        if self.roles.get(cause) != "target":
            return True
        role = self.roles.get(effect, "measured")
        return role == "target" or (role == "measured" and not (cause in stage and effect in stage))

    def _check_required(self, cause: str, effect: str, index: Mapping[str, int]) -> None:
        edge = f"{cause} → {effect}"
        if (cause, effect) in self.forbidden:
            raise SteadylineError(
                msg("The edge {edge} is both required and forbidden.", edge=edge), msg("Remove one of the two rules.")
            )
        for name in (cause, effect):
            if name not in index:
                raise SteadylineError(
                    msg("The required edge {edge} needs “{name}”, which is left out.", edge=edge, name=name),
                    msg("Remove the rule. Ignored, constant, copied and mostly empty tags are left out."),
                )
