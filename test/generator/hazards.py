"""The kinds of hazard, and the choice of those that a seed holds."""
import random
from collections.abc import Callable

import hazard_code as code
import hazard_macros as macros
import hazard_names as names
from scopes import Scope

# A kind has the name of the function that sets it up, by adding to the definitions and hooks of a kernel's scope.
SETUPS: dict[str, Callable[[Scope], None]] = {setup.__name__.replace("_", "-"): setup for setup in (
    names.shadowed_variable, names.shadowed_constant, names.shadowed_enumerator, names.shadowed_typedef,
    names.typedef, names.conditional_typedef, names.enum, names.conditional_enum, names.inactive_declaration,
    names.shared_header, macros.redefined_macro, macros.nested_macro, macros.empty_macro, macros.undefined_macro,
    macros.if_arms, macros.if_around_helper, macros.inactive_define, macros.line_number, macros.function_name,
    code.outliving_pointer, code.null_pointer, code.wrapping_ring, code.backward_goto, code.werror, code.overloads,
    code.fp_contract)}
# These two wrap finished code, which layout.py does.
KINDS = (*SETUPS, "if-around-kernel", "include-guard")
# The kinds that have the most shapes.
FREQUENT = ("if-arms", "if-arms", "empty-macro", "empty-macro", "inactive-define", "shadowed-variable")


def choose_kinds(source: random.Random) -> list[str]:
    """Few, because one refusal can hide every other hazard of a kernel."""
    count = source.choices((0, 1, 2, 3, 4), weights=(20, 44, 28, 6, 2))[0]
    return sorted(set(source.choices(KINDS + FREQUENT, k=count)))


def set_up(scope: Scope, kinds: list[str]) -> None:
    for kind in kinds:
        if kind in SETUPS:
            SETUPS[kind](scope)
    scope.hooks.budget = len(kinds) + scope.pick(0, 1, 2)
