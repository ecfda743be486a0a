"""What is in scope at a point of a kernel, and expressions over it.

Expressions are unsigned and have no side effects, and every index is in range by construction.
"""
from __future__ import annotations

import random
from dataclasses import dataclass, field, replace
from typing import TypeVar

from parts import Part, fill

Choice = TypeVar("Choice")
INPUT_WORDS = 1024
MAX_N = 4  # the largest value of the kernel argument `n`


@dataclass(frozen=True)
class Size:
    text: str
    least: int  # over all builds
    most: int


@dataclass(frozen=True)
class Element:
    type: str
    members: tuple[str, ...] = ("",)
    wraps: bool = True  # whether any arithmetic on it is defined


@dataclass(frozen=True)
class Array:
    name: str
    element: Element
    sizes: tuple[Size, ...]
    writable: bool = True
    private: bool = True


@dataclass(frozen=True)
class Counter:
    """A value in [0, below)."""
    text: str
    below: Size


@dataclass
class Unit:
    """What the functions of one source file share."""
    random: random.Random
    definitions: list[Part] = field(default_factory=list)
    tables: list[Array] = field(default_factory=list)
    names: int = 0

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def define(self, text: str) -> None:
        if all(str(part) != text for part in self.definitions):
            self.definitions.append(Part(text, simpler=""))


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

    @property
    def random(self) -> random.Random:
        return self.unit.random

    def pick(self, *choices: Choice) -> Choice:
        return self.random.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def nested(self, **changes: object) -> Scope:
        return replace(self, depth=self.depth + 1, **changes)


def fixed(count: int) -> Size:
    return Size(str(count), count, count)


def index(scope: Scope, size: Size, depth: int = 1) -> Part:
    n = size.text
    fitting = [counter.text for counter in scope.counters
               if counter.below == size or counter.below.most <= size.least]
    if fitting and scope.chance(0.75):
        i = scope.pick(*fitting, fitting[-1])
        text = scope.pick(i, i, i, i, f"{n} - 1 - {i}", f"({i} + {scope.pick(1, 2, 5)}) % {n}",
                          f"{i} / 2", f"{i} & 1", f"{i} > 0 ? {i} - 1 : 0")
        return Part(text, simpler="0")
    if scope.counters and scope.chance(0.4):
        return Part(f"({scope.pick(*scope.counters).text} * 3 + 1) % {n}", simpler="0")
    if scope.chance(0.5):
        return Part(scope.pick(str(scope.random.randrange(size.least)), f"{n} - 1"), simpler="0")
    mask = (1 << size.least.bit_length() - 1) - 1
    value = uniform(scope) if scope.chance(0.15) else expression(scope, depth - 1)
    return fill(scope.pick(f"$ % {n}", f"$ % {n}", f"$ & {mask}", f"min($ & 7u, (uint){n} - 1)",
                           f"($ & 4) ? 0 : {n} - 1"), value, simpler="0")


def whole_element(scope: Scope, array: Array, depth: int = 1) -> Part:
    first, *rest = (index(scope, size, depth) for size in array.sizes)
    spelling = scope.pick(*["$[$]"] * 12, "(*($ + ($)))", "AT($, $)")
    if spelling.startswith("AT"):
        scope.unit.define("#define AT(array, at) (array)[at]\n")
    return Part(fill(spelling, array.name, first), *(fill("[$]", at) for at in rest))


def element(scope: Scope, array: Array, depth: int = 1) -> Part:
    return Part(whole_element(scope, array, depth), scope.pick(*array.element.members))


def stored(array: Array, value: str | Part) -> Part:
    """Floats hold small whole numbers, so that every device gives the same bits."""
    return fill("(float)($ & 255)" if array.element.type == "float" else "$", value)


def uniform(scope: Scope) -> Part:
    """A value that is the same for the whole group."""
    literal = f"{scope.random.randrange(1, 300)}u"
    if not scope.in_kernel:
        return Part(literal)
    slot = scope.random.randrange(4)
    return Part(scope.pick(
        literal, "(uint)n", "(uint)group", f"u[{slot}]", f"u[group * 4 + {slot}]", "u[n]",
        f"seen[group * 4 + {slot}]", "(uint)get_local_size(0)"), simpler="1u")


def load(scope: Scope) -> Part:
    at = scope.pick(*(counter.text for counter in scope.counters), str(scope.random.randrange(8)))
    return Part(scope.pick(
        f"in[({at} * 37 + item) % {INPUT_WORDS}]", f"in[{at} + item]", f"u[{at}]",
        f"u[group * 4 + {at}]", f"u[get_global_id(0) / get_local_size(0) * 4 + {at}]",
        f"u[get_global_id(0) / 4 + {at}]", "(uint)(get_global_id(1) / get_local_size(1))",
        f"(n > {MAX_N} ? u[{INPUT_WORDS} + {at}] : 3u)", "out[item * 2 + 1]"), simpler="x")


def expression(scope: Scope, depth: int = 2) -> Part:
    roll = scope.random.random()
    readable = [*scope.arrays, *scope.unit.tables]
    if depth > 0 and roll < 0.45 and readable:
        array = scope.pick(*readable)
        exact = array.element == Element("uint")
        return fill("$" if exact else "(uint)$", element(scope, array, depth), simpler="x")
    if depth > 0 and roll < 0.65:
        template = scope.pick("($ + $)", "($ ^ $)", "($ * $)", "($ - $)", "($ >> ($ & 15))",
                              "rotate($, $)", "max($, $)", "(x & 2 ? $ : $)", "(uint)(($ & 1) && $)")
        return fill(template, expression(scope, depth - 1), expression(scope, depth - 1), simpler="x")
    if roll < 0.75 and scope.counters:
        i = scope.pick(*scope.counters).text
        return Part(scope.pick(f"(uint){i}", f"(uint)(2-{i})", f"(uint)sizeof({i})",
                               f"(uint)({i} - 2 < 0)", f"(uint)clz({i})"), simpler="x")
    if roll < 0.9 and scope.in_kernel:
        return load(scope) if scope.chance(0.7) else uniform(scope)
    return Part(scope.pick("x", "h", "(x >> 7)", "(h >> 11)"))


def condition(scope: Scope) -> tuple[Part, bool]:
    """A test, and whether it is surely the same for the whole group."""
    if scope.counters and scope.chance(0.35):
        return Part(scope.pick(*scope.counters).text, scope.pick(" & 1", " < 2", " == 1", " > 2")), False
    if scope.in_kernel and scope.chance(0.3):
        return fill(scope.pick("$ & 1", "$ % 3 != 0"), uniform(scope)), True
    return fill(scope.pick("$ & 16", "$ % 3 == 0", "$ > h"), expression(scope, 1)), False
