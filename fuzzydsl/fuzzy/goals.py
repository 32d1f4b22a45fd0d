"""The grade of an expression in variables in a known fuzzy number, as a fuzzy goal needs it. It is exact.

On straight sides it is max(0, min(1, left, right)), where `left` and `right` are the lines through the sides. So it is
linear if bounds keep the expression within the support, and otherwise a disjunction keeps the points of grade 0.
Bells and power sides have formulas. On any other side the grade is a column, tied to the expression by its cut.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from fuzzydsl.crisp import atoms
from fuzzydsl.crisp.affine import Affine, Crisp, joined, select
from fuzzydsl.crisp.problem import Origin, Problem
from fuzzydsl.crisp.sparse import Bools, Ints
from fuzzydsl.fuzzy import membership, parts, sampling
from fuzzydsl.fuzzy.construction import known_corners
from fuzzydsl.fuzzy.number import Fuzzy, Quantity, curve_of, height_of, is_type2, widened, with_sides

_FAINTEST = 1e-9  # the level whose cut stands for an endless support
_NEAR_AN_END = 4.0 ** -np.arange(4, 10)
_PROBED = np.concatenate(
    [np.linspace(0, 1, 129), _NEAR_AN_END, 1 - _NEAR_AN_END]
)  # levels that show vertical stretches
_ZERO, _ONE = np.zeros(1), np.ones(1)


def grade_of_unknown(number: Quantity, x: Affine) -> Quantity:
    """For an it2 number, the interval between its layers' grades."""
    count = max(len(number), len(x))
    wide = widened(number, 4, is_type2(number)).expanded(count)
    layers = (0, -1) if is_type2(number) else (0,)
    grades = [_on_shape(parts.layer(wide, k), x.expanded(count)) * height_of(wide, k) for k in layers]
    return Fuzzy((atoms.minimum(grades), atoms.maximum(grades))) if is_type2(number) else grades[0]


def _on_shape(number: Quantity, x: Affine) -> Crisp:
    if not isinstance(number, Fuzzy) or not number.curves:
        return _on_straight_sides(number, x)
    curve = curve_of(number)
    if curve.operation == "select" and len(curve.operands) > 1:
        groups = [np.flatnonzero(curve.data[0] == source) for source in range(len(curve.operands))]
        grades = [_on_shape(number.take(rows), x.take(rows)) for rows in groups]
        return joined(grades).take(np.argsort(np.concatenate(groups)))
    low, core_low, core_high, high = known_corners(number)
    match sampling.shape_of(curve):
        case "gaussian", (_, _, sd, offset) if (sd > 0).all():
            if (core_low == core_high).all() and not offset.any():
                return atoms.exp(atoms.power((x - core_low) / sd, np.array([2.0])) * -0.5)
            z = atoms.maximum([core_low - x, x - core_high, _ZERO]) / sd
            return atoms.exp(atoms.power(z, np.array([2.0])) * -0.5 - z * offset)
        case "power sides", (_, left, right, power):
            distances = [
                gap / np.where(run > 0, run, np.inf) for gap, run in ((core_low - x, left), (x - core_low, right))
            ]
            grade = 1 - atoms.power(atoms.minimum([atoms.maximum([*distances, _ZERO]), _ONE]), power)
            return atoms.minimum([grade, _step(x - low, left == 0), _step(high - x, right == 0)])
    return _on_any_sides(number, x)


def _on_straight_sides(number: Quantity, x: Affine) -> Crisp:
    low, core_low, core_high, high = known_corners(number)
    sides = []
    for sign, support, core in ((1.0, low, core_low), (-1.0, high, core_high)):
        vertical, bounded = support == core, np.isfinite(support)
        inside = (x - np.where(bounded, support, 0)) * sign
        line = inside / np.abs(np.where(vertical, 1, core - support))
        sides.append(select(vertical, _step(inside, vertical & bounded), line))
    return atoms.maximum([atoms.minimum([_ONE, *sides]), _ZERO])


def _step(inside: Affine, wanted: Bools) -> Crisp:
    """A vertical side: 1 where `inside` is at least 0 and otherwise 0. It is 1 too at the entries not wanted."""
    rows = np.flatnonzero(wanted & (inside.problem.bounds_of(inside)[0] < 0))
    if not len(rows):
        return _ONE
    is_whole = all(variable.integer for variable in inside.problem.variables)  # so that its points can still be listed
    step, inside_rows = _new_grades(inside.problem, len(rows), 0.0, is_whole), inside.take(rows)
    _either(step, [[(inside_rows, False), (step - 1, False)], [(-inside_rows, True), (-step, False)]])
    places = np.zeros(len(inside), dtype=np.intp)
    places[rows] = np.arange(len(rows)) + 1
    return joined([_ONE, step]).take(places)


def _on_any_sides(number: Fuzzy, x: Affine) -> Crisp:
    curve, site, rows = curve_of(number), x.problem.site, np.arange(len(x))
    floor = _FAINTEST if curve.is_endless else 0.0
    support_low, support_high = sampling.cuts(curve, rows, np.array([floor]))
    _, core_low, core_high, _ = known_corners(number)
    grade = _new_grades(x.problem, len(x), floor)
    low, high = sampling.cuts(curve, rows, grade)
    x.problem.site = site
    alternatives = [[(x - core_low, False), (core_high - x, False), (grade - 1, False)]]
    for side, end, support, core in ((0, low, support_low, core_low), (1, high, support_high, core_high)):
        if np.any(support != core):
            alternatives.append([(x - end, False), (end - x, False)])
        alternatives.append([((x - support) * (2.0 * side - 1), False), (floor - grade, False)])
    _either(grade, alternatives)
    # On a vertical stretch many levels have `x` at the end of their cut, and the grade is the highest of them.
    levels = np.union1d(_PROBED, sampling.stretches(curve)).clip(floor, 1)
    ends = sampling.sampled(curve, rows, np.zeros_like(rows), np.unique(levels)[:, None])
    is_still = np.diff(ends, axis=1) == 0
    sides, steps, owners = np.nonzero(np.diff(1 * is_still, axis=1, prepend=0) > 0)
    if len(owners):
        place, own, inwards = ends[sides, steps, owners], x.take(owners), 1 - 2.0 * sides
        top = membership.grades(with_sides(number, number.curves, ()).take(owners), place)[0]
        beyond = own - np.array([core_high, core_low])[sides, owners]
        cases = ((place - own) * inwards, True), (grade.take(owners) - top, False), (beyond * inwards, True)
        _either(grade, [[case] for case in cases], owners)
    return grade


def _new_grades(problem: Problem, count: int, least: float, integer: bool = False) -> Affine:
    return problem.add_auxiliary("grade", np.full(count, least), np.ones(count), integer)


def _either(grades: Affine, alternatives: Sequence[Sequence[tuple[Crisp, bool]]], rows: Ints | None = None) -> None:
    owner = grades.problem.variables[-1].origin
    index = owner.index if rows is None else owner.index.take(rows)
    origin = Origin(owner.name, owner.span, index, rule="the value lies on a side, in the core or outside")
    grades.problem.add_disjunction(origin, alternatives)
