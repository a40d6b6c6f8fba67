"""What a monitor watches for, and what it does about it."""

import tomllib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg
from steadyline.storage import parse

RuleName = Literal["limits", "forecast", "drift", "outside", "frozen", "silent"]

RULE_TITLES: dict[RuleName, Message] = {
    "limits": msg("Out of limits"),
    "forecast": msg("Forecast to leave the limits"),
    "drift": msg("The model's error has drifted"),
    "outside": msg("Inputs outside the model's range"),
    "frozen": msg("Frozen tag"),
    "silent": msg("Silent tag"),
}


@dataclass(frozen=True)
class Rule:
    """An alarm is raised after `delay` bad readings in a row, and cleared after `clear_after` good ones.

    A good reading is inside its limit by `deadband`, a share of the room between the limits.
    """

    enabled: bool = True
    delay: int = 3
    clear_after: int = 3
    deadband: float = 0.05

    def __post_init__(self) -> None:
        if not (1 <= self.delay <= 1000 and 1 <= self.clear_after <= 1000 and 0 <= self.deadband < 0.5):
            raise SteadylineError(
                msg("An alarm rule's delay or deadband is out of range."),
                msg("Use from 1 to 1,000 readings, and a deadband under 50 %."),
            )


DEFAULT_RULES: dict[RuleName, Rule] = {
    "limits": Rule(),
    "forecast": Rule(),
    "drift": Rule(delay=5, clear_after=10, deadband=0.25),
    "outside": Rule(delay=5, clear_after=10, deadband=0),
    "frozen": Rule(delay=30, deadband=0),
    "silent": Rule(delay=10, deadband=0),
}


@dataclass(frozen=True)
class Limits:
    low: float | None = None
    high: float | None = None

    def __post_init__(self) -> None:
        if self.low is not None and self.high is not None and not self.low < self.high:
            raise SteadylineError(msg("A lower limit is not below its upper limit."), msg("Correct the limits."))


@dataclass(frozen=True)
class Plan:
    limits: dict[str, Limits] = field(default_factory=dict)  # by tag
    rules: dict[RuleName, Rule] = field(default_factory=dict)  # those that differ from the defaults
    head_rows: int = 0  # limits do not apply to this many rows after a batch's start or a stop
    correct: bool = True  # adapt the bias and the ranges to measured values
    retrain_batches: int = 0  # 0 for never
    retrain_on_drift: bool = False

    def rule(self, name: RuleName) -> Rule:
        return self.rules.get(name, DEFAULT_RULES[name])


def read_rules(path: Path) -> dict[RuleName, Rule]:
    """A TOML file with a table for each rule that differs from its defaults."""
    defaults = {str(name): asdict(rule) for name, rule in DEFAULT_RULES.items()}
    try:
        given = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        merged = {name: asdict(Rule(**defaults[name] | table)) for name, table in given.items()}
    except (ValueError, KeyError, TypeError):
        raise SteadylineError(
            msg("“{name}” is not a file of alarm rules.", name=path.name),
            msg("Its tables can be {rules}, each with {keys}.", rules=list(defaults), keys=list(asdict(Rule()))),
        ) from None
    return parse(Plan, {"rules": merged}).rules
