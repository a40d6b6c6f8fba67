import math
from contextlib import suppress

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.prepare.formula import FUNCTIONS, WINDOWS, Formula
from steadyline.prepare.replay import add
from steadyline.prepare.syntax import quoted
from tests.support.tables import timed

N = None
DATA = timed(a=[1, 2, N, 4], 水分=[10.0, 0, 30, 40], lot=list("AABB"), batch="lot")


def worked_out(formula, data=DATA):
    return add(data, Formula(name="result", formula=formula)).data["result"].to_list()


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("=[a] + 2 * 3 ^ 2", [19, 20, N, 22]),
        ("a / 水分", [0.1, N, N, 0.1]),
        ("（a + 1）× 2", [4, 6, N, 10]),
        ("IF(a >= 2, 水分, -1)", [-1, 0, N, 40]),
        ('if([lot] = "B", 1, 0)', [0, 0, 1, 1]),
        ("AND(a <> 2, NOT(水分 > 20))", [1, 0, N, 0]),
        ("ROUND(a + 0.5) + ROUND(1.005, 2)", [3.01, 4.01, N, 6.01]),
        ("MAX(a, 3) + AVERAGE(1, 2, 3) + LOG(100)", [7, 7, N, 8]),
        ("SQRT(-a)", [N] * 4),
        ("9 ^ 9 ^ 9 ^ 9", [N] * 4),
        ("LAG(水分)", [N, 10, N, 30]),
        ("DIFF(水分, 1) + MOVAVG(水分, 2)", [N, -5, N, 45]),
    ],
)
def test_formulas_read_as_in_excel(formula, expected):
    assert worked_out(formula) == pytest.approx(expected)


@pytest.mark.parametrize(
    "formula",
    [
        *("", "a +", "(a", "a a", "a, a", "()", "*a", "1 < a < 3", "a(1)", "[a](1)", "ABS", "ABS()", "ABS(a, a)"),
        *("MAX(*a)", "MAX(**a)", '"text"', "lot + 1", "[nothing]", "LAG(a, -1)", "LAG(a, a)", "MOVAVG(a)", "a // 2"),
        *("__import__('os')", 'open("file")', "a.real", "[a].real", "lambda: 1", "a if a else a", "a; a", "a[0]"),
        "(" * 500 + "1" + ")" * 500,
    ],
)
def test_anything_else_is_refused(formula):
    with pytest.raises(SteadylineError):
        worked_out(formula)


def test_a_tag_made_from_the_target_is_not_an_input():
    data = add(DATA.with_roles({"a": "target"}), Formula(name="twice", formula="2 * a")).data
    assert data.column("twice").role == "ignored"


def _joined(parts):
    """A formula with only the brackets that it needs, as (text, value, precedence)."""
    (left, x, left_rank), sign, (right, y, right_rank) = parts
    rank = 1 if sign in "+-" else 2
    value = {"+": x + y, "-": x - y, "*": x * y, "/": x / y if y else math.nan}[sign]
    left, right = left if left_rank >= rank else f"({left})", right if right_rank > rank else f"({right})"
    return f"{left}{sign}{right}", value, rank


LEAVES = st.integers(-9, 99).map(lambda n: (str(n), float(n), 3)) | st.just(("[a]", 1.0, 3))
SUMS = st.recursive(LEAVES, lambda part: st.tuples(part, st.sampled_from("+-*/"), part).map(_joined), max_leaves=12)
PIECES = [*FUNCTIONS, *WINDOWS, *'()(),,+-*/^<>="[]. ', "[a]", "[a]", "lot", "1", "2", "1e999", "c0", "f_abs"]


@settings(max_examples=100)
@given(SUMS)
def test_arithmetic_agrees_with_python(case):
    formula, value, _rank = case
    assert worked_out(formula)[0] == (None if math.isnan(value) else pytest.approx(value))


@settings(max_examples=300)
@given(st.text(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_numbers_or_a_plain_error(formula):
    with suppress(SteadylineError):
        assert all(value is None or math.isfinite(value) for value in worked_out(formula))


@settings(max_examples=100)
@given(st.text(min_size=1).filter("result".__ne__) | st.sampled_from(["flow [kg/h]", "]]", "A-B", "^a.*$", "1", " "]))
def test_any_column_name_is_only_a_name(name):
    data = Dataset.from_frame(pl.DataFrame([pl.Series(name, [2.0])]))
    assert worked_out(f"{quoted(name)} * {quoted(name)}", data) == [4]
