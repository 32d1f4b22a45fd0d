"""Check the names in each statement, and list what it reads and in what role."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum

from fuzzydsl.errors import ModelError, Span, listing, suggestion
from fuzzydsl.resolve.arguments import check_distinct, check_inputs
from fuzzydsl.resolve.model import ResolvedModel, Signature
from fuzzydsl.resolve.names import Bound, Item, Names, Use, check_formula, scoped_parts
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.keywords import KINDS, VARIABLE_KINDS

_SETS = (nodes.SetDecl, nodes.TableDecl, nodes.Terms)
_FORMULA_BINDS = {"Obs": nodes.SetDecl, "Term": nodes.SetDecl, "x": nodes.Param, "y": nodes.Param}
_KIND_SYNONYMS = {
    "float": "real", "double": "real", "continuous": "real", "number": "real", "int": "integer", "bin": "binary",
    "boolean": "bool", "str": "text", "string": "text", "tri": "triangular", "fuzzy": "triangular",
    "trap": "trapezoidal", "it2": "it2 trapezoidal", "symmetric": "symmetric triangular",
}  # fmt: skip


class Role(Enum):
    """The part of a statement that holds a name. Each value is how a message speaks of it."""

    VALUE = "a value"
    LET_INDICES = "the indices of a `let`"
    SET = "a set"
    TABLE = "a table"
    PARAM = "a parameter"
    TERMS = "terms"
    RULES = "a rule base"
    BOUND = "a bound"
    INDICES = "indices and their filter"
    GOAL = "the direction of an objective"
    ARGUMENT = "a value given to `solve`"
    CHECK = "a `check`"
    ADVICE = "the advice of a constraint"
    FORMULA = "a formula"


@dataclass(frozen=True)
class Read:
    item: Item
    span: Span
    role: Role


def statement_reads(model: ResolvedModel, builtins: Mapping[str, Signature]) -> dict[Item, list[Read]]:
    """Check every statement of one model, whose `targets` are known."""
    statements: list[nodes.Statement] = [*model.declarations.values(), *model.functions.values()]
    statements += [*model.checks, *model.shows]
    reads = {Item(model, node): list(_Statement(Names(model, builtins, node)).reads()) for node in statements}
    if model.formula:
        formula = _formula_reads(model.formula, Names(model, builtins, model.formula))
        for name in ("x", "y"):
            reads[Item(model, model.declarations[name])] += formula
    return reads


def _in_role(uses: Iterable[Use], role: Role) -> list[Read]:
    return [Read(use.item, use.span, role) for use in uses]


def _formula_reads(statement: nodes.FormulaStatement, names: Names) -> list[Read]:
    declarations = names.model.declarations
    if missing := [f"`{name}`" for name, kind in _FORMULA_BINDS.items() if type(declarations.get(name)) is not kind]:
        raise ModelError(
            f"a formula needs a regression model, and this one lacks {listing(missing)}",
            statement.span,
            help="start from a template, as in `extends tanaka`, or declare `set Obs, Term`, "
            "`param x[Obs, Term]` and `param y[Obs]`",
        )
    table = names.declared(statement.table.name)
    if table is None or not isinstance(table.node, nodes.TableDecl):
        name = statement.table.name
        tables = [known for known, node in declarations.items() if isinstance(node, nodes.TableDecl)]
        advice = suggestion(name, tables) or f'declare one with `table {name} = read("{name}.csv")`'
        raise ModelError(f"there is no table named `{name}`", statement.table.span, help=advice)
    calls = check_formula(statement.formula, names.model, names.builtins)
    return _in_role([Use(table, statement.table.span), *calls], Role.FORMULA)


class _Statement:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._model = names.model
        self._bound: Bound = {}

    def reads(self) -> Iterator[Read]:
        match node := self._names.context:
            case nodes.SetDecl():
                yield from self._input(node.name, node.value, Role.SET)
            case nodes.TableDecl():
                yield from self._input(node.name, node.value, Role.TABLE)
            case nodes.Param():
                yield from self._indices(node.loops, Role.INDICES)
                yield from self._kind(node)
                yield from self._input(node.name, node.default, Role.PARAM)
            case nodes.Var():
                yield from self._indices(node.loops, Role.INDICES)
                yield from self._kind(node)
                yield from self._parts(Role.BOUND, node.lower, node.upper)
            case nodes.Let():
                yield from self._indices(node.loops, Role.LET_INDICES)
                yield from self._parts(Role.VALUE, node.value)
            case nodes.Constraint():
                yield from self._indices(node.loops, Role.INDICES)
                yield from self._parts(Role.VALUE, node.relation)
                yield from self._parts(Role.ADVICE, node.advice)
            case nodes.Objective():
                yield from self._parts(Role.GOAL, node.goal)
                yield from _in_role(self._names.ordering(node.by) if node.by else [], Role.VALUE)
                yield from self._parts(Role.VALUE, node.value)
            case nodes.Solve():
                yield from self._solve(node)
            case nodes.Terms():
                yield from self._parts(Role.TERMS, node.domain, node.value)
            case nodes.Def():
                yield from self._def(node)
            case nodes.Rules():
                yield from self._rules(node)
            case nodes.Check():
                yield from self._parts(Role.CHECK if node.stops else Role.VALUE, node.condition)
                yield from self._parts(Role.VALUE, node.message)
            case nodes.Show():
                yield from self._parts(Role.VALUE, *node.shown, node.by)

    def _parts(self, role: Role, *parts: nodes.Node | None) -> list[Read]:
        return _in_role((use for part in parts if part for use in self._names.uses(part, self._bound)), role)

    def _indices(self, loops: nodes.Loops | None, role: Role) -> list[Read]:
        """Also brings the index names into scope."""
        parts, self._bound = scoped_parts(loops, self._bound)
        return _in_role((use for part, bound in parts for use in self._names.uses(part, bound)), role)

    def _input(self, name: str, default: nodes.Expr | None, role: Role) -> list[Read]:
        given = self._model.given.get(name)
        if given is None:
            return self._parts(role, default)
        return _in_role(Names(self._model, self._names.builtins, given).uses(given, {}), role)

    def _kind(self, node: nodes.Param | nodes.Var) -> list[Read]:
        kind, is_variable = node.kind, isinstance(node, nodes.Var)
        allowed = VARIABLE_KINDS if is_variable else KINDS
        if kind is None or kind.name in allowed:
            return []
        choices = f"the kinds are {listing(allowed, len(allowed))}" + ("" if is_variable else ", or a set's name")
        item = self._names.declared(kind.name)
        names_set = item is not None and isinstance(item.node, _SETS)
        if is_variable and (names_set or kind.name in KINDS):
            advice = f"to choose a member, declare `var {node.name}[{kind.name}]: binary`" if names_set else choices
            advice = "write `binary`" if kind.name == "bool" else advice
            raise ModelError(f"a variable cannot be of the kind `{kind.name}`", kind.span, help=advice)
        if item and names_set:
            return [Read(item, kind.span, Role.PARAM)]
        sets = [name for name, other in self._model.declarations.items() if isinstance(other, _SETS)]
        nearest = suggestion(_KIND_SYNONYMS.get(kind.name.lower(), kind.name), [*allowed, *sets])
        raise ModelError(f"unknown kind `{kind.name}`", kind.span, help=nearest or choices)

    def _solve(self, node: nodes.Solve) -> Iterator[Read]:
        target = self._model.targets[node.name]
        check_inputs(node.arguments, target, target.name)
        yield from self._indices(node.loops, Role.INDICES)
        yield from self._parts(Role.ARGUMENT, *node.arguments)
        if target.outer:
            yield Read(Item(target, None), node.target.span, Role.VALUE)

    def _def(self, node: nodes.Def) -> Iterator[Read]:
        check_distinct(node.formals, "argument")
        arguments = {formal.name: True for formal in node.formals}
        for formal in node.formals:
            self._bound = arguments
            yield from self._indices(formal.loops, Role.INDICES)
        self._bound = arguments
        yield from self._parts(Role.VALUE, node.body)

    def _rules(self, node: nodes.Rules) -> Iterator[Read]:
        check_distinct(node.inputs, "input")
        check_distinct(node.options, "option")
        for vocabulary in (*(binder.over for binder in node.inputs), node.output):
            use = self._names.value(vocabulary) if isinstance(vocabulary, nodes.Name) else None
            if use is None or not isinstance(use.item.node, nodes.Terms):
                raise ModelError(
                    "a rule base needs the name of some `terms` here",
                    vocabulary.span,
                    help='declare words with `terms Load on interval(0, 1) = {"light": tri(0, 0, 1)}`',
                )
            yield Read(use.item, use.span, Role.RULES)
        inputs = [binder.name for binder in node.inputs]
        for clause in node.walk():
            if isinstance(clause, nodes.Clause) and clause.input not in inputs:
                advice = suggestion(clause.input, inputs) or f"its inputs are {listing(inputs)}"
                raise ModelError(f"`{node.name}` has no input named `{clause.input}`", clause.span, help=advice)
        yield from self._parts(Role.RULES, *node.options)
