"""A tag worked out from others. An impossible result, such as a division by zero, is a gap."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, ClassVar

import numpy as np
import polars as pl

from steadyline.dataset import Dataset, Floats, Rows
from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg
from steadyline.prepare.filters import as_text
from steadyline.prepare.step import Outcome, Reach, Step
from steadyline.prepare.syntax import MAX_TOKENS, Parsed, parse, refusal

MAX_WINDOW = 100_000


def _rounded(x: Floats, digits: Floats | float = 0.0) -> Floats:
    """Halves go away from zero, as in Excel."""
    scale = 10.0 ** np.trunc(digits)
    return np.asarray(np.sign(x) * np.floor(np.round(np.abs(x) * scale, 9) + 0.5) / scale)


def _truth(test: Callable[..., Any]) -> Callable[..., Floats]:
    """1 or 0, and a gap where any of the values is one."""
    return lambda *values: np.where(np.isnan(values).any(axis=0), np.nan, test(*values))


_OPERATORS: dict[type, Callable[..., Floats]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: lambda x, y: np.where(np.isnan(x + y), np.nan, x**y),
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: _truth(np.less),
    ast.LtE: _truth(np.less_equal),
    ast.Gt: _truth(np.greater),
    ast.GtE: _truth(np.greater_equal),
    ast.Eq: _truth(np.equal),
    ast.NotEq: _truth(np.not_equal),
}
FUNCTIONS: dict[str, tuple[int, int, Callable[..., Floats]]] = {  # the fewest and the most values that each takes
    "abs": (1, 1, np.abs),
    "sqrt": (1, 1, np.sqrt),
    "exp": (1, 1, np.exp),
    "ln": (1, 1, np.log),
    "log": (1, 2, lambda x, base=10.0: np.log(x) / np.log(base)),
    "log10": (1, 1, np.log10),
    "round": (1, 2, _rounded),
    "min": (1, MAX_TOKENS, lambda *values: reduce(np.minimum, values)),
    "max": (1, MAX_TOKENS, lambda *values: reduce(np.maximum, values)),
    "sum": (1, MAX_TOKENS, lambda *values: reduce(np.add, values)),
    "average": (1, MAX_TOKENS, lambda *values: reduce(np.add, values) / len(values)),
    "if": (3, 3, lambda test, yes, no: np.where(np.isnan(test), np.nan, np.where(test != 0, yes, no))),
    "and": (1, MAX_TOKENS, _truth(lambda *values: np.all(values, axis=0))),
    "or": (1, MAX_TOKENS, _truth(lambda *values: np.any(values, axis=0))),
    "not": (1, 1, _truth(np.logical_not)),
}
WINDOWS: dict[str, Callable[[pl.Series, int], pl.Series]] = {
    "lag": lambda x, rows: x.shift(rows),
    "diff": lambda x, rows: x.diff(rows),
    "movavg": lambda x, rows: x.rolling_mean(rows),
}


@dataclass(frozen=True)
class _Sheet:
    """Works out a tree's value for every row. Any kind of node that is not listed here is refused."""

    data: Dataset
    columns: list[str]
    starts: Rows

    def value(self, node: ast.expr) -> Floats:
        match node:
            case ast.Constant(float(number)):
                return np.broadcast_to(number, len(self.data))
            case ast.Name(key) if key.startswith("c"):
                return self.data.numbers(self.columns[int(key[1:])])
            case ast.Compare(ast.Name(key), [ast.Eq() | ast.NotEq() as sign], [ast.Constant(str(text))]):
                same = as_text(self.data[self.columns[int(key[1:])]]) == text
                return (same if isinstance(sign, ast.Eq) else ~same).cast(pl.Float64).to_numpy()
            case ast.UnaryOp(operator, operand):
                return _finite(_OPERATORS[type(operator)](self.value(operand)))
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                return _finite(_OPERATORS[type(operator)](self.value(left), self.value(right)))
            case ast.Call(ast.Name(key), values, []) if key.startswith("f_"):
                return _finite(self._call(node, key[2:], values))
        raise refusal(msg("The formula has a part that is not a number, a tag or a calculation."))

    def _call(self, node: ast.expr, name: str, values: list[ast.expr]) -> Floats:
        if name in WINDOWS:
            back = _looks_back(node)
            series = pl.Series(self.value(values[0]), nan_to_null=True)
            result = WINDOWS[name](series, back + (name == "movavg")).to_numpy()
            return np.where(np.arange(len(result)) - back >= self.starts, result, np.nan)
        if name not in FUNCTIONS:
            raise SteadylineError(
                msg("There is no function “{name}”.", name=name.upper()),
                msg("Use one of: {names}.", names=[known.upper() for known in (*FUNCTIONS, *WINDOWS)]),
            )
        fewest, most, function = FUNCTIONS[name]
        if not fewest <= len(values) <= most:
            raise refusal(msg("{name} cannot take {n} values.", name=name.upper(), n=len(values)))
        return function(*map(self.value, values))


def _finite(values: Floats) -> Floats:
    return np.where(np.isinf(values), np.nan, values)


def _looks_back(node: ast.AST) -> int:
    """The earlier rows that this node itself reads."""
    match node:
        case ast.Call(ast.Name(key), values) if key[2:] in WINDOWS:
            match values:
                case [_] if key != "f_movavg":
                    return 1
                case [_, ast.Constant(float(rows))] if rows.is_integer() and 1 <= rows <= MAX_WINDOW:
                    return int(rows) - (key == "f_movavg")
            raise SteadylineError(
                msg(
                    "{name} needs a tag and a whole number of rows, from 1 to {n:,}.",
                    name=key[2:].upper(),
                    n=MAX_WINDOW,
                ),
                msg("For example: {name}([flow], 6).", name=key[2:].upper()),
            )
    return 0


@dataclass(frozen=True, kw_only=True)
class Formula(Step):
    kind: ClassVar[str] = "formula"

    name: str
    formula: str
    unit: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(self.name.strip(), "name")

    @cached_property
    def _parsed(self) -> Parsed:
        return parse(self.formula)

    def title(self) -> Message:
        return msg("{name} = {formula}", name=self.name, formula=self.formula.strip().removeprefix("="))

    def reads(self) -> list[str]:
        return self._parsed.columns

    def makes(self) -> dict[str, list[str]]:
        return {self.name: self.reads()}

    def reach(self) -> Reach:
        return Reach(sum(map(_looks_back, ast.walk(self._parsed.tree))))

    def apply(self, data: Dataset, scoring: bool) -> Outcome:
        self.require(self.name not in (data.time, data.batch), "name")
        with np.errstate(all="ignore"):
            values = _Sheet(data, self.reads(), self.starts(data)).value(self._parsed.tree)
        known = int(np.isfinite(values).sum())
        note = msg(
            "“{name}” was worked out on {rows:,} rows, and is empty on {gaps:,}.",
            name=self.name,
            rows=known,
            gaps=len(data) - known,
        )
        gives_away = any(data.column(name).role == "target" for name in self.reads())
        derived = data.with_column(self.name, pl.Series(values), self.unit, "ignored" if gives_away else "measured")
        return Outcome(derived, known, note, self.name)
