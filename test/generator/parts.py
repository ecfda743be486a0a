"""Source text as a tree whose branches know how to become simpler, and shrinking over it."""
from __future__ import annotations

from collections.abc import Callable, Iterator


class Part:
    """A run of text and other parts. `kind` names the hazard that it is an instance of, if any.

    Replacing a part by its `simpler` text either keeps the kernel free of undefined behaviour or
    stops it from compiling. It also removes the part's hazard.
    """

    def __init__(self, *pieces: str | Part, simpler: str | Part | None = None, kind: str = "") -> None:
        self.pieces = pieces
        self.simpler = simpler
        self.kind = kind
        self.simplified = False

    def current(self) -> tuple[str | Part, ...]:
        return (self.simpler or "",) if self.simplified else self.pieces

    def __str__(self) -> str:
        return "".join(map(str, self.current()))

    def walk(self) -> Iterator[Part]:
        """Outermost and last first, since later statements use what earlier ones declare."""
        yield self
        for piece in reversed(self.current()):
            if isinstance(piece, Part):
                yield from piece.walk()

    def kinds(self) -> set[str]:
        return {part.kind for part in self.walk() if part.kind and not part.simplified}


def fill(template: str, *values: object, simpler: str | Part | None = None, kind: str = "") -> Part:
    """Puts each value in place of the next `$`."""
    first, *rest = template.split("$")
    pieces: list[str | Part] = [first]
    for value, text in zip(values, rest, strict=True):
        pieces += [value if isinstance(value, Part) else str(value), text]
    return Part(*pieces, simpler=simpler, kind=kind)


def shrink(root: Part, still_fails: Callable[[], bool]) -> None:
    """Simplifies parts of `root` until no single further step keeps the failure."""
    progress = True
    while progress:
        progress = False
        for part in root.walk():
            if part.simpler is not None and str(part) != str(part.simpler):
                part.simplified = True
                part.simplified = still_fails()
                progress |= part.simplified
