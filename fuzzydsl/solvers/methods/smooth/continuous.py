"""A smooth program without integers: linear once its fixed columns are known, convex, or neither."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.sparse import Floats, SparseRows
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.methods.dispatch import solve_within
from fuzzydsl.solvers.methods.smooth.convex import solve_convex
from fuzzydsl.solvers.methods.smooth.held import is_held_at_a_pole, with_held_roots
from fuzzydsl.solvers.methods.smooth.search import LocalSearch, Method, Task
from fuzzydsl.solvers.methods.smooth.spatial import solve_globally
from fuzzydsl.solvers.proofs.asymptotes import holds_only_in_a_limit, vanishing_bases
from fuzzydsl.solvers.reductions.lifting import Lifted
from fuzzydsl.solvers.reductions.norms import factored_norms
from fuzzydsl.solvers.reductions.repeats import SharedTerms
from fuzzydsl.solvers.reductions.units import ordinary_units


def solve_continuous(program: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
    search = LocalSearch(program, task)
    lifted = search.lifted
    if (fixed := with_held_roots(lifted, task.controls)) is not None:
        found = solve_continuous(replace(program, lower=fixed.lower, upper=fixed.upper), task, hint)
        return replace(found, row_duals=None)
    if not len(lifted) or (lifted.linear.lower > lifted.linear.upper).any():
        found = solve_within(lifted.matrix, task.controls, hint)
        duals = None if found.row_duals is None else found.row_duals[: len(program.rows)]
        ray = None if found.status == "infeasible" and task.atoms else found.ray
        return replace(found, row_duals=duals, ray=ray)
    if _needs_only_domains(lifted) and (found := solve_within(lifted.linear, task.controls)).values is not None:
        values = lifted.completed(found.values)[: lifted.count]
        if found.status == "optimal" and np.isfinite(values).all():
            duals = None if found.row_duals is None else found.row_duals[: len(program.rows)]
            return Answer("optimal", values, found.objective, duals)
    if is_held_at_a_pole(lifted, task.controls) or holds_only_in_a_limit(program, task.atoms):
        return Answer("infeasible")
    if not len(bases := vanishing_bases(lifted)):
        return _solve_curved(search, hint)
    # Where rows touch they have no multipliers, and a breach would be worth its root.
    pinned = program.with_rows(SparseRows.from_dense(bases[:, :-1]), -bases[:, -1], -bases[:, -1])
    return replace(_solve_curved(LocalSearch(pinned, task), hint), row_duals=None)


def _needs_only_domains(lifted: Lifted) -> bool:
    """As where the atoms belong to a later priority, whose roots would magnify what Ipopt leaves of this one."""
    limited, _ = lifted.definitions(np.append(lifted.first[lifted.functions.one_sided], lifted.squared))
    is_read = np.isin(lifted.results, np.append(lifted.matrix.rows.columns, limited.columns))
    is_read |= lifted.matrix.cost[lifted.results] != 0
    return not is_read.any() and not len(lifted.poles)


def _solve_curved(search: LocalSearch, hint: Floats | None) -> Answer:
    program, task = search.program, search.task
    if search.lifted.convex:
        return solve_convex(search, hint)
    return simplified(lambda each, own, start: solve_globally(LocalSearch(each, own), start), program, task, hint)


def simplified(solve: Method, program: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
    if task.sample is not None:
        return solve(program, task, hint)
    if (norms := factored_norms(program, task.atoms)) is not None:
        start = None if hint is None else norms.extended(hint)
        return norms.restore(simplified(solve, norms.apply(program), replace(task, atoms=norms.atoms), start))
    shared = SharedTerms(program, task.atoms)
    start = None if hint is None else hint[shared.kept]
    return shared.restore(_in_ordinary_units(solve, shared.apply(program), replace(task, atoms=shared.atoms), start))


def _in_ordinary_units(solve: Method, program: MatrixProgram, task: Task, hint: Floats | None) -> Answer:
    if (ordinary := ordinary_units(program, task.atoms)) is None:
        return solve(program, task, hint)
    units, atoms = ordinary
    start = None if hint is None else hint / units.columns
    found = units.restore(solve(units.apply(program), replace(task, atoms=atoms), start))
    return found if found.values is None else replace(found, objective=program.objective_at(found.values))
