#!/usr/bin/env python3
"""kernels.py SEED prints the files of that seed, with its hazards, settings, builds and launches."""
import json
import math
import random
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

import layout
from builds import Builds
from declarations import table
from hazards import choose_kinds, set_up
from parts import Part, fill
from scopes import INPUT_WORDS, MAX_N, Scope, Unit
from statements import block, opening

ALL_BUILDS_LISTED = "all-builds-listed"  # the setting by which unspill may trust the list
LISTING_SHARE = 0.2  # of the seeds, which tell unspill of every build and not just the first
TRUSTING_SHARE = 0.5  # of those, which also have that setting
GROUPS = ((1,), (2,), (3,), (4,), (4,), (5,), (8,), (2, 2), (3, 2), (1, 3), (2, 1, 2), (2, 2, 2))
MAX_LANES = 40
COUNTS = (0, 1, 5, 8, 9, 17, 19)  # for the kernel argument `count`

IDS = {
    "item": ("get_global_id(0) - get_global_offset(0)", "get_global_size", "(get_global_id($) - get_global_offset($))"),
    "group": ("get_group_id(0)", "get_num_groups", "get_group_id($)"),
    "lane": ("get_local_id(0)", "get_local_size", "get_local_id($)")}


@dataclass
class Kernel:
    """The files of a seed, and what unspill is told about them."""
    settings: dict[str, object]
    lists_builds: bool
    files: dict[str, Part]
    indent: str
    newline: str
    spelled: Callable[[str], str]  # from the text of the parts to that of the language

    @property
    def root(self) -> Part:
        return Part(*self.files.values())

    def kinds(self) -> list[str]:
        return sorted(self.root.kinds())

    def listed_builds(self) -> list[str]:
        builds = list(dict.fromkeys(re.findall(r"// flags: (.*)", self.spelled(str(self.root)))))
        return builds if self.lists_builds else builds[:1]

    def texts(self) -> dict[str, str]:
        return {name: self.indented(part) for name, part in self.files.items()}

    def indented(self, part: Part) -> str:
        lines, depth = [], 0
        for line in map(str.strip, self.spelled(str(part)).splitlines()):
            depth -= line.startswith("}")
            lines.append(line if line.startswith("#") else self.indent * depth + line)
            depth += line.endswith("{")
        return self.newline.join([*lines, ""])

    def __str__(self) -> str:
        return (f"// kinds: {' '.join(self.kinds())}\n// settings: {json.dumps(self.settings)}\n"
                f"// listed builds: {json.dumps(self.listed_builds())}\n"
                + "".join(f"// file: {name}\n{text}" for name, text in self.texts().items()))


def choose_settings(scope: Scope, group: tuple[int, ...]) -> dict[str, object]:
    settings: dict[str, object] = {"force": scope.chance(0.85)}
    for probability, key, values in (
            (0.35, "work-group-size", [list(group)]),
            (0.3, "max-work-group-size", [64, 256]),
            (0.1, "observed-work-group-size", [[4], [8]]),
            (0.4, "form", ["scalars", "compact"]),
            (0.35, "home", ["registers", "local", "local", "split"]),
            (0.15, "zero-global-offset", [True]),
            (0.2, "full-work-groups", [True]),
            (0.3, "block-size", [1, 2, 3]),
            (0.7, "tile-bytes", [16, 32, 64]),
            (0.8, "broadcast-min-loads", [1, 1, 6]),
            (0.2, "guard-group-index", [True]),
            (0.1, "local-bytes", [512, 2048]),
            (0.15, "only", [["scalarize-array"], ["localize-array"], ["stage-table"],
                            ["broadcast-uniform", "group-index"]])):
        if scope.chance(probability):
            settings[key] = scope.pick(*values)
    return settings


def launch(scope: Scope, group: tuple[int, ...], settings: dict[str, object]) -> str:
    groups = [scope.pick(1, 2, 2) if math.prod(group) > 4 else scope.pick(2, 3)]
    groups += [scope.pick(1, 1, 2) for _ in group[1:]]
    sizes = [a * b for a, b in zip(group, groups)]
    offset = [0 if "zero-global-offset" in settings else scope.pick(0, 0, 1, 6) for _ in group]
    items, count = math.prod(sizes), scope.pick(*COUNTS)
    if "broadcast-min-loads" not in settings and items <= 8 and scope.chance(0.5):
        count = 261  # past the default threshold for tiling
    fields = " ".join(f"{key}={','.join(map(str, values))}"
                      for key, values in (("global", sizes), ("local", group), ("offset", offset)))
    return (f"// launch: run {fields} : uint[{items * 2}]=0 uint[{INPUT_WORDS}] uint[{INPUT_WORDS}] "
            f"uint[{max(count, 1)}] uint[64] {scope.pick('@4', '@4', 'uint[64]')} uint[1]=0 "
            f"int={scope.pick(0, 1, 3, MAX_N, MAX_N)} int={count} int={scope.random.randint(1, items)}\n")


def identifiers(dimensions: int) -> Part:
    lines = []
    for name, (first, extent, template) in IDS.items():
        at = [template.replace("$", str(d)) for d in range(3)]
        linear = first if dimensions == 1 else f"({at[2]} * {extent}(1) + {at[1]}) * {extent}(0) + {at[0]}"
        lines.append(f"const uint {name} = {linear};\n")
    lines.append("const uint lanes = get_local_size(0) * get_local_size(1) * get_local_size(2);\n")
    return Part(*(Part(line, simpler="") for line in lines))


def kernel_function(scope: Scope, dimensions: int, name: str = "run", most_lanes: int = MAX_LANES) -> Part:
    style = scope.pick("plain", "plain", "barriers", "barriers", "returns", "guard", "wrapped")
    scope = replace(scope, may_wait=style == "barriers", may_return=style in ("returns", "guard"))
    body = block(scope, scope.random.randint(1, 3), arrays=scope.pick(0, 1, 1, 1, 1, 2))
    if style in ("guard", "wrapped") and dimensions == 1:
        # In bounds only for groups that have a live work-item.
        body = Part(Part(f"for (int p = 0; p < n; p++)\nh += in[{INPUT_WORDS - MAX_N} - live + "
                         "get_group_id(0) * get_local_size(0) + p];\n", simpler=""), body)
    body = Part(body, "out[item * 2] = h + x;\n")
    if style == "guard":
        body = Part("if (item >= live)\nreturn;\n", body)
    if style == "wrapped":
        body = fill("if (item < live) {\n$}\n", body)
    restrict = scope.pick("", "restrict ")
    return Part(
        f"__kernel void {name}(__global uint *out, __global const uint *in, "
        f"{scope.pick('__global const', '__global const', '__constant')} uint *u, "
        f"__global const uint *{restrict}stream, __global uint *written, __global const uint *seen, "
        "__global uint *total, int n, int count, int live)\n{\n", opening(scope),
        Part(f"__local uint exchange[{most_lanes}];\n" * (style == "barriers"), simpler=""),
        identifiers(dimensions), "uint h = 0, x = in[item];\n", body, "}\n")


def choose_listing(scope: Scope, settings: dict[str, object]) -> bool:
    """Whether unspill is told of every build. If so, `settings` may let it trust the list."""
    lists_builds = scope.chance(LISTING_SHARE)
    if lists_builds and scope.chance(TRUSTING_SHARE):
        settings[ALL_BUILDS_LISTED] = True
    return lists_builds


def add_tables(scope: Scope) -> None:
    for _ in range(scope.pick(0, 0, 0, 1, 1, 2)):
        part, array = table(scope, private=False)
        scope.unit.definitions.append(part)
        scope.unit.tables.append(array)


def finished(scope: Scope, settings: dict[str, object], lists_builds: bool, files: dict[str, Part],
             spelled: Callable[[str], str] = str) -> Kernel:
    return Kernel(settings, lists_builds, files, scope.pick("    ", "    ", "  ", "\t"),
                  scope.pick(*["\n"] * 9, "\r\n"), spelled)


def attempt(source: random.Random, kinds: list[str]) -> Kernel:
    """A kernel that is offered the hazards of `kinds`, and may not take them all."""
    unit = Unit(source, Builds(source))
    scope = Scope(unit, in_kernel=True)
    group = scope.pick(*GROUPS)
    settings = choose_settings(scope, group)
    lists_builds = choose_listing(scope, settings)
    second = group if "work-group-size" in settings else scope.pick(
        *(other for other in (*GROUPS, (7,), (33,)) if len(other) == len(group)))
    set_up(scope, kinds)
    add_tables(scope)

    kernel = kernel_function(scope, len(group))
    if "if-around-kernel" in kinds:
        kernel = layout.under_conditional(scope, kernel, lambda: kernel_function(scope, len(group)))
    top = Part(unit.builds.lines(str(Part(*unit.first_lines, *unit.definitions, kernel))),
               *(Part(launch(scope, size, settings), simpler="") for size in (group, second)), *unit.first_lines)
    return finished(scope, settings, lists_builds, layout.files(scope, top, kernel, "include-guard" in kinds))


def kinds_of(seed: int) -> list[str]:
    """The hazards that `generate(seed)` holds, without the cost of making it."""
    return choose_kinds(random.Random(f"kinds of {seed}"))


def generate(seed: int) -> Kernel:
    source, kinds = random.Random(seed), kinds_of(seed)
    while (kernel := attempt(source, kinds)).kinds() != kinds:
        pass
    return kernel


if __name__ == "__main__":
    print(generate(int(sys.argv[1])), end="")
