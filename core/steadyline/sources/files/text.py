"""A text file as blocks of whole lines in UTF-8, and the character that separates its cells."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from steadyline.errors import SteadylineError
from steadyline.messages import msg

HEAD_BYTES = 64 * 1024
_BLOCK_BYTES = 8 * 1024**2
_HEAD_LINES = 30
_LINES_IN_A_CELL = 100
_SEPARATORS = "\t;|,，"


class Text:
    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        self.encoding = encoding and _known(encoding)  # None as long as there has been only ASCII
        self.done = 0.0

    def blocks(self) -> Iterator[bytes]:
        """A small first block, then large ones. None ends inside a quoted cell."""
        size = self.path.stat().st_size
        with self.path.open("rb") as file:
            start = file.read(HEAD_BYTES)
            file.seek(0)
            if b"\0" in start[:4096] and self.encoding is None:
                self.encoding = _detected(start, ["utf_16", "utf_16_le", "utf_16_be", "utf_8"])
            as_bytes = b"\n" in start and b"\r\r" not in start and "16" not in (self.encoding or "")
            for block in _lines(file) if as_bytes else self._recoded(file, start):
                self.done = file.tell() / size
                yield self._utf8(block) if as_bytes else block

    def _utf8(self, block: bytes) -> bytes:
        if block.isascii():
            return block
        self.encoding = self.encoding or _eight_bit(block)
        try:
            return block.decode(self.encoding).removeprefix("\ufeff").encode()
        except UnicodeError:
            raise self._undecodable() from None

    def _recoded(self, file: BinaryIO, start: bytes) -> Iterator[bytes]:
        """UTF-16, and line ends that polars does not know."""
        self.encoding = self.encoding or _eight_bit(start)
        reader, size = io.TextIOWrapper(file, self.encoding), HEAD_BYTES
        try:
            while text := reader.read(size) + reader.readline():
                yield _closed(text.removeprefix("\ufeff").encode(), lambda: reader.readline().encode())
                size = _BLOCK_BYTES
        except UnicodeError:
            raise self._undecodable() from None

    def _undecodable(self) -> SteadylineError:
        return SteadylineError(
            msg("“{name}” is not all in the encoding {encoding}.", name=self.path.name, encoding=self.encoding),
            msg("Choose its encoding in the reading options (--encoding), or save it from Excel as CSV UTF-8."),
        )


def _lines(file: BinaryIO) -> Iterator[bytes]:
    """Each block is measured first and read once, since joining two pieces would copy it."""
    size, start, least = HEAD_BYTES, 0, _HEAD_LINES
    while True:
        file.seek(start + size)
        for _line in range(least):
            file.readline()
        length = file.tell() - start
        file.seek(start)
        if not (block := file.read(length)):
            return
        block = _closed(block, file.readline)
        yield block
        size, start, least = _BLOCK_BYTES, start + len(block), 1


def _closed(block: bytes, readline: Callable[[], bytes]) -> bytes:
    """`block`, with the lines that finish a quoted cell."""
    if b'"' in block and block.count(b'"') % 2:
        for _line in range(_LINES_IN_A_CELL):
            block += (line := readline())
            if line.count(b'"') % 2:
                break
    return block


def _known(encoding: str) -> str:
    try:
        "".encode(encoding)
    except LookupError:
        raise SteadylineError(
            msg("There is no encoding “{name}”.", name=encoding), msg("Give a name such as utf-8, gb18030 or utf-16.")
        ) from None
    return codecs.lookup(encoding).name


def _eight_bit(block: bytes) -> str:
    """Only the lines beyond ASCII tell encodings apart. Chinese always has two such bytes together."""
    sample = b"\n".join([line for line in block.splitlines() if not line.isascii()][:200])
    return _detected(sample, ["utf_8", "cp1252", *(["gb18030"] if re.search(rb"[\x80-\xff]{2}", sample) else [])])


def _detected(sample: bytes, choices: list[str]) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(sample, cp_isolation=choices, threshold=1.0, preemptive_behaviour=False)
    fitting = [name for name in choices if any(name in match.could_be_from_charset for match in matches)]
    if not fitting:
        raise SteadylineError(
            msg("The file is not a table of text in UTF-8, UTF-16, GB18030 or Windows-1252."),
            msg("Export it as CSV or Excel, or choose its encoding in the reading options (--encoding)."),
        )
    return "utf-8" if fitting[0] == "utf_8" else codecs.lookup(matches[0].encoding).name


def separator_of(lines: list[str]) -> str:
    """A space stands for runs of white space, and also for a table of one column."""
    body = lines[len(lines) // 2 :][-_HEAD_LINES:]
    bare = re.sub(r'"[^"]*"', "", "\n".join(lines)).split("\n")
    bare = bare[len(bare) // 2 :][-_HEAD_LINES:]
    common = [mark for mark in _SEPARATORS if 2 * sum(mark in line for line in bare) >= len(bare)]
    if (
        common == [","]
        and "," not in lines[0]
        and all(re.fullmatch(r"([\d:./ -]*\s)?(\s*-?\d+(,\d+)?)+", line) for line in body)
    ):
        headed = len(lines[0].split()) >= len(body[-1].split()) - 1 and not any(
            re.search(r",.*[^\d\s,-]", line) for line in lines
        )
        return " " if headed else ","  # the commas are decimal marks
    if len(common) < 2:
        return common[0] if common else " "
    from clevercsv import Detector

    dialect = Detector().detect("\n".join([lines[0], *body]), delimiters=common)
    return dialect.delimiter if dialect and dialect.delimiter else common[0]
