"""Check the names and calls of an expression, and find what it reads."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from fuzzydsl.errors import ModelError, Span, listing, suggestion
from fuzzydsl.resolve.arguments import check_any_call, check_distinct, signature_of
from fuzzydsl.resolve.duals import named_constraint
from fuzzydsl.resolve.model import ResolvedModel, Signature
from fuzzydsl.resolve.objectives import PAYOFF, READERS, named_objectives
from fuzzydsl.syntax import nodes

# The index names and arguments in scope. False marks an index whose `for` comes later.
Bound = Mapping[str, bool]
_Pending = list[tuple[nodes.Node, Bound]]
_SOLVE_FIELDS = ("status", "objective")
# The calls that stand for several terms of a formula.
_EXPANSIONS = {"factor": Signature(("x", "base"), 1), "powers": Signature(("x", "degree"), 2)}
_AS_IN_R = {
    "poly": "write `powers(x, 3)` for the raw powers",
    "C": "write `factor(x)` for a category",
    "I": "plain brackets do that, as in `(a * b)`",
}


class Item(NamedTuple):
    """A statement of a model. With no statement, a model written in place, as a whole."""

    model: ResolvedModel
    node: nodes.Statement | None


class Use(NamedTuple):
    """A use is not `certain` if it is one of several definitions, among which the kinds of the arguments choose."""

    item: Item
    span: Span
    certain: bool = True


def check_expression(
    expr: nodes.Expr, model: ResolvedModel, builtins: Mapping[str, Signature], bound: frozenset[str] = frozenset()
) -> None:
    """Check an expression from outside the model's files, such as a `--set` value."""
    Names(model, builtins, expr).uses(expr, dict.fromkeys(bound, True))


def check_formula(formula: nodes.Formula, model: ResolvedModel, builtins: Mapping[str, Signature]) -> list[Use]:
    """Check a formula's calls. Its other names are columns, which only the data can tell."""
    names = Names(model, {**_EXPANSIONS, **builtins}, formula)
    columns = dict.fromkeys(formula.names, True)
    parts = [formula.response, *(term.value for term in formula.terms if not isinstance(term.value, nodes.Others))]
    return [use for part in parts for use in names.uses(part, columns)]


def scoped_parts(loops: nodes.Loops | None, bound: Bound) -> tuple[_Pending, Bound]:
    """Each set and condition of the loops with the names that it sees, and the names that the body sees."""
    if loops is None:
        return [], bound
    parts: _Pending = []
    own: dict[str, nodes.Binder] = {}
    for binder in loops.binders:
        selectors = [part for part in binder.pattern if not isinstance(part, nodes.Name)]
        parts += [(part, bound) for part in (binder.over, *selectors)]
        for name in binder.indices:
            if (binder.name and name in own) or (binder.indices.count(name) > 1 and name not in bound):
                raise ModelError(f"the index `{name}` appears twice", binder.span, help="rename or remove one")
            # In a pattern, an index that is already bound selects.
            if binder.name or name not in bound:
                own[name] = binder
        bound = {**bound, **dict.fromkeys(binder.indices, True)}
    for condition in loops.conditions:
        later = [name for name, binder in own.items() if binder.span.start > condition.span.start]
        parts.append((condition, {**bound, **dict.fromkeys(later, False)}))
    return parts, bound


@dataclass(frozen=True)
class Names:
    """Looks up the names written in `context`, a statement of `model`."""

    model: ResolvedModel
    builtins: Mapping[str, Signature]
    context: nodes.Node

    def uses(self, root: nodes.Node, bound: Bound) -> list[Use]:
        """The declarations and functions that `root` names, in written order."""
        uses: list[Use] = []
        pending: _Pending = [(root, bound)]
        while pending:
            node, bound = pending.pop()
            inner: _Pending = []
            match node:
                case nodes.Number() | nodes.Text():
                    pass
                case nodes.Name(name="inf") if "inf" not in bound and not self.declared("inf"):
                    if dropped := self._dropped(node):
                        raise dropped
                case nodes.Name() if node.name not in bound:
                    uses.append(self.value(node))
                case nodes.Name() if not bound[node.name]:
                    raise ModelError(
                        f"the index `{node.name}` is used before its `for`",
                        node.span,
                        help="move this condition to the end",
                    )
                case nodes.Call(function=nodes.Name() as function) if function.name in READERS and not (
                    self.model.function(function) or self.model.overloads(function.name)
                ):
                    uses += [*self._call(node, bound), Use(Item(self.model, PAYOFF), node.span)]
                    objectives, indices = named_objectives(node, self.model, bound)
                    uses += [Use(Item(self.model, each), node.span) for each in objectives if READERS[function.name]]
                    inner = [(part, bound) for part in indices]
                case nodes.Call(function=nodes.Name(name="dual") as function) if not self.model.function(function):
                    uses += self._call(node, bound)
                    constraint, indices = named_constraint(node, self.model, bound)
                    self.model.reads_prices = True
                    uses += [self.use(Item(self.model, constraint), node.span)]
                    inner = [(part, bound) for part in indices]
                case nodes.Call():
                    uses += self._call(node, bound)
                    owner = [node.function.target] if isinstance(node.function, nodes.Field) else []
                    inner = [(part, bound) for part in (*owner, *node.arguments, *node.keywords)]
                case nodes.Field():
                    self._check_field(node, bound)
                    inner = [(node.target, bound)]
                case nodes.Ranked():
                    uses += self.ordering(node.by)
                    inner = [(node.comparison, bound)]
                case nodes.ListFor() | nodes.SetFor() | nodes.MapFor():
                    inner, inside = scoped_parts(node.loops, bound)
                    inner += [(part, inside) for part in node.children() if part is not node.loops]
                case nodes.Others():
                    raise ModelError(
                        "`.` is not a value",
                        node.span,
                        help="it means every other column, and only as a whole term of a formula: `y ~ .`",
                    )
                case _:
                    inner = [(part, bound) for part in node.children()]
            pending += reversed(inner)
        return uses

    def declared(self, name: str) -> Item | None:
        owner = next((model for model in self.model.outwards() if name in model.declarations), None)
        return Item(owner, owner.declarations[name]) if owner else None

    def value(self, name: nodes.Name) -> Use:
        item = self.declared(name.name)
        if item is None:
            raise self._unknown_value(name)
        if isinstance(item.node, nodes.Constraint):
            raise _constraint_as_value(name.name, name.span)
        return self.use(item, name.span)

    def use(self, item: Item, span: Span, certain: bool = True) -> Use:
        """What is typed beside a model, such as a formula, may name what the model's own file may."""
        assert isinstance(item.node, nodes.Declaration)
        if span.source in self.model.known_to or not self.model.exposes(item.node):
            self.model.require_exposed(item.node, span)
        return Use(item, span, certain)

    def ordering(self, name: nodes.Name) -> list[Use]:
        """The function after `by`, which is called with one value."""
        signatures, uses = self._function(name, {})
        if all(signature.required > 1 or not signature.parameters for signature in signatures):
            raise ModelError(
                f"`by` needs a function of one value, and `{name.name}` takes {signatures[-1].required}",
                name.span,
                help="use `expected`, or define one such as `def ranking(a) = center(a)`",
            )
        return uses

    def _function(self, name: nodes.Name, bound: Bound) -> tuple[list[Signature], list[Use]]:
        """Every definition that a call could reach."""
        plain = self.model.function(name)
        found = [*self.model.overloads(name.name), *filter(None, [plain])]
        signatures = [signature_of(node) for _, node in found]
        if not plain and name.name in self.builtins:
            signatures.append(self.builtins[name.name])
        if not signatures:
            raise self._unknown_function(name, bound)
        return signatures, [self.use(Item(*each), name.span, each is plain or len(signatures) == 1) for each in found]

    def _call(self, call: nodes.Call, bound: Bound) -> list[Use]:
        function = call.function
        uses: list[Use] = []
        if isinstance(function, nodes.Name):
            signatures, uses = self._function(function, bound)
        elif target := self._solved_model(function.target, bound):
            found = [node for node in target.functions.values() if node.name == function.name]
            if not found:
                raise _no_member(function, target, "function", list(_function_names(target)))
            target.require_exposed(found[0], function.span)
            signatures = list(map(signature_of, found))
        else:
            check_distinct(call.keywords, "argument")
            return []
        check_any_call(function.name, signatures, call)
        return uses

    def _solved_model(self, result: nodes.Expr, bound: Bound) -> ResolvedModel | None:
        """The model behind `r` or `r[k]`, if `r` is the name of a solve."""
        name = result.target if isinstance(result, nodes.Subscript) else result
        if not isinstance(name, nodes.Name) or name.name in bound:
            return None
        item = self.declared(name.name)
        return item.model.targets.get(name.name) if item else None

    def _check_field(self, field: nodes.Field, bound: Bound) -> None:
        target = self._solved_model(field.target, bound)
        if target is None or field.name in _SOLVE_FIELDS:
            return
        if field.name not in target.declarations:
            raise _no_member(field, target, "value", [*_SOLVE_FIELDS, *_value_names(target)])
        if isinstance(target.declarations[field.name], nodes.Constraint):
            raise _constraint_as_value(field.name, field.span)
        target.require_exposed(target.declarations[field.name], field.span)

    def _unknown_value(self, name: nodes.Name) -> ModelError:
        word = name.name
        inside = list(self.context.walk())
        local = [index for node in inside if isinstance(node, nodes.Binder) for index in node.indices]
        local += [node.name for node in inside if isinstance(node, nodes.Formal)]
        if word in local:
            advice = "an index exists only inside the brackets that hold its `for`"
            return ModelError(f"the index `{word}` is used outside its `for`", name.span, help=advice)
        if dropped := self._dropped(name):
            return dropped
        if self.model.function(name) or self.model.overloads(word) or word in self.builtins:
            return ModelError(f"`{word}` is a function, not a value", name.span, help=f"call it: `{word}(...)`")
        if self.model.inline_model(name):
            advice = f"run it with `solve result = {word}()`, and read `result`"
            return ModelError(f"`{word}` is a model, not a value", name.span, help=advice)
        known = [*local, *(known for model in self.model.outwards() for known in _value_names(model))]
        return ModelError(f"unknown name `{word}`", name.span, help=suggestion(word, known) or self._advice(name))

    def _advice(self, name: nodes.Name) -> str:
        word = name.name
        if word.endswith(("²", "³")):
            return "write a power with `^`, as in `x^2`"
        for node in self.context.walk():
            if isinstance(node, nodes.Subscript) and name in node.indices:
                return f'for an index, add `{word} in ...` to a `for` or after the name; a label needs quotes: "{word}"'
            if isinstance(node, nodes.SetOf | nodes.MapOf) and name in getattr(node, "keys", node.items):
                return f'a label needs quotes: "{word}"'
            if isinstance(node, nodes.Binder) and node.over is name:
                return f"declare it with `set {word}`"
        return f'declare it with `param`, `var` or `let`; a label needs quotes: "{word}"'

    def _unknown_function(self, name: nodes.Name, bound: Bound) -> ModelError:
        word = name.name
        if dropped := self._dropped(name):
            return dropped
        known = [*(known for model in self.model.outwards() for known in _function_names(model)), *self.builtins]
        if self.declared(word) or (word in bound and not isinstance(self.context, nodes.Formula)):
            advice = f"write `{word}[...]` to index it, or `{word} * (...)` to multiply"
            return ModelError(f"`{word}` is a value, not a function", name.span, help=advice)
        if self.model.inline_model(name):
            advice = f"run it with `solve result = {word}(...)`"
            return ModelError(f"`{word}` is a model, not a function", name.span, help=advice)
        nearest = suggestion(word, (other for other in known if other != word))
        if isinstance(self.context, nodes.Formula):
            nearest = _AS_IN_R.get(word, nearest)
        return ModelError(f"unknown function `{word}`", name.span, help=nearest or f"define it: `def {word}(a) = ...`")

    def _dropped(self, name: nodes.Name) -> ModelError | None:
        where = self.model.dropped.get(name.name)
        if where is None:
            return None
        user = f"`{self.context.name}`" if isinstance(self.context, nodes.Declaration) else "this statement"
        return ModelError(
            f"`{name.name}` is still used here, but was removed at {where}",
            name.span,
            help=f"keep `{name.name}`, or else change {user} too",
        )


def _value_names(model: ResolvedModel) -> Iterator[str]:
    values = (node for node in model.declarations.values() if not isinstance(node, nodes.Constraint))
    return (node.name for node in values if model.exposes(node))


def _function_names(model: ResolvedModel) -> Iterator[str]:
    return iter(dict.fromkeys(node.name for node in model.functions.values() if model.exposes(node)))


def _constraint_as_value(name: str, span: Span) -> ModelError:
    return ModelError(
        f"`{name}` is a constraint, which has no value", span, help="name the expression that you need with `let`"
    )


def _no_member(field: nodes.Field, model: ResolvedModel, what: str, known: list[str]) -> ModelError:
    advice = suggestion(field.name, known) or (f"its {what}s are {listing(known, 12)}" if known else None)
    return ModelError(f"`{model.name}` has no {what} named `{field.name}`", field.span, help=advice)
