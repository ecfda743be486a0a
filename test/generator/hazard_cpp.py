"""Hazards of C++: other ways to name, walk and copy an array, and expressions that C does not have."""
from collections.abc import Callable
from dataclasses import replace

from declarations import UINT, literals
from expressions import condition, expression, index, stored
from hazard_code import overloads, with_array
from hazard_names import UNSIGNED, small, two_counts
from idioms import flat_array, over
from parts import Part, fill
from scopes import Array, Constant, Element, Scope, Size, fixed
from statements import BOTH_JUMPS, block, call, define_and_call, digest, loop, plan_helper

Use = Callable[[Scope, Array], Part]


def offer(scope: Scope, kind: str, *uses: Use, least: int = 2, takes_aliases: bool = True) -> None:
    """Makes a statement, in braces, of each use of an unsigned array. Some declare the array too."""
    def statement_of(use: Use) -> Callable[[Scope], Part]:
        def statement(at: Scope) -> Part:
            array = flat_array(at, *UNSIGNED, "T", "Item", least=least)
            if array and (takes_aliases or not array.is_alias) and at.chance(0.6):
                return fill("{\n$}\n", use(at.nested(), array), kind=kind)
            element = Element(at.pick(*UNSIGNED))
            array, declaration = with_array(at, element, 4, 5, 6, 8, 12, 24)
            inner = at.nested(arrays=(*at.arrays, array))
            return fill("{\n$$$}\n", declaration, Part(use(inner, array), simpler="", kind=kind), digest(array))
        return statement

    scope.hooks.statements += map(statement_of, uses)


def written(scope: Scope, array: Array, template: str, *values: object) -> Part:
    """As `over`. Also, each @i is an index, @v a value to store and @c a condition, and @u is one fresh name."""
    makers = {"i": lambda: index(scope, array.sizes[0]), "v": lambda: stored(array, expression(scope, 1)),
              "c": lambda: condition(scope)[0]}
    first, *rest = template.replace("@u", scope.unit.name("v")).split("@")
    given, text = list(values), first
    filling = [given.pop(0) for _ in range(first.count("$"))]
    for piece in rest:
        if piece[0] in makers:
            filling.append(makers[piece[0]]())
        text += f"${piece[1:]}" if piece[0] in makers else f"@{piece}"
        filling += [given.pop(0) for _ in range(piece.count("$"))]
    return over(array, text, *filling)


def one_of(*templates: str) -> Use:
    return lambda at, array: written(at, array, at.pick(*templates))


def after_defining(definitions: str, *templates: str) -> Use:
    def use(at: Scope, array: Array) -> Part:
        at.unit.define(definitions + "\n")
        return written(at, array, at.pick(*templates))
    return use


def around_block(*templates: str) -> Use:
    """The `$` of each template is ordinary code."""
    return lambda at, array: written(at, array, at.pick(*templates), fill("{\n$}\n", block(at, 1)))


def aliased(*declarations: str) -> Use:
    """Ordinary code sees the array under its own name and as @u."""
    def use(at: Scope, array: Array) -> Part:
        declaration = at.pick(*declarations)
        alias = replace(array, name=at.unit.name("alias"), is_alias=True)
        return Part(over(array, declaration.replace("@u", alias.name)),
                    fill("{\n$}\n", block(replace(at, arrays=(*at.arrays, alias)), 2)))
    return use


def reference(scope: Scope) -> None:
    offer(scope, "reference", aliased("@t (&@u)[sizeof(@a) / sizeof(@a[0])] = @a;", "@t *const &@u = &@a[0];"),
          takes_aliases=False)
    offer(scope, "reference",
          around_block("@t &@u = @a[@i];\n$@u += x;\nh += (uint)@a[@i];",
                       "const @t &@u = @a[@i];\n$@a[@i] = @v;\nh += (uint)@u;",
                       "const double &@u = @a[1] & 255;\n@a[1] += x;\n$h += (uint)@u;"),
          one_of("int at = @i;\n@t &held = @a[at];\nat = (at + 1) % @n;\nheld ^= x;\nh += (uint)@a[at];",
                 "int at = 0;\nint &same = at;\nsame = x % @n;\nh += (uint)@a[at]++;",
                 "for (int at = 0; at < @n; at++) {\nint &same = at;\nh = h * 3 + (uint)@a[at];\nsame += x & 1;\n}",
                 "const int &same = @a[0];\n@a[0] += 5;\nh += same;"),
          after_defining("template <class Value> __device__ void trade(Value &a, Value &b)\n"
                         "{\nconst Value held = a;\na = b;\nb = held;\n}",
                         "trade(@a[@i], @a[@i]);",
                         "int low = 0, high = @n - 1;\nif (@c)\ntrade(low, high);\n"
                         "h += (uint)@a[low] - 2u * @a[high];"),
          after_defining("template <class Value> __device__ Value &larger(Value &a, Value &b)\n"
                         "{\nreturn a < b ? b : a;\n}",
                         "larger(@a[@i], @a[@i]) >>= 1;", "h += &larger(@a[0], @a[@i]) == @a;"))


def auto(scope: Scope) -> None:
    offer(scope, "auto", aliased("auto &@u = @a;", "auto &&@u = @a;"),
          one_of("auto @u = @a[@i];\n@u += x * 77;\nh += (uint)@u + sizeof(@u);",
                 "auto @u = @a;\n@u[@i] ^= x;\nh += sizeof(@u);", "auto *@u = &@a[@i];\n*@u += x;",
                 "decltype(@a[0]) @u = @a[@i];\n@u += x;", "decltype(auto) @u = @a[@i];\n@u ^= h;",
                 "decltype(@a) @u = {};\n@u[@i] = @v;\nh += (uint)@u[@i] + sizeof(@u);",
                 "uint @u[2] = {x, h};\nauto [first, second] = @u;\n@u[x & 1]++;\n@a[@i] = first + 3 * second + @u[0];",
                 "uint @u[2] = {x, h};\nauto &[first, second] = @u;\n@u[x & 1]++;\n@a[@i] = first + 3 * second;"),
          takes_aliases=False)


def range_for(scope: Scope) -> None:
    def whole(at: Scope, _: Array) -> Part:
        array, declaration = with_array(at, Element(at.pick(*UNSIGNED)), 2, 3, 4, 6, 8)
        name = at.unit.name("each")
        declarator, change = at.pick(("auto ", "+= x"), ("auto &", "+= x"), ("@t &", "^= h"), ("auto &&", "*= 3u"),
                                     ("const auto &", ""), ("uchar ", ""), ("const uint &", ""))
        inner = replace(at, arrays=(*at.arrays, array), jumps=BOTH_JUMPS, may_wait=False,
                        values=(*at.values, lambda _: Part(f"(uint){name}")))
        return written(at, array, f"$for ({declarator}{name} : @a) {{\n" + f"{name} {change};\n" * bool(change)
                       + f"@a[x % @n] += h;\n{{\n$}}\nh = h * 5 + (uint){name};\n}}\n$",
                       declaration, block(inner, 1), digest(array))

    offer(scope, "range-for", whole, whole, one_of(
        "for (int at : {1, 0, 1})\n@a[at] += h++;",
        "const int order[3] = {1, @n - 1, 0};\nfor (int at : order)\nh = h * 3 + (uint)@a[at];",
        "uint rows[2][3] = {{x, 1}, {h}};\nrows[x & 1][h % 3] += @a[@i];\n"
        "for (auto &row : rows)\nfor (uint cell : row)\nh = h * 3 + cell;"))


def lambdas(scope: Scope) -> None:
    def with_body(at: Scope, array: Array) -> Part:
        inner = replace(at, jumps=(), may_return=False)
        return written(at, array, at.pick("auto @u = [&](uint x) {\n{\n$}\n@a[x % @n] += h;\n};\n@u(h);\n@u(x + 1);",
                                          "[&] {\n{\n$}\n@a[@i] ^= x;\n}();"), block(inner, 1))

    offer(scope, "lambdas", with_body, with_body, one_of(
        "auto @u = [=](int at) { return (uint)@a[at]; };\n@a[@i] += x;\nh += @u(@i);",
        "auto @u = [=](int at) mutable { return (uint)++@a[at]; };\nh += @u(1);\nh ^= @u(x % @n);",
        "auto @u = [&](int at) -> @t & { return @a[at]; };\n@u(@i) = @v;\nh += (uint)@u(@i);",
        "int at = 0;\nauto @u = [&] { at = (at + 1) % @n; };\nif (@c)\n@u();\nh += (uint)@a[at]++;",
        "int at = 1;\nauto @u = [&, at] { @a[at] += x; };\nat = 0;\n@u();\nh += (uint)@a[at];",
        "auto @u = [](auto *items, int at) { return (uint)items[at]--; };\nh += @u(@a, @i);",
        "auto @u = [first = @a[0], &last = @a[@n - 1]] { return (uint)(last += first); };\n@a[0] ^= x;\nh += @u();",
        "auto @u = [&](uint by) {\nfor (int at = 0; at < @n; at++)\nif (((uint)@a[at] ^ by) % 3 == 0)\nreturn at;\n"
        "return -1;\n};\nh += @u(x);"))


def memory_functions(scope: Scope) -> None:
    offer(scope, "memory-functions", one_of(
        "memset(@a, 0, sizeof(@a[0]) * @n);", "memset(@a + 1, x & 255, sizeof(@a[0]));", "memset(@a, 0x5a, 3);",
        "memset(&@a[x & 1], 1, sizeof(@a[0]) * (h % 3));", "memcpy(@a, @a + 2, 2 * sizeof(@a[0]));",
        "uint @u;\nmemcpy(&@u, @a, 4);\nh += @u;", "memcpy((uchar *)@a + (h & 1), &x, 3);",
        "@t @u[4];\nmemcpy(@u, @a, sizeof @u);\n@a[1] += x;\nh += (uint)@u[x & 3];",
        "@t @u[3] = {1, 2};\n@u[h % 3] = @v;\nh += (uint)*(@t *)memcpy(&@a[x & 1], @u, sizeof @u);",
        "uchar @u[4];\nmemcpy(@u, &x, 4);\n@a[@i] += @u[h & 3];"), least=4)


def reinterpret(scope: Scope) -> None:
    offer(scope, "reinterpret", one_of(
        "reinterpret_cast<uchar *>(@a)[x & 3] ^= h;", "h += reinterpret_cast<const uchar *>(&@a[1])[0];",
        "reinterpret_cast<uchar &>(@a[@i]) += x;", "h += reinterpret_cast<uchar (&)[4]>(@a)[h & 3];",
        "static_cast<@t *>(static_cast<void *>(@a))[@i] = @v;",
        "const @t *view = @a;\nconst_cast<@t *>(view)[@i] += x;",
        "h += reinterpret_cast<size_t>(&@a[@i]) - reinterpret_cast<size_t>(@a);",
        "alignas(16) uint @u[8] = {x, h};\n*reinterpret_cast<uint4 *>(@u + 4) = make_uint4(h, 1, x, @a[@i]);\n"
        "h += @u[x & 7] + reinterpret_cast<uint2 *>(@u)[h & 3].y;"), least=4, takes_aliases=False)


def namespaces(scope: Scope) -> None:
    """A name means one thing in the helper's namespace, and another where the helper is called."""
    def in_namespace(at: Scope, array: Array) -> Part:
        space, gain, mix = (at.unit.name(stem) for stem in ("space", "gain", "mix"))
        helper = plan_helper(at)

        def names() -> str:
            return (f"constexpr uint {gain} = {at.random.randrange(3, 999)};\n"
                    f"{helper.qualifier}inline uint {mix}(uint v) {{ return v * {at.random.randrange(3, 999)}; }}\n")

        using = replace(helper, body=lambda: Part(f"x += {mix}(x) + {gain};\n", helper.body()))
        definition = Part(names(), f"namespace {space} {{\n{names()}", using.definition(), "}\n")
        opening, prefix = at.pick(("", f"{space}::"), (f"using {space}::{helper.name};\n", ""),
                                  (f"namespace brief = {space};\n", "brief::"))
        return Part(opening, define_and_call(at, definition, Part(prefix, helper.call())),
                    written(at, array, f"@a[@i] += {mix}({gain});"))

    offer(scope, "namespaces", in_namespace)


def overloaded(scope: Scope) -> None:
    """The type of an element, and whether it is an lvalue, choose the function."""
    overloads(scope, "overloaded")
    offer(scope, "overloaded", after_defining(
        "\n".join(f"__device__ inline uint weigh({name} v) {{ return (uint)v * {3 + 2 * at}; }}"
                  for at, name in enumerate((*UNSIGNED, "int"))),
        "h += weigh(@a[@i]);", "h += weigh(@a[@i]++);", "h += weigh(@a[@i] += 3);",
        "for (uchar at = 0; at < @n; at++)\n@a[at] += weigh(at);"), after_defining(
        "template <class Value> __device__ uint touch(Value &v) { return (uint)++v; }\n"
        "template <class Value> __device__ uint touch(const Value &v) { return (uint)v * 7; }",
        "h += touch(@a[@i]);", "const @t *view = @a;\nh += touch(view[@i]);",
        "for (int at = 0; at < @n; at++) {\nconst uint seen = touch(at);\n@a[at - 1] += seen;\n}"))


def constexpr(scope: Scope) -> None:
    name, (count, other) = scope.unit.name("extent"), two_counts(scope)
    text, definition = scope.pick(
        (name, f"constexpr int {name} = {count};\n"), (name, f"static const int {name} = {count};\n"),
        (f"{name}({other})", f"__host__ __device__ constexpr int {name}(int v) {{ return v + {count - other}; }}\n"),
        (f"{name}::value", f"struct {name} {{ static constexpr int value = {count}; }};\n"),
        (f"{name}<{other}>", f"template <int Base> constexpr int {name} = Base + {count - other};\n"))
    scope.unit.define(f"{definition}constexpr int {name}_step = {small(scope)};\n", "constexpr")
    scope.hooks.sizes.append(Size(text, count, count))
    scope.hooks.constants.append(Constant(f"{name}_step", may_size_arrays=True))

    def table(at: Scope, array: Array) -> Part:
        return written(at, array, f"constexpr uint @u[8] = {literals(at, (fixed(8),), False)};\n@a[@i] += @u[x & 7];")

    offer(scope, "constexpr", table, around_block(
        "if constexpr (sizeof(@a[0]) > 2) $else\n@a[@i] = @v;", "static_assert(sizeof(@a) >= 2, \"small\");\n$"))
    scope.hooks.statements += [loop, call]


def lvalue_conditional(scope: Scope) -> None:
    offer(scope, "lvalue-conditional", one_of(
        "(@c ? @a[@i] : @a[@i]) = @v;", "(@c ? @a[0] : @a[1])++;", "@t @u = 3;\n(@c ? @u : @a[@i]) += x;\nh += @u;",
        "int low = 0, high = 0;\n(@c ? low : high) = @n - 1;\nh += (uint)@a[low] - 2u * @a[high];",
        "@t &@u = @c ? @a[0] : @a[@i];\n@u ^= x;",
        "uint @u[2] = {x, 1}, other[2] = {h, 2};\n(@c ? @u : other)[x & 1] += @a[@i];\nh += @u[0] * 3 + other[1];",
        "int spare = 0;\nfor (int at = 0; at < @n; at++) {\nh = h * 3 + (uint)@a[at];\n(h & 4 ? at : spare)++;\n}"))


def lvalue_result(scope: Scope) -> None:
    offer(scope, "lvalue-result", one_of(
        "++@a[x % @n] ^= h;", "(@a[x % @n] = h) += x;", "(@a[0] += x) >>= 1;", "++++@a[@i];", "(h++, @a[x % @n]) = x;",
        "@t &@u = (@a[@i] ^= x);\n@u += 3;", "@t *@u = &--@a[@i];\n*@u *= 3u;",
        "int at = 0;\n++at %= (int)(x & 1) + 1;\nh += (uint)@a[at]++;",
        "int at;\n(at = 0) += x % @n;\nh += (uint)@a[at]++;",
        "for (int at = 0; at < @n; ++at += x & 1)\nh = h * 3 + (uint)@a[at];",
        "for (int at = 0; at < @n; ++++at)\n@a[at] += x;"))


def condition_declaration(scope: Scope) -> None:
    offer(scope, "condition-declaration", around_block(
        "if (const uint @u = @a[@i] & 3) {\n$h += @u;\n} else {\nh ^= @u + 9;\n}",
        "if (int @u = x % @n; @a[@u] & 1) {\n$@a[@u]++;\n}",
        "if (uint @u[3] = {x, h, 5}; @u[x % 3] & 2) {\n$@a[@i] += @u[h % 3]++;\n} else {\nh += @u[1];\n}"), one_of(
        "int left = @n;\nwhile (const int at = left--)\nh = h * 3 + (uint)@a[at - 1];",
        "for (int at = 0; const int rest = @n - at; at++)\n@a[rest - 1] += x + at;",
        "for (int at = 0; at < @n; at++)\nif (const uint odd = @a[at] & 1)\nh += odd + at;",
        "switch (const int at = (uint)@a[@i] & 1) {\ncase 0:\nh++;\ndefault:\n@a[at] += x;\n}",
        "if (@t *found = @c ? &@a[@i] : nullptr)\n*found += x;"))


def default_argument(scope: Scope) -> None:
    def defaulted(at: Scope, array: Array) -> Part:
        """The default names a constant that the caller hides."""
        helper, bias = plan_helper(at), at.unit.name("bias")
        taking = replace(helper, parameters=f"{helper.parameters}, uint more = {bias} + 1, int times = 2",
                         body=lambda: Part("for (int k = 0; k < times; k++)\nx = x * 3 + more;\n", helper.body()))
        passing = replace(taking, arguments=Part(helper.arguments, at.pick("", "", ", 7", f", {bias}, 1")))
        return Part(f"const uint {bias} = x >> 3;\n",
                    define_and_call(at, Part(f"constexpr uint {bias} = 11;\n", taking.definition()), passing.call()),
                    written(at, array, f"@a[@i] += {bias};"))

    offer(scope, "default-argument", defaulted, defaulted, after_defining(
        "template <class Value> __device__ uint bump(Value *items, int at = 1, uint by = 9)\n"
        "{\nreturn (uint)(items[at] += by);\n}", "h += bump(@a);", "h += bump(@a, @i);"))


def goto_past_declaration(scope: Scope) -> None:
    """C++ lets a jump pass a declaration only if it has no initialiser, so a rewrite may not add one."""
    def around_array(at: Scope, _: Array) -> Part:
        own, label = Array(at.unit.name("a"), UINT, (fixed(at.pick(3, 4, 8, 20)),)), at.unit.name("past")
        filling = "for (int at = 0; at < @n; at++)\n@a[at] = x * at + h;\n"
        use = Part(fill("{\n$}\n", block(replace(at, arrays=(*at.arrays, own), may_wait=False), 1)), digest(own))
        return written(replace(at, arrays=()), own, at.pick(
            f"if (@c)\ngoto {label};\nuint @a[@n];\n{filling}${label}:\nh++;",
            f"if (@c)\ngoto {label};\nuint @a[@n];\nh += 5;\n{label}:\n{filling}$",
            f"switch (x & 1) {{\ncase 0:\nuint @a[@n];\nh++;\ndefault:\n{filling}{{\nh += @a[x % @n];\n}}\n}}\n"
            f"{{\nuint @a[@n];\n{filling}$}}"), use)

    def around_use(at: Scope, array: Array) -> Part:
        label = at.unit.name("past")
        return written(at, array, f"if (@c)\ngoto {label};\nh += (uint)@a[x++ % @n]++;\n@a[@i] = @v;\n{label}:\nh++;")

    offer(scope, "goto-past-declaration", around_array, around_use)
