"""Numbers as people and historians write them. Whatever is not a number becomes a counted gap."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

from steadyline.messages import Message, msg
from steadyline.sources.files.options import Question, ReadOptions
from steadyline.sources.files.table import Table
from steadyline.sources.files.vocabulary import BATCH, LABEL, NO_VALUE, STATUS, UNIT

_SAMPLE = 2000
_NAMED_COLUMNS = 8
_LARGEST = 3.4e38  # controllers write their largest single-precision number for no reading
_FLAGS = {"true": "1", "false": "0"}
_DAMAGED = r"^-?\d{1,3}(\.\d{3}){2,}$"  # what a spreadsheet in another locale makes of 1.412698315
_ROUNDED = r"^\d(\.\d{1,5})?E\+\d\d$"  # what Excel saves of a code with twelve digits or more
_GUARDED = r"""^(?:'|=?")(.*?)"?$"""  # against that
_EITHER_MARK = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_WITH_UNIT = rf"^(.*\d) ?({UNIT}|[$¥€£元])$"


@dataclass
class Parsed:
    values: pl.Series
    words: Counter[str] = field(default_factory=Counter)
    unit: str = ""


def is_reading(values: pl.Series) -> pl.Series:
    return values.abs() < _LARGEST


def all_readings(values: pl.Series) -> bool:
    """A quick look, by their sum. Where it says no, `is_reading` tells for each."""
    return abs(float(values.sum())) < _LARGEST / 2


def parse(text: pl.Series, mark: str) -> Parsed:
    """Read `text` with the decimal mark `mark`. The other mark, spaces and apostrophes may group thousands."""
    if mark == ".":
        values = text.cast(pl.Float64, strict=False)
    else:
        values = (
            text.str.replace(".", "x", literal=True).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        )
    if values.null_count() == text.null_count() and all_readings(values):
        return Parsed(values)
    rows = (~is_reading(values).fill_null(False) & text.is_not_null()).arg_true()
    odd = text.gather(rows).str.strip_chars()
    spellings = odd.unique()
    mended, unit = _mended(spellings, mark)
    retried = odd.replace_strict(spellings, mended)
    words = odd.filter(retried.is_null() & (odd != "")).alias("word").value_counts(sort=True)
    return Parsed(values.scatter(rows, retried), Counter(dict(words.iter_rows())), unit)


def _mended(text: pl.Series, mark: str) -> tuple[pl.Series, str]:
    text = text.str.normalize("NFKC").str.replace(r"^[−–]", "-").str.replace(_GUARDED, "${1}")
    text = text.str.replace(r" ?[↑↓]$", "")  # a lab's marks on results outside their limits
    text = text.str.replace(r"^(-?)([$¥€£]) ?(.*)$", "${1}${3}${2}")
    units = text.str.extract(_WITH_UNIT, 2).drop_nulls().unique()
    unit = units[0] if len(units) == 1 else ""
    if unit:
        text = text.str.replace(_WITH_UNIT, "${1}")
    text = text.str.replace(r"^\((\d.*)\)$|^(\d.*)-$", "-${1}${2}").str.to_lowercase().replace(_FLAGS)
    group = "[, '’]" if mark == "." else "[. '’]"
    grouped = text.str.contains(rf"^[+-]?[1-9]\d{{0,2}}({group}\d{{3}})+({re.escape(mark)}\d*)?$")
    text = text.str.replace_all(group, "").zip_with(grouped, text)
    values = text.str.replace(mark, ".", literal=True).cast(pl.Float64, strict=False)
    return values.set(~is_reading(values).fill_null(True), None), unit


def marked(text: pl.Series) -> pl.Series:
    """The first cells that hold a point or a comma, however late they come."""
    return text.filter(text.str.contains_any([".", ","])).head(_SAMPLE)


def _shown_mark(text: pl.Series) -> str | None:
    """The decimal mark, where the cells can be read in only one way."""
    cells = marked(text).str.strip_chars()
    cells = cells.filter(~cells.str.contains(_EITHER_MARK))
    points, commas = (
        cells.str.contains(rf"^[(+−-]?[0-9{other} '’\u00a0\u202f]*[{mark}][0-9]+([eE][+-]?[0-9]+)?[^0-9.,]*$").sum()
        for mark, other in (".,", ",.")
    )
    return "," if commas > points else "." if points else None


def _has_comma(text: pl.Series) -> bool:
    return text.str.contains(",", literal=True).any()


def file_mark(columns: Iterable[pl.Series], options: ReadOptions, separator: str | None) -> str:
    """The decimal mark of columns that do not show their own."""
    texts = [marked(series) for series in columns if series.dtype == pl.String]
    international = separator in (",", None)
    if not texts or ((international or options.decimal != ",") and not _has_comma(pl.concat(texts))):
        return "."
    shown = Counter(filter(None, map(_shown_mark, texts)))
    if shown and (len(shown) == 1 or not options.decimal):
        return shown.most_common(1)[0][0]
    cells = pl.concat(texts)
    doubtful = cells.filter(cells.str.contains(_EITHER_MARK.replace("[.,]", ",")))
    if len(doubtful) and not (options.decimal or international or cells.str.contains(r"^-?\d+(,\d{3}){2}").any()):
        raise _which_mark(doubtful[0])
    return options.decimal or "."


def _which_mark(cell: str) -> Question:
    return Question(
        msg("The comma in “{cell}” could mark decimals or thousands.", cell=cell),
        msg("Add --decimal , or --decimal . to say which is the decimal mark."),
        "decimal",
        [
            (",", msg("Decimals: {number}", number=cell.replace(",", "."))),
            (".", msg("Thousands: {number}", number=cell.replace(",", ""))),
        ],
    )


def convert(table: Table, options: ReadOptions, mark: str) -> None:
    """Turn each text column that holds numbers into numbers, and tidy the rest."""
    for name, series in table.columns.items():
        wanted = options.kinds.get(name)
        if series.dtype == pl.String:
            table.columns[name] = _converted(table, name, wanted, mark)
        elif series.dtype.is_numeric() and (wanted == "text" or name in BATCH or name in LABEL):
            table.columns[name] = whole(series).cast(pl.String) if wanted == "text" else whole(series)


def whole(series: pl.Series) -> pl.Series:
    """Integers where nothing is lost, so that batch 7 is not shown as 7.0."""
    if not series.dtype.is_float():
        return series
    integers = series.cast(pl.Int64, strict=False)
    return integers if integers.cast(series.dtype).eq_missing(series).all() else series


def _converted(table: Table, name: str, wanted: str | None, mark: str) -> pl.Series:
    text = table.columns[name]
    label = name in BATCH or name in LABEL
    if label:
        text = text.str.replace(r'^="(.*)"$', "${1}")
        if len(rounded := text.filter(text.str.contains(_ROUNDED))):
            told = msg(
                "“{name}”: Excel has rounded codes such as “{cell}”, so different ones look alike. Export it afresh.",
                name=name,
                cell=rounded[0],
            )
            table.notes.append(told)
    if wanted == "text" or (label and wanted is None and text.str.contains(r"^0\d|\d{16}|\d[eE.-]\d*[1-9]").any()):
        return tidy(text)
    own = _shown_mark(text) or mark if mark == "," or _has_comma(text) else mark
    parsed = parse(text, own)
    strange = Counter(
        {w: n for w, n in parsed.words.most_common(_SAMPLE) if w not in STATUS and not re.match(_DAMAGED, w)}
    )
    if wanted != "number" and (strange if label else _is_text(parsed, strange)):
        return tidy(text)
    table.words[name] += parsed.words
    if own == ",":
        table.found.setdefault("decimal", own)
    if parsed.unit:
        table.units[name] = table.units.get(name) or parsed.unit
        table.notes.append(msg("“{name}”: the unit “{unit}” was taken off the numbers.", name=name, unit=parsed.unit))
    if str(text.first(ignore_nulls=True)).lower() in _FLAGS:
        table.notes.append(msg("“{name}”: true is read as 1, and false as 0.", name=name))
    return whole(parsed.values) if label else parsed.values


def _is_text(parsed: Parsed, strange: Counter[str]) -> bool:
    """Numbers must outnumber the unknown words by far, or be more varied than them."""
    if not strange:
        return False
    numbers = parsed.values.drop_nulls()
    return len(numbers) < 4 * strange.total() and numbers.n_unique() <= len(strange)


def tidy(text: pl.Series) -> pl.Series:
    text = text.str.strip_chars().str.normalize("NFC").str.replace_all("\u00a0", " ", literal=True)
    return text.set(
        text.str.contains(rf"(?i)^({NO_VALUE})?$").fill_null(False) & (text.str.to_lowercase() != "none"), None
    )


def gap_notes(words: dict[str, Counter[str]]) -> list[Message]:
    worst = sorted(((name, seen) for name, seen in words.items() if seen), key=lambda item: -item[1].total())
    notes = []
    for name, seen in worst[:_NAMED_COLUMNS]:
        word = seen.most_common(1)[0][0][:40]
        if re.match(_DAMAGED, word):
            damage = msg(
                "“{name}”: cells such as “{word}” have lost their decimal point in a spreadsheet, and are gaps: {n:,}.",
                name=name,
                word=word,
                n=seen.total(),
            )
            notes.append(damage)
        else:
            notes.append(
                msg(
                    "“{name}”: cells such as “{word}” are not numbers, and are gaps: {n:,}.",
                    name=name,
                    word=word,
                    n=seen.total(),
                )
            )
    if rest := worst[_NAMED_COLUMNS:]:
        cells = sum(seen.total() for _name, seen in rest)
        notes.append(
            msg("Cells that are not numbers in {columns} more columns, now gaps: {n:,}.", columns=len(rest), n=cells)
        )
    return notes
