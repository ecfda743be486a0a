"""Hazards of pointers, jumps, arithmetic and calls."""
from dataclasses import replace

from builds import State
from declarations import UINT, declared
from expressions import condition, expression, index, stored
from idioms import flat_array, over
from parts import Part, fill
from scopes import MAX_N, Array, Counter, Element, Scope, fixed
from statements import block, define_and_call, digest, plan_helper, statement


def with_array(scope: Scope, element: Element, *counts: int) -> tuple[Array, Part]:
    """A new array, and its declaration."""
    array = Array(scope.unit.name("a"), element, (fixed(scope.pick(*counts)),))
    return array, declared(scope, array)


def bound(scope: Scope, array: Array) -> str:
    """A trip count within `array`, often known only at run time."""
    size = array.sizes[0]
    argument = ["n"] * 3 if scope.in_kernel and size.least >= MAX_N else []
    return scope.pick(size.text, f"(int)(x % ({size.text} + 1))", *argument)


def outliving_pointer(scope: Scope) -> None:
    kind = "outliving-pointer"

    def late_target(at: Scope) -> Part:
        """The target is declared amid the uses of another array, and read after the last of them."""
        p = at.unit.name("kept")
        target = fill(at.pick(f"uint {p}_to[2] = {{$, x}};\n{p} = {p}_to + (h & 1);\n",
                              f"uint {p}_to = $;\n{p} = &{p}_to;\n",
                              f"uint {p}_to = $, {p}_or[2] = {{h, x}};\n{p} = x & 8 ? &{p}_to : {p}_or;\n"),
                      expression(at, 1), simpler="", kind=kind)
        return fill(f"{{\nuint *{p} = &x;\n$h = h * 3 + *{p};\n}}\n",
                    block(at.nested(), at.pick(1, 2), arrays=1, among=target))

    def set_in_block(at: Scope) -> Part | None:
        if not (array := flat_array(at)):
            return None
        p = at.unit.name("kept")
        setting = over(array, f"{p} = &@a[$];", index(at, array.sizes[0]))
        return Part(over(array, f"{{\n@t *{p} = @a;\nif ($) {{\n$}}\n$h += (uint)*{p};\n*{p} = $;\n}}",
                         condition(at)[0], block(at.nested(may_wait=False), 1, among=setting),
                         statement(at.nested()), stored(array, expression(at, 1))), kind=kind)

    scope.hooks.statements += [late_target, late_target, set_in_block]


def null_pointer(scope: Scope) -> None:
    def search(at: Scope) -> Part | None:
        if not (array := flat_array(at)):
            return None
        setting = at.pick(f"for (int at = 0; at < {bound(at, array)}; at++)\n"
                          "if (((uint)@a[at] ^ x) % 5 == 0)\nfound = &@a[at];",
                          "if (x & 2)\nfound = @a + (h >> 4) % @n;", "found = x & 4 ? @a : found;")
        test = at.pick("found == @a ? 1 : 2", "found != &@a[0]", "found ? (uint)*found : 7", "!found",
                       "found == 0 ? 9 : (uint)(found - @a)", "found == @a + @n - 1")
        return over(array, f"{{\n@t *found = $;\n{setting}\nh = h * 3 + ({test});\n}}",
                    Part(at.pick("0", "0", f"({array.element.type} *)0"), simpler=array.name, kind="null-pointer"))

    scope.hooks.statements.append(search)


def wrapping_ring(scope: Scope) -> None:
    def ring(at: Scope) -> Part:
        array, declaration = with_array(at, UINT, 3, 3, 4, 5, 6, 7)
        trips = at.pick(*["count % 32", "n * 5"] * 2 * at.in_kernel, "(int)(x & 15) + 6", "20")
        start = Part(at.pick(*["0u - n - 2", "u[1] | 0xFFFFFFF8u"] * at.in_kernel, "0xFFFFFFFAu", "x | 0xFFFFFFF8u"),
                     simpler="0", kind="wrapping-ring")
        wraps = at.pick("t + start", "t + start", "start + t + 1", "(uchar)(t + start)", "t - (start & 3)")
        plain = "".join(f" + @a[(t + {step}) % @n]" for step in range(1, at.pick(1, 2, 3)))
        return over(array, f"{{\n$const uint start = $;\n"
                           f"for ({at.pick('int', 'int', 'uint')} t = 0; t < {trips}; t++) {{\n"
                           f"@a[t % @n] += x * t + $;\nh = h * 31{plain} + @a[({wraps}) % @n];\n}}\n$}}",
                    declaration, start, expression(at, 1), digest(array))

    scope.hooks.statements.append(ring)


def backward_goto(scope: Scope) -> None:
    def rounds(at: Scope) -> Part:
        """What a loop leaves in its counter is read above the loop."""
        label, array, inner = at.unit.name("again"), flat_array(at), at.nested()
        p, step = f"{label}_at", at.pick("++", " += 2")
        bodies = [block(inner, 1, arrays=at.pick(0, 1))]
        if at.in_kernel:
            bodies += [Part(f"for ({p} = 0; {p} < count; {p}{step})\nh = h * 3 + (stream[{p}] ^ x);\n")] * 2
        if array:
            bodies.append(over(array, f"for ({p} = 0; {p} < {bound(at, array)}; {p}{step})\n"
                                      f"h = h * 3 + (uint)@a[{p}];"))
        back = Part(f"if (--{label}_left)\ngoto {label};\n", simpler="", kind="backward-goto")
        return fill(f"{{\nint {p} = 9, {label}_left = 2;\n{label}:\nh += {p};\n$$}}\n", at.pick(*bodies), back)

    def as_loop(at: Scope) -> Part | None:
        if not (array := flat_array(at)) or array.sizes[0].most > 12 or at.counters:
            return None
        label = at.unit.name("next")
        counter = Counter(f"{label}_at", array.sizes[0])
        back = Part(f"if (++{counter.text} < {counter.below.text})\ngoto {label};\n", simpler="", kind="backward-goto")
        return fill(f"{{\nint {counter.text} = 0;\n{label}:;\n$$}}\n", block(at.nested(counters=(counter,)), 1), back)

    scope.hooks.statements += [rounds, rounds, as_loop]


def werror(scope: Scope) -> None:
    def quiet_until_unrolled(at: Scope) -> Part:
        """Each draws a warning once its counter is a literal."""
        array, declaration = with_array(at, Element(at.pick("uchar", "uchar", "ushort", "uint")), 4, 5, 6, 8)
        code = at.pick(f"@a[at] = at * {at.pick(90, 30000)};", f"@a[at] = at * {at.pick(90, 30000)};",
                       "@a[at] += at ? x / at : 1;", "@a[at] ^= at > 0 ? @a[at - 1] : 0;", "h += @a[at] && at;",
                       "@a[at] += 2 ^ at;", "if (at + 1 < @n)\n@a[at + 1] += @a[at];",
                       "switch (at) {\ncase 1:\nh++;\nbreak;\ncase 2:\n@a[at] = x;\n}", "h += @a[at] == at * 100;")
        return over(array, f"{{\n$for (int at = 0; at < {bound(at, array)}; at++) {{\n{code}\n}}\n$}}",
                    declaration, digest(array))

    scope.unit.builds.werror = range(scope.pick(0, 0, 1), 1000)
    scope.hooks.statements.append(quiet_until_unrolled)


def overloads(scope: Scope, kind: str = "overloads") -> None:
    def overloaded(at: Scope) -> Part:
        helper, prefix = plan_helper(at), "__attribute__((overloadable)) "
        wide, exact = (replace(helper, parameters=f"{helper.parameters}, {tag} tag").definition(prefix)
                       for tag in ("long", "int"))
        # Without the `int` version, the call takes the other.
        second = (at.unit.builds.conditional("", exact, kind=kind) if at.chance(0.5)
                  else Part(exact, simpler="", kind=kind))
        calls = [replace(helper, arguments=Part(helper.arguments, tag)).call() for tag in (", 1", ", 1L")]
        return define_and_call(at, Part(*at.random.sample([wide, second], 2)),
                               calls[0] if at.chance(0.7) else fill("(x & 1 ? $ : $)", *calls, simpler=calls[0]))

    scope.hooks.statements.append(overloaded)


def fp_contract(scope: Scope) -> None:
    builds, name = scope.unit.builds, scope.unit.name("EXACT")
    states = [State(f"-D{name}=0", f"!{name}"), State(f"-D{name}=1", name)]
    is_known = scope.chance(0.4)
    switch = builds.add(*(reversed(states) if is_known else states))

    def pragma(state: str) -> Part:
        text = f"#pragma OPENCL FP_CONTRACT {state}\n"
        return Part(builds.conditional(*((text, "") if is_known else ("", text)), switch=switch),
                    simpler="", kind="fp-contract")

    def residue() -> Part:
        """Adds 0 unless the product is fused, and always 0 in the builds that leave that to the compiler."""
        return Part(f"{{\nconst float f = x >> 9;\nx += {name} & (f * f - f * f != 0);\n}}\n", simpler="")

    def in_block(at: Scope) -> Part:
        return fill("{\n$$}\n", pragma("OFF"), block(at.nested(), 1, arrays=at.pick(0, 1), among=residue()))

    def around_helper(at: Scope) -> Part:
        helper = plan_helper(at)
        exact = replace(helper, body=lambda: Part(residue(), "{\n", helper.body(), "}\n"))
        return define_and_call(at, Part(pragma("OFF"), exact.definition(), pragma("ON")), helper.call())

    if scope.chance(0.4):
        scope.hooks.openings.append(lambda at: pragma("OFF"))
    else:
        scope.hooks.statements += [in_block, around_helper, around_helper]
