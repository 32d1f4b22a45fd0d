"""A curved priority is held only to a tolerance, and a later one gains the root of that. Here it is taken back."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from fuzzydsl.crisp.problem import Rows
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.arrays import matrix_of, with_integers_at
from fuzzydsl.solvers.methods.smooth.projection import projected
from fuzzydsl.solvers.program import Program, columns_of
from fuzzydsl.solvers.proofs.smooth import FEASIBLE, allowed_gap, breach
from fuzzydsl.solvers.reductions.lifting import Functions, Lifted

_MOST_COLUMNS = 1000  # for dense arrays
_RESTING = 1e-7
_VANISHED = 1e-6  # of what a root's argument was


@np.errstate(all="ignore")
def settled(steps: Sequence[Program], values: Floats) -> Floats | None:
    """The nearest point that is exactly optimal in each step. None if a later priority is undefined there."""
    for step in reversed(steps):
        lifted = Lifted(with_integers_at(matrix_of(step), values).relaxed(), step.smooth)
        if len(lifted.linear.cost) > _MOST_COLUMNS or (found := projected(lifted, values)) is None:
            continue
        if not np.isfinite(found).all():
            return None
        old, new = lifted.completed(values), lifted.completed(found)
        loss = lifted.linear.objective_at(new) - lifted.linear.objective_at(old)
        if loss <= allowed_gap(lifted, old) and breach(lifted, new) <= FEASIBLE:
            values = found
    return values


@np.errstate(all="ignore")
def resting_places(steps: Sequence[Program], values: Floats) -> Floats:
    """For each variable, the bound or 0 that it is all but at, if leaving that costs a priority. NaN for the others."""
    step, places = steps[0], np.full(len(values), np.nan)
    if len(values) > _MOST_COLUMNS:
        return places
    ends = np.stack([step.lower, step.upper, np.clip(0.0, step.lower, step.upper)])
    nearest = np.take_along_axis(ends, np.abs(ends - values).argmin(axis=0)[None], 0)[0]
    columns = columns_of(step.variables)
    columns = columns[np.abs(nearest - values)[columns] < _RESTING]
    rest = values.copy()
    rest[columns] = nearest[columns]

    def losses(column: int, shift: float) -> list[float]:
        point = step.completed(rest + shift * (np.arange(len(rest)) == column))
        return [each.priorities[0].loss(point) for each in steps]

    if (least := losses(0, 0.0)) <= [each.priorities[0].loss(step.completed(values)) for each in steps]:
        for k in columns[~step.integer[columns]]:
            shifts = [shift for shift in (-_RESTING, _RESTING) if step.lower[k] <= rest[k] + shift <= step.upper[k]]
            places[k] = rest[k] if shifts and all(losses(k, shift) > least for shift in shifts) else np.nan
    return places


def vanished_roots(step: Program, before: Floats, after: Floats) -> list[Rows]:
    """Rows that keep at 0 the roots which settling has put there. Their gain may have steered other variables."""
    rows = []
    for atom in step.smooth:
        old, new = (atom.arguments[0].at(each) for each in (before, after))
        if len(own := np.flatnonzero(Functions.of(atom).is_root & (old > 0) & (new <= _VANISHED * old))):
            rows.append(Rows(atom.origin, atom.arguments[0].take(own), "<=", structural=True))
    return rows
