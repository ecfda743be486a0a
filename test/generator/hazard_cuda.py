"""Hazards of CUDA itself: the host's part in a program, dynamic shared memory and warps."""
from dataclasses import replace

from declarations import UCHAR, UINT, brackets, literals
from hazard_code import with_array
from hazard_cpp import offer, one_of, written
from parts import Part, fill
from scopes import Array, Hooks, Scope, fixed
from statements import digest, plan_helper


def host_device(scope: Scope) -> None:
    unit, kind = scope.unit, "host-device"

    def on_both_sides(at: Scope) -> Part:
        """The helper and those that it calls see no table and no other hazard, which the host could not use."""
        array, declaration = with_array(at, UINT, 4, 6, 9)
        outer, known = (unit.hooks, unit.tables, unit.qualifier), len(unit.definitions)
        unit.hooks, unit.tables, unit.qualifier = Hooks(), [], "__host__ __device__ "
        while True:
            helper = plan_helper(Scope(unit, False, at.pick((array,), ())))
            if at.chance(0.15):
                body = helper.body
                helper = replace(helper, body=lambda: Part("#ifndef __CUDA_ARCH__\nx += 5;\n#endif\n", body()))
            unit.define(helper.definition())
            if "clz(" not in str(Part(*unit.definitions[known:])):  # which only the device has
                break
            del unit.definitions[known:]
        unit.hooks, unit.tables, unit.qualifier = outer
        call = fill("h += $;\n$", helper.call(), digest(array))
        unit.hooks.host.calls.append(fill(
            f"{{\nuint h = 3, x = 2654435769u, {array.name}{brackets(array.sizes)} = "
            f'{literals(at, array.sizes, False)};\n$printf("host %u\\n", h);\n}}\n', call, simpler="", kind=kind))
        return fill("{\n$$}\n", declaration, call)

    scope.hooks.statements.append(on_both_sides)


def overwritten_table(scope: Scope) -> None:
    array = Array(scope.unit.name("table"), scope.pick(UINT, UCHAR), (fixed(scope.pick(8, 21, 64)),), False, False)
    initialiser = scope.pick(*[f" = {literals(scope, array.sizes, False)}"] * 3, "")
    scope.unit.define(f"{scope.pick('__constant__', '__constant__', '__device__')} {array.element.type} "
                      f"{array.name}{brackets(array.sizes)}{initialiser};\n")
    scope.unit.tables.append(array)
    scope.hooks.host.between_launches.append(Part(scope.pick(
        f"cudaMemcpyToSymbol({array.name}, randomWords(), sizeof {array.name});\n",
        f"void *address;\ncudaGetSymbolAddress(&address, {array.name});\n"
        f"cudaMemcpy(address, randomWords(), sizeof {array.name}, cudaMemcpyHostToDevice);\n"),
        simpler="", kind="overwritten-table"))
    scope.hooks.statements.append(lambda at: written(
        at, array, "for (int step = 0; step < 9; step++)\nh = h * 3 + @a[(h ^ x) % @n] + @a[2];"))


def dynamic_shared(scope: Scope) -> None:
    def staged(at: Scope, array: Array) -> Part:
        if not at.in_kernel:
            return Part()
        reading = ("__syncthreads();\n@a[@i] += staged[(lane + 1) % lanes];\n__syncthreads();" if at.may_wait
                   else "@a[@i] += x;\nh += staged[lane];")
        return Part(written(at, array, f"extern __shared__ uint staged[];\nstaged[lane] = @a[@i];\n{reading}"),
                    kind="dynamic-shared")

    scope.hooks.host.has_dynamic_shared = True
    offer(scope, "", staged)


def warp_shuffle(scope: Scope) -> None:
    """The kernel's blocks are whole warps. No result is uniform across a block."""
    collective = one_of(
        "@a[__shfl_xor_sync(~0u, x, 5) % @n] += h;", "h += __shfl_down_sync(~0u, (uint)@a[@i], 3);",
        "for (int at = 0; at < @n; at++)\n@a[at] += __shfl_up_sync(~0u, (uint)@a[at], 1);",
        "@a[__ballot_sync(~0u, x & 1) % @n]++;", "if (__any_sync(~0u, x % 29 == 0))\n@a[@i] = @v;",
        "const uint first = __shfl_sync(~0u, x, 0) & 63;\nfor (int p = 0; p < count; p++)\n@a[p % @n] += u[first + p];",
        "exchange[lane] = @a[@i];\n__syncwarp();\n@a[@i] += exchange[lane ^ 1];\n__syncthreads();")

    def converged(at: Scope, array: Array) -> Part:
        return Part(collective(at, array), kind="warp-shuffle") if at.may_wait else Part()

    offer(scope, "", converged)
