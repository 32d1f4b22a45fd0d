"""Dinkelbach's method, for a ratio of two linear functions over linear rows, with or without integers.

Where the denominator D is positive, q is the least value of N / D exactly when the least value of N - q D is 0. So each
step is one proved linear program, and the last one proves the ratio's global optimum.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.problem import Atom
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.dispatch import solve_within

_STEPS = 100


def solve_fractional(program: MatrixProgram, atoms: Sequence[Atom], controls: Controls) -> Answer | None:
    """The optimum of a ratio. None for another form, a denominator that can be 0, or a ratio with no optimum."""
    if (ratio := _as_ratio(program, atoms)) is None:
        return None

    def least(value: Affine) -> Answer:
        return solve_within(replace(program, cost=value.merged().terms.dense(len(program.cost))[0]), controls)

    for sign in (1.0, -1.0):
        numerator, denominator = ratio[0] * sign, ratio[1] * sign
        point = (found := least(denominator)).values
        if found.status == "infeasible":
            return found
        if found.status == "optimal" and point is not None:
            terms = magnitudes(denominator.terms).dot(np.abs(point)) + np.abs(denominator.constant)
            if denominator.at(point)[0] > 1e-9 * terms[0]:
                break
    else:
        return None
    for _ in range(_STEPS):
        value = float(numerator.at(point)[0] / denominator.at(point)[0])
        found = least(numerator - denominator * value)
        if found.status != "optimal" or found.values is None:
            return None
        if not numerator.at(found.values)[0] / denominator.at(found.values)[0] < value - 1e-13 * abs(value):
            point = point.copy()
            point[atoms[0].start] = 1 / atoms[0].arguments[0].at(point)[0]
            point[atoms[1].start] = atoms[1].arguments[0].at(point)[0] * atoms[1].arguments[1].at(point)[0]
            duals = None if found.row_duals is None else found.row_duals / denominator.at(point)[0]
            return Answer("optimal", point, value, duals)
        point = found.values
    return None


def _as_ratio(program: MatrixProgram, atoms: Sequence[Atom]) -> tuple[Affine, Affine] | None:
    """The numerator and the denominator, if the objective is a multiple of `e * d^-1` and nothing else is curved."""
    if [(atom.operation, atom.count) for atom in atoms] != [("power", 1), ("product", 1)] or program.squares:
        return None
    inverse, product = atoms
    own = [inverse.start, product.start]
    if inverse.exponents != -1 or np.flatnonzero(program.cost).tolist() != [product.start]:
        return None
    if np.isin(program.rows.columns, own).any() or np.isfinite([program.lower[own], program.upper[own]]).any():
        return None
    for factor, other in (product.arguments, product.arguments[::-1]):
        is_inverse = factor.terms.columns.tolist() == [inverse.start] and not factor.constant.any()
        if is_inverse and inverse.start not in other.terms.columns:
            return other * float(program.cost[product.start] * factor.terms.weights[0]), inverse.arguments[0]
    return None
