"""Reading a formula, written as in Excel, into a tree. Nothing in it is ever run as Python.

Each name is swapped for a placeholder, and the text is rebuilt from known tokens alone before `ast` parses it.
"""

import ast
import re
from dataclasses import dataclass

from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg

MAX_TOKENS = 300
_TOKEN = re.compile(
    r"""\s*(?:
      \[(?P<name>(?:[^\]]|\]\])*)\]
    | ["“](?P<text>[^"”]*)["”]
    | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    | (?P<function>[A-Za-z][A-Za-z0-9]*)(?=\s*[(（])
    | (?P<word>[^\W\d][\w.]*)
    | (?P<sign><=|>=|<>|!=|==|\*\*|[-+*/^()<>=,（），×÷])
    )""",
    re.VERBOSE,
)
_SIGNS = {"^": "**", "=": "==", "<>": "!=", "（": "(", "）": ")", "，": ",", "×": "*", "÷": "/"}


@dataclass(frozen=True)
class Parsed:
    tree: ast.expr  # a column is the name `c<i>`, for `columns[i]`; a function is `f_<its name in lower case>`
    columns: list[str]


def quoted(name: str) -> str:
    """A column's name as it is written in a formula."""
    return f"[{name.replace(']', ']]')}]"


def refusal(cause: Message) -> SteadylineError:
    return SteadylineError(
        cause, msg("Write it as in Excel, with tags in square brackets: [flow] * (1 - [water] / 100).")
    )


def parse(formula: str) -> Parsed:
    rest, columns, tokens = formula.strip().removeprefix("="), list[str](), list[str]()
    while rest:
        found = _TOKEN.match(rest)
        if found is None or found.lastgroup is None:
            raise refusal(msg("The formula cannot be read from “{text}” on.", text=rest.strip()[:20]))
        tokens.append(_python(found.lastgroup, found[found.lastgroup], columns))
        rest = rest[found.end() :]
        if len(tokens) > MAX_TOKENS:
            raise SteadylineError(msg("The formula is too long."), msg("Split it into several derived tags."))
    try:
        return Parsed(ast.parse(" ".join(tokens), mode="eval").body, columns)
    except (SyntaxError, RecursionError, MemoryError):
        raise refusal(msg("The formula is incomplete: a bracket, a sign or a value is missing.")) from None


def _python(kind: str, token: str, columns: list[str]) -> str:
    match kind:
        case "name" | "word":
            name = token.replace("]]", "]")
            if name not in columns:
                columns.append(name)
            return f"c{columns.index(name)}"
        case "number":
            return repr(min(float(token), 1e308))
        case "text":
            return ascii(token)
        case "function":
            return f"f_{token.lower()}"
    return _SIGNS.get(token, token)
