"""The rows and bounds that hold a priority at its optimum, while the next one is solved.

All optima of a convex program share the argument of each strictly convex term of its objective, such as a square. So
linear rows can hold those terms, where a curved row would leave a solver no interior.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine, joined
from fuzzydsl.crisp.forms import is_log_sum
from fuzzydsl.crisp.problem import PIECEWISE, Index, Origin, Rows
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.algebra import magnitudes
from fuzzydsl.solvers.program import Program, atom_columns
from fuzzydsl.solvers.proofs.whole_numbers import steps_of

_FAINT = 1e-9  # of the least weight, for terms that may be what a solver leaves of 0


def leaves_single_points(solved: Program, values: Floats) -> bool:
    """Whether the priority is held by a curved row that is not convex, which a global search is slow to meet."""
    terms = magnitudes(solved.priorities[0].value.terms)
    if solved.convex or solved.has_integers or not terms.dot(np.abs(values))[0] > _FAINT * terms.weights.min(initial=1):
        return False
    is_read = np.zeros(len(solved.lower), dtype=bool)
    is_read[terms.columns] = True
    for atom in reversed(solved.atoms):
        if is_read[atom_columns(atom)].any():
            if atom.operation not in PIECEWISE:
                return True
            is_read[atom.arguments[0].terms.columns] = True
    return False


def holding(solved: Program, values: Floats, slack: float, floor: float) -> Program:
    """With its one priority held where it is at the values. The slack is a share of sizes, or of `floor`."""
    priority = solved.priorities[0]
    origin = Origin(f"{priority.origin.name}_held", priority.origin.span, Index(), rule="an earlier priority is held")
    linear, room = _linear_part(solved, values, slack, floor)
    rows = [Rows(origin, linear - (linear.at(values) + room), "<=", structural=True)]
    step, arguments = _with_constant_terms(solved, values)
    if shared := [each for each in (priority.squares, *arguments) if each is not None]:
        optimum = (sums := Affine.of(shared[0].problem, joined(shared))).at(values)
        moved, room = sums - optimum, slack * np.maximum(1, np.abs(optimum))
        if slack:
            rows += [Rows(origin, moved - room, "<=", True), Rows(origin, moved + room, ">=", True)]
        else:
            rows.append(Rows(origin, moved, "==", structural=True))
    return (_pinned(step, values, slack, floor) if solved.smooth and not arguments else step).with_rows(*rows)


def _linear_part(solved: Program, values: Floats, slack: float, floor: float) -> tuple[Affine, Floats]:
    """As something to keep down, with its room."""
    priority = solved.priorities[0]
    # Without its constant and in units of its largest weight, the row is the same however the priority is scaled.
    largest = np.abs(priority.value.terms.weights).max(initial=0.0) or 1.0
    # But a row of large integers is held exactly only as it is.
    is_of_integers = largest >= 1 and steps_of(priority.value.terms, solved.integer)[0] > 0
    unit = 1.0 if 1e-2 <= largest <= 1e6 or is_of_integers else 10.0 ** np.floor(np.log10(largest))
    linear = (priority.value - priority.value.constant) * (priority.sign / unit)
    terms = magnitudes(linear.terms)
    # A large penalty on a variable that is 0 must not give a curved priority room.
    weight = terms.weights.min(initial=largest / unit) if solved.smooth else largest / unit
    return linear, slack * np.maximum(terms.dot(np.abs(values)), floor * weight)


def _with_constant_terms(solved: Program, values: Floats) -> tuple[Program, list[Affine]]:
    """The smooth terms of a convex priority as fixed columns, and their arguments, which are to be held."""
    if not solved.smooth or not solved.convex or solved.has_integers:
        return solved, []
    is_read, is_fixed = np.zeros((2, len(values)), dtype=bool)
    is_read[solved.priorities[0].value.terms.columns] = True
    terms = []
    for atom in reversed(solved.smooth):
        if (own := is_read[atom_columns(atom)]).any():
            if not own.all() or is_log_sum(atom, solved.atoms):  # which is not strictly convex
                return solved, []
            is_read[atom.arguments[0].terms.columns] = is_fixed[atom_columns(atom)] = True
            terms.append(atom)
    lower, upper = np.where(is_fixed, values, [solved.lower, solved.upper])
    atoms = tuple(atom for atom in solved.atoms if atom not in terms)
    # The atoms and the first auxiliaries go in pairs.
    auxiliaries = tuple(sorted(solved.auxiliaries, key=lambda block: bool(is_fixed[block.start : block.stop].any())))
    step = replace(solved, lower=lower, upper=upper, atoms=atoms, auxiliaries=auxiliaries)
    return step, [atom.arguments[0] for atom in terms]


def _pinned(step: Program, values: Floats, slack: float, floor: float) -> Program:
    """A priority that is one column is held by its bounds too. With no slack, every product with it is then linear."""
    priority = step.priorities[0]
    if priority.squares is not None or len(columns := priority.value.terms.columns) != 1:
        return step
    lower, upper, room = step.lower.copy(), step.upper.copy(), slack * np.maximum(np.abs(values[columns]), floor)
    if any(atom.start <= columns[0] < atom.start + atom.count for atom in step.smooth):
        return step
    lower[columns] = np.maximum(lower[columns], values[columns] - room)
    upper[columns] = np.minimum(upper[columns], values[columns] + room)
    return replace(step, lower=lower, upper=upper)
