"""`log(c + sum(w exp(e)))` is at most t where `c exp(-t) + sum(w exp(e - t)) <= 1`, which is convex term by term."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine, joined
from fuzzydsl.crisp.atoms import with_atoms
from fuzzydsl.crisp.forms import is_log_sum
from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Floats, Ints, SparseRows, offsets_of, owners_of, runs
from fuzzydsl.solvers.matrix import Answer, MatrixProgram
from fuzzydsl.solvers.reductions.base import Reduction
from fuzzydsl.solvers.reductions.lifting import columns_read

_LARGEST = 600.0  # exponent
_NESTING = 3


class LogSums(Reduction):
    """For a convex program, which pushes each down. Their columns become variables, and `atoms` has the new terms."""

    def __init__(self, program: MatrixProgram, atoms: Sequence[Atom], logs: Sequence[Atom]) -> None:
        self._original, self._count, self._rows = atoms, len(program.cost), len(program.rows)
        exponentials = [atom for atom in atoms if atom.operation == "exp"]
        columns, problem = _columns(exponentials), logs[0].arguments[0].problem
        sums = Affine.of(problem, joined([atom.arguments[0] for atom in logs]))
        places, shifted = np.searchsorted(columns, sums.terms.columns), np.flatnonzero(sums.constant)
        self._exponents = Affine.of(problem, joined([atom.arguments[0] for atom in exponentials]).take(places))
        exponents = self._exponents + np.log(sums.terms.weights)
        owners = np.append(owners_of(sums.terms.counts), shifted)
        exponents = Affine.columns(problem, _columns(logs)[owners]) * -1.0 + joined(
            [exponents, np.log(sums.constant[shifted])]
        )
        self._sizes, self._logs = np.bincount(owners), _columns(logs)
        shares = Atom(logs[0].origin, "exp", self._count, len(owners), (exponents.take(owners.argsort()).merged(),))
        # An exponential that nothing else reads could only overflow.
        others = [atom for atom in atoms if atom not in logs]
        is_read = (program.cost != 0) | columns_read(program, [*others, shares])
        self._idle = [atom for atom in exponentials if not is_read[_columns([atom])].any()]
        self.atoms = [*(atom for atom in others if atom not in self._idle), shares]

    def apply(self, program: MatrixProgram) -> MatrixProgram:
        ends, ones = np.full(self._sizes.sum(), np.inf), np.ones(len(self._sizes))
        rows = SparseRows.units(self._count + np.arange(len(ends))).grouped(offsets_of(self._sizes))
        program = program.with_columns(-ends, ends).with_rows(rows, -np.inf * ones, ones)
        program.lower[_columns(self._idle)] = program.upper[_columns(self._idle)] = 0.0
        return program

    def within_floats(self, program: MatrixProgram) -> MatrixProgram:
        constant = self._exponents.constant
        return program.with_rows(self._exponents.terms, -_LARGEST - constant, _LARGEST - constant)

    def is_within_floats(self, values: Floats) -> bool:
        return bool((np.abs(self._exponents.at(values)) <= _LARGEST).all())

    def extended(self, values: Floats) -> Floats:
        """A point of the reduced program at which each logarithm has its value, found without overflow."""
        point = np.pad(values[: self._count], (0, self._sizes.sum()))
        point[self._logs] = 0.0
        for _ in range(_NESTING):
            exponents = self.atoms[-1].arguments[0].at(with_atoms(self.atoms, point))
            point[self._logs] += np.logaddexp.reduceat(exponents, offsets_of(self._sizes)[:-1])
        return with_atoms(self.atoms, point)

    def restore(self, answer: Answer) -> Answer:
        values, duals, ray = answer.values, answer.row_duals, answer.ray
        if values is not None:
            exact = with_atoms(self._original, values[: self._count].copy())
            values = exact if self.is_within_floats(values) else values[: self._count]
        return replace(
            answer,
            values=values,
            row_duals=None if duals is None else duals[: self._rows],
            ray=ray[: self._count] if ray is not None and answer.status == "unbounded" else None,
        )


def log_sums(program: MatrixProgram, atoms: Sequence[Atom]) -> LogSums | None:
    logs = [atom for atom in atoms if is_log_sum(atom, atoms)]
    return LogSums(program, atoms, logs) if logs else None


def _columns(atoms: Sequence[Atom]) -> Ints:
    return runs(
        np.array([atom.start for atom in atoms], dtype=int), np.array([atom.count for atom in atoms], dtype=int)
    )
