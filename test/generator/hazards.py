"""The kinds of hazard, and the choice of those that a seed holds."""
import random
from collections.abc import Callable

import hazard_classes as classes
import hazard_code as code
import hazard_cpp as cpp
import hazard_cuda as cuda
import hazard_macros as macros
import hazard_names as names
from scopes import Scope

Setup = Callable[[Scope], None]  # adds to the definitions and hooks of a kernel's scope


def by_kind(*setups: Setup) -> dict[str, Setup]:
    """A kind has the name of the function that sets it up."""
    return {setup.__name__.replace("_", "-"): setup for setup in setups}


OPENCL_SETUPS = by_kind(
    names.shadowed_variable, names.shadowed_constant, names.shadowed_enumerator, names.shadowed_typedef,
    names.typedef, names.conditional_typedef, names.enum, names.conditional_enum, names.inactive_declaration,
    names.shared_header, macros.redefined_macro, macros.nested_macro, macros.empty_macro, macros.undefined_macro,
    macros.if_arms, macros.if_around_helper, macros.inactive_define, macros.line_number, macros.function_name,
    code.outliving_pointer, code.null_pointer, code.wrapping_ring, code.backward_goto, code.werror, code.overloads,
    code.fp_contract)
CUDA_SETUPS = by_kind(
    cpp.reference, cpp.auto, cpp.range_for, cpp.lambdas, cpp.memory_functions, cpp.reinterpret, cpp.namespaces,
    cpp.overloaded, cpp.constexpr, cpp.lvalue_conditional, cpp.lvalue_result, cpp.condition_declaration,
    cpp.default_argument, cpp.goto_past_declaration, classes.methods, classes.constructors, classes.std_array,
    classes.template_helper, classes.template_kernel, cuda.host_device, cuda.overwritten_table, cuda.dynamic_shared,
    cuda.warp_shuffle)
SETUPS = OPENCL_SETUPS | CUDA_SETUPS
# These two wrap finished code, which layout.py does.
KINDS = (*OPENCL_SETUPS, "if-around-kernel", "include-guard")
# The kinds that have the most shapes.
FREQUENT = ("if-arms", "if-arms", "empty-macro", "empty-macro", "inactive-define", "shadowed-variable")
# These bear on a whole file, where they would hide the other kernels of a CUDA program, or have a C++ form.
NOT_IN_CUDA = ("shared-header", "inactive-define", "line-number", "werror", "fp-contract", "overloads")
CUDA_KINDS = (*(kind for kind in OPENCL_SETUPS if kind not in NOT_IN_CUDA), *CUDA_SETUPS)
CUDA_FREQUENT = (*CUDA_SETUPS, "reference", "lambdas", "methods", "template-kernel", "template-kernel")


def choose_kinds(source: random.Random, among: tuple[str, ...] = KINDS + FREQUENT) -> list[str]:
    """Few, because one refusal can hide every other hazard of a kernel."""
    count = source.choices((0, 1, 2, 3, 4), weights=(20, 44, 28, 6, 2))[0]
    return sorted(set(source.choices(among, k=count)))


def set_up(scope: Scope, kinds: list[str]) -> None:
    for kind in kinds:
        if kind in SETUPS:
            SETUPS[kind](scope)
    scope.hooks.budget = len(kinds) + scope.pick(0, 1, 2)
