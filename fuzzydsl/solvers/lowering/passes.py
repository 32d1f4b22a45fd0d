"""The order in which the rewrites apply."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.problem import PIECEWISE, Atom, Origin, Problem, Variable, numbered
from fuzzydsl.solvers.lowering.margins import with_margins
from fuzzydsl.solvers.lowering.monotonicity import Monotonicity
from fuzzydsl.solvers.lowering.piecewise_linear import ceiling_rows, defining_disjunctions, defining_rows
from fuzzydsl.solvers.lowering.polynomials import with_centred_polynomials
from fuzzydsl.solvers.lowering.quadratic import objective_of, with_forms_as_squares
from fuzzydsl.solvers.lowering.renumbering import Renumbering
from fuzzydsl.solvers.program import SPLIT, Program, ProgramObjective
from fuzzydsl.solvers.solution import Settings


def lower(problem: Problem, settings: Settings) -> Program:
    problem = with_forms_as_squares(with_centred_polynomials(problem))
    disjunctions, notes = with_margins(problem, settings.margin)
    priorities = tuple(objective_of(problem, priority) for priority in problem.priorities)
    variables, rows = tuple(problem.variables), tuple(problem.rows)
    plain = Program(
        problem.name,
        variables,
        (),
        problem.lower,
        problem.upper,
        rows,
        tuple(disjunctions),
        priorities,
        notes=tuple(notes),
    )
    if not problem.atoms:
        return plain
    program = _with_atoms(plain, problem)
    if program.problem_class != "QP" and any(priority.squares is not None for priority in priorities[:-1]):
        # Only in a convex QP do all optima share their squared terms, which is how a priority with squares is held.
        earlier = tuple(
            ProgramObjective(priority.origin, priority.value, priority.maximize) for priority in problem.priorities[:-1]
        )
        return _with_atoms(replace(plain, priorities=earlier + priorities[-1:]), problem)
    return program


def _with_atoms(plain: Program, problem: Problem) -> Program:
    monotonicity = Monotonicity(problem, plain.priorities)
    renumber = Renumbering(problem, monotonicity)
    variables = tuple(map(renumber.variable, plain.variables))
    rows = [replace(block, body=renumber.affine(block.body)) for block in plain.rows]
    disjunctions = list(map(renumber.disjunction, plain.disjunctions))
    lower, upper = np.full(renumber.column_count, -np.inf), np.full(renumber.column_count, np.inf)
    for stated, own in zip(plain.variables, variables, strict=True):
        lower[own.start : own.stop] = plain.lower[stated.start : stated.stop]
        upper[own.start : own.stop] = plain.upper[stated.start : stated.stop]
    atoms, auxiliaries, names = [], [], Counter[str]()
    is_smooth = any(atom.operation not in PIECEWISE and monotonicity.used(atom).any() for atom in problem.atoms)
    for original in problem.atoms:
        if not (used := monotonicity.used(original)).any():
            continue
        atom = renumber.atom(original, used)
        block = _columns_for(atom, names)
        atoms.append(atom)
        auxiliaries.append(block)
        if atom.operation in SPLIT:
            lower[block.start : block.stop] = 0
        if atom.operation in PIECEWISE:
            minimised, maximised = (marks[used] for marks in monotonicity.of(original))
            has_rows = minimised | (not is_smooth or atom.operation in SPLIT)
            rows += [defining_rows(atom, block, has_rows)] if has_rows.any() else []
            disjunctions += defining_disjunctions(atom, block, maximised)
            old, new = original.start + np.flatnonzero(used)[~has_rows], atom.start + np.flatnonzero(~has_rows)
            lower[new], upper[new] = problem.lower[old], problem.upper[old]
            if not monotonicity.convex:  # the signs that monotonicity relies on must hold in the epigraph too
                ceilings = np.where(maximised, np.inf, problem.upper[original.start + np.flatnonzero(used)])
                rows += ceiling_rows(atom, block, ceilings)
    priorities = tuple(map(renumber.objective, plain.priorities))
    blocks = tuple(rows), tuple(disjunctions), priorities, tuple(atoms)
    return Program(plain.name, variables, tuple(auxiliaries), lower, upper, *blocks, monotonicity.convex, plain.notes)


def _columns_for(atom: Atom, names: Counter[str]) -> Variable:
    """Named after the statement and the operation: `error_abs`, then `error_abs2`."""
    name = f"{atom.origin.name}_{atom.operation}"
    names[name] += 1
    name += str(names[name]) if names[name] > 1 else ""
    origin = Origin(name, atom.origin.span, atom.origin.index if atom.origin.index.codes else numbered(atom.count))
    return Variable(origin, atom.start, atom.count, ("above", "below") if atom.operation in SPLIT else ("",), False)
