"""A problem after lowering: linear rows, disjunctions, smooth atoms and priorities, all with names."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.atoms import value_of
from fuzzydsl.crisp.problem import PIECEWISE, Atom, ExactDisjunction, Origin, Rows, Variable
from fuzzydsl.crisp.sparse import Bools, Floats, Ints
from fuzzydsl.errors import Note
from fuzzydsl.solvers.proofs.whole_numbers import integer_columns

SPLIT = ("abs", "positive")  # each entry has two columns, whose difference is the argument


@dataclass(frozen=True, eq=False)
class ProgramObjective:
    """Minimise `value + sum(squares^2)`, or maximise `value - sum(squares^2)`."""

    origin: Origin
    value: Affine
    maximize: bool
    squares: Affine | None = None

    @property
    def sign(self) -> float:
        return -1.0 if self.maximize else 1.0

    def loss(self, values: Floats) -> float:
        """The objective as something to minimise."""
        squared = 0.0 if self.squares is None else float(np.square(self.squares.at(values)).sum())
        return self.sign * float(self.value.at(values)[0]) + squared


@dataclass(frozen=True, eq=False)
class Disjunction(ExactDisjunction):
    """A disjunction in which `body > 0` is read as `body >= margin`. A `structural` one defines an atom."""

    margin: Floats  # for each entry (row) and alternative (column), which has at most one strict condition
    structural: bool
    narrowest: Floats | None = None  # the margins to try as well, in case the usual ones step over a better answer

    def __len__(self) -> int:
        return len(self.margin)

    def bodies(self, alternative: int) -> list[Affine]:
        """What the alternative needs to be at least 0."""
        conditions = self.alternatives[alternative]
        return [each.body - self.margin[:, alternative] if each.strict else each.body for each in conditions]

    @property
    def strict(self) -> bool:
        return any(each.strict for alternative in self.alternatives for each in alternative)


@dataclass(frozen=True, eq=False)
class Program:
    """Columns are numbered afresh, so no expression here may be evaluated on the problem's columns.

    Rows that lowering adds are `structural`. The piecewise atoms are expressed by rows and disjunctions, and stay in
    `atoms` only so that their columns can be computed. A smooth atom's column must equal its operation.
    """

    name: str
    variables: tuple[Variable, ...]
    auxiliaries: tuple[Variable, ...]
    lower: Floats
    upper: Floats
    rows: tuple[Rows, ...]
    disjunctions: tuple[Disjunction, ...]
    priorities: tuple[ProgramObjective, ...]
    atoms: tuple[Atom, ...] = ()
    convex: bool = True  # known to be, once integers and disjunctions are fixed
    notes: tuple[Note, ...] = ()

    @property
    def columns(self) -> list[Variable]:
        """Every block of columns, in order."""
        return sorted(self.variables + self.auxiliaries, key=lambda block: (block.start, block.stop))

    @property
    def smooth(self) -> list[Atom]:
        return [atom for atom in self.atoms if atom.operation not in PIECEWISE]

    @property
    def integer(self) -> Bools:
        return integer_columns(self.variables + self.auxiliaries, len(self.lower))

    @property
    def has_integers(self) -> bool:
        return any(block.integer and block.count for block in self.variables + self.auxiliaries)

    @property
    def problem_class(self) -> str:
        """LP, QP or NLP, after MI if there are integers. Disjunctions do not change it."""
        squared = any(priority.squares is not None for priority in self.priorities)
        return ("MI" if self.has_integers else "") + ("NLP" if self.smooth else "QP" if squared else "LP")

    def with_rows(self, *rows: Rows) -> Program:
        return replace(self, rows=self.rows + rows)

    def completed(self, values: Floats) -> Floats:
        """The point with each atom's columns computed from the variables. NaN stands for unknown or undefined."""
        values = values.copy()
        for atom in self.atoms:
            if atom.operation in SPLIT:
                argument = atom.arguments[0].at(values)
                parts = np.maximum(np.column_stack([argument, -argument]), 0)
                values[atom_columns(atom)] = parts.ravel()
            else:
                values[atom_columns(atom)] = value_of(atom, values)
        return values


def atom_columns(atom: Atom) -> slice:
    """In a program, where an entry of a split atom has two."""
    return slice(atom.start, atom.start + atom.count * (2 if atom.operation in SPLIT else 1))


def columns_of(variables: Sequence[Variable]) -> Ints:
    return np.concatenate([np.zeros(0, dtype=np.intp), *(np.arange(each.start, each.stop) for each in variables)])
