"""The order in which the rewrites apply."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.problem import Atom, Origin, Problem, Variable
from fuzzydsl.solvers.lowering.margins import with_margins
from fuzzydsl.solvers.lowering.piecewise import defining_choices, defining_rows
from fuzzydsl.solvers.lowering.pushes import Pushes
from fuzzydsl.solvers.lowering.quadratic import objective_of, with_forms_as_squares
from fuzzydsl.solvers.lowering.renumbering import Renumbering
from fuzzydsl.solvers.program import PIECEWISE, SPLIT, Objective, Program, numbered
from fuzzydsl.solvers.solution import Settings


def lower(problem: Problem, settings: Settings) -> Program:
    problem = with_forms_as_squares(problem)
    choices, notes = with_margins(problem, settings.margin)
    levels = tuple(objective_of(problem, level) for level in problem.levels)
    variables, rows = tuple(problem.variables), tuple(problem.rows)
    plain = Program(
        problem.name, variables, (), problem.lower, problem.upper, rows, tuple(choices), levels, notes=tuple(notes)
    )
    if not problem.atoms:
        return plain
    program = _with_atoms(plain, problem)
    if program.problem_class != "QP" and any(level.squares is not None for level in levels[:-1]):
        # Only in a convex QP do all optima share their squared terms, which is how a level with squares is held.
        earlier = tuple(Objective(level.origin, level.value, level.maximize) for level in problem.levels[:-1])
        return _with_atoms(replace(plain, levels=earlier + levels[-1:]), problem)
    return program


def _with_atoms(plain: Program, problem: Problem) -> Program:
    pushes = Pushes(problem, plain.levels)
    renumber = Renumbering(problem, pushes)
    variables = tuple(map(renumber.variable, plain.variables))
    rows = [replace(block, body=renumber.affine(block.body)) for block in plain.rows]
    choices = list(map(renumber.choice, plain.choices))
    lower, upper = np.full(renumber.column_count, -np.inf), np.full(renumber.column_count, np.inf)
    for old, new in zip(plain.variables, variables, strict=True):
        lower[new.start : new.stop] = plain.lower[old.start : old.stop]
        upper[new.start : new.stop] = plain.upper[old.start : old.stop]
    atoms, auxiliaries, names = [], [], Counter[str]()
    for original in problem.atoms:
        if not (used := pushes.used(original)).any():
            continue
        atom = renumber.atom(original, used)
        block = _columns_for(atom, names)
        atoms.append(atom)
        auxiliaries.append(block)
        if atom.operation in SPLIT:
            lower[block.start : block.stop] = 0
        if atom.operation in PIECEWISE:
            rows.append(defining_rows(atom, block))
            choices += defining_choices(atom, block, pushes.of(original)[1][used])
    levels = tuple(map(renumber.objective, plain.levels))
    blocks = tuple(rows), tuple(choices), levels, tuple(atoms)
    return Program(plain.name, variables, tuple(auxiliaries), lower, upper, *blocks, pushes.convex, plain.notes)


def _columns_for(atom: Atom, names: Counter[str]) -> Variable:
    """Named after the statement and the operation: `error_abs`, then `error_abs2`."""
    name = f"{atom.origin.name}_{atom.operation}"
    names[name] += 1
    name += str(names[name]) if names[name] > 1 else ""
    origin = Origin(name, atom.origin.span, numbered(atom.count))
    return Variable(origin, atom.start, atom.count, ("above", "below") if atom.operation in SPLIT else ("",), False)
