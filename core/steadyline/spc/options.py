"""The choices that a page offers, importable without any statistics library."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg

ChartKind = Literal["i-mr", "xbar-r", "xbar-s", "ewma"]
CAPABLE = 1.33
EWMA_WEIGHT = 0.2
MAX_BRANDS = 200
BAD_BASELINE = msg("The baseline must be above 0 and at most 100 per cent.")
SPREAD_RULE = 0  # numbered beside the Nelson rules: a point outside the limits of the spread chart

CHARTS: dict[ChartKind, Message] = {
    "i-mr": msg("Single readings (I-MR)"),
    "xbar-r": msg("Subgroup means and ranges (X̄-R)"),
    "xbar-s": msg("Subgroup means and SDs (X̄-S)"),
    "ewma": msg("Small lasting shifts (EWMA)"),
}
NELSON = {  # his eight rules, and a ninth that is offered beside them
    1: msg("1: a point outside the control limits"),
    2: msg("2: nine in a row on one side of the centre"),
    3: msg("3: six in a row rising, or falling"),
    4: msg("4: fourteen in a row going up and down in turn"),
    5: msg("5: two of three beyond 2 sigma on one side"),
    6: msg("6: four of five beyond 1 sigma on one side"),
    7: msg("7: fifteen in a row within 1 sigma"),
    8: msg("8: eight in a row beyond 1 sigma, on both sides"),
    9: msg("9: a slow shift that adds up (CUSUM)"),
}


@dataclass(frozen=True)
class Limit:
    """Specification limits. They hold for `brand`, or for any brand without its own, from `since` until replaced."""

    lower: float | None = None
    upper: float | None = None
    brand: str | None = None
    since: datetime | None = None


@dataclass(frozen=True)
class Plan:
    """How to study one tag."""

    column: str
    limits: tuple[Limit, ...] = ()
    brand: str | None = None  # the column that names each row's brand
    only_brand: str | None = None
    chart: ChartKind | None = None  # None: single readings, or the chart that suits the subgroups' size
    subgroup: str | None = None  # the column that names each row's subgroup
    size: int | None = None  # or the number of readings in a row that make one
    rules: tuple[int, ...] | None = None  # None: rule 1, with rule 2 or, for autocorrelated readings, rule 9
    baseline: float | None = None  # the per cent of the points, from the first, that set the control limits
    weight: float = EWMA_WEIGHT
    textbook: bool = False  # never allow for autocorrelation
    steady: bool = True  # leave out each batch's head and tail
    change_at: datetime | None = None

    def __post_init__(self) -> None:
        require(self.size is None or self.size > 1, msg("A subgroup needs at least 2 readings."))
        require(set(self.rules or ()) <= NELSON.keys(), msg("The rules are numbered 1 to 9."))
        require(self.baseline is None or 0 < self.baseline <= 100, BAD_BASELINE)
        require(self.only_brand is None or self.brand is not None, msg("One brand is asked for, but no brand column."))
        require(0 < self.weight <= 1, msg("The EWMA weight must be above 0 and at most 1."))


def require(valid: bool, cause: Message) -> None:
    if not valid:
        raise SteadylineError(cause, msg("Correct it and try again."))
