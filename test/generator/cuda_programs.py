#!/usr/bin/env python3
"""cuda_programs.py SEED prints the CUDA program of that seed: several kernels, and a host that launches them."""
import math
import random
import sys

from builds import Builds
from cuda_spelling import OPENCL_ONLY, PRELUDE, as_cuda
from hazards import CUDA_FREQUENT, CUDA_KINDS, choose_kinds, set_up
from kernels import COUNTS, GROUPS, Kernel, add_tables, choose_listing, choose_settings, finished, kernel_function
from parts import Part, fill
from scopes import INPUT_WORDS, MAX_N, Hooks, Scope, Unit

KERNELS_PER_PROGRAM = 10  # unspill and the compiler are slow to start on a CUDA file
WHOLE_WARPS = ((32,), (64,), (96,), (8, 4), (16, 4), (4, 4, 2))
LARGE_BLOCKS = ((33,), (70,), (10, 7), (5, 3, 3), (288,), (24, 12))
SHARED_BYTES = 48 * 1024
Shape = tuple[int, ...]

HOST = f"""#include <cstdio>
#include <cstdlib>
#include <cstring>
static const unsigned *randomWords()
{{
static unsigned words[{INPUT_WORDS}], state = 1;
for (unsigned &word : words)
state = state * 1664525u + 1013904223u, word = state ^ state >> 15;
return words;
}}
static unsigned *buffer(int count, bool isRandom)
{{
void *words;
cudaMalloc(&words, count * 4);
isRandom ? cudaMemcpy(words, randomWords(), count * 4, cudaMemcpyHostToDevice) : cudaMemset(words, 0, count * 4);
return (unsigned *)words;
}}
static unsigned checksum(const unsigned *buffer, int count)
{{
unsigned words[{2 * INPUT_WORDS}], sum = 0;
if (cudaGetLastError() || cudaMemcpy(words, buffer, count * 4, cudaMemcpyDeviceToHost))
fputs("ERROR: the launch failed\\n", stderr), exit(1);
for (int at = 0; at < count; at++)
sum = sum * 31 + words[at];
return sum;
}}
static int atRunTime(int value) {{ return getenv("NEVER_SET") ? 1 : value; }}
static unsigned *out, *in, *u, *stream, *written, *seen, *total;
static void allocate(int items, int count, bool isAliased)
{{
out = buffer(items * 2, false), in = buffer({INPUT_WORDS}, true), u = buffer({INPUT_WORDS}, true);
stream = buffer(count, true), written = buffer(64, true), total = buffer(1, false);
seen = isAliased ? written : buffer(64, true);
}}
static void show(const char *kernel, int items)
{{
printf("%s %u %u %u\\n", kernel, checksum(out, items * 2), checksum(written, 64), checksum(total, 1));
}}
"""


def kinds_by_kernel(seed: int) -> list[list[str]]:
    source = random.Random(f"kinds of CUDA program {seed}")
    return [choose_kinds(source, CUDA_KINDS + CUDA_FREQUENT) for _ in range(KERNELS_PER_PROGRAM)]


def kinds_of(seed: int) -> list[str]:
    """The hazards that `generate(seed)` holds, without the cost of making it."""
    return sorted({kind for kinds in kinds_by_kernel(seed) for kind in kinds})


def choose_blocks(scope: Scope, kinds: list[str], settings: dict[str, object]) -> list[Shape]:
    """The shapes of a kernel's two launches."""
    if "work-group-size" in settings:
        return [tuple(settings["work-group-size"])] * 2
    shapes = WHOLE_WARPS if "warp-shuffle" in kinds else GROUPS + LARGE_BLOCKS * scope.chance(0.3)
    shapes = [shape for shape in shapes if math.prod(shape) <= settings.get("max-work-group-size", 1024)]
    first = scope.pick(*shapes)
    return [first, first if scope.chance(0.4) else scope.pick(*shapes)]


def block_argument(scope: Scope, block: Shape) -> tuple[str, str]:
    """Statements before a launch, and the launch's block size."""
    sizes = ", ".join(map(str, block))
    rest = "".join(f", {size}" for size in block[1:])
    return scope.pick(
        *[("", f"dim3({sizes})" if block[1:] else sizes)] * 3, (f"dim3 block({sizes});\n", "block"),
        (f"const int width = {block[0]};\nconst dim3 block(width{rest});\n", "block"),
        (f"dim3 block(1{rest});\nblock.x = {block[0]};\n", "block"),
        (f"dim3 block(1);\nif (atRunTime(2) == 2)\nblock = dim3({sizes});\n", "block"),
        ("", f"dim3(atRunTime({block[0]}){rest})"))


def launch(scope: Scope, name: str, block: Shape, dimensions: int, most_lanes: int) -> Part:
    lanes = math.prod(block)
    grid = [scope.pick(1, 2, 2) if lanes > 4 else scope.pick(2, 3)]
    grid += [scope.pick(1, 1, 2) if lanes < 32 else 1 for _ in range(dimensions - 1)]
    items = lanes * math.prod(grid)
    count = 261 if items <= 8 and scope.chance(0.3) else scope.pick(*COUNTS)  # 261 is past the threshold for tiling
    before, size = block_argument(scope, block)
    if scope.hooks.host.has_dynamic_shared:
        nearly_all = SHARED_BYTES - (4 * most_lanes + 127) // 128 * 128  # the kernel may have an array of its own
        size += ", " + scope.pick(f"{lanes} * sizeof(uint)", str(nearly_all), f"atRunTime({nearly_all})")
    return Part(f"{{\nallocate({items}, {max(count, 1)}, {scope.pick('true', 'true', 'false')});\n{before}"
                f"{name}<<<dim3({', '.join(map(str, grid))}), {size}>>>(out, in, u, stream, written, seen, total, "
                f"{scope.pick(0, 1, 3, MAX_N, MAX_N)}, {count}, {scope.random.randint(1, items)});\n"
                f'show("{name}", {items});\n}}\n', simpler="")


def attempt(unit: Unit, name: str, kinds: list[str], settings: dict[str, object]) -> tuple[Part, Part]:
    """A kernel that is offered the hazards of `kinds`, and the host's code for it."""
    unit.hooks, unit.tables = Hooks(), []
    scope, host = Scope(unit, in_kernel=True), unit.hooks.host
    blocks = choose_blocks(scope, kinds, settings)
    dimensions, most_lanes = max(map(len, blocks)), max(map(math.prod, blocks))
    set_up(scope, kinds)
    add_tables(scope)
    bounds = f"__launch_bounds__({scope.pick(most_lanes, 512)}) " * scope.chance(0.1)
    kernel = Part(host.template, scope.pick("", "static ", "" if host.template else 'extern "C" '),
                  kernel_function(scope, dimensions, bounds + name, most_lanes))
    *known, last = [name + arguments for arguments in host.instantiations] or [name]
    first, second, *others = (launch(scope, callee, block, dimensions, most_lanes) for callee, block in
                              zip([known[0], known[-1], last] if known else [name] * 2, [*blocks, scope.pick(*blocks)]))
    return kernel, fill("{\n$}\n", Part(first, *host.between_launches, second, *host.calls,
                                        *(unit.builds.conditional("", other) for other in others)))


def generate(seed: int) -> Kernel:
    source, plan = random.Random(f"CUDA program {seed}"), kinds_by_kernel(seed)
    unit = Unit(source, Builds(source, is_brief=True), qualifier="__device__ ", unspellable=OPENCL_ONLY)
    scope = Scope(unit, in_kernel=True)
    settings = choose_settings(scope, scope.pick(*GROUPS))
    if scope.chance(0.6) or "warp-shuffle" in kinds_of(seed):  # the launches say it
        settings.pop("work-group-size", None)
    lists_builds = choose_listing(scope, settings)

    device, host = [], []
    for number, kinds in enumerate(plan):
        definitions, switches = len(unit.definitions), len(unit.builds.switches)
        while True:
            kernel, launches = attempt(unit, f"run{number}", kinds, settings)
            if Part(*unit.definitions[definitions:], kernel, launches).kinds() == set(kinds):
                break
            del unit.definitions[definitions:], unit.builds.switches[switches:]
        device += [*unit.definitions[definitions:], Part(kernel, simpler="")]
        host.append(Part(launches, simpler=""))

    code = Part(PRELUDE, *device, "int main()\n{\n", *host, "}\n")
    has_std_array = "std::array" in str(code)
    top = Part(unit.builds.lines(str(code), "--expt-relaxed-constexpr" * has_std_array),
               '#include "host.h"\n', "#include <array>\n" * has_std_array)
    return finished(scope, settings, lists_builds, {"host.h": Part(HOST), "program.cu": Part(top, code)}, as_cuda)


if __name__ == "__main__":
    print(generate(int(sys.argv[1])), end="")
