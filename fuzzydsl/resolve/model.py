"""A model after `extends`, `import`, `replace` and `drop`, with every name checked."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from fuzzydsl.errors import ModelError, Source, Span
from fuzzydsl.kinds import KINDS, ValueKind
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
    # Sets, tables, terms, params, vars, lets, solves, constraints and objectives, in written order.
    declarations: dict[str, nodes.Declaration] = field(default_factory=dict)
    # By their keys, so a name has one entry for each choice of kinds that is defined, and one with no kinds.
    functions: dict[str, nodes.Function] = field(default_factory=dict)
    # The values that `extends` or `import` gave to sets, tables and params. They come before a default.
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
    # The declarations that rest on the payoff table, which is worked out without them.
    after_payoff: frozenset[str] = frozenset()
    # Whether anything in it calls `dual`.
    reads_prices: bool = False
    # The names of the models that this one extends, the parent first.
    ancestors: tuple[str, ...] = ()
    # On the model that was loaded: every text that it needs, as JSON data for `load_recorded`.
    sources: dict[str, Any] = field(default_factory=dict)
    inline_models: dict[str, nodes.InlineModel] = field(default_factory=dict)
    # For each file merged into this model, the functions and inline models that it knows: its own and its ancestors'.
    known_to: dict[Source, frozenset[str]] = field(default_factory=dict)
    # The files merged in by `extends` or `import`. What they say cannot see `outer`.
    inherited: frozenset[Source] = frozenset()
    # Where each inherited name that is gone was dropped.
    dropped: dict[str, Span] = field(default_factory=dict)
    # Every `import` that led to each library, at any depth.
    imports: dict[Source, tuple[nodes.Import, ...]] = field(default_factory=dict)
    # False in a fit that was saved before names could be private.
    has_privacy: bool = True

    @property
    def objectives(self) -> list[nodes.Objective]:
        return [node for node in self.declarations.values() if type(node) is nodes.Objective]

    @property
    def compromise(self) -> nodes.Compromise | None:
        return next((node for node in self.declarations.values() if isinstance(node, nodes.Compromise)), None)

    @property
    def has_front(self) -> bool:
        """Whether the answer is a Pareto front: there are several objectives, and no compromise."""
        objectives = self.objectives
        return (len(objectives) > 1 or any(node.loops for node in objectives)) and self.compromise is None

    @property
    def objective(self) -> nodes.Objective | None:
        """What the one optimal plan optimises: the compromise, or else the only objective."""
        return None if self.has_front else self.compromise or next(iter(self.objectives), None)

    @property
    def inputs(self) -> list[str]:
        """The names that data, `extends` or `solve` may give a value to."""
        kinds = (nodes.SetDecl, nodes.TableDecl, nodes.Param)
        return [name for name, node in self.declarations.items() if isinstance(node, kinds) and self.exposes(node)]

    @property
    def variables(self) -> list[str]:
        """The variables that a result reports."""
        return [name for name, node in self.declarations.items() if isinstance(node, nodes.Var) and self.exposes(node)]

    def exposes(self, node: nodes.Declaration, reader: Source | None = None) -> bool:
        """Whether a file may name a declaration. By default that is the model's own file."""
        return not (self.has_privacy and node.name.startswith("_")) or node.span.source is (reader or self.source)

    def require_exposed(self, node: nodes.Declaration, use: Span) -> None:
        if not self.exposes(node, use.source):
            raise ModelError(
                f"`{node.name.partition('@')[0]}` is private to {node.span.source.name}",
                use,
                help="only its own file can use a name that starts with `_`; rename it there, or declare your own",
            )

    def outwards(self) -> Iterator[ResolvedModel]:
        """This model, then each one around it."""
        model: ResolvedModel | None = self
        while model:
            yield model
            model = model.outer

    def overloads(self, name: str) -> list[tuple[ResolvedModel, nodes.Def]]:
        """The definitions of a name that state kinds, whichever file they are in, each with the model that owns it."""
        found: dict[str, tuple[ResolvedModel, nodes.Def]] = {}
        for model in self.outwards():
            for key, node in model.functions.items():
                if isinstance(node, nodes.Def) and node.name == name != key:
                    found.setdefault(key, (model, node))
        return list(found.values())

    def function(self, name: nodes.Name | nodes.KindName) -> tuple[ResolvedModel, nodes.Function] | None:
        """What a name calls if no overload fits, with the model that owns it. None means a built-in."""
        for model in self._within_reach(name):
            if name.name in model.functions:
                return model, model.functions[name.name]
        return None

    def kind(self, name: nodes.KindName | None) -> ValueKind | None:
        """The kind after a colon, built in or declared. None if none is stated, or a set's name."""
        if name is None:
            return None
        if kind := KINDS.get(name.name):
            declared = (model.declarations.get(name.name) for model in self.outwards())
            is_set = any(isinstance(node, nodes.SetDecl | nodes.TableDecl | nodes.Terms) for node in declared)
            return None if is_set and kind.yields_to_a_set else kind
        owner, node = self.function(name) or (self, None)
        return owner.declared_kind(node) if isinstance(node, nodes.KindDecl) else None

    def declared_kind(self, node: nodes.KindDecl) -> ValueKind:
        fields = tuple((field.name, self.kind(field.kind) or KINDS["real"]) for field in node.formals)
        return ValueKind(node.name, fields=fields)

    def inline_model(self, name: nodes.Name) -> tuple[ResolvedModel, nodes.InlineModel] | None:
        """What a name after `solve` or `extends` means, with the model that owns it. None means a template."""
        for model in self._within_reach(name):
            if name.name in model.inline_models:
                return model, model.inline_models[name.name]
        return None

    def _within_reach(self, name: nodes.Name | nodes.KindName) -> Iterator[ResolvedModel]:
        source = name.span.source
        for model in self.outwards():
            if source not in model.known_to or name.name in model.known_to[source]:
                yield model
            if source in model.inherited:
                return
