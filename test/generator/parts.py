"""Source text as a tree whose branches know how to become simpler, and shrinking over it."""
from __future__ import annotations

from collections.abc import Callable, Iterator


class Part:
    """A run of text and other parts.

    Replacing a part by its `simpler` text either keeps the kernel free of undefined behaviour or
    stops it from compiling.
    """

    def __init__(self, *pieces: str | Part, simpler: str | None = None) -> None:
        self.pieces = pieces
        self.simpler = simpler
        self.simplified = False

    def __str__(self) -> str:
        return self.simpler if self.simplified else "".join(map(str, self.pieces))

    def walk(self) -> Iterator[Part]:
        """Outermost and last first, since later statements use what earlier ones declare."""
        yield self
        for piece in reversed(self.pieces):
            if isinstance(piece, Part) and not self.simplified:
                yield from piece.walk()


def fill(template: str, *values: object, simpler: str | None = None) -> Part:
    """Puts each value in place of the next `$`."""
    first, *rest = template.split("$")
    pieces: list[str | Part] = [first]
    for value, text in zip(values, rest, strict=True):
        pieces += [value if isinstance(value, Part) else str(value), text]
    return Part(*pieces, simpler=simpler)


def shrink(root: Part, still_fails: Callable[[], bool]) -> None:
    """Simplifies parts of `root` until no single further step keeps the failure."""
    progress = True
    while progress:
        progress = False
        for part in root.walk():
            if part.simpler is not None and str(part) != part.simpler:
                part.simplified = True
                part.simplified = still_fails()
                progress |= part.simplified
