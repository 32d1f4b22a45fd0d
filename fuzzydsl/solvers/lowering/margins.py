"""The margin by which a strict condition must hold: a solver cannot say `d > 0`, only `d >= margin`.

Each key has its own. If its columns are integers, it is the least positive value that the key can take, and so exact.
Otherwise it is a millionth of the key's constant or, if there is none, of the size that its variables are given.
"""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.problem import Condition, ExactDisjunction, Problem
from fuzzydsl.crisp.sparse import Bools, Floats
from fuzzydsl.errors import Note, UsageError
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.program import Disjunction
from fuzzydsl.solvers.proofs.whole_numbers import integer_columns, steps_of, steps_within

_RELATIVE, _NARROWEST = 1e-6, 1e-10  # of a key's size
_LEAST = 1e-7  # a hundred times the solvers' tolerance
_SMALL_DATA = 1e-3


def with_margins(problem: Problem, margin: float | None) -> tuple[list[Disjunction], list[Note]]:
    if margin is not None and not 0 < margin < np.inf:
        raise UsageError(f"the margin must be a number above 0, not {margin:g}", help="try 1e-6 times a typical limit")
    disjunctions, notes = [], []
    is_derived = margin is None and any(each.strict for each in problem.conditions)
    keys = _Keys(problem) if is_derived else None
    for disjunction in problem.disjunctions:
        alternatives = _of_one_length(disjunction)
        margins = np.zeros((2, len(alternatives[0][0].body), len(alternatives)))
        for number, alternative in enumerate(alternatives):
            for body in (each.body for each in alternative if each.strict and len(each.body)):
                margins[:, :, number], is_small = keys.margins(body) if keys else (margin, False)
                text = (
                    f"the numbers in `{disjunction.origin.name}` are so small that keys within {_LEAST:g} count as tied"
                )
                notes += [Note("small_scale", f"{text}; rescale the data")] * is_small
        disjunctions.append(Disjunction(disjunction.origin, alternatives, margins[0], False, margins[1]))
    return [each for each in disjunctions if len(each)], list(dict.fromkeys(notes))


class _Keys:
    def __init__(self, problem: Problem) -> None:
        self._integer: Bools = integer_columns(problem.variables, problem.column_count)
        self._scales = _scales(problem)

    def margins(self, key: Affine) -> tuple[Floats, bool]:
        """The usual margins above the narrowest ones, and whether any is large beside its key."""
        terms, own = key.terms, np.abs(key.constant)
        reach = magnitudes(terms).dot(self._scales)
        sizes = np.where(own > 1e-12 * reach, own, reach)
        margins = np.maximum(np.outer([_RELATIVE, _NARROWEST], sizes), _LEAST)
        steps = steps_of(terms, self._integer)
        units = np.where(steps > 0, steps, 1.0)
        least = (steps_within(-key.constant, units) + 1) * units + key.constant
        # A grid that is too fine for its terms is no better than the continuum.
        is_exact = steps > 1e-7 * np.minimum(terms.row_sums(np.abs(terms.weights)), 1.0)
        is_small = (sizes < _SMALL_DATA) & ~is_exact & (terms.counts > 0)
        return np.where(is_exact, least, margins), bool(is_small.any())


def _scales(problem: Problem) -> Floats:
    """For each column, the lesser of its largest bound and the largest value that a row's constant gives it."""
    by_rows, largest = np.zeros(problem.column_count), 0.0
    conditions = problem.conditions
    for body in [rows.body for rows in problem.rows] + [each.body for each in conditions]:
        sizes = np.abs(body.constant)
        np.maximum.at(by_rows, body.terms.columns, body.terms.spread(sizes) / np.abs(body.terms.weights))
        largest = max(largest, sizes.max(initial=0.0))
    bounds = np.abs([problem.lower, problem.upper])
    by_bounds = np.where(np.isfinite(bounds), bounds, 0.0).max(axis=0)
    candidates = np.array([np.minimum(by_rows, largest), by_bounds])
    scales = np.where(candidates > 0, candidates, np.inf).min(axis=0)
    return np.where(np.isfinite(scales), scales, largest or 1.0)


def _of_one_length(disjunction: ExactDisjunction) -> tuple[tuple[Condition, ...], ...]:
    (count,) = np.broadcast_shapes(
        *(len(each.body) for alternative in disjunction.alternatives for each in alternative)
    )
    return tuple(
        tuple(Condition(each.body.expanded(count), each.strict) for each in a) for a in disjunction.alternatives
    )
