"""Check the names in each statement, and list what it reads and in what role."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum

from fuzzydsl.errors import ModelError, Span, listing, suggestion
from fuzzydsl.kinds import KINDS
from fuzzydsl.resolve.arguments import check_distinct, check_inputs
from fuzzydsl.resolve.model import ResolvedModel, Signature
from fuzzydsl.resolve.names import Bound, Item, Names, Use, check_formula, scoped_parts
from fuzzydsl.resolve.objectives import PAYOFF
from fuzzydsl.resources import library_names
from fuzzydsl.syntax import nodes

_SETS = (nodes.SetDecl, nodes.TableDecl, nodes.Terms)
_FORMULA_BINDS = {"Obs": nodes.SetDecl, "Term": nodes.SetDecl, "x": nodes.Param, "y": nodes.Param}
_PARAM_OPTIONS = {
    "names": 'texts in quotes, as in `["type", "direction"]`',
    "scale": "words with their values",
    "complete": "`true` or `false`",
    "panel": "the name of a set, declared as in `set Expert`",
    "pool": "the name of a function",
    "mirror": "the name of a function",
    "diagonal": "a value",
}
_KIND_SYNONYMS = {
    "float": "real", "double": "real", "continuous": "real", "number": "real", "int": "integer", "bin": "binary",
    "boolean": "bool", "str": "text", "string": "text", "tri": "triangular",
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
    START = "a starting value"
    INDICES = "indices and their filter"
    GOAL = "the direction of an objective"
    ARGUMENT = "a value given to `solve`"
    CHECK = "a `check`"
    ADVICE = "the advice of a constraint"
    FORMULA = "a formula"
    KIND = "a kind"
    OPERATOR = "an operator"
    WHERE = "the `where` of a function"


@dataclass(frozen=True)
class Read:
    item: Item
    span: Span
    role: Role
    certain: bool = True


def statement_reads(model: ResolvedModel, builtins: Mapping[str, Signature]) -> dict[Item, list[Read]]:
    """Check every statement of one model, whose `targets` are known."""
    statements: list[nodes.Statement] = [*model.declarations.values(), *model.functions.values()]
    statements += [*model.checks, *model.shows]
    reads = {Item(model, node): list(_Statement(Names(model, builtins, node)).reads()) for node in statements}
    reads[Item(model, PAYOFF)] = []
    # Any sign, `sum` or `mean` might call an operator.
    defined = [Item(each, node) for each in model.outwards() for node in each.functions.values()]
    operators = [item for item in defined if isinstance(item.node, nodes.Def) and item.node.is_operator]
    for node in statements:
        reads[Item(model, node)] += [Read(operator, node.span, Role.VALUE, certain=False) for operator in operators]
    if model.formula:
        formula = _formula_reads(model.formula, Names(model, builtins, model.formula))
        for name in ("x", "y"):
            reads[Item(model, model.declarations[name])] += formula
    return reads


def _in_role(uses: Iterable[Use], role: Role) -> list[Read]:
    return [Read(use.item, use.span, role, use.certain) for use in uses]


def _importable(kind: nodes.KindName) -> str | None:
    return f"add `import {kind.name}`" if kind.name in library_names() else None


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
                yield from self._parts(Role.SET, node.within)
                yield from self._input(node.name, node.value, Role.SET)
            case nodes.TableDecl():
                yield from self._input(node.name, node.value, Role.TABLE)
            case nodes.Param():
                yield from self._indices(node.loops, Role.INDICES)
                yield from self._kind(node)
                yield from self._input(node.name, node.default, Role.PARAM)
                yield from self._options(node)
                yield from (r for r in self._input(nodes.WHOLE_MODEL, None, Role.PARAM) if r.item.node is not node)
            case nodes.Var():
                yield from self._indices(node.loops, Role.INDICES)
                yield from self._kind(node)
                yield from self._parts(Role.BOUND, node.lower, node.upper)
                yield from self._parts(Role.START, node.start)
            case nodes.Let():
                yield from self._indices(node.loops, Role.LET_INDICES)
                yield from self._parts(Role.VALUE, node.value)
            case nodes.Constraint():
                yield from self._indices(node.loops, Role.INDICES)
                yield from self._parts(Role.VALUE, node.relation)
                yield from self._parts(Role.ADVICE, node.advice)
            case nodes.Objective():
                yield from self._indices(node.loops, Role.INDICES)
                yield from self._parts(Role.GOAL, node.goal)
                yield from _in_role(self._names.ordering(node.by) if node.by else [], Role.VALUE)
                yield from self._parts(Role.VALUE, node.value)
            case nodes.Solve():
                yield from self._solve(node)
            case nodes.Terms():
                yield from self._parts(Role.TERMS, node.domain, node.value)
            case nodes.Def():
                yield from self._def(node)
            case nodes.KindDecl():
                yield from self._fields(node)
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
        """Check the loops, and bring their index names into scope."""
        parts, self._bound = scoped_parts(loops, self._bound)
        return _in_role((use for part, bound in parts for use in self._names.uses(part, bound)), role)

    def _input(self, name: str, default: nodes.Expr | None, role: Role) -> list[Read]:
        given = self._model.given.get(name)
        if given is None:
            return self._parts(role, default)
        return _in_role(Names(self._model, self._names.builtins, given).uses(given, {}), role)

    def _options(self, node: nodes.Param) -> Iterator[Read]:
        check_distinct(node.options, "option")
        self._bound, sets = {}, [binder.over.span.text for binder in node.loops.binders] if node.loops else []
        for option in node.options:
            name, value = option.name, option.value
            if name not in _PARAM_OPTIONS:
                advice = suggestion(name, _PARAM_OPTIONS) or f"the options are {listing(_PARAM_OPTIONS)}"
                raise ModelError(f"a parameter has no option `{name}`", option.span, help=advice)
            if not self._is_fit_for(name, value):
                raise ModelError(f"`{name}` takes {_PARAM_OPTIONS[name]}", value.span)
            if name in ("mirror", "diagonal") and not (len(sets) == 2 and sets[0] == sets[1]):
                raise ModelError(f"`{name}` is for a parameter over one set twice, as in `p[S, S]`", option.span)
            if name == "pool" and not node.option("panel"):
                raise ModelError("there is no panel to pool", option.span, help="add `panel = Expert`")
            if name in ("pool", "mirror") and isinstance(value, nodes.Name):
                yield from _in_role(self._names.ordering(value), Role.PARAM)
            else:
                yield from self._parts(Role.PARAM, value)

    def _is_fit_for(self, option: str, value: nodes.Expr) -> bool:
        match option:
            case "names":
                items = value.items if isinstance(value, nodes.ListOf) else (value,)
                return all(isinstance(item, nodes.Text) and item.value.strip() for item in items)
            case "complete":
                return isinstance(value, nodes.Truth)
            case "panel":
                return isinstance(self._model.declarations.get(getattr(value, "name", "")), nodes.SetDecl)
        return option not in ("pool", "mirror") or isinstance(value, nodes.Name)

    def _kind(self, node: nodes.Param | nodes.Var) -> list[Read]:
        kind, is_variable = node.kind, isinstance(node, nodes.Var)
        allowed = tuple(name for name, each in KINDS.items() if each.for_variables or not is_variable)
        if kind is None or (kind.name in allowed and self._model.kind(kind)):
            return []
        item = self._names.declared(kind.name)
        names_set = item is not None and isinstance(item.node, _SETS)
        if declared := self._declared_kind(kind):
            if names_set:
                raise ModelError(f"`{kind.name}` is both a set and a kind", kind.span, help="rename the set")
            return declared
        allowed = (*allowed, *self._declared_kinds())
        choices = f"the kinds are {listing(allowed, len(allowed))}" + ("" if is_variable else ", or a set's name")
        if is_variable and (names_set or kind.name in KINDS):
            advice = f"to choose a member, declare `var {node.name}[{kind.name}]: binary`" if names_set else choices
            advice = "write `binary`" if kind.name == "bool" else advice
            raise ModelError(f"a variable cannot be of the kind `{kind.name}`", kind.span, help=advice)
        if item and names_set:
            return _in_role([self._names.use(item, kind.span)], Role.PARAM)
        sets = [name for name, other in self._model.declarations.items() if isinstance(other, _SETS)]
        nearest = suggestion(_KIND_SYNONYMS.get(kind.name.lower(), kind.name), [*allowed, *sets])
        raise ModelError(f"unknown kind `{kind.name}`", kind.span, help=_importable(kind) or nearest or choices)

    def _declared_kind(self, kind: nodes.KindName) -> list[Read]:
        found = self._model.function(kind)
        if found and isinstance(found[1], nodes.KindDecl):
            return _in_role([self._names.use(Item(*found), kind.span)], Role.KIND)
        return []

    def _declared_kinds(self) -> list[str]:
        functions = (node for model in self._model.outwards() for node in model.functions.values())
        return [node.name for node in functions if isinstance(node, nodes.KindDecl)]

    def _solve(self, node: nodes.Solve) -> Iterator[Read]:
        target = self._model.targets[node.name]
        check_inputs(node.arguments, target, target.name)
        yield from self._indices(node.loops, Role.INDICES)
        yield from self._parts(Role.ARGUMENT, *node.arguments)
        if target.outer:
            yield Read(Item(target, None), node.target.span, Role.VALUE)

    def _def(self, node: nodes.Def) -> Iterator[Read]:
        yield from self._formals(node, "argument", [name for name, kind in KINDS.items() if not kind.is_restriction])
        if node.is_operator:
            self._check_operator(node)
        yield from self._parts(Role.WHERE, node.where)
        yield from self._parts(Role.OPERATOR if node.is_operator else Role.VALUE, node.body)

    def _check_operator(self, node: nodes.Def) -> None:
        example = f"write `def {node.name}(a: my_kind, b: my_kind) = ...`"
        is_plain = not any(formal.loops or formal.default for formal in node.formals)
        if not is_plain or len(node.formals) not in ((1, 2) if node.name == "-" else (2,)):
            raise ModelError(f"`{node.name}` takes two single values, with no defaults", node.span, help=example)
        if not any(formal.kind and self._declared_kind(formal.kind) for formal in node.formals):
            raise ModelError("an operator needs an argument of a kind that `kind` declares", node.span, help=example)

    def _fields(self, node: nodes.KindDecl) -> Iterator[Read]:
        if node.name in KINDS:
            raise ModelError(f"`{node.name}` is a built-in kind", node.span, help="give this kind another name")
        for field in node.formals:
            if field.loops or field.default:
                advice = f"write `{field.name}` for a real, or state its kind: `{field.name}: triangular`"
                raise ModelError("a field is one number, with no index or default", field.span, help=advice)
        yield from self._formals(
            node, "field", [name for name, kind in KINDS.items() if kind.points > 1 or name == "real"]
        )
        yield from self._parts(Role.KIND, node.where)

    def _formals(self, node: nodes.Def | nodes.KindDecl, what: str, kinds: list[str]) -> Iterator[Read]:
        """Check the formal arguments, and bring them into scope. A default may read the arguments before it."""
        check_distinct(node.formals, what)
        arguments = {formal.name: True for formal in node.formals}
        for position, formal in enumerate(node.formals):
            earlier = node.formals[:position]
            if formal.default is None and earlier and earlier[-1].default:
                message = f"`{formal.name}` has no default, but follows an argument that has one"
                raise ModelError(message, formal.span, help="put the arguments with defaults last")
            if (kind := formal.kind) and kind.name not in kinds:
                if not (declared := self._declared_kind(kind)):
                    known = [*kinds, *self._declared_kinds()]
                    advice = _importable(kind) or suggestion(_KIND_SYNONYMS.get(kind.name.lower(), kind.name), known)
                    message = f"the {what} `{formal.name}` cannot be of the kind `{kind.name}`"
                    raise ModelError(message, kind.span, help=advice or f"the kinds are {listing(known, len(known))}")
                yield from declared
            self._bound = {each.name: True for each in earlier}
            yield from self._parts(Role.VALUE, formal.default)
            self._bound = arguments
            yield from self._indices(formal.loops, Role.INDICES)
        self._bound = arguments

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
