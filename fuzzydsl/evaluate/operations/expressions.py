"""The value of an expression in a scope. With variables as unknowns it is symbolic; with them solved, numbers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fuzzydsl import limits
from fuzzydsl.crisp import decimals
from fuzzydsl.crisp.atoms import RangeError
from fuzzydsl.crisp.sparse import Bools, Ints, offsets_of, runs
from fuzzydsl.errors import FuzzyError, ModelError
from fuzzydsl.evaluate.iteration import keys, loops
from fuzzydsl.evaluate.iteration.comparison import as_key, compare, equated, is_member
from fuzzydsl.evaluate.iteration.joins import parts_of
from fuzzydsl.evaluate.operations import calls, extremes, indexing, infinity, operators
from fuzzydsl.evaluate.operations.auxiliaries import recorded
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy import arithmetic
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion, set_algebra
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.compound import Compound
from fuzzydsl.values.labels import Labels, LabelSet, distinct, objects
from fuzzydsl.values.merging import interleaved
from fuzzydsl.values.ragged import Sets, numbered
from fuzzydsl.values.table import Cells
from fuzzydsl.values.value import Value, expand

_OPERATIONS = {
    "+": arithmetic.add,
    "-": arithmetic.subtract,
    "*": arithmetic.multiply,
    "/": arithmetic.divide,
    "^": arithmetic.power,
}
_ON_REALS: dict[str, Callable[..., Value]] = {"+": decimals.plus, "-": decimals.minus, "*": np.multiply}


def evaluate(node: nodes.Expr, scope: Scope) -> Value:
    limits.check_clock()
    try:
        return _EVALUATORS[type(node)](node, scope)
    except FuzzyError as error:
        is_formula = isinstance(node, nodes.Arithmetic | nodes.Call)
        if (
            isinstance(error, RangeError)
            and is_formula
            and (value := extremes.recovered(node, scope, error, _operated)) is not None
        ):
            return value
        scope.locate(error, node)
        raise


def _name(node: nodes.Name, scope: Scope) -> Value:
    value = scope.lookup(node.name)
    return scope.frame.value(node.name) if value is None else value


def _operand(value: Value) -> Value:
    return value if isinstance(value, Array | Compound) else coercion.quantity(value)


def _negative(node: nodes.Negative, scope: Scope) -> Value:
    operands = [scope.read(node.operand, _operand)]
    return operators.entrywise("-", operands, lambda value: arithmetic.negate(coercion.quantity(value)), scope, node)


def _arithmetic(node: nodes.Arithmetic, scope: Scope) -> Value:
    result = scope.value(node.operands[0])
    if isinstance(result, Sets) or node.operators[0] in "|&":
        return _set_arithmetic(node, result, scope)
    result = scope.blaming(node.operands[0], _operand, result)
    for symbol, operand in zip(node.operators, node.operands[1:], strict=True):
        values = result, scope.read(operand, _operand)
        act = partial(operators.entrywise, symbol, values, partial(_operated, symbol), scope, node)
        result = act() if symbol in "+-" else recorded(scope, node.span, act)
        if symbol == "^":
            extremes.check_root(node.operands[0], scope, values)
    return result


def _operated(symbol: str, *cells: Value) -> Value:
    left, right = map(coercion.quantity, cells)
    if symbol in _ON_REALS and isinstance(left, np.ndarray) and isinstance(right, np.ndarray):
        # Only `inf - inf` and `inf * 0` are invalid, and the processor flags them for nothing.
        with suppress(FloatingPointError), np.errstate(invalid="raise"):
            return _ON_REALS[symbol](left, right)
    infinity.check_operation(left, symbol, right)
    return _OPERATIONS[symbol](left, right)


def _set_arithmetic(node: nodes.Arithmetic, result: Value, scope: Scope) -> Value:
    for symbol, operand in zip(node.operators, node.operands[1:], strict=True):
        if symbol not in set_algebra.OPERATORS:
            advice = "sets have `|`, `&`, `-` and `*`; to count the members, write `len(...)`"
            raise ModelError(f"`{symbol}` does not apply to a set", help=advice)
        left, right = result, scope.value(operand)
        if not isinstance(left, Sets) or not isinstance(right, Sets):
            advice = f"a range needs brackets, as in `S {symbol} (1..3)`, and one member needs braces"
            advice += "; between conditions write `and` or `or`" if symbol in "|&" else ""
            wrong = operand if isinstance(left, Sets) else node.operands[0]
            raise ModelError(f"`{symbol}` needs a set on each side here", wrong.span, help=advice)
        result = set_algebra.combined(left, symbol, right, partial(_locate, scope, refuse=symbol != "|"))
    return result


def _locate(scope: Scope, members: LabelSet, labels: Labels, refuse: bool) -> Ints:
    if not members.size or not len(labels) or members.width != labels.set.width:
        return np.full(len(labels), -1)
    return keys.located(scope.frame, members, [labels], refuse, is_filter=True)


def _compare(node: nodes.Compare, scope: Scope) -> Value:
    def link(position: int, inner: Scope) -> Value:
        left, symbol, right = node.operands[position], node.operators[position], node.operands[position + 1]
        if not symbol.endswith("in"):
            sides = inner.value(left), inner.value(right)
            if symbol in ("==", "!="):
                sides = equated((inner, left, sides[0]), (inner, right, sides[1]), refuse=symbol == "==")
            return operators.entrywise(symbol, sides, lambda a, b: compare(a, symbol, b), inner, node)
        parts = [as_key(inner, part, inner.read(part, _label)) for part in parts_of(left)]
        container = inner.projected(right, lambda distinct_rows: distinct_rows.value(right))
        return inner.blaming(right, is_member, inner.frame, parts, container) == (symbol == "in")

    if len(node.operators) == 1:
        return link(0, scope)
    return _until(False, scope, range(len(node.operators)), lambda k, inner: coercion.truths(link(k, inner)))


def _label(value: Value) -> Value:
    """Cells stay cells, and numbers and texts belong to no set, but each must be fit for a label."""
    coercion.labels(value)
    return value


def _tuple(node: nodes.TupleOf, scope: Scope) -> Value:
    parts = [as_key(scope, item, scope.value(item)) for item in node.items]
    if not all(isinstance(part, Labels | Cells | np.ndarray) for part in parts):
        raise coercion.bare_brackets()
    return Labels.tuples(list(map(keys.as_labels, parts)))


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
    try:
        first, last = np.broadcast_arrays(*(scope.read(end, coercion.whole_numbers) for end in (node.first, node.last)))
    except ModelError as error:
        if error.message.endswith("but this is a set"):
            error.help = "a range needs brackets beside `|`, `&`, `-` or `*`, as in `(1..n) - S`"
        raise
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
    key_offsets, written = interleaved([scope.read(key, coercion.labels) for key in node.keys])
    group, labels = Group(offsets, (), items), coercion.labels(written)
    if len(key_offsets) == 2:
        labels = labels.compacted().take(np.tile(np.arange(len(labels)), len(group)))
    elif len(group) == 1:
        group = group.take(np.zeros(len(key_offsets) - 1, dtype=np.intp))
    return _keyed(group, labels)


def _keyed(group: Group, labels: Labels) -> Array:
    first, numbers = distinct(group.owners * labels.set.size + labels.codes)
    if len(first) < len(labels):
        entry = int((first[numbers] != np.arange(len(labels))).argmax())
        raise ModelError(f"the key `{labels.text(entry)}` is given twice", help="keep one", row=group.owners[entry])
    return Array.of(Group(group.offsets, (labels,), group.items))


def _comprehension(node: nodes.ListFor | nodes.SetFor | nodes.MapFor, scope: Scope) -> Value:
    def labels_of(item: nodes.Expr, rows: Scope) -> Labels:
        return expand(rows.read(item, coercion.labels), rows.count) if rows.count else LabelSet.counting(0).everyone

    def build(outer: Scope) -> Value:
        expansion = loops.expanded(outer, node.loops)
        if isinstance(node, nodes.SetFor):
            return Sets.collect(expansion.offsets, labels_of(node.item, expansion.scope))
        group = expansion.group(expansion.evaluate(node.item))
        if isinstance(node, nodes.ListFor):
            return Array.of(replace(group, is_ordered=len(group.labels) == 1 and not node.loops.binders[0].pattern))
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
    nodes.TupleOf: _tuple,
    nodes.SetOf: _set,
    nodes.MapOf: _map,
    nodes.ListFor: _comprehension,
    nodes.SetFor: _comprehension,
    nodes.MapFor: _comprehension,
    nodes.Others: _misplaced,
    nodes.Ranked: _misplaced,
    nodes.Cover: _misplaced,
}
