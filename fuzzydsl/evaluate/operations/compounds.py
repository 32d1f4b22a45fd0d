"""Making numbers of a declared kind, and holding them, or a function's arguments, to a `where`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, cast

import numpy as np

from fuzzydsl.crisp.affine import Crisp
from fuzzydsl.crisp.problem import Index, Problem
from fuzzydsl.crisp.sparse import Bools
from fuzzydsl.errors import DataError, FuzzyError
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.operations import messages
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy.construction import as_kind
from fuzzydsl.fuzzy.number import Fuzzy, has_curves, is_symbolic, widened
from fuzzydsl.kinds import KINDS, ValueKind
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.compound import Compound, leaves_of
from fuzzydsl.values.plain import plain
from fuzzydsl.values.table import Cells
from fuzzydsl.values.value import Value, take

# Grades on the edge of what is valid, such as 0.6 and 0.8 for `mu^2 + nu^2 <= 1`, pass it by rounding.
WHERE_MARGIN = 1e-9
# Each comparison, and by how much a difference of its sides breaks it.
_EXCESSES = {"<=": (np.less_equal, np.positive), ">=": (np.greater_equal, np.negative), "==": (np.equal, np.abs)}


@dataclass(frozen=True)
class DeclaredKind:
    """A `kind` statement, with the frame in which its `where` is read."""

    owner: Frame
    node: nodes.KindDecl

    @staticmethod
    def named(frame: Frame, name: nodes.KindName | None) -> DeclaredKind | None:
        found = frame.function(name) if name and name.name not in KINDS else None
        return DeclaredKind(found[0], found[1]) if found and isinstance(found[1], nodes.KindDecl) else None

    @property
    def kind(self) -> ValueKind:
        return self.owner.model.declared_kind(self.node)

    def conformed(self, value: Value) -> Value:
        """Data as valid numbers of this kind."""
        if not len(value):
            return value
        number = value.compounds(self.kind) if isinstance(value, Cells) else value
        number = coercion.compound(number, self.kind)
        try:
            self._check(number)
        except FuzzyError as error:
            error.place = error.place or (value.place(error.row or 0) if isinstance(value, Cells) else None)
            raise
        return number

    def made(self, fields: Sequence[Value], is_checked: bool, problem: Problem | None) -> Compound:
        """What a call of the kind gives. Fields that hold variables are kept valid by rows of the caller's problem."""
        kind = self.kind
        # A product of triangles has curved sides, which an operator's result keeps.
        parts = tuple(
            field if not is_checked and own.is_fuzzy and has_curves(cast(Fuzzy, field)) else _as_field(field, own)
            for field, (_, own) in zip(fields, kind.fields, strict=True)
        )
        number = Compound(kind, parts, not is_checked)
        if is_checked and not any(map(is_symbolic, leaves_of(number))):
            self._check_own(number)
        elif is_checked and problem is not None and self.node.where:
            origin = replace(problem.site, index=Index(), part=f"a valid {kind.name}")
            self.owner.constrain(problem, origin, self._scope(number), self.node.where.condition)
        return number

    def _check(self, number: Compound) -> None:
        if not number.is_derived:
            for inner, part in self._inner_kinds(number):
                inner._check(part)
            self._check_own(number)

    def constraints(self, number: Compound) -> Iterator[tuple[Scope, nodes.Expr]]:
        """What holds a variable to the `where`, apart from what its bounds already say."""
        for inner, part in self._inner_kinds(number):
            yield from inner.constraints(part)
        for condition in self._conditions():
            if self._bounds_in(condition) is None:
                yield self._scope(number), condition

    def bounds(self, width: Callable[[ValueKind], int]) -> list[tuple[float, float]]:
        """For each column, what conditions such as `0 <= mu <= 1` say of it. As bounds, they tell a field's sign."""
        stated = [bound for condition in self._conditions() for bound in self._bounds_in(condition) or ()]
        found = []
        for formal, (name, kind) in zip(self.node.formals, self.kind.fields, strict=True):
            ends = [
                (is_lower, float(Scope(self.owner).read(end, coercion.numbers)[0]))
                for field, is_lower, end in stated
                if field == name
            ]
            lower = max((end for is_lower, end in ends if is_lower), default=-np.inf)
            upper = min((end for is_lower, end in ends if not is_lower), default=np.inf)
            inner = DeclaredKind.named(self.owner, formal.kind)
            found += inner.bounds(width) if inner else [(lower, upper)] * width(kind)
        return found

    def _inner_kinds(self, number: Compound) -> list[tuple[DeclaredKind, Compound]]:
        kinds = (DeclaredKind.named(self.owner, formal.kind) for formal in self.node.formals)
        pairs = zip(kinds, number.parts, strict=True)
        return [(kind, part) for kind, part in pairs if kind and isinstance(part, Compound)]

    def _scope(self, number: Compound) -> Scope:
        return Scope(self.owner, len(number), number.fields)

    def _check_own(self, number: Compound) -> None:
        def subject(row: int) -> str:
            return f"{plain(take(number, np.array([row])))[0]} is not a valid `{self.node.name}`"

        if self.node.where and (breach := first_breach(self.node.where, self._scope(number))):
            raise DataError(f"{subject(breach[0])}: {breach[1]}", row=breach[0])

    def _conditions(self) -> tuple[nodes.Expr, ...]:
        match self.node.where and self.node.where.condition:
            case nodes.Logic(operator="and", operands=operands):
                return operands
            case nodes.Expr() as condition:
                return (condition,)
        return ()

    def _bounds_in(self, condition: nodes.Expr) -> list[tuple[str, bool, nodes.Expr]] | None:
        """The bounds of a condition that only bounds real fields: each field, whether from below, and by what."""
        if not isinstance(condition, nodes.Compare) or not set(condition.operators) <= {"<=", ">="}:
            return None
        kinds, found = dict(self.kind.fields), []
        for left, symbol, right in zip(condition.operands, condition.operators, condition.operands[1:], strict=False):
            field, end = (left, right) if left.names & kinds.keys() else (right, left)
            if not isinstance(field, nodes.Name) or kinds.get(field.name) != KINDS["real"] or end.names & kinds.keys():
                return None
            found.append((field.name, (symbol == ">=") == (field is left), end))
        return found


def hold(where: nodes.Where, scope: Scope, function: str) -> None:
    """A function's `where`: a test of data, and a constraint on arguments that are variables."""
    values = [value for name in where.condition.names if (value := scope.lookup(name)) is not None]
    entries = (each.group().leaves().items if isinstance(each, Array) else each for each in values)
    leaves = [leaf for each in entries for leaf in leaves_of(each)]
    if scope.problem is not None and any(map(is_symbolic, leaves)):
        origin = replace(scope.problem.site, index=Index(), part=f"the `where` of {function}")
        scope.frame.constrain(scope.problem, origin, scope, where.condition)
    elif breach := first_breach(where, scope):
        one, named = scope.child(np.array([breach[0]])), [name for name in scope.bindings if name in where.names]
        given = [f"{name} = {messages.written(plain(one.value(nodes.Name(where.span, name)))[0])}" for name in named]
        raise DataError(f"`{function}` is not defined for {', '.join(given) or 'this'}: {breach[1]}", row=breach[0])


def first_breach(where: nodes.Where, scope: Scope) -> tuple[int, str] | None:
    """The first row in which a `where` fails, and what to say of it."""
    if (holds := _nearly_holds(where.condition, scope)).all():
        return None
    row = int(holds.argmin())
    if where.message:
        return row, messages.filled(where.message, scope.child(np.array([row])))
    return row, f"it needs `{' '.join(where.condition.span.text.split())}`"


def _nearly_holds(condition: nodes.Expr, scope: Scope) -> Bools:
    """Where the condition holds, with a margin on each comparison of crisp numbers that allows equality."""
    match condition:
        case nodes.Logic(operator=operator, operands=(first, *others)):
            rest = replace(condition, operands=tuple(others)) if len(others) > 1 else others[0]

            if ((found := _nearly_holds(first, scope)) != (operator == "or")).all():
                return _nearly_holds(rest, scope)

            def go_on(holds: bool, inner: Scope) -> Bools:
                return np.array([holds]) if holds == (operator == "or") else _nearly_holds(rest, inner)

            return coercion.truths(scope.branch(found, go_on))
        case nodes.Compare() if set(condition.operators) <= _EXCESSES.keys():
            sides = list(map(scope.value, condition.operands))
            if all(isinstance(side, np.ndarray) and side.dtype == float for side in sides):
                margin = max(WHERE_MARGIN, scope.frame.slack)
                links = zip(sides, condition.operators, sides[1:], strict=False)
                return reduce(np.logical_and, (_is_within(margin, *link) for link in links))
    return scope.read(condition, coercion.truths)


def _is_within(margin: float, left: Any, symbol: str, right: Any) -> Bools:
    exact, excess = _EXCESSES[symbol]
    if (holds := exact(left, right)).all():
        return holds
    return holds | (excess(left - right) <= margin * np.maximum(1, np.minimum(np.abs(left), np.abs(right))))


def _as_field(value: Value, kind: ValueKind) -> Value:
    if kind.fields:
        return coercion.compound(value, kind)
    if not kind.is_fuzzy:
        return coercion.crisp(value)
    return as_number_of(coercion.quantity(value), kind)


def as_number_of(number: Crisp | Fuzzy, kind: ValueKind) -> Value:
    """A crisp or fuzzy number in a built-in kind. One that holds variables can only widen."""
    if not is_symbolic(number):
        return as_kind(number, kind.name)
    name = number.kind if isinstance(number, Fuzzy) else "real"
    own = KINDS.get(name) or ValueKind(name)
    shape = "triangular" if kind.name == "symmetric triangular" else kind.name
    if shape != own.name and shape not in own.widens_to:
        advice = "approximate it by `straight(...)`" if has_curves(number) else "declare a wider kind"
        raise coercion.unfit(number, f"a number of the kind `{kind.name}`", advice)
    return number if shape == own.name else widened(number, kind.points, kind.layers == 2)
