"""A linear or polynomial model written out: to read, as an Excel formula, and as IEC 61131-3 structured text."""

import io
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from math import prod

import numpy as np

from steadyline.dataset import Floats
from steadyline.models.contract import Equation, Problem
from steadyline.runtime.views import Term

_SUMMANDS_A_CELL = 150  # keeps a formula under Excel's 8,192 characters


def in_plant_units(equation: Equation) -> dict[tuple[int, ...], Floats]:
    """The coefficients of the unscaled terms, for each output."""
    summed: dict[tuple[int, ...], Floats] = defaultdict(lambda: np.zeros(equation.coefficients.shape[1]))
    for terms, coefficient in zip(equation.products, equation.coefficients, strict=True):
        scaled = coefficient * prod(equation.factor[i] for i in terms)
        for kept in product((True, False), repeat=len(terms)):
            pairs = list(zip(terms, kept, strict=True))
            summed[tuple(i for i, k in pairs if k)] += scaled * prod(-equation.centre[i] for i, k in pairs if not k)
    return dict(summed)


def readable(problem: Problem, equation: Equation) -> list[str]:
    """One equation for each target, at the full horizon."""
    names = [_named(problem, term) for term in equation.view.terms]
    coefficients, lines = in_plant_units(equation), []
    for output, target in enumerate(problem.targets, -len(problem.targets)):
        left = f"[{target}](t+{problem.horizon}) = [{target}] +" if problem.horizon else f"[{target}] ="
        summands = [
            f"{'−' if value < 0 else '+'} {abs(value):.10g}" + "".join(f" × {names[i]}" for i in terms)
            for terms, values in coefficients.items()
            if terms and (value := values[output])
        ]
        lines.append("\n    ".join([f"{left} {coefficients[()][output]:.10g}", *summands]))
    return lines


def workbook(problem: Problem, equation: Equation, rows: int = 200) -> bytes:
    """A sheet with recent inputs on the left and live formulas on the right, to paste over or fill down."""
    from xlsxwriter import Workbook
    from xlsxwriter.utility import xl_rowcol_to_cell as cell

    inputs, terms, levels = [each.name for each in problem.inputs], equation.view.terms, _levels(problem)
    last = int(problem.train[-1]) + 1
    x = problem.signals.x[max(last - rows - equation.view.history, 0) : last]
    results, scaled = len(inputs), len(inputs) + len(problem.targets) + 1

    def signal(row: int, column: int) -> str:
        at, level = cell(max(row, 1), inputs.index(problem.names[column])), levels[column]
        return at if level is None else 'EXACT({},"{}")'.format(at, level.replace('"', '""'))

    with Workbook(buffer := io.BytesIO(), {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        ahead = f" (t+{problem.horizon})" if problem.horizon else ""
        for column, name in enumerate([*inputs, *(target + ahead for target in problem.targets)]):
            sheet.write_string(0, column, name, bold)
        sheet.set_column(0, scaled, 16)
        sheet.freeze_panes(1, 0)
        for i, term in enumerate(terms):
            sheet.write_string(0, scaled + i, f"z{i + 1}: {_named(problem, term)}")
        for row, values in enumerate(x, 1):
            for name, level, value in zip(problem.names, levels, values, strict=True):
                if level is None:
                    sheet.write_number(row, inputs.index(name), value)
                elif value:
                    sheet.write_string(row, inputs.index(name), level)
            z = np.zeros(len(terms))
            for i, term in enumerate(terms):
                now = f"-{signal(row, term.column)}" if term.relative else ""
                raw = x[max(row - 1 - term.lag, 0), term.column] - term.relative * values[term.column]
                z[i] = (raw - equation.centre[i]) * equation.factor[i]
                formula = f"=({signal(row - term.lag, term.column)}{now}{-equation.centre[i]:+.17g})"
                sheet.write_formula(row, scaled + i, f"{formula}*{equation.factor[i]:.17g}", None, z[i])
            spare = scaled + len(terms)
            for output in range(-len(problem.targets), 0):
                pairs = list(zip(equation.products, equation.coefficients[:, output], strict=True))
                texts = [f"{c:+.17g}" + "".join(f"*{cell(row, scaled + i)}" for i in each) for each, c in pairs]
                sums = [c * z[list(each)].prod() for each, c in pairs]
                if problem.horizon:
                    texts.append(f"+{signal(row, problem.anchors[output])}")
                    sums.append(values[problem.anchors[output]])
                while len(texts) > _SUMMANDS_A_CELL:
                    head, cut = sum(sums[:_SUMMANDS_A_CELL]), _SUMMANDS_A_CELL
                    sheet.write_formula(row, spare, "=" + "".join(texts[:cut]), None, head)
                    texts, sums, spare = [*texts[cut:], f"+{cell(row, spare)}"], [*sums[cut:], head], spare + 1
                sheet.write_formula(row, results + len(problem.targets) + output, "=" + "".join(texts), None, sum(sums))
    return buffer.getvalue()


def structured_text(problem: Problem, equation: Equation) -> str:
    """A function block, to be called once a row. Tag names stand only in comments."""
    terms, levels, history = equation.view.terms, _levels(problem), equation.view.history
    signals = range(1, len(levels) + 1)
    lines = ["FUNCTION_BLOCK STEADYLINE_MODEL", "VAR_INPUT"]
    for i, name, level in zip(signals, problem.names, levels, strict=True):
        lines.append(f"  x{i} : LREAL; {_comment(name if level is None else f'1.0 if {name} is {level}, else 0.0')}")
    lines += ["  restart : BOOL; (* TRUE on the first row of a batch *)"] * bool(history)
    lines += ["END_VAR", "VAR_OUTPUT", *(f"  y{i} : LREAL; {_comment(t)}" for i, t in enumerate(problem.targets, 1))]
    lines += ["END_VAR", "VAR", f"  z : ARRAY[1..{len(terms)}] OF LREAL;"]
    if history:
        lines += [f"  past : ARRAY[1..{len(levels)}, 0..{history}] OF LREAL;", "  started : BOOL;", "  k : INT;"]
    lines.append("END_VAR")
    if history:
        lines += ["IF restart OR NOT started THEN", f"  FOR k := 0 TO {history} DO"]
        lines += [*(f"    past[{i}, k] := x{i};" for i in signals), "  END_FOR;", "  started := TRUE;", "END_IF;"]
        lines += [f"FOR k := {history} TO 1 BY -1 DO", *(f"  past[{i}, k] := past[{i}, k - 1];" for i in signals)]
        lines += ["END_FOR;", *(f"past[{i}, 0] := x{i};" for i in signals)]
    for i, term in enumerate(terms):
        now = f"x{term.column + 1}"
        value = (f"past[{term.column + 1}, {term.lag}]" if term.lag else now) + f" - {now}" * term.relative
        lines.append(f"z[{i + 1}] := ({value} - ({equation.centre[i]:.16E})) * {equation.factor[i]:.16E};")
    for output in range(-len(problem.targets), 0):
        summands = [f"x{problem.anchors[output] + 1}"] if problem.horizon else []
        for each, coefficient in zip(equation.products, equation.coefficients[:, output], strict=True):
            summands.append(f"({coefficient:.16E})" + "".join(f" * z[{i + 1}]" for i in each))
        lines.append(f"y{len(problem.targets) + output + 1} := " + "\n  + ".join(summands) + ";")
    return "\n".join([*lines, "END_FUNCTION_BLOCK", ""])


def _levels(problem: Problem) -> Sequence[str | None]:
    return [level for each in problem.inputs for level in each.levels or (None,)]


def _named(problem: Problem, term: Term) -> str:
    level = _levels(problem)[term.column]
    now = f"[{problem.names[term.column]}]" if level is None else f"[{problem.names[term.column]} = {level}]"
    past = f"{now}(t−{term.lag})" if term.lag else now
    return f"({past} − {now})" if term.relative else past


def _comment(text: str) -> str:
    return "(* " + " ".join(text.replace("*", " * ").split()) + " *)"
