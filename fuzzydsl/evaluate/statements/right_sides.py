"""How the rows of a constraint move when its right side, as it was written, grows.

A solver prices the constant of each row. That is the user's right side unless a ranking or a cut lies between them.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.crisp.affine import Affine, Crisp
from fuzzydsl.crisp.problem import Origin, Problem, Sense
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import FuzzyError
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.iteration import loops
from fuzzydsl.evaluate.operations import calls
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.evaluate.statements.relations import Condition, RelationReader, measures_of_data
from fuzzydsl.fuzzy import arithmetic, parts
from fuzzydsl.fuzzy.construction import known_corners
from fuzzydsl.fuzzy.number import Quantity, has_curves, height_of
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.value import Keys, Value

_STEP = 1e-4  # of the size of what is moved
_AGREEMENT, _ROUNDING = 1e-5, 1e-14


@dataclass(frozen=True, eq=False)
class Growth:
    """`rate` is the change in each row's constant for a unit of the right side, and NaN if it has no one rate.

    If it `is_steady`, that holds for any move, and the row moves alone. Otherwise `limit` is the right side, if known.
    """

    rate: Floats
    is_steady: bool = False
    limit: Floats | float = np.nan


UNKNOWN = Growth(np.array([np.nan]))
# A block of comparisons and their number. With no growth, each row's constant is its right side.
RightSide = tuple[Origin, int, Growth | None]


def right_sides(frame: Frame, origins: Sequence[Origin]) -> list[RightSide]:
    """Those of some rows' constraints in a solved frame. Another may be switched off, and undefined there."""
    recorder, names, numbers = _Recorder([]), {each.name for each in origins}, measures_of_data(origins)
    for node in (each for each in frame.statements(nodes.Constraint) if each.name in names):
        rows = loops.declared(Scope(frame), node.loops)
        if rows.scope.count:
            _Moving(recorder, Origin(node.name, node.span, rows.index), rows.scope, numbers).relation(node.relation)
    return recorder.found


@dataclass(frozen=True)
class _Recorder:
    found: list[RightSide]
    growths: Sequence[Growth] = ()  # one for all the blocks, or one for each key
    first: int = 0  # the place in `found` of the first of those blocks

    def require(self, origin: Origin, count: int, left: Crisp, sense: Sense, right: Crisp) -> None:
        growth = self.growths[(len(self.found) - self.first) % len(self.growths)] if self.growths else None
        # An entry whose rank is infinite has no row, and the rates are then those of other entries.
        self.found.append((origin, count, UNKNOWN if growth and len(growth.rate) not in (1, count) else growth))

    def require_any(self, origin: Origin, count: int, alternatives: Sequence[Sequence[Condition]]) -> None:
        """A disjunction has no price."""

    def alpha(self, origin: Origin, node: nodes.Expr, value: Crisp, tightens: bool) -> Crisp:
        return value


class _Moving(RelationReader):
    visitor: _Recorder

    def _growing(self, *growths: Growth) -> _Moving:
        """The growth of an outer comparison stands, since that has the right side which the user wrote."""
        found = self.visitor.found
        return self if self.visitor.growths else replace(self, visitor=_Recorder(found, growths, len(found)))

    def _compounds(self, left: nodes.Expr, first: Value, symbol: str, second: Value) -> None:
        RelationReader._compounds(self if symbol == "==" else self._growing(UNKNOWN), left, first, symbol, second)

    def _ranks(self, by: nodes.Name, left: Value, symbol: str, right: Value) -> None:
        growths = [UNKNOWN]
        with suppress(FuzzyError):
            growths = _ranked_growths(by, coercion.quantity(right), self.scope)
        RelationReader._ranks(self._growing(*growths), by, left, symbol, right)

    def _grade_reaches(self, node: nodes.Expr, level: nodes.Expr) -> bool:
        """On numbers, it cannot be told whether the rows were those of the cut, so both forms are recorded."""
        if (found := self._grade_in(node, level)) is not None:
            a, _, h = found
            sign = 1.0 if node.span.start < level.span.start else -1.0  # or else the right side is the grade
            for part, rate in zip(("low", "high"), _cut_slopes(a, h, sign), strict=True):
                self._growing(Growth(sign * rate, limit=h * (sign > 0)))._require(part, "", h, "<=", h)
        return False


def _ranked_growths(by: nodes.Name, right: Quantity, scope: Scope) -> list[Growth]:
    """For each key of the ranking. It is exact if the rank is linear in an unknown shift, and else by differences."""

    def keys(shift: Crisp, within: Scope = scope) -> list[Crisp]:
        rank = calls.call_by_name(by, arithmetic.add(right, shift), within)
        return list(rank.keys) if isinstance(rank, Keys) else [coercion.crisp(rank)]

    probe = scope.child(np.arange(scope.count))
    probe.problem = problem = Problem(by.name, Origin(by.name, by.span))
    problem.add_variable(problem.site, ("",), np.array([-np.inf]), np.array([np.inf]), False)
    with suppress(FuzzyError):
        moved = [Affine.of(problem, key).terms for key in keys(Affine.columns(problem, np.zeros(1, np.intp)), probe)]
        if problem.column_count == 1 and not problem.rows and not problem.disjunctions:
            return [Growth(_net(terms.row_sums, terms.weights), is_steady=True) for terms in moved]
    sizes = np.nan_to_num(np.abs(np.broadcast_arrays(*known_corners(right))), posinf=0).max(axis=0)
    step = _STEP * np.where(sizes > 0, sizes, 1)
    return list(map(Growth, _slopes(keys, step, -step)))


def _net(row_sums: Callable[[Floats], Floats], weights: Floats) -> Floats:
    """Weights that cancel leave 0, and not their rounding."""
    total = row_sums(weights)
    return np.where(np.abs(total) > _ROUNDING * row_sums(np.abs(weights)), total, 0.0)


def _cut_slopes(a: Quantity, h: Floats, sign: float) -> list[Floats]:
    """Of both ends of the cut, as its level moves in the direction of `sign`. At the top it can only fall."""
    height = height_of(a)
    if not has_curves(a):
        low, core_low, core_high, high = known_corners(a)
        return [(core_low - low) / height, (core_high - high) / height]
    step = _STEP * np.where(h < height, sign * np.minimum(h, height - h), -h)
    return _slopes(lambda shift: parts.cut_ends(a, h + shift), step, step / 4)


def _slopes(function: Callable[[Floats], Sequence[Crisp]], step: Floats, other: Floats) -> list[Floats]:
    """The slope of each result at 0, by one-sided differences of the second order. NaN where two steps disagree."""
    shifts = (0 * step, step, 2 * step, other, 2 * other)
    slopes = []
    for results in zip(*map(function, shifts), strict=True):
        start, a, b, c, d = map(coercion.numbers, results)
        first, second = (4 * (a - start) - (b - start)) / (2 * step), (4 * (c - start) - (d - start)) / (2 * other)
        agree = np.abs(first - second) <= _AGREEMENT * np.abs(first) + _ROUNDING * np.abs(start / other)
        slopes.append(np.where(agree, (first + second) / 2, np.nan))
    return slopes
