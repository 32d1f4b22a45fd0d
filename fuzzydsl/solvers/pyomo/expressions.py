"""A program's arrays as Pyomo expressions, each under the labels of its entry."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pyomo.core as pyo
from pyomo.core.expr import LinearExpression, MonomialTermExpression

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.problem import Atom, Index, Rows, Variable
from fuzzydsl.crisp.sparse import SparseRows
from fuzzydsl.solvers.program import Disjunction, ProgramObjective

Key = Any  # a label, a tuple of several, or None for the one member of a component that has no index
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "exp": pyo.exp,
    "log": pyo.log,
    "entropy": lambda a: a * pyo.log(a),
    "logistic": lambda a: 1 / (1 + pyo.exp(-a)),
    "product": lambda a, b: a * b,
}


def keys_of(index: Index, count: int, parts: Sequence[Any] = ("",)) -> list[Key]:
    """Each entry's labels with each of the parts. Entries that have no labels are numbered."""
    if index.codes:
        labels = list(zip(*index.columns(), strict=True))
    else:
        labels = [()] if count == 1 else [(number,) for number in range(1, count + 1)]
    if len(set(labels)) < len(labels):
        labels = [(*key, number) for number, key in enumerate(labels, 1)]
    keys = ((*key, part) if part else key for key in labels for part in parts)
    return [key if len(key) > 1 else key[0] if key else None for key in keys]


def column_keys(block: Variable) -> list[Key]:
    return keys_of(block.origin.index, block.count, block.parts)


def row_parts(blocks: Sequence[Rows]) -> list[str]:
    """What is added to the labels to tell one statement's blocks apart."""
    if len(blocks) == 1:
        return [""]
    parts = [rows.origin.part for rows in blocks]
    return [part if part and parts.count(part) == 1 else f"{part}{n}" for n, part in enumerate(parts, 1)]


def row_keys(blocks: Sequence[Rows]) -> list[Key]:
    pairs = zip(blocks, row_parts(blocks), strict=True)
    return [key for rows, part in pairs for key in keys_of(rows.origin.index, len(rows.body), [part])]


def disjunction_keys(disjunction: Disjunction) -> list[Key]:
    return [1 if key is None else key for key in keys_of(disjunction.origin.index, len(disjunction))]


def disjunct_keys(disjunction: Disjunction) -> list[Key]:
    return keys_of(disjunction.origin.index, len(disjunction), range(1, len(disjunction.alternatives) + 1))


class Expressions:
    """`variables` has the Pyomo component of each block of columns, in the columns' order."""

    def __init__(self) -> None:
        self.variables: list[tuple[Variable, Any]] = []

    @cached_property
    def columns(self) -> list[Any]:
        return [component[key] for block, component in self.variables for key in column_keys(block)]

    def linear(self, terms: SparseRows) -> list[Any]:
        columns = self.columns
        entries = zip(terms.weights.tolist(), terms.columns.tolist(), strict=True)
        monomials = [
            columns[j] if weight == 1 else MonomialTermExpression((weight, columns[j])) for weight, j in entries
        ]
        return [LinearExpression(monomials[start:stop] or [0]) for start, stop in pairwise(terms.starts.tolist())]

    def affine(self, value: Affine) -> list[Any]:
        return [terms + c for terms, c in zip(self.linear(value.terms), value.constant.tolist(), strict=True)]

    def objective(self, priority: ProgramObjective) -> tuple[Any, Any]:
        expression = self.affine(priority.value)[0]
        if priority.squares is not None:
            expression = expression + priority.sign * pyo.quicksum(term**2 for term in self.affine(priority.squares))
        return expression, pyo.maximize if priority.maximize else pyo.minimize

    def rows(self, blocks: Sequence[Rows]) -> dict[Key, Any]:
        relations = [
            {"<=": (None, terms, limit), ">=": (limit, terms, None), "==": (terms, limit)}[rows.sense]
            for rows in blocks
            for terms, limit in zip(self.linear(rows.body.terms), (0 - rows.body.constant).tolist(), strict=True)
        ]
        return dict(zip(row_keys(blocks), relations, strict=True))

    def definitions(self, atom: Atom, block: Variable) -> dict[Key, Any]:
        """For each column of a smooth atom, the equation `column == operation`."""
        exponents = np.full(atom.count, 2.0) if atom.exponents is None else atom.exponents
        arguments = [self.affine(argument) for argument in atom.arguments]
        if atom.operation not in FUNCTIONS:
            arguments.append(exponents.tolist())
        results = map(FUNCTIONS.get(atom.operation, pow), *arguments)
        equations = [self.columns[column] == result for column, result in enumerate(results, atom.start)]
        return dict(zip(column_keys(block), equations, strict=True))

    def points(self, variable: Variable) -> dict[Key, Any]:
        points = [self.affine(point.expanded(variable.count)) for point in variable.points.values()]
        keys = keys_of(variable.origin.index, variable.count, list(variable.points))
        return dict(zip(keys, (point for entry in zip(*points, strict=True) for point in entry), strict=True))

    def disjuncts(self, disjunction: Disjunction) -> dict[Key, list[Any]]:
        bodies = [list(map(self.affine, disjunction.bodies(k))) for k in range(len(disjunction.alternatives))]
        relations = [[(0, body[entry], None) for body in each] for entry in range(len(disjunction)) for each in bodies]
        return dict(zip(disjunct_keys(disjunction), relations, strict=True))
