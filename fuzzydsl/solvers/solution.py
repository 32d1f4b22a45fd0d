"""What goes into a solve besides the problem, and what comes out. Importing this does not import Pyomo."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import Literal

from fuzzydsl.crisp.problem import Origin
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import Note

Status = Literal["optimal", "local", "solved", "infeasible", "unbounded", "limit"]

RECEDING = Note(
    "not_attained", "the objective only approaches its best value, as variables grow without limit; give them bounds"
)


@dataclass(frozen=True)
class Settings:
    solver: str | None = None  # None chooses from the model's class
    time_limit: float | None = None  # seconds
    options: Mapping[str, object] = field(default_factory=dict)  # passed to the solver
    margin: float | None = None  # by which a strict lexicographic key holds; None derives it from the data
    node_limit: int = 10_000  # for disjunctions
    diagnose: bool = True  # find the conflict or the unbounded ray of a failed solve
    uniqueness: bool = True  # note when the variables can move at the optimum
    watched: frozenset[str] | None = None  # the variables that count for that note; None means all
    is_inner: bool = False  # one of many solves, so that test must be quick
    ranges: bool = False
    duals: bool = False
    price_ranges: bool = True  # with the duals, the range over which each holds

    def since(self, started: float) -> Settings:
        """With what is left of the time limit, on the monotonic clock."""
        return replace(self, time_limit=self.time_limit and max(self.time_limit - (monotonic() - started), 1e-6))


@dataclass(frozen=True)
class ConflictEntry:
    """One entry of a block that takes part in a conflict. With `bound`, it is a variable's declared bound."""

    origin: Origin
    entry: int
    bound: Literal["lower", "upper"] | None = None


@dataclass(frozen=True)
class Prices:
    """For each row of a block, the first priority's change per unit that the constant on the right side grows.

    That constant is `limit`, and the price holds while it lies between `least` and `greatest`. NaN is not known.
    """

    origin: Origin
    price: Floats
    limit: Floats
    least: Floats
    greatest: Floats


@dataclass(frozen=True)
class Solution:
    status: Status
    problem_class: str  # LP, MILP, QP or NLP
    solver: str  # as `--solver` would name it
    # A value for each column of the problem; None if no point was found. Only the variables' columns are reliable.
    values: Floats | None = None
    objective: tuple[float, ...] = ()
    # What the first priority cannot improve on. None if the model is continuous and solved, or if no bound is known.
    bound: float | None = None
    notes: tuple[Note, ...] = ()
    conflict: tuple[ConflictEntry, ...] = ()
    # For each variable and each of its points, the least and greatest value of every entry over all optima.
    ranges: Mapping[str, Mapping[str, tuple[Floats, Floats]]] | None = None
    duals: tuple[Prices, ...] | None = None  # for each block of the user's rows

    def noted(self, note: Note | None) -> Solution:
        return self if note is None else replace(self, notes=(*self.notes, note))
