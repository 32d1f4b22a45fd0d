"""Solve a MILP: by a short search that proves its verdict or, if that stays open, by solvers whose points are tested.

A solver's claim stands only if the best tested point bears it out. A better point refutes it. A claim that no point
reaches leant on a tolerance, so big Ms are shrunk, or the column to blame is branched on. Where the numbers span many
decades each solver is sometimes wrong, so several are asked for points.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from time import monotonic

import numpy as np

from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.backends.highs.options import Controls, OptionValue
from fuzzydsl.solvers.backends.highs.runner import run_highs
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.branch_and_bound import BranchAndBound, leaking_column, split
from fuzzydsl.solvers.methods.linear import UnprovenError, improving_direction
from fuzzydsl.solvers.proofs.whole_numbers import steps_of
from fuzzydsl.solvers.reductions.coefficients import tighten_coefficients
from fuzzydsl.solvers.reductions.integers import RoundedLimits
from fuzzydsl.solvers.reductions.scaling import Scaling, balanced, decades, is_modest, natural

_WIDE, _VERY_WIDE = 4, 6  # decades from the smallest number to the largest
_DOZEN = 12  # integers, on which our own search is likely to end
_NODES, _ORDINARY_NODES, _MORE_NODES = 200, 60, 3_000
_NODE_ENTRIES = 500  # a node with more entries than this counts as several
_SPLITS = 40  # of columns that leak, each of which costs three solves
_SECOND_OPINION_WORK = 1_000_000  # nodes times entries

# This heuristic takes several milliseconds however small the program is.
_SMALL: dict[str, OptionValue] = {"mip_heuristic_run_feasibility_jump": False}
# The aids that pay on a long search double the time of a short one.
_LEAN: dict[str, OptionValue] = {
    **_SMALL,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_allow_restart": False,
    "mip_allow_cut_separation_at_nodes": False,
    "mip_pscost_minreliable": 0,
}
_LEAN_ENTRIES, _LEAN_NODES = 400, 5_000
# Under a cutoff there is seldom a point to find, so the time goes to the proof.
_PROVING: dict[str, OptionValue] = {"mip_heuristic_effort": 0.0, "mip_pool_soft_limit": 1}


def solve_integer(
    program: MatrixProgram, controls: Controls, hint: Floats | None = None, cutoff: float = np.inf
) -> Answer:
    """The integers of `hint` are the start, if they are feasible. With no point below `cutoff`, it is infeasible."""
    rounding = RoundedLimits()
    program = rounding.apply(program)
    if (program.lower > program.upper).any() or (program.row_lower > program.row_upper).any():
        return Answer("infeasible")
    return rounding.restore(_solve(program, controls, hint, cutoff, iter(range(_SPLITS))))


def _solve(
    program: MatrixProgram, controls: Controls, hint: Floats | None, cutoff: float, splits: Iterator[int]
) -> Answer:
    tree = BranchAndBound(program, controls, cutoff)
    _offer(tree, hint)
    claims = _gathered_claims(tree, controls)
    if tree.ray is None and any(claim.status == "unbounded" for claim in claims) and not _stands(tree, claims):
        tree.ray = improving_direction(program, controls)
    if tree.ray is not None:
        # A feasible MILP with rational data is unbounded exactly when its relaxation is.
        feasible = _solve(program.without_objective(), controls, tree.best, np.inf, splits)
        return Answer("unbounded", ray=tree.ray) if feasible.status == "optimal" else Answer(feasible.status)
    if tree.is_closed or _stands(tree, claims):
        return _settled(tree)
    if claims and claims[0].status == "limit":
        return _stopped(tree, claims[0])
    if tightened := tighten_coefficients(program, tree.cutoff):
        return _best_of(tree, [tightened.apply(program)], controls, splits)
    return _by_splitting(tree, claims, controls, splits)


def _gathered_claims(tree: BranchAndBound, controls: Controls) -> list[Answer]:
    """Run the search and the solvers in turn until a verdict is safe. A claim that was cut short is the only one."""
    program, span = tree.program, decades(tree.program)
    is_wide, weight = span > _WIDE or not is_modest(program), 1 + len(program.rows.columns) // _NODE_ENTRIES
    integers = int((program.integer & (program.lower < program.upper)).sum())
    if is_wide:
        tree.run(1)
        tree.run((integers <= 2 * _DOZEN or tree.fractional <= _DOZEN) * _NODES // weight)
    else:
        tree.run((integers <= _DOZEN) * _ORDINARY_NODES // weight)
    # On a thin region HiGHS can dive for ever, so this cannot wait until it has failed.
    has_equation = (steps_of(program.rows, program.integer)[program.row_lower == program.row_upper] > 0).any()
    if weight == 1 and integers <= (2 * _DOZEN if is_wide else _DOZEN * has_equation):
        tree.run_in_reduced_basis(_MORE_NODES if integers <= _DOZEN and is_wide else _NODES)
    if tree.is_closed or tree.ray is not None:
        return []
    began, first = monotonic(), _first_opinion(tree, controls)
    if first and (first.status == "limit" or _is_within_users_gap(program, first, controls)):
        return [replace(first, status="limit")]
    claims, seconds = [first] if first else [], monotonic() - began
    if not is_wide and tree.cutoff == np.inf:
        _seek_any_point(tree, controls)
    if is_wide or not _stands(tree, claims):
        is_doubtful = span > _VERY_WIDE or not _stands(tree, claims)
        tree.run((integers <= (2 * _DOZEN if is_doubtful else _DOZEN)) * _MORE_NODES // weight)
        if not tree.is_closed:
            opinions = _second_opinions(tree, controls, seconds, _stands(tree, claims))
            claims += [claim for claim in opinions if claim.status != "limit"]
    return claims


def _offer(tree: BranchAndBound, point: Floats | None) -> None:
    if point is not None:
        with suppress(UnprovenError):
            tree.offer(point)


def _first_opinion(tree: BranchAndBound, controls: Controls) -> Answer | None:
    """A small program gets a lean search first, and the full one from its best point if that does not end."""
    units, entries = natural(tree.program), len(tree.program.rows.columns)
    if entries <= _LEAN_ENTRIES and not controls.options:
        claim = _by_highs(tree, units, controls, **_LEAN, mip_max_nodes=_LEAN_NODES)
        if claim and (claim.status != "limit" or not controls.seconds_left):
            return claim
    return _by_highs(tree, units, controls)


def _by_highs(tree: BranchAndBound, units: Scaling, controls: Controls, **options: OptionValue) -> Answer | None:
    program = tree.program
    if tree.best is None and tree.cutoff < np.inf:
        options |= {**_PROVING, "objective_bound": tree.cutoff * units.objective}
    if len(program.rows.columns) < 1_000:
        options |= _SMALL
    claim = run_highs(units.apply(program), controls, options, None if tree.best is None else tree.best / units.columns)
    return _heard(tree, claim and units.restore(claim))


def _heard(tree: BranchAndBound, claim: Answer | None) -> Answer | None:
    _offer(tree, claim.values if claim else None)
    return claim


def _second_opinions(tree: BranchAndBound, controls: Controls, seconds: float, is_brief: bool) -> list[Answer]:
    """SCIP, and HiGHS without presolve, which must be scaled: in the program's own units it can crash.

    Their time is in proportion to the `seconds` that the first opinion took, and brief if that one stands so far.
    """
    from fuzzydsl.solvers.backends.scip.runner import run_scip

    def share(is_brief: bool) -> Controls:
        least, times = (20, 10) if not is_brief else (2, 2) if decades(tree.program) > _VERY_WIDE else (0.1, 0.05)
        return replace(controls, deadline=min(controls.deadline, monotonic() + max(least, times * seconds)))

    claims = [_heard(tree, run_scip(tree.program, share(is_brief).seconds_left))] if controls.seconds_left else []
    is_brief = is_brief or _stands(tree, list(filter(None, claims)))
    claims.append(_by_highs(tree, balanced(tree.program), share(is_brief), presolve="off"))
    return list(filter(None, claims))


def _seek_any_point(tree: BranchAndBound, controls: Controls) -> None:
    """Presolve has called feasible programs infeasible. Without it a search may never end, so this one is short."""
    tree.run(1)
    if not tree.is_closed:
        nodes = max(_SECOND_OPINION_WORK // max(len(tree.program.rows.columns), 2_000), 1)
        options: dict[str, OptionValue] = {"presolve": "off", "mip_max_nodes": nodes}
        units = balanced(tree.program)
        claim = run_highs(units.apply(tree.program.without_objective()), controls, options) if nodes >= 100 else None
        _heard(tree, claim and units.restore(claim))


def _tolerance_at(program: MatrixProgram, point: Floats) -> float:
    """How far a solver's tolerances can move the objective at a point, where no coefficient magnifies them."""
    costs = np.abs(program.cost)
    return float(1e-9 * costs @ np.abs(point) + 1e-7 * costs[costs > 0].min(initial=np.inf if costs.any() else 0.0))


def _stands(tree: BranchAndBound, claims: list[Answer]) -> bool:
    """Whether some solver claims just what the tested points show."""

    def agrees(claim: Answer) -> bool:
        if claim.status != "optimal" or claim.values is None:
            return claim.status == "infeasible" and tree.best is None
        claimed = tree.program.objective_at(claim.values)
        if tree.best is None:
            return claimed >= tree.cutoff
        return abs(claimed - tree.cutoff) <= _tolerance_at(tree.program, tree.best)

    return any(map(agrees, claims))


def _is_within_users_gap(program: MatrixProgram, claim: Answer, controls: Controls) -> bool:
    if claim.values is None or claim.bound is None or not {"mip_rel_gap", "mip_abs_gap"} & controls.options.keys():
        return False
    return program.objective_at(claim.values) - claim.bound > _tolerance_at(program, claim.values)


def _settled(tree: BranchAndBound) -> Answer:
    return Answer("infeasible") if tree.best is None else Answer("optimal", tree.best, bound=tree.cutoff)


def _stopped(tree: BranchAndBound, claim: Answer) -> Answer:
    """The claim's bound is kept unless a point refutes it."""
    bound = tree.bound if claim.bound is None or claim.bound > tree.cutoff else max(tree.bound, claim.bound)
    return Answer("limit", tree.best, bound=bound if np.isfinite(bound) else None)


def _by_splitting(tree: BranchAndBound, claims: list[Answer], controls: Controls, splits: Iterator[int]) -> Answer:
    program, points = tree.program, [claim.values for claim in claims if claim.values is not None]
    if not points and tree.best is None and controls.seconds_left:
        raise UnprovenError
    is_fixed = not (program.integer & (program.lower < program.upper)).any()
    if not points or is_fixed or not controls.seconds_left or next(splits, None) is None:
        return _stopped(tree, Answer("limit"))
    point = np.clip(min(points, key=program.objective_at), program.lower, program.upper)
    column = leaking_column(program, point)
    parts = [replace(program, lower=lower, upper=upper) for lower, upper in split(program, column, point[column])]
    return _best_of(tree, parts[::-1], controls, splits)


def _best_of(tree: BranchAndBound, parts: list[MatrixProgram], controls: Controls, splits: Iterator[int]) -> Answer:
    """The `parts` hold between them every point that beats the best so far."""
    least = np.inf
    for part in parts:
        found = _solve(part, controls, None, tree.cutoff, splits)
        if found.status == "unbounded":
            return found
        _offer(tree, found.values)
        if found.status == "limit":
            least = min(least, -np.inf if found.bound is None else found.bound)
    return _settled(tree) if least >= tree.cutoff else _stopped(tree, Answer("limit", bound=least))
