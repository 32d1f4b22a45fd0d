"""What goes into a solve besides the problem, and what comes out. Importing this does not import Pyomo."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from fuzzydsl.crisp.problem import Origin
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import Note

Status = Literal["optimal", "local", "solved", "infeasible", "unbounded", "limit"]


@dataclass(frozen=True)
class Settings:
    solver: str | None = None  # None chooses from the model's class
    time_limit: float | None = None  # seconds
    options: Mapping[str, object] = field(default_factory=dict)  # passed to the solver
    margin: float | None = None  # by which a strict lexicographic key holds; None derives it from the data
    node_limit: int = 10_000  # for either-or choices
    diagnose: bool = True  # find the conflict or the runaway variables of a failed solve
    uniqueness: bool = True  # note when the variables can move at the optimum
    watched: frozenset[str] | None = None  # the variables that count for that note; None means all
    ranges: bool = False
    duals: bool = False


@dataclass(frozen=True)
class Culprit:
    """One entry of a block that takes part in a conflict. With `bound`, it is a variable's declared bound."""

    origin: Origin
    entry: int
    bound: Literal["lower", "upper"] | None = None


@dataclass(frozen=True)
class Solution:
    status: Status
    problem_class: str  # LP, MILP, QP or NLP
    solver: str  # as `--solver` would name it
    # A value for each column of the problem; None if no point was found. Only the variables' columns are reliable.
    values: Floats | None = None
    objective: tuple[float, ...] = ()
    notes: tuple[Note, ...] = ()
    conflict: tuple[Culprit, ...] = ()
    # For each variable and each of its points, the least and greatest value of every entry over all optima.
    ranges: Mapping[str, Mapping[str, tuple[Floats, Floats]]] | None = None
    # For each block of the user's rows: the first level's change per unit that the right-hand side grows.
    duals: tuple[tuple[Origin, Floats], ...] | None = None
