"""What the user may say about a file. Whatever is left as None is worked out from the file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    time: str | None = None  # "" for no time column
    batch: str | None = None  # "" for no batch column
    day_first: bool | None = None
