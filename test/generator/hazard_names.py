"""Hazards of names: those that hide others, and typedefs and enumerators that differ between builds."""
from collections.abc import Callable
from dataclasses import replace

from declarations import SCALARS, brackets, declared, filling_loops, initialised, measured
from expressions import expression
from idioms import streaming
from parts import Part, fill
from scopes import Array, Constant, Element, Scope, Size, fixed
from statements import block, call, define_and_call, digest, loop, plan_helper

UNSIGNED = ("uchar", "ushort", "uint", "ulong")
Choose = Callable[[str, str], None]  # defines one text for the known build or includer, and one for the other


def small(scope: Scope) -> int:
    """A value for a Constant."""
    return scope.random.randint(2, 4)


def file_constant(scope: Scope) -> str:
    name = scope.unit.name(scope.pick("stride", "bias", "gap"))
    scope.unit.define(f"__constant int {name} = {small(scope)};\n")
    scope.hooks.constants.append(Constant(name, may_size_arrays=False))
    return name


def local_constant(scope: Scope, name: str) -> str:
    return scope.pick(*[f"const int {name} = {small(scope)};\n"] * 3, f"int {name} = {small(scope)};\n",
                      f"const int {name} = 2 + (x & 1);\n", f"enum {{ {name} = {small(scope)} }};\n")


def file_type(scope: Scope) -> str:
    """A typedef for which any unsigned type is safe anywhere."""
    name = scope.unit.name("word")
    scope.unit.define(f"typedef {scope.pick(*UNSIGNED)} {name};\n")
    scope.hooks.elements.append(Element(name, stable=False))
    scope.hooks.values.append(lambda at: Part(at.pick(f"(uint)({name})x", f"(uint)sizeof({name})")))
    return name


def shadowed_constant(scope: Scope) -> None:
    name = file_constant(scope)
    scope.hooks.rebindings.append(lambda at: Part(local_constant(at, name), simpler="", kind="shadowed-constant"))
    scope.hooks.statements += [call, streaming]


def shadowed_enumerator(scope: Scope) -> None:
    name = scope.unit.name("WIDTH")
    scope.unit.define(f"enum {{ {name} = {small(scope)} }};\n")
    scope.hooks.constants.append(Constant(name, may_size_arrays=True))
    scope.hooks.values.append(lambda at: Part(f"(uint)sizeof(uchar[{name}])"))
    scope.hooks.rebindings.append(
        lambda at: Part(f"enum {{ {name} = {small(at)} }};\n", simpler="", kind="shadowed-enumerator"))
    scope.hooks.statements += [call, call, streaming]


def shadowed_typedef(scope: Scope) -> None:
    name = file_type(scope)

    def hiding(element: str) -> Part:
        return Part(f"typedef {element} {name};\n", simpler="", kind="shadowed-typedef")

    def stream(at: Scope) -> Part | None:
        if not (reading := streaming(at, "source")):
            return None
        return fill(f"{{\n$__global const {name} *source = stream;\n$}}\n", hiding("uint"), reading)

    def value_of_a_store(at: Scope) -> Part | None:
        arrays = [array for array in at.arrays
                  if array.element.type == name and array.writable and not array.sizes[1:]]
        if not arrays:
            return None
        array = at.pick(*arrays)
        return fill(f"{{\n$h += ({array.name}[x % {array.sizes[0].text}] {at.pick('=', '+=')} x * 77u + $);\n}}\n",
                    hiding(at.pick(*UNSIGNED)), expression(replace(at, arrays=()), 1))

    scope.hooks.rebindings.append(lambda at: hiding(at.pick(*UNSIGNED)))
    scope.hooks.statements += [call, stream, value_of_a_store]


def shadowed_variable(scope: Scope) -> None:
    def hide(declaration: str | Part, code: Part) -> Part:
        return Part("{\n", Part(declaration, simpler="", kind="shadowed-variable"), code, "}\n")

    def scalar(at: Scope) -> Part:
        return fill("{\nconst uint kept = $;\n$}\n", expression(at, 1),
                    hide("uint x = kept;\n", block(at.nested(), 2)))

    def counter(at: Scope) -> Part | None:
        if not at.counters:
            return loop(at)
        hidden = at.pick(*at.counters)
        value = at.pick(f"x % {hidden.below.least}", str(hidden.below.least - 1))
        return hide(f"const int {hidden.text} = {value};\n", block(at.nested(), 1))

    def array(at: Scope) -> Part | None:
        # The namesake has the same shape, so the code is safe with either.
        arrays = [each for each in at.arrays if each.name.isidentifier()
                  and all(size.least == size.most and not size.local for size in each.sizes)]
        if not arrays:
            return None
        hidden = at.pick(*arrays)
        without = at.nested(arrays=tuple(each for each in at.arrays if each != hidden))
        if at.chance(0.35):
            name = at.pick(hidden.name, f"{hidden.name}_{at.pick(0, 1)}")
            inner = without if name == hidden.name else at.nested()
            return hide(f"const uint {name} = x ^ h;\n", Part(block(inner, 1), f"h += {name};\n"))
        twin = replace(hidden, writable=True, private=True)
        return hide(declared(without, twin), Part(block(replace(without, arrays=(*without.arrays, twin)), 1),
                                                  digest(twin)))

    def own_address(at: Scope) -> Part:
        helper, name = plan_helper(at), at.unit.name("v")
        taking = replace(helper, parameters=f"{helper.parameters}, uint *seen_by_caller",
                         arguments=Part(helper.arguments, f", &{name}"),
                         body=lambda: Part("*seen_by_caller = x;\n", helper.body()))
        at.unit.define(taking.definition())
        inner = fill(f"{{\nuint {name} = $;\nh ^= {name};\n}}\n", taking.call(), simpler="", kind="shadowed-variable")
        return fill(f"{{\nuint {name} = 5;\n$h += {name};\n}}\n", inner)

    def in_helper(at: Scope) -> Part | None:
        """The helper's own variable has the name of one of its caller's."""
        names = [each.name for each in at.arrays if each.name.isidentifier() and each.name not in ("pp", "qq")]
        if not (names := names + ["item"] * at.in_kernel):
            return None
        helper, name = plan_helper(at), at.pick(*names)
        own = Part(f"uint {name} = x * 3;\nx += {name} >> 5;\n", simpler="", kind="shadowed-variable")
        hiding = replace(helper, body=lambda: Part(own, helper.body()))
        return define_and_call(at, hiding.definition(), hiding.call())

    scope.hooks.statements += [scalar, counter, array, array, own_address, in_helper]


def inactive_declaration(scope: Scope) -> None:
    is_type = scope.chance(0.25)
    name = file_type(scope) if is_type else file_constant(scope)

    def inactive(at: Scope) -> Part:
        text = f"typedef {at.pick(*UNSIGNED)} {name};\n" if is_type else local_constant(at, name)
        return at.unit.builds.conditional("", text, kind="inactive-declaration")

    def variable(at: Scope) -> Part:
        hidden = at.pick("x", *(counter.text for counter in at.counters))
        text = "uint x = h * 5 + 1;\n" if hidden == "x" else f"const int {hidden} = 0;\n"
        return Part("{\n", at.unit.builds.conditional("", text, kind="inactive-declaration"),
                    block(at.nested(), 1), "}\n")

    scope.hooks.rebindings.append(inactive)
    scope.hooks.statements += [call, call, loop, variable]


def two_counts(scope: Scope) -> tuple[int, int]:
    first, second = scope.random.sample((2, 3, 4, 5, 6, 8, 9, 12), 2)
    return first, second


def element_typedef(scope: Scope, choose: Choose) -> None:
    name = scope.unit.name("item_t")
    choose(*(f"typedef {element} {name};\n" for element in scope.random.sample(UNSIGNED, 2)))
    if scope.chance(0.3):
        scope.unit.define(f"typedef {name} {name}_alias;\n")
        name += "_alias"
    scope.hooks.elements.append(Element(name))


def array_typedef(scope: Scope, choose: Choose) -> None:
    name, element, counts = scope.unit.name("state"), scope.pick(*SCALARS), two_counts(scope)
    member = scope.pick("", "", "", ".items")
    # A count from a function ties no loop to the typedef, as one from a kernel's argument would not.
    counted = scope.chance(0.4)
    choose(*((f"typedef struct {{ {element.type} items[{count}]; uint spare; }} {name};\n" if member
              else f"typedef {element.type} {name}[{count}];\n")
             + f"{scope.unit.qualifier}int {name}_count(void) {{ return {count}; }}\n" * counted for count in counts))

    def declare(at: Scope) -> tuple[Part, Array]:
        variable = at.unit.name("a")
        size = measured(variable + member, min(counts), max(counts))
        if counted:
            size = replace(size, text=f"{name}_count()", local=False)
        elif not member and at.chance(0.5):
            size = replace(size, text=f"(int)(sizeof({name}) / sizeof({element.type}))", local=False)
        array = Array(variable + member, element, (size,))
        if member:
            return Part(f"{name} {variable};\n", filling_loops(at, array), simpler=""), array
        if not size.local and at.chance(0.2):
            array = replace(array, sizes=(fixed(2), size))
        return initialised(at, array, f"{name} {variable}{brackets(array.sizes[:-1])}"), array

    scope.hooks.arrays.append(declare)


def size_enumerator(scope: Scope, choose: Choose) -> None:
    name, counts = scope.unit.name("COUNT"), two_counts(scope)
    spelling = scope.pick("enum {{ {0} = {1} }};\n", "enum {{ {0}_LAST = {1} - 1, {0} }};\n",
                          "typedef enum {{ {0}_FIRST, {0} = {1} }} {0}_type;\n")
    choose(*(spelling.format(name, count) for count in counts))
    scope.hooks.sizes.append(Size(name, min(counts), max(counts)))


def step_enumerator(scope: Scope, choose: Choose) -> None:
    name = scope.unit.name("STEP")
    choose(*(f"enum {{ {name} = {value} }};\n" for value in scope.random.sample((2, 3, 4), 2)))
    scope.hooks.constants.append(Constant(name, may_size_arrays=True))


def size_macro(scope: Scope, choose: Choose) -> None:
    name, counts = scope.unit.name("SIZE"), two_counts(scope)
    choose(*(f"#define {name} {count}\n" for count in counts))
    scope.hooks.sizes.append(Size(name, min(counts), max(counts)))


def plainly(scope: Scope, kind: str) -> Choose:
    return lambda first, _: scope.unit.define(first, kind)


def by_build(scope: Scope, kind: str) -> Choose:
    return lambda first, second: scope.unit.define(scope.unit.builds.conditional(first, second, kind=kind))


def typedef(scope: Scope) -> None:
    scope.pick(element_typedef, array_typedef, array_typedef)(scope, plainly(scope, "typedef"))


def conditional_typedef(scope: Scope) -> None:
    scope.pick(element_typedef, array_typedef, array_typedef)(scope, by_build(scope, "conditional-typedef"))


def enum(scope: Scope) -> None:
    scope.pick(size_enumerator, step_enumerator)(scope, plainly(scope, "enum"))


def conditional_enum(scope: Scope) -> None:
    scope.pick(size_enumerator, step_enumerator)(scope, by_build(scope, "conditional-enum"))


def shared_header(scope: Scope) -> None:
    def by_includer(first: str, second: str) -> None:
        scope.unit.preludes += [Part(first), Part(second, simpler=first, kind="shared-header")]

    def own_array(at: Scope) -> Part:
        helper = plan_helper(replace(at, arrays=()))
        return define_and_call(at, helper.definition(), helper.call())

    scope.pick(element_typedef, array_typedef, array_typedef, size_enumerator, size_macro)(scope, by_includer)
    scope.hooks.statements += [call, own_array, own_array]
