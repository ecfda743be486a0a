"""Expressions over what is in scope.

They are unsigned and have no side effects, and every index is in range by construction.
"""
from parts import Part, fill
from scopes import INPUT_WORDS, MAX_N, Array, Constant, Element, Scope, Size


def index(scope: Scope, size: Size, depth: int = 1) -> Part:
    n = size.text
    fitting = [counter.text for counter in scope.counters
               if counter.below == size or counter.below.most <= size.least]
    if constant := scope.sometimes(0.12, scope.hooks.constants):
        return Part(f"({scope.pick(*fitting, '1')} {scope.pick('+', '*')} {constant.text}) % {n}", simpler="0")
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
    spelling = scope.pick(*["$[$]"] * 12, "(*($ + ($)))" if array.decays else "$[$]", "AT($, $)")
    if spelling.startswith("AT"):
        scope.unit.define("#define AT(array, at) (array)[at]\n")
    return Part(fill(spelling, array.name, first), *(fill("[$]", at) for at in rest))


def element(scope: Scope, array: Array, depth: int = 1) -> Part:
    return Part(whole_element(scope, array, depth), scope.pick(*array.element.members))


def stored(array: Array, value: str | Part) -> Part:
    """Floats hold small whole numbers, so that every device gives the same bits."""
    if array.element.type == "float":
        return fill("(float)($ & 255)", value)
    # A constant that does not fit its element draws a warning, and with `x` the value is no constant.
    return fill("$" if array.element.type == "uint" else "($ + x)", value)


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


def hazard_value(scope: Scope) -> Part | None:
    if not (offered := [*scope.hooks.values, *scope.values, *scope.hooks.constants]):
        return None
    chosen = scope.pick(*offered)
    if isinstance(chosen, Constant):
        return fill(scope.pick("(x * $)", "(uint)$"), chosen.text, simpler="x")
    return Part(chosen(scope), simpler="x")


def expression(scope: Scope, depth: int = 2) -> Part:
    if scope.chance(0.25) and (value := hazard_value(scope)):
        return value
    roll = scope.random.random()
    readable = [*scope.arrays, *scope.unit.tables]
    if depth > 0 and roll < 0.45 and readable:
        array = scope.pick(*readable)
        exact = array.element == Element("uint")
        return fill("$" if exact else "(uint)$", element(scope, array, depth), simpler="x")
    if depth > 0 and roll < 0.65:
        template = scope.pick("($ + $)", "($ ^ $)", "($ * $)", "($ - $)", "($ >> ($ & 15))",
                              "rotate($, $)", "max($, $)", "(x & 2 ? $ : $)", "(uint)(($ & 1) && $ > h / 4)")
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
    return fill(scope.pick("$ & 16", "$ % 3 == 0", "$ > h / 2"), expression(scope, 1)), False
