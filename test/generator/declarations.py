"""Private arrays and tables. Each is fully initialised by the part that declares it."""
from dataclasses import replace

from expressions import expression, stored
from parts import Part, fill
from scopes import Array, Counter, Element, Scope, Size, fixed

UINT, UCHAR = Element("uint"), Element("uchar")
SCALARS = (UINT, UINT, UINT, UINT, UCHAR, UCHAR, Element("ushort"), Element("ulong"),
           Element("int", wraps=False), Element("char", wraps=False), Element("float", wraps=False))
VECTOR, PAIR = Element("uint2", (".x", ".y")), Element("Pair", (".key", ".tag"))


def choose_size(scope: Scope) -> Size:
    if size := scope.sometimes(0.6, scope.hooks.sizes):
        return size
    roll = scope.random.random()
    if roll < 0.1:
        return scope.pick(Size("N", 2, 11), Size("N", 2, 11), Size("(N + 1)", 3, 12))
    if roll < 0.15:
        scope.unit.define("#ifndef M\n#define M 5\n#endif\n")
        return Size("M", 3, 8)
    count = scope.pick(2, 3, 4, 4, 5, 6, 8, 8, 9, 16) if roll < 0.96 else scope.pick(33, 40)
    if roll < 0.3:
        scope.unit.define(f"#define LEN{count} {count}\n")
        return Size(f"LEN{count}", count, count)
    return fixed(count)


def brackets(sizes: tuple[Size, ...]) -> str:
    return "".join(f"[{size.text}]" for size in sizes)


def literals(scope: Scope, sizes: tuple[Size, ...], short: bool) -> str:
    count = scope.random.randint(1, sizes[0].least) if short else sizes[0].least
    return "{" + ", ".join(literals(scope, sizes[1:], short) if sizes[1:]
                           else str(scope.random.randrange(128)) for _ in range(count)) + "}"


def table(scope: Scope, private: bool) -> tuple[Part, Array]:
    sizes = scope.pick((fixed(8),), (fixed(16),), (fixed(21),), (fixed(64),), (fixed(3), fixed(8)))
    element = scope.sometimes(0.6, scope.hooks.elements) or scope.pick(*SCALARS)
    array = Array(scope.unit.name("table"), element, sizes, False, private)
    qualifier = scope.pick("const ", "") if private else scope.pick("__constant ", "constant ")
    return Part(f"{qualifier}{array.element.type} {array.name}{brackets(sizes)} = "
                f"{literals(scope, sizes, scope.chance(0.2))};\n", simpler=""), array


def filling_loops(scope: Scope, array: Array) -> Part:
    counters = [Counter(name, size) for name, size in zip("ij", array.sizes)]
    inner = replace(scope, counters=tuple(counters))
    target = array.name + "".join(f"[{counter.text}]" for counter in counters)
    heads = "".join(f"for (int {c.text} = 0; {c.text} < {c.below.text}; {c.text}++) " for c in counters)
    stores = [fill(f"{target}{member} = $;\n", stored(array, fill("(x * (i + 3) + $)", expression(inner, 1))))
              for member in array.element.members]
    return Part(heads, "{\n", *stores, "}\n")


def measured(name: str, least: int, most: int) -> Size:
    """The size of an array whose declaration cannot be quoted."""
    return Size(f"(int)(sizeof({name}) / sizeof({name}[0]))", least, most, local=True)


def initialised(scope: Scope, array: Array, declarator: str) -> Part:
    """Declares `array`, of which `scope` must hold no namesake."""
    sizes, roll = array.sizes, scope.random.random()
    if roll < 0.55 or len(array.element.members) > 1:
        # A neighbour in the same declaration has the name that a split would choose.
        neighbour = scope.pick(*[""] * 7, f", {array.name}_1")
        text = Part(scope.pick(*[""] * 7, "__private "), f"{declarator}{neighbour};\n",
                    filling_loops(scope, array))
    elif roll < 0.78 or sizes[1:]:
        text = Part(f"{declarator} = {scope.pick('{0}', literals(scope, sizes, scope.chance(0.5)))};\n")
    elif scope.unit.is_cpp:  # which has no designators, and no narrowing in braces
        text = fill(f"{declarator} = {{$, $}};\n",
                    *(fill(f"({array.element.type})$", stored(array, expression(scope, 1))) for _ in "ab"))
    elif roll < 0.86:
        text = fill(f"{declarator} = {{[{sizes[0].least - 1}] = $, [0] = 7}};\n",
                    stored(array, expression(scope, 1)))
    else:
        text = fill(f"{declarator} = {{$, $}};\n", *(stored(array, expression(scope, 1)) for _ in "ab"))
    return Part(text, simpler="")


def declared(scope: Scope, array: Array) -> Part:
    return initialised(scope, array, f"{array.element.type} {array.name}{brackets(array.sizes)}")


def private_array(scope: Scope) -> tuple[Part, Array]:
    if make := scope.sometimes(0.7, scope.hooks.arrays):
        return make(scope)
    if scope.chance(0.12):
        return table(scope, private=True)
    element = scope.sometimes(0.6, scope.hooks.elements) or scope.pick(*SCALARS, VECTOR, PAIR, Element("T"))
    if element == PAIR:
        scope.unit.define("typedef struct { uint key; uchar tag; } Pair;\n")
    name = scope.unit.name("a")
    if constant := scope.sometimes(0.3, [each for each in scope.hooks.constants if each.may_size_arrays]):
        array = Array(name, element, (measured(name, 2, 4),))
        return initialised(scope, array, f"{element.type} {name}[{constant.text}]"), array
    sizes = (choose_size(scope),) if scope.chance(0.85) else (fixed(scope.pick(2, 3)), fixed(scope.pick(2, 4)))
    if scope.chance(0.07):
        array = Array(f"{name}.items", element, sizes)
        return Part(f"struct {{ uint spare; {element.type} items{brackets(sizes)}; }} {name};\n",
                    filling_loops(scope, array), simpler=""), array
    array = Array(name, element, sizes)
    return declared(scope, array), array
