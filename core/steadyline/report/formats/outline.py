"""What a report holds and in which order, whatever its format."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from steadyline.messages import Message, _, duration, to_json
from steadyline.report.document import Block, Figures, Section, Table, Text, sections, verdict
from steadyline.result import Result

SETTINGS_FILE = "settings.json"
SETTINGS_FORMAT = 1


@dataclass(frozen=True)
class Chapter:
    """One run."""

    title: str
    verdict: Text
    sections: list[Section]


@dataclass(frozen=True)
class Outline:
    title: str
    byline: str
    chapters: list[Chapter]

    @property
    def several(self) -> bool:
        """A report of several runs opens with all their verdicts."""
        return len(self.chapters) != 1


def outline(results: Sequence[Result], title: str | None = None) -> Outline:
    chapters = [_chapter(result) for result in results]
    return Outline(
        chapters[0].title if len(chapters) == 1 else title or _("Project report"),
        _("Steadyline report, written {when}", when=f"{datetime.now():%Y-%m-%d %H:%M}"),
        chapters,
    )


def settings_file(result: Result) -> bytes:
    """All that `steadyline run` needs to repeat the result on another export."""
    about = {"steadyline_settings": SETTINGS_FORMAT, "kind": result.kind, "settings": result.settings}
    return to_json(about | {"recipe": result.data.get("recipe", {})}, indent=2).encode()


def settings_rows(value: object, path: str = "") -> Iterator[tuple[str, str]]:
    """Nested settings as (path, text), without those that are not set."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from settings_rows(item, f"{path} / {key}" if path else str(key))
    elif isinstance(value, list) and any(isinstance(item, Mapping | list) for item in value):
        for number, item in enumerate(value, 1):
            yield from settings_rows(item, f"{path} {number}")
    elif isinstance(value, bool):
        yield path, _("yes") if value else _("no")
    elif value not in (None, "", []):
        yield path, ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _chapter(result: Result) -> Chapter:
    repeat = [_settings(result)] if result.settings else []
    return Chapter(str(result.title), verdict(result), [_data(result), *sections(result), *repeat])


def _data(result: Result) -> Section:
    data = result.data
    blocks: list[Block] = []
    if data.get("title"):
        blocks.append(Text(_("Source: {title}", title=data["title"])))
    if data:
        figures = {_("Rows"): f"{data['rows']:,}", _("Columns"): f"{data['columns']:,}"}
        if data["first"]:
            figures |= {_("First row"): data["first"][:19], _("Last row"): data["last"][:19]}
        if data["step_seconds"]:
            figures[_("Time step")] = str(duration(data["step_seconds"]))
        blocks.append(Figures(figures))
    notes: list[Message] = [*data.get("notes", []), *result.notes]
    lines = list(dict.fromkeys(map(str, notes))) or [_("Nothing was left out, filled in or guessed.")]
    return Section(_("The data, and what was left out"), [*blocks, *map(Text, lines)])


def _settings(result: Result) -> Section:
    recipe = result.data.get("recipe", {})
    shaping = {key: recipe.get(key) for key in ("time", "batch", "roles", "steps")}
    rows = [*settings_rows(result.settings), *settings_rows(shaping, "data")]
    if fingerprint := result.data.get("fingerprint"):
        rows.append(("data / fingerprint", fingerprint))
    frame = pl.DataFrame(rows, schema={"key": pl.String, "value": pl.String}, orient="row")
    return Section(
        _("Settings to repeat it"),
        [
            Text(_("Download the run's settings file, then repeat the run on a new export with:")),
            Text(f"steadyline run {SETTINGS_FILE} NEW.csv --out RESULTS", "code"),
            Table("", frame, {"key": _("Setting"), "value": _("Value")}),
        ],
    )
