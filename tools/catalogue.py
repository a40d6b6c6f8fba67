"""Check the Chinese catalogues against the source: `python tools/catalogue.py [PATH ...]`.

Prints a `.po` entry for each string that lacks a translation, then any entry that is wrong or no longer used.
"""

import ast
import io
import json
import sys
from pathlib import Path
from string import Formatter

from babel.messages.pofile import read_po

from steadyline.languages import CATALOGUES, catalogue

ROOT = Path(__file__).resolve().parents[1]
SOURCES = [ROOT / "core", ROOT / "pages"]


def strings(paths: list[Path]) -> list[str]:
    """The first argument of every `_()` and `msg()`."""
    found: dict[str, None] = {}
    for file in (file for path in paths for file in (sorted(path.rglob("*.py")) if path.is_dir() else [path])):
        for node in ast.walk(ast.parse(file.read_bytes())):
            match node:
                case ast.Call(ast.Name("_" | "msg"), [ast.Constant(str(text)), *_]):
                    found[text] = None
                case ast.Call(ast.Name("_" | "msg")) if file.name != "messages.py":
                    raise SystemExit(f"{file}:{node.lineno}: the text to translate must be a plain literal")
    return list(found)


def _fields(template: str) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def faults(paths: list[Path]) -> list[str]:
    chinese, used = catalogue("zh"), strings(paths)
    found = [f'msgid {json.dumps(text, ensure_ascii=False)}\nmsgstr ""\n' for text in used if text not in chinese]
    found += [f"# placeholders differ: {t}" for t in used if t in chinese and _fields(t) != _fields(chinese[t])]
    if paths == SOURCES:
        retired = [entry.id for entry in read_po(io.BytesIO((CATALOGUES["zh"] / "retired.po").read_bytes()))]
        found += [f"# unused: {text}" for text in chinese.keys() - {*used, *retired, ", "}]
    return found


if __name__ == "__main__":
    problems = faults([Path(argument) for argument in sys.argv[1:]] or SOURCES)
    print("\n".join(problems))
    sys.exit(bool(problems))
