"""The shadow prices of constraints, once the model is solved."""

from __future__ import annotations

from fuzzydsl.builtins.registry import ConstraintName, builtin
from fuzzydsl.crisp.sparse import Floats


@builtin("Objectives")
def dual(c: ConstraintName) -> Floats:
    """After the solve, the shadow price of the constraint `c` or `c[i]`: the objective's change for each unit that the
    right side grows. For a fuzzy right side, all its points move together."""
    return c
