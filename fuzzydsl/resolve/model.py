"""A model after `extends`, `replace` and `drop`, with every name checked."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from fuzzydsl.errors import Source, Span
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
    # For each declaration, the declarations of this model that it reads, directly or through functions.
    reads: Mapping[str, frozenset[str]] = field(default_factory=dict)
    # The variables, and every declaration whose value depends on one.
    varying: frozenset[str] = frozenset()
    # The names of the models that this one extends, the parent first.
    ancestors: tuple[str, ...] = ()
    # On the model that was loaded: every text that it needs, as JSON data for `load_recorded`.
    sources: dict[str, Any] = field(default_factory=dict)
    inline_models: dict[str, nodes.InlineModel] = field(default_factory=dict)
    # For each file merged into this model, the functions and inline models that it knows: its own and its ancestors'.
    known_to: dict[Source, frozenset[str]] = field(default_factory=dict)
    # The files merged in by `extends`. What they say cannot see `outer`.
    inherited: frozenset[Source] = frozenset()
    # Where each inherited name that is gone was dropped.
    dropped: dict[str, Span] = field(default_factory=dict)

    @property
    def objective(self) -> nodes.Objective | None:
        return next((node for node in self.declarations.values() if isinstance(node, nodes.Objective)), None)

    @property
    def inputs(self) -> list[str]:
        """The names that data, `extends` or `solve` may give a value to."""
        kinds = (nodes.SetDecl, nodes.TableDecl, nodes.Param)
        return [name for name, node in self.declarations.items() if isinstance(node, kinds)]

    def outwards(self) -> Iterator[ResolvedModel]:
        """This model, then each one around it."""
        model: ResolvedModel | None = self
        while model:
            yield model
            model = model.outer

    def function(self, name: nodes.Name) -> tuple[ResolvedModel, nodes.Def | nodes.Rules] | None:
        """What a call or a `by` means, with the model that owns it. None means a built-in."""
        for model in self._within_reach(name):
            if name.name in model.functions:
                return model, model.functions[name.name]
        return None

    def inline_model(self, name: nodes.Name) -> tuple[ResolvedModel, nodes.InlineModel] | None:
        """What a name after `solve` or `extends` means, with the model that owns it. None means a template."""
        for model in self._within_reach(name):
            if name.name in model.inline_models:
                return model, model.inline_models[name.name]
        return None

    def _within_reach(self, name: nodes.Name) -> Iterator[ResolvedModel]:
        source = name.span.source
        for model in self.outwards():
            if source not in model.known_to or name.name in model.known_to[source]:
                yield model
            if source in model.inherited:
                return
