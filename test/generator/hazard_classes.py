"""Hazards of classes and templates."""
from dataclasses import replace

from declarations import UINT, filling_loops, initialised, private_array
from expressions import expression
from hazard_code import with_array
from hazard_cpp import after_defining, offer, written
from hazard_names import UNSIGNED
from parts import Part, fill
from scopes import Array, Element, Scope, Size, fixed
from statements import block, digest

LENGTHS = (2, 3, 4, 5, 7, 8, 12)
# The parameters of every template that holds ordinary code.
TEMPLATE = "template <class Item, int Length>\n"
ITEM, LENGTH = Element("Item"), Size("Length", min(LENGTHS), max(LENGTHS), local=True)

STACK = """template <class Value, int Depth> class Stack {
public:
__device__ void push(Value value) { items[size++] = value; }
__device__ Value pop() { return items[--size]; }
__device__ Value &top() { return this->items[size - 1]; }
__device__ bool full() const { return size == Depth; }
__device__ explicit operator bool() const { return size != 0; }
private:
Value items[Depth];
int size = 0;
};"""

MATRIX = """struct Matrix {
uint cells[2][3];
__device__ uint &operator()(int row, int column) { return cells[row][column]; }
__device__ uint operator()(int row, int column) const { return cells[row][column] + 1; }
__device__ Matrix &operator+=(const Matrix &other)
{
for (int row = 0; row < 2; row++)
for (int column = 0; column < 3; column++)
cells[row][column] += other(1 - row, column);
return *this;
}
};
__device__ inline Matrix operator+(Matrix left, const Matrix &right) { return left += right; }"""

ROW = """template <class Value, int Count> struct Row {
Value items[Count];
__device__ Value &operator[](int at) { return items[Count - 1 - at]; }
};
"""

TRACED = """struct Traced {
uint &log;
uint tag;
__device__ Traced(uint &log, uint tag) : log(log), tag(tag) { log = log * 3 + tag; }
__device__ Traced(const Traced &other) : log(other.log), tag(other.tag + 1) { log = log * 7 + tag; }
__device__ ~Traced() { log = log * 5 + tag; }
};
"""

TALLY = """struct Tally {
uint &sum;
uint bins[6];
__device__ Tally(uint &sum, uint seed) : sum(sum), bins{seed, 1} { bins[seed % 6] += sum++; }
__device__ void add(uint v) { bins[v % 6] += v >> 8; }
__device__ ~Tally()
{
for (uint bin : bins)
sum = sum * 3 + bin;
}
};"""

SLOT = """struct Slot {
uint value = 7, stores = 0;
__device__ void operator=(uint v) { value = v + stores++; }
};"""


def indexed_object(scope: Scope, template: str, kind: str) -> tuple[Part, Array]:
    """An object that ordinary code uses through its operator[]."""
    item, count, name = scope.pick(*UNSIGNED), scope.pick(*LENGTHS, 24), scope.unit.name("a")
    array = Array(name, Element(item, stable=False), (fixed(count),), decays=False)
    return Part(f"{template}<{item}, {count}> {name};\n", filling_loops(scope, array), simpler="", kind=kind), array


def methods(scope: Scope) -> None:
    def row(at: Scope) -> tuple[Part, Array]:
        at.unit.define(ROW)
        return indexed_object(at, "Row", "methods")

    def own_class(at: Scope, array: Array) -> Part:
        """Ordinary code in a method, over a member."""
        name = at.unit.name("Box")
        member = Array(at.pick("items", "this->items"), ITEM, (LENGTH,))
        inner = Scope(at.unit, False, (member,), depth=max(1, at.depth), may_return=True)
        at.unit.define(fill(f"{TEMPLATE}struct {name} {{\nItem items[Length] = {{1, 2}};\n"
                            "__device__ uint step(uint x)\n{\nuint h = 1;\n$$return h;\n}\n};\n",
                            block(inner, 1), digest(member)))
        return written(at, array, f"{name}<@t, {at.pick(*LENGTHS)}> @u;\nh += @u.step(x);\n" + at.pick(
            "@a[@i] += @u.step(h);", "auto copy = @u;\nh += @u.step(h);\n@a[@i] += copy.step(x);"))

    if scope.chance(0.3):
        scope.hooks.arrays.append(row)
    offer(scope, "methods", own_class, after_defining(
        STACK, "Stack<@t, 6> @u;\nfor (int at = 0; at < @n && !@u.full(); at++)\nif (x >> (at & 15) & 1)\n"
        "@u.push(@a[at]);\nif (@u)\n@u.top() += h;\nwhile (@u)\nh = h * 5 + (uint)@u.pop();",
        "Stack<uint, 4> @u, other;\n@u.push(x);\nother = @u;\n(@c ? @u : other).push(h);\n"
        "@a[@i] += @u.pop();\nh += other.top();"), after_defining(
        MATRIX, "Matrix @u = {{{x, h}, {3}}};\n@u(x & 1, h % 3) += @a[@i];\n@u += @u;\nh += @u(h & 1, x % 3);",
        "Matrix @u{};\n@u(1, x % 3) = h;\nconst Matrix sum = @u + @u;\n@a[@i] += sum(x & 1, h % 3);"))


def constructors(scope: Scope) -> None:
    def amid_uses(at: Scope, _: Array) -> Part:
        """The destructor runs after the last use of an array that is declared earlier."""
        at.unit.define(TRACED)
        traced = fill(f"Traced {at.unit.name('v')}(h, $);\n", expression(at, 1), simpler="")
        return Part(block(at, 2, arrays=1, among=traced), "h += x;\n")

    offer(scope, "constructors", amid_uses, after_defining(
        TRACED.rstrip(),
        "for (int at = 0; at < @n; at++) {\nTraced @u(h, at);\nif (@a[at] & 1)\ncontinue;\n@a[at] += h;\n}",
        "Traced @u[3] = {{h, 1}, {h, x}, {h, 3}};\n@a[@i] += @u[x % 3].tag++;",
        "const uint tag = Traced(h, x).tag;\n@a[tag % @n] += h;", "@a[Traced(h, x).tag % @n] += x;",
        "Traced @u[2] = {{h, 1}, {h, 2}};\nconst Traced copy = @u[x & 1];\n@a[@i] += copy.tag;"), after_defining(
        TALLY, "Tally @u(h, x);\nfor (int at = 0; at < @n; at++)\n@u.add(@a[at] * x);\nh ^= x;"), after_defining(
        SLOT, "Slot @u[4];\n@u[x & 3] = @a[@i];\n@u[1] = h;\nh += @u[h & 3].value + @u[1].stores;"))


def std_array(scope: Scope) -> None:
    def members(at: Scope, array: Array) -> Part:
        return written(at, array, "std::array<uint, 5> @u = {x, h, 3};\n@u[x % 5] += @a[@i];\n" + at.pick(
            "for (uint &each : @u)\nh += each++;\n", "@u.front() ^= @u.back();\n", "@u.data()[h % 5] *= 3;\n",
            "auto copy = @u;\n@u[h % 5]++;\nh += copy[x % 5];\n", "std::get<2>(@u) += h;\n",
            "for (auto at = @u.begin(); at != @u.end(); ++at)\nh = h * 3 + *at;\n") + "h += @u[h % @u.size()];")

    scope.hooks.arrays.append(lambda at: indexed_object(at, "std::array", "std-array"))
    offer(scope, "std-array", members)


def template_helper(scope: Scope) -> None:
    def instantiated(at: Scope) -> Part:
        name, by_reference = at.unit.name("helper"), at.chance(0.5)
        array = Array("pp", ITEM, (LENGTH,))
        inner = Scope(at.unit, False, (array,), depth=at.depth + 1, may_return=True)
        opening = "" if by_reference else initialised(replace(inner, arrays=()), array, "Item pp[Length]")
        at.unit.define(fill(f"{TEMPLATE}__device__ uint {name}(uint x{', Item (&pp)[Length]' * by_reference})\n"
                            "{\nuint h = 1;\n$$$return h;\n}\n", opening, block(inner, at.pick(1, 2)), digest(array)))

        def use() -> Part:
            if not by_reference:
                return Part(f"h += {name}<{at.pick(*UNSIGNED)}, {at.pick(*LENGTHS)}>(x);\n", simpler="")
            passed, declaration = with_array(at, Element(at.pick(*UNSIGNED)), *LENGTHS)
            return fill(f"{{\n$h += {name}(x, {passed.name});\n$}}\n", declaration, digest(passed), simpler="")

        return Part(use(), use(), at.unit.builds.conditional("", use()), kind="template-helper")

    scope.hooks.statements.append(instantiated)


def template_kernel(scope: Scope) -> None:
    """Only a build other than the known one has the last instantiation."""
    def declare(at: Scope) -> tuple[Part, Array]:
        if not at.in_kernel:
            return private_array(at)
        array = Array(at.unit.name("a"), at.pick(ITEM, ITEM, UINT), (at.pick(LENGTH, LENGTH, LENGTH, fixed(6)),))
        return Part(initialised(at, array, f"{array.element.type} {array.name}[{array.sizes[0].text}]"),
                    kind="template-kernel"), array

    scope.hooks.arrays.append(declare)
    scope.hooks.host.template = TEMPLATE
    scope.hooks.host.instantiations = [f"<{scope.pick(*UNSIGNED)}, {length}>"
                                       for length in scope.random.sample(LENGTHS, scope.pick(2, 3))]
