"""Statements, loops and helper functions. Any statement can be left out."""
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from declarations import choose_size, private_array
from expressions import condition, element, expression, hazard_value, stored
from idioms import IDIOMS
from parts import Part, fill
from scopes import MAX_N, Array, Counter, Helper, Scope, Size, fixed

MAX_DEPTH = 3
BOTH_JUMPS = ("break", "continue")


def assignment(scope: Scope) -> Part:
    arrays = [array for array in scope.arrays if array.writable]
    if arrays and scope.chance(0.6):
        array = scope.pick(*arrays)
        operator = scope.pick("=", "=", "+=", "^=", "*=") if array.element.wraps else "="
        return fill(f"$ {operator} $;\n", element(scope, array), stored(array, expression(scope)))
    return fill(scope.pick("h = h * 31 + $;\n", "h ^= $; // mix\n", "x += $;\n"), expression(scope))


def loop_shape(scope: Scope, i: str, size: Size) -> tuple[str, str, tuple[str, ...], bool]:
    """Text around a body in which `i` is below `size`, the jumps allowed, and if all trips agree."""
    n, kind = size.text, scope.pick("int", "int", "int", "uint", "uchar", "ulong", "short")
    shapes = [(f"for ({kind} {i} = 0; {i} < {n}; {i}++) {{\n", "}\n", BOTH_JUMPS, True)] * 5 + [
        (f"for (int {i} = {n} - 1; {i} >= 0; --{i}) {{\n", "}\n", BOTH_JUMPS, True),
        (f"for (uint {i} = {n}; {i}-- > 0;) {{\n", "}\n", BOTH_JUMPS, True),
        (f"for ({kind} {i} = 0; {i} != {n}; {i} += 1) {{\n", "}\n", BOTH_JUMPS, True),
        (f"for ({kind} {i} = 1; {i} <= {n} - 1; {i} {scope.pick('+= 2', '*= 2')}) {{\n", "}\n", BOTH_JUMPS, True),
        (f"for (int {i} = 0, far = {n} - 1; {i} < far; {i}++, far--) {{\nh += far;\n", "}\n", BOTH_JUMPS, True),
        (f"#pragma unroll\nfor (int {i} = 0; {i} < {n}; {i}++) {{\n", "}\n", BOTH_JUMPS, True),
        (f"{{\n{kind} {i};\nfor ({i} = 0; {i} < {n}; {i}++) {{\n", f"}}\nh += {i};\n}}\n", BOTH_JUMPS, True),
        (f"{{\n{kind} {i} = 0;\nwhile ({i} < {n}) {{\n", f"{i}++;\n}}\nh += {i};\n}}\n", ("break",), True),
        (f"{{\nint {i} = 0;\ndo {{\n", f"}} while (++{i} < {n});\n}}\n", BOTH_JUMPS, True),
        (f"EACH({i}, {n}) {{\n", "}\n", BOTH_JUMPS, True),
        (f"for (int {i} = 0, end = x % ({n} + 1); {i} < end; {i}++) {{\n", "}\n", BOTH_JUMPS, False),
        (f"for (int {i} = h % {n}; {i} < {n}; {i}++) {{\n", "}\n", BOTH_JUMPS, False),
        (f"for (int {i} = 0; {i} < {n} && (h & 7); {i}++) {{\n", "}\n", BOTH_JUMPS, False),
        (f"{{\nconst int mid = x & 63;\nfor (int y = mid - 1; y < mid + {n} - 1; y++) {{\n"
         f"const int {i} = y - mid + 1;\n", "}\n}\n", BOTH_JUMPS, False)]
    if scope.in_kernel and size.least >= MAX_N:
        bound = scope.pick("n", f"n + {size.least - MAX_N}")
        shapes += [(f"for (int {i} = 0; {i} < {bound}; {i}++) {{\n", "}\n", BOTH_JUMPS, True)] * 4
        shapes += [(f"for (int {i} = {bound} - 1; {i} >= 0; {i}--) {{\n", "}\n", BOTH_JUMPS, True),
                   (f"{{\nint {i} = 1;\nfor (; {i} <= {bound} - 1; {i}++) {{\n", f"}}\nh += {i};\n}}\n",
                    BOTH_JUMPS, True)]
    for constant in scope.hooks.constants:
        shapes += [(f"for (int {i} = 0; {i} < {n}; {i} += {constant.text}) {{\n", "}\n", BOTH_JUMPS, False)] * 6
    for outer in scope.counters:
        if outer.below == size:
            shapes += [(f"for (int {i} = 0; {i} < {outer.text}; {i}++) {{\n", "}\n", BOTH_JUMPS, False),
                       (f"for (int {i} = {outer.text} + 1; {i} < {n}; {i}++) {{\n", "}\n", BOTH_JUMPS, False)] * 2
    return scope.pick(*shapes)


def loop(scope: Scope) -> Part:
    size = scope.pick(*scope.pick(*scope.arrays).sizes) if scope.arrays else choose_size(scope)
    trips = 1
    for counter in scope.counters:
        trips *= counter.below.most
    if trips * size.most > 70:
        size = fixed(2)
    i = "ijkl"[len(scope.counters)] + "i"
    opening, closing, jumps, in_step = loop_shape(scope, i, size)
    if scope.in_kernel and scope.chance(0.15):
        size, jumps, in_step = fixed(MAX_N), BOTH_JUMPS, True
        opening, closing = f"for (int {i} = 0; {i} < n; {i}++) {{\n", "}\n"
    if opening.startswith("EACH"):
        scope.unit.define("#define EACH(i, n) for (int i = 0; i < (n); i++)\n")
    may_wait = scope.may_wait and in_step and scope.chance(0.5)
    inner = scope.nested(counters=(*scope.counters, Counter(i, size)), may_wait=may_wait,
                         jumps=() if may_wait else jumps)
    return Part(opening, block(inner, scope.random.randint(1, 2)), closing)


def branch(scope: Scope) -> Part:
    test, is_uniform = condition(scope)
    inner = scope.nested(may_wait=scope.may_wait and is_uniform)
    roll = scope.random.random()
    if roll < 0.15:
        inner = replace(inner, may_wait=False)
        return fill("switch ($ & 3) {\ncase 0: {\n$}\ncase 1: {\n$}\nbreak;\ndefault:\n$}\n",
                    expression(scope, 1), block(inner, 1), block(inner, 1), assignment(inner))
    if roll < 0.3:
        return fill("if ($)\n$else\n$", test, assignment(inner), assignment(inner))
    otherwise = fill(" else {\n$}", block(inner, 1), simpler="") if roll < 0.6 else ""
    return fill("if ($) {\n$}$\n", test, block(inner, scope.random.randint(1, 2)), otherwise)


def jump(scope: Scope) -> Part | None:
    leaving = "{\nout[item * 2] = h;\nreturn;\n}" if scope.in_kernel else "return h;"
    ways = [f"{word};" for word in scope.jumps] * 2 + [leaving] * scope.may_return
    return fill("if ($) $\n", condition(scope)[0], scope.pick(*ways)) if ways else None


def opening(scope: Scope) -> Part:
    """What comes first in a function."""
    make = scope.sometimes(0.5, scope.hooks.openings)
    return make(scope) if make else Part()


def plan_helper(scope: Scope, inviting: bool = True) -> Helper:
    """A helper that takes arrays of `scope`, which may overlap.

    An inviting one takes a private array if there is one, and loops over it, so that it is inlined.
    """
    def passable(arrays: Iterable[Array]) -> list[Array]:
        return [array for array in arrays if len(array.sizes) == 1 and array.element.stable]

    flat = (inviting and passable(scope.arrays)) or passable((*scope.arrays, *scope.unit.tables))
    parameters, arguments, arrays = ["uint x"], [expression(scope, 1)], []
    for name in ("p", "q")[:scope.pick(int(inviting), 1, 1, 1, 2) if flat else 0]:
        array = scope.pick(*flat)
        size, argument = array.sizes[0], array.name
        if size.least > 2 and scope.chance(0.3):
            size, argument = fixed(size.least - 1), scope.pick(f"{argument} + 1", f"&{argument}[1]")
        qualifier = "" if array.writable else "const " if array.private else "__constant "
        parameters.append(f"{qualifier}{array.element.type} *{name}{name}")
        arguments.append(f", {argument}")
        if scope.chance(0.3) or size.local:
            parameters.append(f"int {name}_length")
            arguments.append(f", {size.text}")
            size = replace(size, text=f"{name}_length", local=True)
        arrays.append(Array(name + name, array.element, (size,), array.writable, array.private, is_alias=True))
    inner = Scope(scope.unit, False, tuple(arrays), depth=max(1, scope.depth + 1), may_return=True)

    def body() -> Part:
        code = block(inner, scope.random.randint(1, 2), arrays=int(not arrays or scope.chance(0.3)))
        folded = digest(arrays[0], hazard_value(inner)) if inviting and arrays else ""
        return Part("uint h = 1;\n", code, folded, "return h;\n")

    return Helper(scope.unit.name("helper"), ", ".join(parameters), Part(*arguments), partial(opening, inner), body,
                  scope.unit.qualifier)


def define_and_call(scope: Scope, definition: Part, use: Part) -> Part:
    scope.unit.define(definition)
    if make := scope.sometimes(0.7, scope.hooks.after_helpers):
        scope.unit.define(make(scope))
    return fill(scope.pick("h += $;\n", "h += $;\n", "$;\n", "if ((x & 1) && ($ & 2))\nh++;\n",
                           "x = h & 4 ? $ : x;\n"), use)


def call(scope: Scope, inviting: bool = True) -> Part | None:
    if not scope.in_kernel and scope.chance(0.7):
        return None
    helper = plan_helper(scope, inviting)
    return define_and_call(scope, helper.definition(scope.pick("", "static inline ")), helper.call())


def hazard(scope: Scope) -> Part | None:
    if scope.hooks.budget <= 0 or scope.depth >= MAX_DEPTH:
        return None
    scope.hooks.budget -= 1
    made = scope.pick(*scope.hooks.statements)(scope)
    scope.hooks.budget += made is None
    return made


def statement(scope: Scope) -> Part:
    makers = [assignment] * (1 + 2 * scope.depth) + [jump] * (2 if scope.jumps else 1)
    if scope.depth < MAX_DEPTH:
        makers += [loop] * (5 - 2 * scope.depth) + [branch, partial(call, inviting=False)]
    if len(scope.counters) < 2:
        makers += [scope.pick(*IDIOMS) for _ in range(5 - min(scope.depth, 2) * 2)]
    if scope.hooks.statements:
        makers += [hazard] * 6
    while not (made := scope.pick(*makers)(scope)) or not scope.unit.can_spell(made):
        pass
    return Part(made, simpler="")


def digest(array: Array, salt: Part | None = None) -> Part:
    """Folds every element into `h`, so that no wrong store goes unseen."""
    heads = "".join(f"for (int {i} = 0; {i} < {size.text}; {i}++)\n" for i, size in zip("ij", array.sizes))
    target = array.name + "".join(f"[{i}]" for i, _ in zip("ij", array.sizes))
    total = " + 3 * ".join(f"(uint){target}{member}" for member in array.element.members)
    return Part(f"{heads}h = h * 31 + {total}", Part(" + ", salt, simpler="") if salt else "", ";\n", simpler="")


def block(scope: Scope, statements: int, arrays: int | None = None, among: Part | None = None) -> Part:
    """Code for a pair of braces of its own. `among` goes somewhere between the statements."""
    parts, declared = [], []
    for _ in range(int(scope.chance(0.07)) if arrays is None else arrays):
        part, array = private_array(scope)
        scope = replace(scope, arrays=(*scope.arrays, array))
        parts.append(part)
        declared.append(array)
    parts += [statement(scope) for _ in range(statements)]
    if among:
        parts.insert(scope.random.randint(len(declared), len(parts)), among)
    for rebind in scope.hooks.rebindings:
        if scope.chance(0.7 if scope.depth == 0 else 0.3):
            parts.insert(scope.random.randrange(len(parts)), rebind(scope))
    return Part(*parts, *(digest(array) for array in declared if array.writable))
