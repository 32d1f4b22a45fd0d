"""Variables as columns of the crisp problem, and as numbers once it is solved.

An unbounded triangle is a free centre and spreads of at least 0, which keeps it in order with no rows.
Any other fuzzy variable has a column for each point, so that its bounds tell the sign of every point,
and rows that keep the points in order and the layers nested.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.problem import Origin, Problem, Variable
from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.evaluate import loops
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy.construction import FUZZY_KINDS
from fuzzydsl.fuzzy.number import POINT_NAMES, Fuzzy
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.array import Array
from fuzzydsl.values.value import Value, expand

if TYPE_CHECKING:
    from fuzzydsl.evaluate.frame import Frame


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
    problem, rows = frame.problem, loops.declared(Scope(frame), node.loops)
    assert problem is not None
    kind, count = node.kind.name if node.kind else "real", rows.scope.count
    by_spreads = kind in _BY_SPREADS and node.lower is None and node.upper is None
    layout = _BY_SPREADS[kind] if by_spreads else _BY_POINTS.get(kind, _CRISP)
    lower, upper = _bound(rows, node.lower, -np.inf), _bound(rows, node.upper, np.inf)
    if kind == "binary":
        lower, upper = np.maximum(lower, 0), np.minimum(upper, 1)
    lower, upper = lower.repeat(len(layout.parts)), upper.repeat(len(layout.parts))
    if by_spreads:
        lower.reshape(count, len(layout.parts))[:, 1:] = 0
    origin = Origin(node.name, node.span, rows.index)
    variable = problem.add_variable(origin, layout.parts, lower, upper, kind in ("integer", "binary"))
    for first, second in layout.order:
        names = f"{layout.parts[first]} <= {layout.parts[second]}"
        body = _point(problem, variable, first) - _point(problem, variable, second)
        problem.add_rows(replace(origin, part=names, rule="points stay in order"), body, "<=", structural=True)
    points = {point: _point(problem, variable, point) for point in layout.points}
    if kind not in FUZZY_KINDS:
        variable.points[""] = points[0]
        return rows.holding(points[0])
    size, type2 = FUZZY_KINDS[kind]
    ordered = tuple(points[point] for point in layout.points)
    number = Fuzzy(ordered[:size], ordered[size:] if type2 else None)
    variable.points.update(zip(number.point_names, ordered, strict=True))
    return rows.holding(number)


def solved(problem: Problem, unknowns: Mapping[str, Value], columns: Floats) -> dict[str, Value]:
    """The variables as numbers, freed of the solver's rounding at bounds, at whole numbers and between points."""
    columns = np.clip(columns[: problem.column_count], problem.lower, problem.upper)
    values: dict[str, Value] = {}
    for variable in problem.variables:
        if variable.integer:
            columns[variable.start : variable.stop] = columns[variable.start : variable.stop].round()
        unknown = unknowns[variable.origin.name]
        if isinstance(unknown, Array):
            values[variable.origin.name] = replace(unknown, cells=_at(unknown.cells, columns))
        else:
            values[variable.origin.name] = _at(unknown, columns)
    return values


def _bound(rows: loops.Expansion, node: nodes.Expr | None, otherwise: float) -> Floats:
    if node is None or not rows.scope.count:
        return np.full(rows.scope.count, otherwise)
    return expand(rows.scope.read(node, coercion.numbers), rows.scope.count)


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
    assert isinstance(unknown, Fuzzy)
    points = unknown.map(lambda point: coercion.numbers(_at(point, columns)))
    return points.map_layers(lambda layer: tuple(np.maximum.accumulate(np.array(layer))))
