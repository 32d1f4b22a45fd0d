"""Polynomials in one variable, written about their lowest stationary point.

Tolerances are relative to the terms. Those of `x^4 - 1200 x^3 + ... + 8.1e9` are a billion times its value near 300,
and in powers of `x - 300` they are not. The new coefficients are worked out in fractions.
"""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
from numpy.polynomial import polynomial

from fuzzydsl.crisp import atoms
from fuzzydsl.crisp.affine import Affine, summed
from fuzzydsl.crisp.problem import Priority, Problem
from fuzzydsl.crisp.sparse import Floats

_MOST_TERMS, _HIGHEST_DEGREE = 400, 12
_CANCELLED = 1e-3  # what is left of a constant

_Polynomial = tuple[int, Floats]  # a column, and the fractions that multiply its powers from 0 up


def with_centred_polynomials(problem: Problem) -> Problem:
    """A copy in which an objective's polynomials are centred, if that all but removes its constant."""
    if not any(atom.operation in ("power", "product") for atom in problem.atoms):
        return problem
    result = copy(problem)
    result.atoms = list(problem.atoms)
    result.priorities = [replace(priority, value=_centred(result, priority)) for priority in problem.priorities]
    return result


def _centred(problem: Problem, priority: Priority) -> Affine:
    value, terms = priority.value, priority.value.terms
    if not value.constant.any() or len(terms.columns) > _MOST_TERMS:
        return value
    parts, sums = _polynomials(problem, terms.columns.tolist()), dict[int, Floats]()
    for (column, weights), weight in zip(parts, terms.weights.tolist(), strict=True):
        sums[column] = polynomial.polyadd(sums.get(column, [Fraction(0)]), weights * Fraction(weight))
    sums = {column: weights for column, weights in sums.items() if len(weights) > 2}
    if all(len(weights) == 3 for weights in sums.values()):
        return value
    constant, centred = Fraction(value.constant[0]), []
    for column, weights in sums.items():
        ends = problem.lower[column], problem.upper[column]
        centre = _lowest(-weights if priority.maximize else weights, *ends)
        shifted = np.array([Fraction(0)])
        for weight in weights[::-1]:
            shifted = polynomial.polyadd(polynomial.polymul(shifted, [Fraction(centre), Fraction(1)]), [weight])
        constant += shifted[0]
        centred.append((Affine.columns(problem, np.array([column])) - centre, shifted[1:].astype(float)))
    if abs(constant) > _CANCELLED * abs(value.constant[0]):
        return value
    others = terms.keeping(np.array([column not in sums for column, _ in parts]))
    problem.site, result = priority.origin, Affine(problem, others, np.array([float(constant)]))
    for base, weights in centred:
        powers = atoms.power(base, np.flatnonzero(weights) + 1.0) * weights[weights != 0]
        result = result + summed(powers, np.array([0, len(powers)]))
    return result.merged()


def _lowest(weights: Floats, lower: float, upper: float) -> float:
    """To seven digits, so that a multiple root comes out whole. Those of the higher derivatives are tried for it."""
    slopes = [polynomial.polyder(weights.astype(float), order) for order in range(len(weights) - 2, 0, -1)]
    points = np.clip(np.concatenate([polynomial.polyroots(each).real for each in slopes]), lower, upper)
    return min((float(f"{point:.7g}") for point in points), key=lambda at: polynomial.polyval(Fraction(at), weights))


def _polynomials(problem: Problem, columns: list[int]) -> list[_Polynomial]:
    """Each column as a polynomial in one column, which is itself if there is no other."""
    starts = [atom.start for atom in problem.atoms]

    @cache
    def of(column: int, depth: int) -> _Polynomial:
        itself = column, np.array([Fraction(0), Fraction(1)])
        atom = problem.atoms[np.searchsorted(starts, column, "right") - 1]
        entry = column - atom.start
        if not 0 <= entry < atom.count or atom.operation not in ("square", "power", "product") or not depth:
            return itself
        exponent = (2 if atom.operation == "square" else 1) if atom.exponents is None else atom.exponents[entry]
        if exponent not in range(1, _HIGHEST_DEGREE + 1):
            return itself
        variables, product = set(), np.array([Fraction(1)])
        for argument in (each.take(np.array([entry])) for each in atom.arguments):
            if len(argument.terms.columns) > _HIGHEST_DEGREE:
                return itself
            factor = np.array([Fraction(argument.constant[0])])
            for inner, weight in zip(argument.terms.columns.tolist(), argument.terms.weights.tolist(), strict=True):
                variable, weights = of(inner, depth - 1)
                variables.add(variable)
                factor = polynomial.polyadd(factor, weights * Fraction(weight))
            if len(variables) != 1 or len(product) + (len(factor) - 1) * exponent > _HIGHEST_DEGREE + 1:
                return itself
            product = polynomial.polymul(product, polynomial.polypow(factor, int(exponent)))
        return variables.pop(), product

    return [of(column, _HIGHEST_DEGREE) for column in columns]
