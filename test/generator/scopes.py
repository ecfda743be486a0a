"""What is in scope at a point of a kernel, and the places where hazards join ordinary code."""
from __future__ import annotations

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from builds import Builds
from parts import Part

Choice = TypeVar("Choice")
INPUT_WORDS = 1024
MAX_N = 4  # the largest value of the kernel argument `n`


@dataclass(frozen=True)
class Size:
    text: str
    least: int  # over all builds
    most: int
    local: bool = False  # the text means nothing in another function


@dataclass(frozen=True)
class Element:
    type: str
    members: tuple[str, ...] = ("",)
    wraps: bool = True  # whether any arithmetic on it is defined
    stable: bool = True  # whether `type` means the same everywhere, so that a pointer can be declared with it


@dataclass(frozen=True)
class Array:
    name: str
    element: Element
    sizes: tuple[Size, ...]
    writable: bool = True
    private: bool = True
    decays: bool = True  # to a pointer, as an object with an operator[] does not
    is_alias: bool = False  # the name is that of a pointer or a reference


@dataclass(frozen=True)
class Counter:
    """A value in [0, below)."""
    text: str
    below: Size


@dataclass(frozen=True)
class Constant:
    """An int from 2 to 4 under every definition that it is given, so any of them is safe anywhere."""
    text: str
    may_size_arrays: bool


@dataclass(frozen=True)
class Helper:
    """A function that is about to be defined and called."""
    name: str
    parameters: str
    arguments: Part
    opening: Callable[[], Part]  # this and `body` make another each time
    body: Callable[[], Part]
    qualifier: str

    def definition(self, prefix: str = "") -> Part:
        template = "template <class Item>\n" * ("Item *" in self.parameters)  # its caller is a template too
        return Part(f"{template}{prefix}{self.qualifier}uint {self.name}({self.parameters})\n{{\n",
                    self.opening(), self.body(), "}\n")

    def call(self) -> Part:
        return Part(self.name, "(", self.arguments, ")")


@dataclass
class Host:
    """What the hazards of a CUDA kernel ask of the code that launches it."""
    template: str = ""  # the kernel's `template <...>` line
    instantiations: list[str] = field(default_factory=list)  # the known build lacks the last
    has_dynamic_shared: bool = False  # at least a word for each thread
    between_launches: list[Part] = field(default_factory=list)
    calls: list[Part] = field(default_factory=list)


@dataclass
class Hooks:
    """What the hazards of a seed offer. Ordinary code takes from each list now and then."""
    constants: list[Constant] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)
    sizes: list[Size] = field(default_factory=list)
    values: list[Callable[[Scope], Part]] = field(default_factory=list)  # uint, with no side effects
    statements: list[Callable[[Scope], Part | None]] = field(default_factory=list)
    arrays: list[Callable[[Scope], tuple[Part, Array]]] = field(default_factory=list)
    # Each gives a name another meaning from there on, and is used at most once in a block.
    rebindings: list[Callable[[Scope], Part]] = field(default_factory=list)
    openings: list[Callable[[Scope], Part]] = field(default_factory=list)  # come first in a function
    after_helpers: list[Callable[[Scope], Part]] = field(default_factory=list)
    budget: int = 0  # the statements still to be taken; they nest, so nothing else ends them
    host: Host = field(default_factory=Host)


@dataclass
class Unit:
    """What the functions of one program share."""
    random: random.Random
    builds: Builds
    hooks: Hooks = field(default_factory=Hooks)
    first_lines: list[Part] = field(default_factory=list)  # for what must hold in the whole program
    definitions: list[Part] = field(default_factory=list)
    preludes: list[Part] = field(default_factory=list)  # of the includers, if the definitions are a shared header
    tables: list[Array] = field(default_factory=list)
    names: int = 0
    qualifier: str = ""  # of the helpers being written; only CUDA has one
    unspellable: re.Pattern[str] | None = None  # what the language has no words for

    @property
    def is_cpp(self) -> bool:
        return bool(self.qualifier)

    def can_spell(self, code: Part) -> bool:
        return not (self.unspellable and self.unspellable.search(str(code)))

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def define(self, text: str | Part, kind: str = "") -> None:
        if isinstance(text, Part) or all(part.pieces != (text,) for part in self.definitions):
            self.definitions.append(Part(text, simpler="", kind=kind))


@dataclass(frozen=True)
class Scope:
    """Every function has the variables `h` and `x`; a kernel also has those of kernels.py."""
    unit: Unit
    in_kernel: bool
    arrays: tuple[Array, ...] = ()
    counters: tuple[Counter, ...] = ()
    depth: int = 0
    may_wait: bool = False  # the whole group gets here
    may_return: bool = False
    jumps: tuple[str, ...] = ()  # those that the innermost loop allows
    values: tuple[Callable[[Scope], Part], ...] = ()  # as in Hooks, but for this scope alone

    @property
    def random(self) -> random.Random:
        return self.unit.random

    @property
    def hooks(self) -> Hooks:
        return self.unit.hooks

    def pick(self, *choices: Choice) -> Choice:
        return self.random.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def sometimes(self, probability: float, choices: list[Choice]) -> Choice | None:
        return self.pick(*choices) if choices and self.chance(probability) else None

    def nested(self, **changes: Any) -> Scope:
        return replace(self, depth=self.depth + 1, **changes)


def fixed(count: int) -> Size:
    return Size(str(count), count, count)
