"""Labels for the columns that atoms add: `abs(y[i] - m)` in a loop over `i` gives columns labelled by `i`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.problem import Origin, Problem
from fuzzydsl.crisp.sparse import Ints, owners_of
from fuzzydsl.errors import Span
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import Labels, index_of
from fuzzydsl.values.value import Value, expand


def recorded(scope: Scope, span: Span, operation: Callable[[], Value]) -> Value:
    """The result of an operation. Each atom that it makes gets its place, and the labels of the entry it serves."""
    if (problem := scope.problem) is None:
        return operation()
    problem.site, first = Origin(problem.site.name, span), len(problem.atoms)
    result = operation()
    if len(problem.atoms) > first:
        _label(problem, first, scope, result)
    return result


def _label(problem: Problem, first: int, scope: Scope, result: Value) -> None:
    labels, count = _loop_labels(scope), scope.count
    if isinstance(result, Array):
        group = expand(result, count).group().leaves()
        labels = [*(each.take(group.owners) for each in labels), *group.labels]
        result, count = group.items, group.total
    if not labels:
        return
    index, start = index_of(labels), problem.atoms[first].start
    entries = np.full(problem.column_count - start, -1)  # for each new column, an entry of the result that uses it

    def mark(value: object, own: Ints) -> None:
        if isinstance(value, Affine) and len(value) == len(own):
            new = value.terms.columns >= start
            entries[value.terms.columns[new] - start] = value.terms.spread(own)[new]

    for point in result.points if isinstance(result, Fuzzy) else (result,):
        mark(point, np.arange(count))
    for position in reversed(range(first, len(problem.atoms))):
        atom = problem.atoms[position]
        own = entries[atom.start - start : atom.start - start + atom.count].copy()
        if (own >= 0).all() and not atom.origin.index.codes:
            problem.atoms[position] = replace(atom, origin=replace(atom.origin, index=index.take(own)))
            for argument in atom.arguments if position > first else ():
                mark(argument, own if atom.groups is None else own[owners_of(np.diff(atom.groups))])


def _loop_labels(scope: Scope) -> list[Labels]:
    """For each row, its labels in the loops around it, outermost first, and through calls of functions."""
    found: list[Labels] = []
    inner: Scope | None = scope
    rows = np.arange(scope.count)
    while inner is not None:
        found = [each.take(rows) for each in inner.loop_labels] + found
        if inner.rows is not None:
            rows = inner.rows[rows]
        elif inner.parent is not None and inner.parent.count != inner.count:
            break
        inner = inner.parent
    # A term that does not use an index is worked out for one of its members alone.
    return [each for each in found if scope.count == 1 or each.set.size == 1 or (each.codes != each.codes[0]).any()]
