"""The margin by which a strict condition must hold: a solver cannot say `d > 0`, only `d >= margin`.

It is a millionth of the largest constant in the entry's own conditions or, if they have none, in the whole model.
"""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.problem import Choice, Condition, Problem
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import Note, UsageError
from fuzzydsl.solvers.program import Disjunction

_RELATIVE = 1e-6
_LEAST = 1e-7  # a hundred times the solvers' tolerance
_SMALL_DATA = 1e-3


def with_margins(problem: Problem, margin: float | None) -> tuple[list[Disjunction], list[Note]]:
    if margin is not None and not 0 < margin < np.inf:
        raise UsageError(f"the margin must be a number above 0, not {margin:g}", help="try 1e-6 times a typical limit")
    choices, notes = [], []
    overall = _largest_constant(problem) if problem.choices else 1.0
    for choice in problem.choices:
        own = _constants(choice)
        sizes = np.where(own > 1e-12 * overall, own, overall)
        margins = np.maximum(_RELATIVE * sizes, _LEAST) if margin is None else np.full(len(sizes), margin)
        choices.append(Disjunction(choice.origin, _of_length(choice, len(sizes)), margins, structural=False))
        if margin is None and choices[-1].strict and (sizes < _SMALL_DATA).any():
            text = f"the numbers in `{choice.origin.name}` are so small that keys within {_LEAST:g} count as tied"
            notes.append(Note("small_scale", f"{text}; rescale the data"))
    return [choice for choice in choices if len(choice)], notes


def _constants(choice: Choice) -> Floats:
    constants = [each.body.constant for alternative in choice.alternatives for each in alternative]
    return np.abs(np.broadcast_arrays(*constants)).max(axis=0)


def _largest_constant(problem: Problem) -> float:
    constants = [rows.body.constant for rows in problem.rows] + [_constants(choice) for choice in problem.choices]
    bounds = np.abs(np.concatenate([problem.lower, problem.upper]))
    largest = max(np.abs(each).max(initial=0) for each in constants)
    return float(largest or bounds[np.isfinite(bounds)].max(initial=0) or 1)


def _of_length(choice: Choice, count: int) -> tuple[tuple[Condition, ...], ...]:
    return tuple(tuple(Condition(each.body.expanded(count), each.strict) for each in a) for a in choice.alternatives)
