"""The value of an expression in a scope. With variables as unknowns it is symbolic; with them solved, numbers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fuzzydsl import limits
from fuzzydsl.crisp.problem import Origin
from fuzzydsl.crisp.sparse import Bools, offsets_of, runs
from fuzzydsl.errors import FuzzyError, ModelError
from fuzzydsl.evaluate import calls, indexing, loops
from fuzzydsl.evaluate.comparison import compare, is_member
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy import arithmetic
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import cellwise
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.labels import Labels, LabelSet, distinct, objects
from fuzzydsl.values.merging import interleaved
from fuzzydsl.values.ragged import Sets, numbered
from fuzzydsl.values.value import Value, expand

_OPERATIONS = {
    "+": arithmetic.add,
    "-": arithmetic.subtract,
    "*": arithmetic.multiply,
    "/": arithmetic.divide,
    "^": arithmetic.power,
    "**": arithmetic.power,
}


def evaluate(node: nodes.Expr, scope: Scope) -> Value:
    try:
        return _EVALUATORS[type(node)](node, scope)
    except FuzzyError as error:
        scope.locate(error, node)
        raise


def _name(node: nodes.Name, scope: Scope) -> Value:
    value = scope.lookup(node.name)
    return scope.frame.value(node.name) if value is None else value


def _operand(value: Value) -> Value:
    return value if isinstance(value, Array) else coercion.quantity(value)


def _negative(node: nodes.Negative, scope: Scope) -> Value:
    return cellwise(lambda value: arithmetic.negate(coercion.quantity(value)), [scope.read(node.operand, _operand)])


def _arithmetic(node: nodes.Arithmetic, scope: Scope) -> Value:
    result = scope.read(node.operands[0], _operand)
    for symbol, operand in zip(node.operators, node.operands[1:], strict=True):
        values, operation = (result, scope.read(operand, _operand)), _OPERATIONS[symbol]
        if scope.problem is not None and symbol not in "+-":
            scope.problem.site = Origin(scope.problem.site.name, node.span)
        result = cellwise(lambda *cells, act=operation: act(*map(coercion.quantity, cells)), values)
    return result


def _compare(node: nodes.Compare, scope: Scope) -> Value:
    def link(position: int, inner: Scope) -> Value:
        left, symbol, right = node.operands[position], node.operators[position], node.operands[position + 1]
        if not symbol.endswith("in"):
            return cellwise(lambda a, b: compare(a, symbol, b), [inner.value(left), inner.value(right)])
        parts = [
            inner.read(item, coercion.labels) for item in (left.items if isinstance(left, nodes.ListOf) else [left])
        ]
        container = inner.projected(right, lambda distinct_rows: distinct_rows.value(right))
        return inner.blaming(right, is_member, parts, container) == (symbol == "in")

    if len(node.operators) == 1:
        return link(0, scope)
    return _until(False, scope, range(len(node.operators)), lambda k, inner: coercion.truths(link(k, inner)))


def _logic(node: nodes.Logic, scope: Scope) -> Value:
    return _until(node.operator == "or", scope, node.operands, lambda test, inner: inner.read(test, coercion.truths))


def _until(decisive: bool, scope: Scope, tests: Sequence[Any], run: Callable[[Any, Scope], Bools]) -> Bools:
    """Run each test on the rows that no earlier one has decided."""
    result, undecided = np.full(scope.count, not decisive), np.arange(scope.count)
    for test in tests:
        inner = scope if len(undecided) == scope.count else scope.child(undecided)
        decided = expand(run(test, inner), len(undecided)) == decisive
        result[undecided[decided]] = decisive
        if not len(undecided := undecided[~decided]):
            break
    return result


def _conditional(node: nodes.Conditional, scope: Scope) -> Value:
    condition = scope.read(node.condition, coercion.truths)
    return scope.branch(condition, lambda holds, inner: inner.value(node.then if holds else node.otherwise))


def _range(node: nodes.Range, scope: Scope) -> Value:
    first, last = np.broadcast_arrays(*(scope.read(end, coercion.whole_numbers) for end in (node.first, node.last)))
    counts = np.maximum(last - first + 1, 0)
    lowest = int(first.min())
    size = max(int(last.max()) - lowest + 1, 0)
    limits.enforce("set_size", size, "this set has {} members")
    if (counts == size).all():
        return Sets.of(LabelSet.counting(size, lowest))
    limits.enforce("rows", counts.sum(), "this expands to {} combinations of indices")
    return Sets(offsets_of(counts), Labels(LabelSet.counting(size, lowest), runs(first - lowest, counts)))


def _list(node: nodes.ListOf, scope: Scope) -> Value:
    offsets, items = interleaved([scope.value(item) for item in node.items])
    return Array.of(Group(offsets, (numbered(offsets, positional=True),), items))


def _set(node: nodes.SetOf, scope: Scope) -> Value:
    offsets, members = interleaved([scope.read(item, coercion.labels) for item in node.items])
    return Sets.collect(offsets, coercion.labels(members))


def _map(node: nodes.MapOf, scope: Scope) -> Value:
    offsets, items = interleaved([scope.value(item) for item in node.items])
    key_offsets, keys = interleaved([scope.read(key, coercion.labels) for key in node.keys])
    group, labels = Group(offsets, (), items), coercion.labels(keys)
    if len(key_offsets) == 2:
        labels = labels.compacted().take(np.tile(np.arange(len(labels)), len(group)))
    elif len(group) == 1:
        group = group.take(np.zeros(len(key_offsets) - 1, dtype=np.intp))
    return _keyed(group, labels)


def _keyed(group: Group, keys: Labels) -> Array:
    first, numbers = distinct(group.owners * keys.set.size + keys.codes)
    if len(first) < len(keys):
        repeated = int((first[numbers] != np.arange(len(keys))).argmax())
        raise ModelError(f"the key `{keys.text(repeated)}` is given twice", help="keep one", row=group.owners[repeated])
    return Array.of(Group(group.offsets, (keys,), group.items))


def _comprehension(node: nodes.ListFor | nodes.SetFor | nodes.MapFor, scope: Scope) -> Value:
    def labels_of(item: nodes.Expr, rows: Scope) -> Labels:
        return expand(rows.read(item, coercion.labels), rows.count) if rows.count else LabelSet.counting(0).everyone

    def build(outer: Scope) -> Value:
        expansion = loops.expanded(outer, node.loops)
        if isinstance(node, nodes.SetFor):
            return Sets.collect(expansion.offsets, labels_of(node.item, expansion.scope))
        group = expansion.group(expansion.evaluate(node.item))
        if isinstance(node, nodes.ListFor):
            return Array.of(group)
        return outer.blaming(node.key, _keyed, group, labels_of(node.key, expansion.scope).compacted())

    return scope.projected(node, build)


def _misplaced(node: nodes.Expr, scope: Scope) -> Value:
    if isinstance(node, nodes.Others):
        raise ModelError("`.` stands for the other columns only as a whole term", help="write `y ~ .` or `y ~ . - id`")
    raise ModelError("this relation can only be a whole constraint", help="write `constraint name: ...`")


_EVALUATORS: dict[type, Callable[[Any, Scope], Value]] = {
    nodes.Number: lambda node, _: np.array([node.value], dtype=float),
    nodes.Text: lambda node, _: objects([node.value]),
    nodes.Truth: lambda node, _: np.array([node.value]),
    nodes.Name: _name,
    nodes.Negative: _negative,
    nodes.Not: lambda node, scope: ~scope.read(node.operand, coercion.truths),
    nodes.Arithmetic: _arithmetic,
    nodes.Compare: _compare,
    nodes.Logic: _logic,
    nodes.Conditional: _conditional,
    nodes.Range: _range,
    nodes.Subscript: indexing.subscript,
    nodes.Field: indexing.field,
    nodes.Call: calls.call,
    nodes.ListOf: _list,
    nodes.SetOf: _set,
    nodes.MapOf: _map,
    nodes.ListFor: _comprehension,
    nodes.SetFor: _comprehension,
    nodes.MapFor: _comprehension,
    nodes.Others: _misplaced,
    nodes.Ranked: _misplaced,
    nodes.Cover: _misplaced,
}
