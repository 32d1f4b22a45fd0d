"""Variables as columns of the crisp problem, and as numbers once it is solved.

An unbounded triangle is a free centre and spreads of at least 0, which keeps it in order with no rows.
Any other fuzzy variable has a column for each point, so that its bounds tell the sign of every point,
and rows that keep the points in order and the layers nested.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from fuzzydsl import limits
from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.atoms import refuse
from fuzzydsl.crisp.problem import Origin, Problem, Variable
from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.errors import ModelError
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.iteration import loops
from fuzzydsl.evaluate.operations.compounds import DeclaredKind
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.evaluate.statements.relations import RelationVisitor, require
from fuzzydsl.fuzzy.construction import as_kind, at_solution, numbers_of, of_kind
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.kinds import KINDS, POINT_NAMES, ValueKind, joined_name
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.compound import Compound
from fuzzydsl.values.value import Value, expand


@dataclass(frozen=True)
class _Layout:
    """The columns of one entry. Each point, upper layer first, is a column's number or a weight for every column."""

    parts: tuple[str, ...]
    points: tuple[int | tuple[float, ...], ...]
    order: tuple[tuple[int, int], ...] = ()  # pairs of columns that ascend


_CRISP = _Layout(("",), (0,))
_BY_SPREADS = {
    "triangular": _Layout(("center", "left", "right"), ((1, -1, 0), (1, 0, 0), (1, 0, 1))),
    "symmetric triangular": _Layout(("center", "spread"), ((1, -1), (1, 0), (1, 1))),
    "it2 triangular": _Layout(
        ("center", "lower_left", "lower_right", "extra_left", "extra_right"),
        ((1, -1, 0, -1, 0), (1, 0, 0, 0, 0), (1, 0, 1, 0, 1), (1, -1, 0, 0, 0), (1, 0, 0, 0, 0), (1, 0, 1, 0, 0)),
    ),
}
_BY_POINTS = {
    "interval": _Layout(POINT_NAMES[2], (0, 1), ((0, 1),)),
    "triangular": _Layout(POINT_NAMES[3], (0, 1, 2), ((0, 1), (1, 2))),
    "symmetric triangular": _Layout(POINT_NAMES[2], (0, (0.5, 0.5), 1), ((0, 1),)),
    "trapezoidal": _Layout(POINT_NAMES[4], (0, 1, 2, 3), ((0, 1), (1, 2), (2, 3))),
    "it2 triangular": _Layout(
        ("upper_low", "lower_low", "center", "lower_high", "upper_high"),
        (0, 2, 4, 1, 2, 3),
        ((0, 1), (1, 2), (2, 3), (3, 4)),
    ),
    "it2 trapezoidal": _Layout(
        tuple(f"{layer}_{point}" for layer in ("upper", "lower") for point in POINT_NAMES[4]),
        tuple(range(8)),
        ((0, 1), (0, 4), (4, 5), (1, 5), (5, 6), (6, 2), (6, 7), (2, 3), (7, 3)),
    ),
}


def declare(frame: Frame, node: nodes.Var) -> Value:
    problem, kind = frame.problem, frame.model.kind(node.kind) or KINDS["real"]
    assert problem is not None
    by_spreads = kind.name in _BY_SPREADS and node.lower is None and node.upper is None
    layout = _BY_SPREADS[kind.name] if by_spreads else _by_points(kind)
    _enforce_columns(problem, node, loops.product_size(Scope(frame), node.loops) * len(layout.parts))
    rows = loops.declared(Scope(frame), node.loops)
    count = rows.scope.count
    _enforce_columns(problem, node, count * len(layout.parts))
    lower, upper = _bound(rows, node.lower, -np.inf), _bound(rows, node.upper, np.inf)
    if kind.name == "binary":
        lower, upper = np.maximum(lower, 0), np.minimum(upper, 1)
    lower, upper = lower.repeat(len(layout.parts)), upper.repeat(len(layout.parts))
    if by_spreads:
        lower.reshape(count, len(layout.parts))[:, 1:] = 0
    if declared := DeclaredKind.named(frame, node.kind):
        least, most = np.tile(np.array(declared.bounds(lambda own: len(_by_points(own).parts))).T, count)
        lower, upper = np.maximum(lower, least), np.minimum(upper, most)
    origin = Origin(node.name, node.span, rows.index)
    integer, initial = kind.name in ("integer", "binary"), _initial(rows, node.start, kind, layout)
    if initial is not None:
        initial = np.clip(initial.round() if integer else initial, lower, upper)
    variable = problem.add_variable(origin, layout.parts, lower, upper, integer, initial)
    for first, second in layout.order:
        names = f"{layout.parts[first]} <= {layout.parts[second]}"
        body = _point(problem, variable, first) - _point(problem, variable, second)
        problem.add_rows(replace(origin, part=names, rule="points stay in order"), body, "<=", structural=True)
    points = {point: _point(problem, variable, point) for point in layout.points}
    ordered = [points[point] for point in layout.points]
    variable.points.update(zip(kind.columns, ordered, strict=True))
    return rows.holding(_number(kind, iter(ordered)))


def impose_kinds(visitor: RelationVisitor, frame: Frame, problem: Problem) -> None:
    """Hold each variable of a declared kind to that kind's `where`."""
    for variable in problem.variables:
        node = frame.model.declarations.get(variable.origin.name)
        if isinstance(node, nodes.Var) and variable.count and (declared := DeclaredKind.named(frame, node.kind)):
            value = frame.value(node.name)
            number = coercion.compound(value.cells if isinstance(value, Array) else value, declared.kind)
            problem.site = Origin(node.name, node.span)
            for scope, condition in declared.constraints(number):
                require(visitor, replace(variable.origin, part=" ".join(condition.span.text.split())), scope, condition)


def _by_points(kind: ValueKind) -> _Layout:
    """A declared kind has the columns of its fields, one after another."""
    if not kind.fields:
        return _BY_POINTS.get(kind.name, _CRISP)
    layouts = [(name, _by_points(own)) for name, own in kind.fields]
    parts = tuple(joined_name(name, part) for name, layout in layouts for part in layout.parts)
    start, points, order = 0, list[int | tuple[float, ...]](), list[tuple[int, int]]()
    for _, layout in layouts:
        before, after = (0.0,) * start, (0.0,) * (len(parts) - start - len(layout.parts))
        points += [start + point if isinstance(point, int) else (*before, *point, *after) for point in layout.points]
        order += [(start + first, start + second) for first, second in layout.order]
        start += len(layout.parts)
    return _Layout(parts, tuple(points), tuple(order))


def _number(kind: ValueKind, points: Iterator[Affine]) -> Value:
    if kind.fields:
        return Compound(kind, tuple(_number(own, points) for _, own in kind.fields))
    return of_kind(kind.name, list(islice(points, len(kind.columns)))) if kind.is_fuzzy else next(points)


def solved(frame: Frame, problem: Problem, columns: Floats) -> dict[str, Value]:
    """The variables as numbers, freed of the solver's rounding at bounds, at whole numbers and between points."""
    columns = problem.rounded(columns)
    values: dict[str, Value] = {}
    for variable in (each for each in problem.variables if each.points):
        unknown = frame.value(variable.origin.name)
        if isinstance(unknown, Array):
            values[variable.origin.name] = replace(unknown, cells=_at(unknown.cells, columns))
        else:
            values[variable.origin.name] = _at(unknown, columns)
    return values


def _bound(rows: loops.Expansion, node: nodes.Expr | None, otherwise: float) -> Floats:
    if node is None or not rows.scope.count:
        return np.full(rows.scope.count, otherwise)
    bound = rows.scope.read(node, coercion.numbers)
    side, unbounded = ("a lower", ">= -inf") if otherwise < 0 else ("an upper", "<= inf")
    message, advice = f"{side} bound of {{}} leaves no value", f"for no bound, write `{unbounded}`"
    rows.scope.blaming(node, refuse, bound == -otherwise, message, advice, bound)
    return expand(bound, rows.scope.count)


def _enforce_columns(problem: Problem, node: nodes.Var, count: int) -> None:
    limits.enforce("columns", problem.column_count + count, "with this, the model has {} crisp variables", node.span)


def _initial(rows: loops.Expansion, node: nodes.Expr | None, kind: ValueKind, layout: _Layout) -> Floats | None:
    """The columns at which the variable has its starting value."""
    if node is None or not (count := rows.scope.count):
        return None

    def points(value: Value) -> list[Floats]:
        if kind.fields:
            raise ModelError(f"a variable of the kind `{kind.name}` takes no starting value", help="leave it out")
        return numbers_of(as_kind(coercion.known(value), kind.name if kind.is_fuzzy else "real"))

    units = np.eye(len(layout.parts))
    weights = np.array([units[point] if isinstance(point, int) else point for point in layout.points])
    given = np.array([expand(point, count) for point in rows.scope.read(node, points)])
    return np.linalg.solve(weights.T @ weights, weights.T @ given).T.ravel()


def _point(problem: Problem, variable: Variable, point: int | tuple[float, ...]) -> Affine:
    width = len(variable.parts)
    if isinstance(point, int):
        return Affine.columns(problem, np.arange(variable.start + point, variable.stop, width))
    # Zero weights stay, since points with one pattern of columns are swapped and added much faster.
    columns = np.arange(variable.start, variable.stop, dtype=np.int32)
    terms = SparseRows.uniform(variable.count, width, columns, np.tile(np.array(point, dtype=float), variable.count))
    return Affine(problem, terms, np.zeros(variable.count))


def _at(unknown: Value, columns: Floats) -> Value:
    if isinstance(unknown, Affine):
        return unknown.at(columns)
    if isinstance(unknown, Compound):
        return unknown.map(lambda part: _at(part, columns))
    assert isinstance(unknown, Fuzzy)
    return at_solution(unknown, columns)
