"""Shadow prices, and the range of each right-hand side over which its price holds.

The optimum of an LP is a piecewise linear function of one right-hand side, and the price is a slope of it. The piece
with that slope is where the same duals stay optimal, which is where some feasible point is complementary to them. So
its ends are two LPs over the optimal face, with that side free to move. A solver's own ranging stops at the first
change of basis, which in a degenerate model comes too soon.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows, offsets_of
from fuzzydsl.errors import Note, SolverError
from fuzzydsl.solvers.analysis.optimal_face import optimal_face
from fuzzydsl.solvers.analysis.uniqueness import can_move
from fuzzydsl.solvers.backends.base import Backend, Deadline
from fuzzydsl.solvers.backends.highs.backend import Highs
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.backends.highs.ranging import Region
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.priorities import Outcome
from fuzzydsl.solvers.program import Program
from fuzzydsl.solvers.reductions.scaling import natural
from fuzzydsl.solvers.solution import Prices, Solution

_PATIENCE_SECONDS = 20.0  # for the ranges, beyond twice the time of the solve
_NO_RANGES = Note("no_price_ranges", "the model is not linear, so its prices change with every step, and have no range")
_UNFINISHED = Note("no_price_ranges", "the ranges of some prices could not be found in the time, and are left blank")


def with_prices(solution: Solution, program: Program, best: Outcome, backend: Backend, with_ranges: bool) -> Solution:
    if program.has_integers or program.disjunctions or not program.priorities:
        cause = (
            "integer variables" if program.has_integers else "disjunctions" if program.disjunctions else "no objective"
        )
        return solution.noted(Note("no_duals", f"shadow prices are not defined for a model with {cause}"))
    sizes = np.array([len(rows.body) for rows in program.rows], dtype=int)
    duals, steps = best.duals, np.full((2, sizes.sum()), np.nan)
    first = replace(program, priorities=program.priorities[:1])
    if first.problem_class == "LP" and (with_ranges or duals is None):
        patience = Deadline(min(backend.deadline.remaining or np.inf, _PATIENCE_SECONDS + 2 * backend.deadline.elapsed))
        with suppress(SolverError):
            is_at_hand = best.answer.matrix is not None and len(program.priorities) == 1
            answer = best.answer if is_at_hand else Highs("highs", {}, patience).solve(first, best.values)
            if answer.status == "optimal" and answer.matrix is not None:
                duals = answer.row_duals  # where prices are not unique, a range belongs to these
                wanted = np.array([with_ranges and not rows.structural for rows in program.rows], dtype=bool).repeat(
                    sizes
                )
                steps = _allowed_steps(answer.matrix, answer, wanted, patience) if wanted.any() else steps
    if duals is None:
        return solution.noted(Note("no_duals", "the solver gave no shadow prices"))
    blocks = []
    for rows, start, size in zip(program.rows, offsets_of(sizes), sizes, strict=False):
        if not rows.structural:
            own, limit = slice(start, start + size), -rows.body.constant if rows.limit is None else rows.limit
            least, greatest = limit + steps[:, own] + 0.0
            prices = program.priorities[0].sign * duals[own] + 0.0
            blocks.append(Prices(rows.origin, prices, np.broadcast_to(limit + 0.0, size), least, greatest))
    if with_ranges and any(np.isnan([each.least, each.greatest]).any() for each in blocks):
        solution = solution.noted(_UNFINISHED if first.problem_class == "LP" else _NO_RANGES)
    return replace(solution, duals=tuple(blocks))


def _allowed_steps(program: MatrixProgram, answer: Answer, wanted: Bools, deadline: Deadline) -> Floats:
    """How far each wanted row's limit may fall, above how far it may rise. NaN where that is not known."""
    assert answer.values is not None and answer.row_duals is not None
    count, activity = len(program.cost), program.rows.dot(answer.values)
    is_priced = (answer.row_duals != 0) | (program.row_lower == program.row_upper)
    priced, slack = np.flatnonzero(wanted & is_priced), np.flatnonzero(wanted & ~is_priced)
    # A row with no price may recede for ever, and may advance until it cuts off the last optimum.
    is_upper = np.isfinite(program.row_upper[slack])
    room = activity[slack] - np.where(is_upper, program.row_upper[slack], program.row_lower[slack])
    watched = program.rows.take(slack)
    moves = can_move(program, answer, watched, Controls.of(deadline.remaining))
    further = np.where(moves, np.nan, 0.0)
    steps = np.full((2, len(activity)), np.nan)

    shifted, point = _with_shifts(program, answer, priced)
    watched = SparseRows.stack([SparseRows.units(count + np.arange(len(priced))), watched.take(np.flatnonzero(moves))])
    face = optimal_face(shifted, point, watched, near=False)
    functions, is_shift = face.restricted(watched), face.columns >= count
    lower, upper = (np.where(is_shift, 0, side) for side in (face.steps.lower, face.steps.upper))
    scaling = natural(face.steps)
    region = Region(scaling.apply(replace(face.steps, lower=lower, upper=upper)))

    def least(function: int, sign: float) -> float:
        terms = functions.take(np.array([function]))
        if deadline.passed or not len(terms.columns):
            return np.nan if deadline.passed else 0.0
        return region.minimum(terms.columns, sign * terms.weights * scaling.columns[terms.columns])

    for function, (row, column) in enumerate(zip(priced, np.flatnonzero(is_shift).tolist(), strict=True)):
        region.set_bounds(column, -np.inf, np.inf)
        steps[:, row] = least(function, 1), -least(function, -1)
        region.set_bounds(column, 0, 0)
    for function, position in enumerate(np.flatnonzero(moves), len(priced)):
        sign = 1 if is_upper[position] else -1
        further[position] = sign * least(function, sign)
    steps[:, slack] = np.where(is_upper, room + further, -np.inf), np.where(is_upper, np.inf, room + further)
    return np.array([np.minimum(steps[0], 0), np.maximum(steps[1], 0)])


def _with_shifts(program: MatrixProgram, answer: Answer, rows: Ints) -> tuple[MatrixProgram, Answer]:
    """The program with a free column for each of the rows, by which its limit moves."""
    count, added = len(program.cost), len(rows)
    counts = np.bincount(rows, minlength=len(program.rows))
    shifts = SparseRows(offsets_of(counts), (count + np.arange(added)).astype(np.int32), -np.ones(added))

    def longer(numbers: Floats | None, fill: float) -> Floats:
        return np.append(numbers, np.full(added, fill))  # type: ignore[arg-type]

    shifted = replace(
        program,
        cost=longer(program.cost, 0),
        rows=program.rows.plus(shifts),
        lower=longer(program.lower, -np.inf),
        upper=longer(program.upper, np.inf),
        integer=np.zeros(count + added, dtype=bool),
    )
    return shifted, replace(answer, values=longer(answer.values, 0))
