"""Integers with squares or smooth atoms, and any program that is sent to SCIP by name.

SCIP chooses the integers. They are then fixed, and the rest is solved and checked as a continuous program. For a few
integers, or where SCIP cannot be relied on, a short branch and bound over checked relaxations has the last word.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.matrix import Answer, MatrixProgram, best_of
from fuzzydsl.solvers.methods.dispatch import solve_within
from fuzzydsl.solvers.methods.enumeration import solve_by_enumeration, solve_in_slices
from fuzzydsl.solvers.methods.smooth.boxes import Boxes
from fuzzydsl.solvers.methods.smooth.continuous import simplified
from fuzzydsl.solvers.methods.smooth.incumbent import FAR, in_many_digits
from fuzzydsl.solvers.methods.smooth.integer_tree import IntegerTree
from fuzzydsl.solvers.methods.smooth.search import Task
from fuzzydsl.solvers.methods.smooth.spatial import SCIP_INFINITY, bound_of, is_badly_scaled
from fuzzydsl.solvers.proofs.asymptotes import holds_only_in_a_limit, switch_to_a_limit
from fuzzydsl.solvers.reductions.lifting import Lifted

_NODES = 1000
_FEW_INTEGERS, _FIRST_NODES = 12, 60  # SCIP may never end on a convex model of three variables
_FIRST_WORK, _DELICATE_WORK = 3.0, 60.0  # seconds. On badly scaled numbers, SCIP may never close a gap.
_ROUNDS = 60  # over boxes, which may find what SCIP has missed
_FIRST_CHOICES, _FEW_CHOICES = 4, 64  # choices of the integers, which are searched before SCIP and after it
_WIDE_GAP, _HOPELESS_GAP = 0.5, 100.0
_EXACT = 2.0**52
_SLICES = 16  # of a grid, where SCIP cannot be relied on


def solve_mixed(program: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
    lower, upper = program.whole_bounds()
    program = replace(program, lower=lower, upper=upper)
    if (program.lower > program.upper).any() or holds_only_in_a_limit(program, task.atoms):
        return Answer("infeasible")
    tried = None
    if (task.atoms or program.squares) and not task.scip:
        slices = _SLICES if task.sample is None and is_badly_scaled(program, task) else 1
        tried = solve_in_slices(program, task.atoms, hint, task.controls, slices)
    found = tried or simplified(_by_branching, program, task, hint)
    if found.values is not None and (column := switch_to_a_limit(program, task.atoms, found.values)) is not None:
        return _around(program, task, column, found.values[column])
    if tried or found.values is None or not _owes_to_rounding(program, task, found.values):
        return found
    rows_alone = solve_within(program.without_objective(), task.controls)
    return Answer("infeasible") if rows_alone.status == "infeasible" else Answer("limit")


def solve_with_pieces(program: MatrixProgram, atoms: Sequence[Atom], task: Task, hint: Floats | None) -> Answer | None:
    """Try every whole point with its piecewise atoms worked out, which leaves no disjunction of theirs to branch on."""
    if len(atoms) == len(task.atoms) or not (task.atoms or program.squares) or task.scip or not program.integer.any():
        return None
    if (found := solve_by_enumeration(program, atoms, hint)) is None or holds_only_in_a_limit(program, task.atoms):
        return None
    if found.values is None:
        return found if hint is None else None  # a priority may be held at a value that only its relaxation has
    return found if switch_to_a_limit(program, task.atoms, found.values) is None else None


def _around(program: MatrixProgram, task: Task, column: int, value: float) -> Answer:
    """The best of three solves: with an integer below the value, at it, and above it."""
    answers = []
    for low, high in ((program.lower[column], value - 1), (value, value), (value + 1, program.upper[column])):
        lower, upper = program.lower.copy(), program.upper.copy()
        lower[column], upper[column] = low, high
        if (found := solve_mixed(replace(program, lower=lower, upper=upper), task, None)).status == "unbounded":
            return found
        answers.append(found)
    return best_of(program, answers)


def _owes_to_rounding(program: MatrixProgram, task: Task, values: Floats) -> bool:
    """At n = 1e15, floats put `(1 + 1 / n)^n` above 3, and cannot tell n from n + 1/2."""
    if (size := np.abs(values[program.integer]).max(initial=0)) <= FAR:
        return False
    if size > _EXACT:
        return True
    if task.sample is not None or not (lifted := Lifted(program.relaxed(), task.atoms)).is_small:
        return False
    if (found := in_many_digits(lifted, values)) is None or not np.allclose(found[0], values, 1e-6, 1e-9):
        return True
    return not np.isclose(found[1], program.objective_at(values), 1e-6, 1e-9)


def _by_branching(program: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
    tree = IntegerTree(program, task, solve_mixed)
    root = tree.relaxation(program, hint) if task.sample is not None else Answer("limit")
    if root.status == "infeasible":
        return Answer("infeasible")
    if root.status == "unbounded":
        return _unbounded_if_feasible(program, task, root)
    if hint is not None and np.isfinite(hint[program.integer]).all():
        tree.offer(hint)
    delicate = is_badly_scaled(program, task)
    is_ours = task.sample is not None and not task.scip
    has_few = np.count_nonzero(program.integer & (program.lower < program.upper)) <= _FEW_INTEGERS
    if is_ours and (delicate or has_few) and tree.search(_NODES if delicate else _FIRST_NODES):
        return tree.verdict
    if (searched := is_ours and delicate) and task.controls.deadline == np.inf:
        task = replace(task, work=min(task.work, _DELICATE_WORK))
    claims: list[Answer] = []
    if task.sample is None and not task.scip and tree.lifted.is_small:
        if (first := tree.by_choices(_FIRST_CHOICES)) and not first.local:
            return first
        # Our other searches come after a short run of SCIP, and often save it a long one.
        claims = tree.by_scip(replace(task, work=min(task.work, _FIRST_WORK)), None)
        gap = _gap(claims, tree)
        found = (first or tree.by_choices(_FEW_CHOICES)) if gap > _WIDE_GAP else None
        if found and (not found.local or gap > _HOPELESS_GAP):
            return found
        if claims[-1].status == "limit" and not tree.ended:
            tree.search(_NODES, tree.nearby_optimum)
        boxes = Boxes(tree.lifted, program.integer, tree)
        is_proved = tree.is_unbounded or boxes.search(_ROUNDS)
        if not is_proved:
            tree.try_runaway()
        if tree.try_curves() or is_proved:  # boxes end at 1e30
            return tree.verdict
        if boxes.may_exceed(SCIP_INFINITY):  # where SCIP does not look
            claims = [Answer("limit")]
    if not claims or (claims[-1].status == "limit" and claims[-1].bound is not None and not tree.ended):
        claims += tree.by_scip(task, root.values)
        tree.try_runaway()
    if tree.is_unbounded:
        return tree.best
    bound = bound_of(claims, program, tree.best.values)
    if bound is None and root.status == "optimal":
        bound = root.objective
    settled = tree.is_closed(bound) or bound == np.inf
    stopped = claims[-1].status == "limit" and (task.sample is not None or task.scip or not task.controls.seconds_left)
    if not (stopped or searched) and (not settled or delicate) and tree.search(_NODES):
        return tree.verdict
    if delicate and settled and not task.controls.seconds_left:  # what might have overruled SCIP was cut short
        bound = root.objective if root.status == "optimal" else None
    if tree.best.values is None:
        return Answer("infeasible") if bound == np.inf else Answer("limit", bound=bound)
    bound = bound_of([Answer("limit", bound=bound)], program, tree.best.values)
    return tree.best if tree.is_closed(bound) else replace(tree.best, status="limit", bound=bound)


def _gap(claims: list[Answer], tree: IntegerTree) -> float:
    """SCIP's, as a share of the best objective. It is vast where a binary multiplies a curve over a wide range."""
    bound, best = bound_of(claims, tree.program, tree.best.values), tree.best.objective
    if bound is None or best is None:
        return 0.0 if bound == np.inf else np.inf
    if tree.is_closed(bound):
        return 0.0
    return (best - bound) / abs(best) if best else np.inf


def _unbounded_if_feasible(program: MatrixProgram, task: Task, root: Answer) -> Answer:
    """A convex relaxation that falls for ever along a ray does so from any of its points."""
    feasible = solve_mixed(program.without_objective(), task, None)
    return root if feasible.status == "optimal" else Answer(feasible.status)
