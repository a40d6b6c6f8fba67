"""How long work says where it is, without knowing whether a page, a terminal or nobody is watching."""

from dataclasses import dataclass, replace
from typing import Protocol

from steadyline.messages import Message


class Watcher(Protocol):
    def advance(self, fraction: float, doing: Message | None) -> None: ...

    def plot(self, curve: Message, x: float, y: float) -> None: ...


@dataclass(frozen=True)
class Progress:
    """Call it with the share done. `part` hands a stretch of the bar to a step, which again counts from 0 to 1."""

    watcher: Watcher | None = None
    start: float = 0.0
    end: float = 1.0

    def __call__(self, fraction: float, doing: Message | None = None) -> None:
        if self.watcher:
            self.watcher.advance(self._at(fraction), doing)

    def part(self, start: float, end: float) -> "Progress":
        return replace(self, start=self._at(start), end=self._at(end))

    def plot(self, curve: Message, x: float, y: float) -> None:
        """Add a point to a live curve, such as a network's loss."""
        if self.watcher:
            self.watcher.plot(curve, x, y)

    def _at(self, fraction: float) -> float:
        return self.start + min(max(fraction, 0.0), 1.0) * (self.end - self.start)


SILENT = Progress()
