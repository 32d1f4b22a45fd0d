"""A model after `extends`, `replace` and `drop`, with every name checked."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from fuzzydsl.errors import Source
from fuzzydsl.syntax import nodes


@dataclass(frozen=True)
class Signature:
    """How a built-in may be called. With `variadic`, the last parameter repeats."""

    parameters: tuple[str, ...]
    required: int
    variadic: bool = False


@dataclass(eq=False)
class ResolvedModel:
    """Fields are filled by the resolver and only read afterwards."""

    name: str
    doc: str
    source: Source
    # Sets, tables, terms, params, vars, lets, solves, constraints and the objective, in written order.
    declarations: dict[str, nodes.Declaration] = field(default_factory=dict)
    functions: dict[str, nodes.Def | nodes.Rules] = field(default_factory=dict)
    # The values that `extends other(name = value)` gave to sets, tables and params. They come before a default.
    given: dict[str, nodes.Expr] = field(default_factory=dict)
    checks: list[nodes.Check] = field(default_factory=list)
    shows: list[nodes.Show] = field(default_factory=list)
    formula: nodes.FormulaStatement | None = None
    # The model that each `solve` statement runs, by the statement's name.
    targets: dict[str, ResolvedModel] = field(default_factory=dict)
    # For a model written in place, the model around it.
    outer: ResolvedModel | None = None
    # Calls, and the names after `by`, that mean a built-in and not a `def` or a rule base.
    builtin_uses: set[nodes.Name] = field(default_factory=set)
    # For each declaration, the declarations of this model that it reads, directly or through functions.
    reads: Mapping[str, frozenset[str]] = field(default_factory=dict)
    # The variables, and every declaration whose value depends on one.
    varying: frozenset[str] = frozenset()

    @property
    def objective(self) -> nodes.Objective | None:
        return next((node for node in self.declarations.values() if isinstance(node, nodes.Objective)), None)
