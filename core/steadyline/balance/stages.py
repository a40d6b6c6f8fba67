"""The stages of a line, and the TOML file that describes them."""

import tomllib
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from difflib import get_close_matches
from typing import Any, Self

import tomli_w

from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.storage import parse

MAX_STAGES = 40


@dataclass(frozen=True)
class Stage:
    """Every field but `name` names a column. Moisture is in per cent, wet basis."""

    name: str
    inlet: str
    outlet: str
    inlet_moisture: str | None = None
    outlet_moisture: str | None = None
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()

    @property
    def weights(self) -> list[str]:
        return [self.inlet, self.outlet, *self.added, *self.removed]

    @property
    def moistures(self) -> list[str]:
        return [name for name in (self.inlet_moisture, self.outlet_moisture) if name]


@dataclass(frozen=True)
class Line:
    stages: tuple[Stage, ...]
    batch: str | None = None
    brand: str | None = None

    @classmethod
    def from_toml(cls, content: bytes) -> Self:
        try:
            described = tomllib.loads(content.decode("utf-8-sig"))
        except ValueError as error:
            raise SteadylineError(
                msg("The stages file is not valid TOML: {detail}", detail=str(error)),
                msg("Put names in double quotes, and save the file as UTF-8."),
            ) from None
        return cls.from_mapping(described)

    @classmethod
    def from_mapping(cls, described: Mapping[str, Any]) -> Self:
        """From the keys of the TOML file. A misspelt key is refused, since ignoring it would drop a stream."""
        _known_keys(described, ["stage", "batch", "brand"])
        stages = parse(list[dict[str, Any]], described.get("stage", []))
        for stage in stages:
            _known_keys(stage, [field.name for field in fields(Stage)])
            stage |= {key: [stage[key]] for key in ("added", "removed") if isinstance(stage.get(key), str)}
        return parse(cls, {"stages": stages, "batch": described.get("batch"), "brand": described.get("brand")})

    def to_mapping(self) -> dict[str, Any]:
        stages = [
            {key: value for key, value in asdict(stage).items() if value not in (None, ())} for stage in self.stages
        ]
        keys = {"batch": self.batch, "brand": self.brand, "stage": stages}
        return {key: value for key, value in keys.items() if value not in (None, [])}

    def to_toml(self) -> bytes:
        return tomli_w.dumps(self.to_mapping()).encode()

    def check(self) -> None:
        if not 1 <= len(self.stages) <= MAX_STAGES:
            raise SteadylineError(
                msg("A line needs 1 to {most} stages; this one has {n}.", most=MAX_STAGES, n=len(self.stages)),
                msg("Give each stage a name, an inlet weight and an outlet weight."),
            )
        name, count = Counter(stage.name for stage in self.stages).most_common(1)[0]
        if count > 1:
            raise SteadylineError(msg("Two stages are called “{name}”.", name=name), msg("Rename one of them."))
        for stage in self.stages:
            if not (stage.name and stage.inlet and stage.outlet):
                raise SteadylineError(
                    msg("Stage “{stage}” is incomplete.", stage=stage.name),
                    msg("Give each stage a name, an inlet weight and an outlet weight."),
                )
            name, count = Counter(stage.weights).most_common(1)[0]
            if count > 1:
                raise SteadylineError(
                    msg("Stage “{stage}” uses “{name}” for two weights.", stage=stage.name, name=name),
                    msg("Give each weight a column of its own."),
                )


def _known_keys(table: Mapping[str, Any], known: list[str]) -> None:
    for key in table:
        if key not in known:
            near = get_close_matches(key, known, n=1)
            raise SteadylineError(
                msg("The stages file has an unknown key, “{key}”.", key=key),
                msg("Did you mean “{name}”?", name=near[0]) if near else msg("Choose one of: {names}.", names=known),
            )
