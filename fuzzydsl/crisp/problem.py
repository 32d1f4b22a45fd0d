"""The crisp problem as the evaluator records it: blocks of columns, rows, atoms and disjunctions, all named."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from fuzzydsl.crisp.affine import Affine, Crisp
from fuzzydsl.crisp.sparse import Bools, Floats, Ints
from fuzzydsl.errors import ModelError, Span

Label = str | int | float
Sense = Literal["<=", ">=", "=="]
Operation = Literal["max", "abs", "positive", "square", "product", "power", "exp", "log", "entropy", "logistic"]
RECURRENCE = "each step of a long recurrence"
PIECEWISE = ("max", "abs", "positive")
_RECENT = 100  # atoms, among which an equal one is looked for


@dataclass(frozen=True)
class Index:
    """The labels of a block's entries: for each index position, a set's members and one code for each entry."""

    members: tuple[NDArray[Any], ...] = ()
    codes: tuple[Ints, ...] = ()

    def labels(self, entry: int) -> tuple[Label, ...]:
        return tuple(members.item(codes[entry]) for members, codes in zip(self.members, self.codes, strict=True))

    def columns(self) -> list[list[Label]]:
        """For each index position, the label of every entry."""
        return [members[codes].tolist() for members, codes in zip(self.members, self.codes, strict=True)]

    def take(self, entries: Ints) -> Index:
        return Index(self.members, tuple(codes[entries] for codes in self.codes))


def numbered(count: int) -> Index:
    """The labels 1, 2, ... for entries that have none of their own. A single entry needs no label."""
    return Index() if count == 1 else Index((np.arange(1, count + 1),), (np.arange(count),))


@dataclass(frozen=True)
class Origin:
    """What a block is to the user.

    `name` is the variable, constraint or objective. `part` tells apart the blocks that one statement gives
    ("low", "high"; "" if it gives one). `rule` says in a phrase how the block follows from what was written.
    """

    name: str
    span: Span
    index: Index = Index()
    part: str = ""
    rule: str = ""

    def entry_name(self, entry: int) -> str:
        labels = self.index.labels(entry)
        return f"{self.name}[{', '.join(map(str, labels))}]" if labels else self.name


@dataclass(frozen=True, eq=False)
class Variable:
    """A declared variable. Entry `e` owns the columns `start + e * len(parts) + p`, one for each part.

    A crisp variable has the one part "". A fuzzy one has points ("low") or a centre and spreads ("left").
    `points` are what the user sees, by the point's name, as expressions in those columns.
    The columns of a long recurrence form a variable too, which has no points.
    """

    origin: Origin
    start: int
    count: int
    parts: tuple[str, ...]
    integer: bool
    points: dict[str, Affine] = field(default_factory=dict)
    initial: Floats | None = None  # the starting value of each column, if the model gives them

    @property
    def stop(self) -> int:
        return self.start + self.count * len(self.parts)

    @property
    def is_recurrence(self) -> bool:
        return self.origin.rule == RECURRENCE


def without_implied_bounds(variables: Sequence[Variable], lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """The bounds of a recurrence's columns tell signs. An LP needs none, and a conflict should not name them."""
    is_implied = np.zeros(len(lower), dtype=bool)
    for variable in (variable for variable in variables if variable.is_recurrence):
        is_implied[variable.start : variable.stop] = True
    if not (is_implied := is_implied & (lower < upper)).any():
        return lower, upper
    return np.where(is_implied, -np.inf, lower), np.where(is_implied, np.inf, upper)


@dataclass(frozen=True, eq=False)
class Rows:
    """`body sense 0` for each entry. The body is merged, and may have no terms left.

    Rows that are `structural` keep a fuzzy variable's points in order; they are not the user's constraints.
    """

    origin: Origin
    body: Affine
    sense: Sense
    structural: bool = False
    limit: Floats | None = None  # the constant on the right side as it was written, which the body includes


@dataclass(frozen=True, eq=False)
class Atom:
    """The columns `start, ..., start + count - 1` stand for an operation on merged arguments.

    `max` has one argument, and `groups` are the offsets of each column's entries in it. `positive` is max(e, 0),
    `entropy` is e log(e), which is 0 at 0, and `logistic` is 1 / (1 + exp(-e)).
    `product` has two arguments. `power` has a constant exponent for each column. The others act on each entry.
    An argument uses only columns below `start`.
    """

    origin: Origin
    operation: Operation
    start: int
    count: int
    arguments: tuple[Affine, ...]
    groups: Ints | None = None
    exponents: Floats | None = None


@dataclass(frozen=True, eq=False)
class Condition:
    """`body >= 0`, or `body > 0` if strict, which a solver can only hold by a margin."""

    body: Affine
    strict: bool = False


@dataclass(frozen=True, eq=False)
class ExactDisjunction:
    """For each entry, all the conditions of at least one alternative hold. What they share is among the rows."""

    origin: Origin
    alternatives: tuple[tuple[Condition, ...], ...]


@dataclass(frozen=True, eq=False)
class Priority:
    """One priority of the objective: a single merged expression."""

    origin: Origin
    value: Affine
    maximize: bool


class Problem:
    """Grows while a model is evaluated, and is only read after that."""

    def __init__(self, name: str, site: Origin, has_zero_bases: bool = True) -> None:
        self.name = name
        # Whether every base that may be 0 under a variable exponent gets a case for that, and the bases that got none.
        self.has_zero_bases = has_zero_bases
        self.touching_bases: list[Affine] = []
        self.open_levels: list[Affine] = []  # alpha levels on bells, which need that case only if they are held at 0
        self.site = site  # the term being evaluated, which becomes the origin of any atom it makes
        self.variables: list[Variable] = []
        self.rows: list[Rows] = []
        self.lazy_rows: list[Rows] = []  # each `>= 0`, and left out unless an answer without them will not do
        self.atoms: list[Atom] = []
        self.disjunctions: list[ExactDisjunction] = []
        self.priorities: list[Priority] = []
        self.sets: dict[str, Index] = {}  # the members of the model's sets and tables, by name
        # Bounds of every column. An atom's are those that follow from its arguments' bounds.
        self.lower: Floats = np.zeros(0)
        self.upper: Floats = np.zeros(0)
        # The `positive` atoms so far, so that multiples of one expression share a column: fingerprints and columns.
        self.positive_parts: tuple[NDArray[np.uint64], Ints] = (np.zeros(0, np.uint64), np.zeros(0, np.int64))

    @property
    def column_count(self) -> int:
        return len(self.lower)

    @property
    def conditions(self) -> list[Condition]:
        """Those of every alternative of every disjunction."""
        return [condition for each in self.disjunctions for own in each.alternatives for condition in own]

    @property
    def stated(self) -> list[Affine]:
        """The bodies of the rows and of the conditions."""
        return [each.body for each in self.rows] + [each.body for each in self.conditions]

    @property
    def positive_bases(self) -> list[Affine]:
        """The bases without a case for 0, if they may need one by the rows on one column, such as `h >= 0.1`."""
        lower, upper = self.lower.copy(), self.upper.copy()
        for rows in self.rows if self.touching_bases or self.open_levels else ():
            alone = rows.body.take(np.flatnonzero(rows.body.terms.counts == 1))
            columns, weights = alone.terms.columns, alone.terms.weights
            for sense, sign in (("<=", 1), (">=", -1)):
                if rows.sense != sense:
                    np.maximum.at(lower, columns, np.where(sign * weights > 0, -alone.constant / weights, -np.inf))
                    np.minimum.at(upper, columns, np.where(sign * weights < 0, -alone.constant / weights, np.inf))
        ends = (self.touching_bases, 0), (self.open_levels, 1)
        return [base for bases, end in ends for base in bases if (base.bounds(lower, upper)[end] <= 0).any()]

    def with_lazy_rows(self) -> Problem:
        if not self.lazy_rows:
            return self
        whole = copy(self)
        whole.rows, whole.lazy_rows = self.rows + self.lazy_rows, []
        return whole

    def add_variable(
        self,
        origin: Origin,
        parts: tuple[str, ...],
        lower: Floats,
        upper: Floats,
        integer: bool,
        initial: Floats | None = None,
    ) -> Variable:
        variable = Variable(
            origin, self._add_columns(lower, upper), len(lower) // len(parts), parts, integer, {}, initial
        )
        self.variables.append(variable)
        return variable

    def add_auxiliary(self, role: str, lower: Floats, upper: Floats, integer: bool) -> Affine:
        """A variable that the term being evaluated needs, named after its statement."""
        name, taken, count = f"{self.site.name}_{role}", {each.origin.name for each in self.variables}, len(lower)
        name = next(each for each in (name, *(f"{name}{k + 2}" for k in range(len(taken)))) if each not in taken)
        variable = self.add_variable(Origin(name, self.site.span, numbered(count)), ("",), lower, upper, integer)
        return Affine.columns(self, np.arange(variable.start, variable.stop))

    def add_atom(
        self,
        operation: Operation,
        arguments: Sequence[Affine],
        bounds: tuple[Floats, Floats],
        groups: Ints | None = None,
        exponents: Floats | None = None,
    ) -> Affine:
        count = len(bounds[0])
        arguments = tuple(self._canonical(argument, self.site) for argument in arguments)
        start = self._same_maximum(arguments[0], groups) if groups is not None else None
        if start is None:
            start = self._add_columns(*bounds)
            self.atoms.append(Atom(self.site, operation, start, count, arguments, groups, exponents))
        return Affine.columns(self, np.arange(start, start + count))

    def add_rows(
        self, origin: Origin, body: Crisp, sense: Sense, structural: bool = False, limit: Floats | None = None
    ) -> None:
        self.rows.append(Rows(origin, self._canonical(body, origin), sense, structural, limit))

    def add_disjunction(self, origin: Origin, alternatives: Sequence[Sequence[tuple[Crisp, bool]]]) -> None:
        """Each alternative lists its conditions as (body, strict)."""
        conditions = (tuple(Condition(self._canonical(b, origin), strict) for b, strict in a) for a in alternatives)
        self.disjunctions.append(ExactDisjunction(origin, tuple(conditions)))

    def add_priority(self, origin: Origin, value: Crisp, maximize: bool) -> None:
        self.priorities.append(Priority(origin, self._canonical(value, origin), maximize))

    def are_variables(self, columns: Ints) -> Bools:
        """Which columns belong to a variable, and not to an atom."""
        return _are_in(self.variables, columns)

    def are_integers(self, columns: Ints) -> Bools:
        return _are_in([variable for variable in self.variables if variable.integer], columns)

    def rounded(self, values: Floats) -> Floats:
        """A solver's point, within the bounds and whole where it must be."""
        values = np.clip(values[: self.column_count], self.lower, self.upper)
        for variable in self.variables:
            if variable.integer:
                values[variable.start : variable.stop] = values[variable.start : variable.stop].round()
        return values

    def bounds_of(self, value: Crisp) -> tuple[Floats, Floats]:
        """The least and greatest value of each entry that the columns' bounds allow."""
        if not isinstance(value, Affine):
            return value, value
        return value.bounds(self.lower, self.upper)

    def _same_maximum(self, argument: Affine, groups: Ints) -> int | None:
        """The first column of an equal `max`. One that is written twice would double the depth of a search."""

        def arrays(value: Affine, offsets: Ints) -> tuple[NDArray[Any], ...]:
            return value.constant, value.terms.columns, value.terms.weights, value.terms.starts, offsets

        own = arrays(argument, groups)
        for atom in self.atoms[-_RECENT:]:
            if atom.groups is not None and all(map(np.array_equal, own, arrays(atom.arguments[0], atom.groups))):
                return atom.start
        return None

    def _add_columns(self, lower: Floats, upper: Floats) -> int:
        start = self.column_count
        self.lower, self.upper = np.concatenate([self.lower, lower]), np.concatenate([self.upper, upper])
        return start

    def _canonical(self, value: Crisp, origin: Origin) -> Affine:
        merged = Affine.of(self, value).merged()
        if not (np.isfinite(merged.terms.weights).all() and np.isfinite(merged.constant).all()):
            raise ModelError(
                f"a coefficient in `{origin.name}` is `inf`, or too large to be a number",
                origin.span,
                help="`inf` can only be a bound, or the limit in `... <= inf`; large data can be rescaled to thousands",
            )
        return merged


def _are_in(variables: Sequence[Variable], columns: Ints) -> Bools:
    ends = [end for variable in variables for end in (variable.start, variable.stop)]
    return np.searchsorted(ends, columns, side="right") % 2 == 1
