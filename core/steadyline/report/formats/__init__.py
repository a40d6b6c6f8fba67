"""Results as documents: HTML, Word and Excel, in the current language."""

from codecs import BOM_UTF8
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Literal

from steadyline.report.formats import engine
from steadyline.report.formats.outline import SETTINGS_FILE, outline, settings_file
from steadyline.result import Result
from steadyline.storage import write_bytes

__all__ = ["SETTINGS_FILE", "Format", "render", "settings_file", "write_folder"]

Format = Literal["html", "docx", "xlsx"]


def render(results: Sequence[Result], format: Format, title: str | None = None) -> bytes:
    """One report of all `results`. `title`, such as the project's name, heads a report of several."""
    if format != "xlsx":
        engine.start()
    content: bytes = import_module(f"{__name__}.{format}").write(outline(results, title))
    return content


def write_folder(result: Result, folder: Path, report: bool = True) -> None:
    """Write the result's own files, its settings and `report.html`. Each appears whole or not at all.

    Programs read these files, so a CSV goes without the byte order mark that a download has for Excel.
    """
    for name, content in (result.files | {SETTINGS_FILE: settings_file(result)}).items():
        write_bytes(folder / name, content.removeprefix(BOM_UTF8))
    if report:
        write_bytes(folder / "report.html", render([result], "html"))
