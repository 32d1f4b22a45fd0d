"""The problem's columns in the program's numbering: unused atoms get no column, and split ones get two."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.problem import Atom, Problem, Variable
from fuzzydsl.crisp.sparse import Bools, SparseRows, offsets_of, runs
from fuzzydsl.solvers.lowering.monotonicity import Monotonicity
from fuzzydsl.solvers.program import SPLIT, Disjunction, ProgramObjective


class Renumbering:
    def __init__(self, problem: Problem, monotonicity: Monotonicity) -> None:
        widths = np.ones(problem.column_count, dtype=np.int64)
        self._is_abs = np.zeros(problem.column_count, dtype=bool)
        for atom in problem.atoms:
            columns = slice(atom.start, atom.start + atom.count)
            widths[columns] = monotonicity.used(atom) * (2 if atom.operation in SPLIT else 1)
            self._is_abs[columns] = atom.operation == "abs"
        self._first = offsets_of(widths)
        self._unchanged = min(atom.start for atom in problem.atoms)
        self.column_count = int(self._first[-1])

    def affine(self, value: Affine) -> Affine:
        terms = value.terms
        if terms.columns.max(initial=-1) < self._unchanged:
            return value
        columns, doubled = self._first[terms.columns].astype(np.int32), self._is_abs[terms.columns]
        assert (self._first[terms.columns + 1] > columns).all(), "an atom that is read has no column"
        if not doubled.any():
            return Affine(value.problem, terms.with_entries(columns, terms.weights), value.constant)
        copies = doubled + 1
        starts, columns = offsets_of(copies)[terms.starts], runs(columns, copies).astype(np.int32)
        return Affine(value.problem, SparseRows(starts, columns, terms.weights.repeat(copies)), value.constant)

    def variable(self, variable: Variable) -> Variable:
        points = {name: self.affine(point) for name, point in variable.points.items()}
        return replace(variable, start=int(self._first[variable.start]), points=points)

    def objective(self, priority: ProgramObjective) -> ProgramObjective:
        squares = None if priority.squares is None else self.affine(priority.squares)
        return replace(priority, value=self.affine(priority.value), squares=squares)

    def disjunction(self, disjunction: Disjunction) -> Disjunction:
        alternatives = (
            tuple(replace(each, body=self.affine(each.body)) for each in a) for a in disjunction.alternatives
        )
        return replace(disjunction, alternatives=tuple(alternatives))

    def atom(self, atom: Atom, used: Bools) -> Atom:
        if not used.all():
            atom = _only(atom, used)
        return replace(atom, start=int(self._first[atom.start]), arguments=tuple(map(self.affine, atom.arguments)))


def _only(atom: Atom, kept: Bools) -> Atom:
    sizes = np.ones(atom.count, dtype=np.int64) if atom.groups is None else np.diff(atom.groups)
    entries = kept.repeat(sizes).nonzero()[0]
    return replace(
        atom,
        origin=replace(atom.origin, index=atom.origin.index.take(kept.nonzero()[0])),
        count=int(kept.sum()),
        arguments=tuple(argument.take(entries) for argument in atom.arguments),
        groups=None if atom.groups is None else offsets_of(sizes[kept]),
        exponents=None if atom.exponents is None else atom.exponents[kept],
    )
