"""Hazards of the preprocessor."""
from dataclasses import replace

from builds import State
from declarations import SCALARS, UINT, filling_loops
from expressions import condition, element, expression, stored
from hazard_names import by_build, file_constant, size_macro, small, two_counts
from idioms import flat_array, over, streaming
from parts import Part, fill
from scopes import Array, Constant, Element, Scope, fixed
from statements import assignment, block, call, define_and_call, loop, plan_helper, statement


def plain_operand(scope: Scope) -> Part:
    """An operand for a hook's value, which must not lead back to the hook."""
    return Part(scope.pick("x", "h", *(f"(uint){counter.text}" for counter in scope.counters)))


def macro_constant(scope: Scope) -> str:
    name = scope.unit.name("GAIN")
    scope.unit.define(f"#define {name} {small(scope)}\n")
    return name


def redefinition(scope: Scope, name: str) -> str:
    return f"#undef {name}\n#define {name} {small(scope)}\n"


def keep_redefining(scope: Scope, name: str, kind: str) -> None:
    def redefine(at: Scope) -> Part:
        return Part(redefinition(at, name), simpler="", kind=kind)

    scope.hooks.after_helpers.append(redefine)
    if scope.chance(0.4):
        scope.hooks.rebindings.append(redefine)
    scope.hooks.statements += [call, call]


def redefined_macro(scope: Scope) -> None:
    if scope.chance(0.6):
        name = macro_constant(scope)
        scope.hooks.constants.append(Constant(name, may_size_arrays=True))
        return keep_redefining(scope, name, "redefined-macro")
    name, box, (count, later) = scope.unit.name("SPAN"), scope.unit.name("box"), two_counts(scope)
    item = scope.pick(*SCALARS)
    scope.unit.define(f"#define {name} {count}\ntypedef struct {{ {item.type} items[{name}]; }} {box};\n")
    scope.unit.define(f"#undef {name}\n#define {name} {later}\n", "redefined-macro")

    def declare(at: Scope) -> tuple[Part, Array]:
        variable = at.unit.name("a")
        array = Array(f"{variable}.items", item, (fixed(count),))
        text = Part(f"{box} {variable};\n", filling_loops(at, array), simpler="")
        if at.chance(0.5):
            return text, array
        return (Part(text, f"{box} {variable}_copy = {variable};\n", simpler=""),
                replace(array, name=f"{variable}_copy.items"))

    scope.hooks.arrays.append(declare)
    scope.hooks.values.append(lambda at: Part(f"(uint){name}"))


def nested_macro(scope: Scope) -> None:
    inner, outer, kind = macro_constant(scope), scope.unit.name("APPLY"), "nested-macro"
    scope.unit.define(scope.pick(
        f"#define {outer}(v) ((v) * {inner})\n",
        f"#define {outer}_BY(v, by) ((v) + (by) * x)\n#define {outer}(v) {outer}_BY(v, {inner})\n",
        f"#define {outer}_PICK(unused, v) (v)\n#define {outer}(v) {outer}_PICK(h, (v) << {inner})\n",
        f"#define {outer}_CAT(a, b) a##b\n#define {outer}(v) ((v) ^ {outer}_CAT(GA, {inner[2:]}))\n"))
    scope.hooks.values.append(lambda at: fill(f"{outer}($)", plain_operand(at), kind=kind))
    if scope.chance(0.3):
        # The argument is both a member and a variable.
        scope.unit.define(f"#define {outer}_TERM(c) (((uint2)(h, 3)).c * {outer}(c))\n")
        scope.hooks.values.append(lambda at: Part(f"{outer}_TERM(x)", kind=kind))
    keep_redefining(scope, inner, kind)


def empty_macro(scope: Scope) -> None:
    def define(at: Scope, parameters: str, code: str, empty_also: str = "", code_also: str = "") -> str:
        name = at.unit.name("OPTION")
        arms = [f"#define {name}{parameters}\n{empty_also}", f"#define {name}{parameters} {code}\n{code_also}"]
        by_build(at, "empty-macro")(*(arms if at.chance(0.8) else reversed(arms)))
        return name

    def prefix(at: Scope) -> Part:
        name = define(at, "(c)", at.pick("if (c)", "if (!(c))", "for (int again = !(c); again < 2; again++)"))
        governed = at.pick(loop, loop, assignment, streaming)(replace(at, may_wait=False, jumps=()))
        return fill(f"{name}($)\n$", condition(at)[0], governed or assignment(at))

    def effect(at: Scope) -> Part:
        if at.arrays and at.chance(0.5):
            array = at.pick(*at.arrays)
            code = at.pick("h = h * 3 + (uint)(v)", "(v) = h & 63" if array.writable else "x ^= (uint)(v)")
            return fill(f"{define(at, '(v)', code)}($);\n", element(at, array))
        codes = ["h ^= x >> 3", "x += h", *(f"if (x & 4) {jump}" for jump in at.jumps),
                 *(f"h += {counter.text}" for counter in at.counters)]
        return Part(define(at, "", at.pick(*codes)), ";\n")

    def declaration(at: Scope) -> Part:
        weight = at.unit.name("WEIGHT")
        name = define(at, "", "const uint weight = x | 1", f"#define {weight} 1u\n", f"#define {weight} weight\n")
        inner = at.nested(values=(*at.values, lambda _: Part(weight)))
        if array := flat_array(at):
            return over(array, f"for (int at = 0; at < @n; at++) {{\n{name};\n"
                               f"h = h * 31 + (uint)@a[at] * {weight};\n}}")
        return fill(f"{{\n{name};\n$h += {weight};\n}}\n", block(inner, 1))

    def qualifier(at: Scope) -> Part | None:
        if not (array := flat_array(at)):
            return None
        return over(array, f"{{\n{define(at, '', 'const')} @t *view = @a;\nuint sum = x;\n"
                           "for (int at = 0; at < @n; at++)\nsum = sum * 3 + (uint)view[@n - 1 - at];\nh += sum;\n}")

    def initialiser(at: Scope) -> tuple[Part, Array]:
        array = Array(at.unit.name("a"), UINT, (fixed(at.pick(4, 5, 8)),))
        name = define(at, "", at.pick(", 7", ", x, 2", "+ 1, h"))
        return fill(f"uint {array.name}[{array.sizes[0].text}] = {{x, $ {name}}};\n", expression(at, 1),
                    simpler=""), array

    roll = scope.random.random()
    if roll < 0.15:
        scope.hooks.arrays.append(initialiser)
    elif roll < 0.3:
        scope.hooks.constants.append(Constant(f"(2 {define(scope, '', scope.pick('+ 1', '* 2'))})", True))
    else:
        shapes = [prefix, prefix, effect, effect, declaration, qualifier]
        scope.hooks.statements += [call, *scope.random.sample(shapes, 2)]


def undefined_macro(scope: Scope) -> None:
    name, builds, kind = scope.unit.name("HOOK"), scope.unit.builds, "undefined-macro"
    if scope.chance(0.5):
        # The name is an ordinary one in the known build, and an option in another.
        switch = builds.add(State("", f"!defined({name})"), State(f"-D{name}=4", f"defined({name})"))
        default = scope.pick(f"enum {{ {name} = 2 }};\n", f"__constant int {name} = 3;\n", f"#define {name} 2\n")
        scope.unit.define(builds.conditional(default, "", kind=kind, switch=switch))
        scope.hooks.constants.append(Constant(name, may_size_arrays="__constant" not in default))
        scope.hooks.statements += [call, loop]
        return
    by_build(scope, kind)("", f"#define {name}(v) h = h * 7 + (uint)(v)\n")

    def use(at: Scope) -> Part:
        return fill(f"#ifdef {name}\n{name}($);\n#endif\n",
                    element(at, at.pick(*at.arrays)) if at.arrays else expression(at, 1), kind=kind)

    scope.hooks.statements += [use, use, loop, call]


def if_arms(scope: Scope) -> None:
    builds, kind = scope.unit.builds, "if-arms"

    def statements(at: Scope) -> Part:
        inner = at.nested()
        arms: list[str | Part] = [statement(inner) if at.chance(0.7) else fill("{\n$}\n", block(inner, 1))
                                  for _ in range(at.pick(2, 2, 2, 3))]
        if at.chance(0.5):
            arms[at.random.randrange(len(arms))] = ""
        return builds.conditional(*arms, kind=kind)

    def operand(at: Scope) -> Part:
        return fill("h = h * 31 +\n$;\n", builds.conditional(
            *(Part(expression(at), "\n") for _ in "ab"), kind=kind))

    def head(at: Scope) -> Part | None:
        """The arms hold only the start of a statement."""
        if not (array := flat_array(at)):
            return None
        n = array.sizes[0].text
        heads = at.random.sample([f"for (int at = 0; at < {n}; at++)\n", f"for (int at = {n} - 1; at > 0; at--)\n",
                                  f"for (int at = x & 1; at < {n}; at += 2)\n"], 2)
        return over(array, "${\nh = h * 5 + (uint)@a[at];\n@a[at] = $;\n}", builds.conditional(*heads, kind=kind),
                    stored(array, expression(at, 1)))

    scope.hooks.statements += [statements] * 4 + [operand, head, loop, call]


def if_around_helper(scope: Scope) -> None:
    builds, kind = scope.unit.builds, "if-around-helper"

    def versions(at: Scope) -> Part:
        helper = plan_helper(at)
        return define_and_call(at, builds.conditional(
            *(helper.definition() for _ in range(at.pick(2, 2, 2, 3))), kind=kind), helper.call())

    def optional(at: Scope) -> Part:
        helper, switch, is_known = plan_helper(at), builds.switch(), at.chance(0.7)

        def under_switch(text: Part) -> Part:
            return builds.conditional(*((text, "") if is_known else ("", text)), kind=kind, switch=switch)

        return under_switch(define_and_call(at, under_switch(helper.definition()), helper.call()))

    scope.hooks.statements += [versions, versions, optional]


def inactive_define(scope: Scope) -> None:
    builds, kind = scope.unit.builds, "inactive-define"

    def other_helper(at: Scope) -> Part:
        helper = plan_helper(at)
        other = replace(helper, name=f"{helper.name}_fast")
        return define_and_call(at, Part(helper.definition(), other.definition(), builds.conditional(
            "", f"#define {helper.name} {other.name}\n", kind=kind)), helper.call())

    roll = scope.random.random()
    if roll < 0.3:
        scope.hooks.statements.append(other_helper)
    elif roll < 0.6:
        item, text = scope.pick(
            (Element("float", wraps=False), "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#define float double\n"),
            (Element("ushort"), "#define ushort uint\n"), (Element("ushort"), "#define ushort uchar\n"))
        scope.unit.first_lines.append(builds.conditional("", text, kind=kind))
        scope.hooks.elements.append(item)
    elif roll < 0.7:
        by_build(scope, kind)("", f"#define {file_constant(scope)} {small(scope)}\n")
    elif roll < 0.8:
        size_macro(scope, by_build(scope, kind))
    else:
        name = macro_constant(scope)
        scope.hooks.constants.append(Constant(name, may_size_arrays=True))
        scope.pick(scope.hooks.rebindings, scope.hooks.after_helpers).append(
            lambda at: builds.conditional("", redefinition(at, name), kind=kind))
        scope.hooks.statements += [call, loop]


def line_number(scope: Scope) -> None:
    name = scope.unit.name("HERE")
    scope.unit.define(f"#define {name} (__LINE__ * 3u)\n")
    spelling = scope.pick("(uint)__LINE__", "(uint)__LINE__", name, "(uint)__COUNTER__")
    scope.hooks.values.append(lambda at: Part(spelling, kind="line-number"))


def function_name(scope: Scope) -> None:
    scope.hooks.values.append(lambda at: Part(
        at.pick("(uint)sizeof(__func__)", f"(uint)__func__[{at.pick(0, 1, 2)}]"), kind="function-name"))
    scope.hooks.statements.append(call)
