"""Divides a program's definitions and its kernel among files. Each `.cl` file is a program."""
from collections.abc import Callable

from parts import Part
from scopes import Scope

HEADER = "common.h"


def guarded(text: Part, name: str) -> Part:
    return Part(f"#ifndef {name}\n#define {name}\n", text, "#endif\n", simpler=text, kind="include-guard")


def under_conditional(scope: Scope, kernel: Part, another: Callable[[], Part]) -> Part:
    """`another` makes a second version of the kernel."""
    if scope.chance(0.3):
        return Part("#ifndef NO_KERNELS\n", kernel, "#endif\n", simpler=kernel, kind="if-around-kernel")
    return scope.unit.builds.conditional(kernel, another(), kind="if-around-kernel")


def files(scope: Scope, top: Part, kernel: Part, has_guard: bool) -> dict[str, Part]:
    """Every program starts with `top`, which gives its builds and launches."""
    shared, include = Part(*scope.unit.definitions), Part(f'#include "{HEADER}"\n')
    if (has_guard or scope.unit.preludes) and scope.chance(0.2):
        shared, kernel = Part(shared, kernel), Part()
    if has_guard:
        shared = guarded(shared, "COMMON_H")
        include = Part(include, Part(include, simpler=""))
    if scope.unit.preludes:
        return {HEADER: shared} | {name: Part(top, prelude, include, kernel)
                                   for name, prelude in zip(("one.cl", "two.cl"), scope.unit.preludes, strict=True)}
    if has_guard and scope.chance(0.4):
        return {HEADER: shared, "kernel.cl": Part(top, include, kernel)}
    # A host that joins its sources may put a header in twice.
    again = Part(shared, simpler="") if has_guard and scope.chance(0.3) else ""
    return {"kernel.cl": Part(top, shared, again, kernel)}
