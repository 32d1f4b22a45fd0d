"""One model with its data: the values of its declarations, each worked out when first needed.

A frame never changes what its variables are. Compiling or solving gives a new frame, which shares the data.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

import numpy as np

from fuzzydsl.crisp.problem import Origin, Problem
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.data.sheets import Grid
from fuzzydsl.data.source import TableSource
from fuzzydsl.errors import ModelError, Note
from fuzzydsl.evaluate.memo import Memo
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.syntax import nodes
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import Labels, objects
from fuzzydsl.values.payoff import Objectives, Payoff
from fuzzydsl.values.table import Table
from fuzzydsl.values.value import Value

if TYPE_CHECKING:
    from fuzzydsl.evaluate.binding.sources import Share, Supply
    from fuzzydsl.evaluate.formulas.formula import Design
    from fuzzydsl.evaluate.host import Host, InnerSolve
    from fuzzydsl.evaluate.scope import Scope

Statement = TypeVar("Statement", bound=nodes.Declaration)
# Each block of rows with its shadow prices. A text says why a block, or the model, has none.
RowPrices = Sequence[tuple[Origin, Floats | str]] | str


@dataclass(frozen=True)
class Changes:
    """Which inputs of a model were given values. It is lighter than a frame, for a worker to get."""

    model: ResolvedModel
    given: frozenset[str]
    is_fit: bool


@dataclass(eq=False)
class ModelData:
    """What has been worked out of a model so far, and does not depend on its variables."""

    # Whether a label in a joined column must be known, may differ in case and spacing, or is taken as typed.
    key_matching: Literal["checked", "forgiving", "exact"] = "checked"
    values: dict[str, Value] = field(default_factory=dict)
    supplies: dict[str, list[Supply]] = field(default_factory=dict)
    shares: dict[bool, dict[str, Share]] = field(default_factory=dict)  # of whole files: the caller's, and its own
    constants: dict[nodes.Node, Value] = field(default_factory=dict)  # a formula's summaries of its training rows
    design: Design | None = None
    payoff: Payoff | None = None
    notes: list[Note] = field(default_factory=list)
    outcomes: list[InnerSolve] = field(default_factory=list)  # of its `solve` statements
    callers: tuple[Changes, ...] = ()  # of the models whose `solve` statements lead to this one
    spellings: Memo = field(default_factory=Memo)
    # The declarations that are being worked out, innermost last. A recurrence has a memo, which its steps share.
    pending: dict[str, Memo | None] = field(default_factory=dict)

    def copy(self) -> ModelData:
        return replace(self, values=dict(self.values), notes=list(self.notes), outcomes=list(self.outcomes), pending={})


@dataclass(frozen=True)
class Unknowns:
    """The variables as the columns of a problem."""

    problem: Problem
    omits_payoff: bool = False  # the problem gives the payoff table, and so lacks the statements that read it


@dataclass(frozen=True)
class Solved:
    """The variables as numbers."""

    prices: RowPrices | None = None
    omits_payoff: bool = False
    slack: float = 1e-6  # how far a solver may leave the points of a fuzzy number out of order


@dataclass(frozen=True, eq=False)
class Frame(ABC):
    """`inputs` are what the caller gives for sets, tables and parameters: see `sources`.

    The abstract methods are how the lower parts of the evaluator reach the higher. `Evaluator` supplies them.
    """

    model: ResolvedModel
    inputs: Mapping[str, object]
    host: Host
    outer: Frame | None = None
    fitting: tuple[nodes.Formula, Table] | None = None  # takes the place of a `formula` statement
    data: ModelData = field(default_factory=ModelData)
    variables: Unknowns | Solved | None = None
    varying: dict[str, Value] = field(default_factory=dict, init=False)  # the values that depend on variables
    warnings: list[Note] = field(default_factory=list, init=False)

    @abstractmethod
    def evaluate(self, node: nodes.Expr, scope: Scope) -> Value: ...

    @abstractmethod
    def work_out(self, node: nodes.Declaration) -> Value: ...

    @abstractmethod
    def constrain(self, problem: Problem, origin: Origin, scope: Scope, condition: nodes.Expr) -> None:
        """Add rows for a `where` on values that hold variables."""

    @abstractmethod
    def objectives(self) -> Objectives: ...

    @abstractmethod
    def objective_positions(self, name: str) -> Value: ...

    @property
    @abstractmethod
    def design(self) -> Design | None:
        """The regression data that a formula gives, if there is one."""

    @abstractmethod
    def derives(self, name: str) -> bool:
        """Whether a formula gives this set or parameter."""

    @abstractmethod
    def derived(self, name: str) -> Supply | None:
        """What a formula gives for this set or parameter."""

    @abstractmethod
    def advice_for(self, name: str) -> str | None:
        """How a fit could give this parameter a value."""

    def with_unknowns(self, problem: Problem, omits_payoff: bool = False) -> Frame:
        """The same model and data, whose variables are the columns of a new problem."""
        return replace(self, variables=Unknowns(problem, omits_payoff))

    def with_solution(self, variables: Mapping[str, Value], prices: RowPrices | None = None) -> Frame:
        """The same model and data, whose variables have these values."""
        solved = replace(self, variables=Solved(prices, self.omits_payoff))
        solved.varying.update(variables)
        return solved

    @property
    def problem(self) -> Problem | None:
        return self.variables.problem if isinstance(self.variables, Unknowns) else None

    @property
    def slack(self) -> float:
        return self.variables.slack if isinstance(self.variables, Solved) else 0.0

    @property
    def omits_payoff(self) -> bool:
        return self.variables is not None and self.variables.omits_payoff

    @property
    def values(self) -> Mapping[str, Value]:
        """The declarations that have been worked out so far."""
        return ChainMap(self.varying, self.data.values)

    @property
    def notes(self) -> list[Note]:
        return list(dict.fromkeys([*self.data.notes, *self.warnings]))

    @property
    def join_memo(self) -> Memo | None:
        """What the steps of the innermost recurrence that is being worked out share."""
        return next(filter(None, reversed(self.data.pending.values())), None)

    def statements(self, sort: type[Statement]) -> list[Statement]:
        omitted = self.model.after_payoff if self.omits_payoff else ()
        return [
            node for name, node in self.model.declarations.items() if isinstance(node, sort) and name not in omitted
        ]

    def value(self, name: str) -> Value:
        if name in (values := self._home_of(name)):
            return values[name]
        node, pending = self.model.declarations.get(name), self.data.pending
        if node is None:
            # The one name that needs no declaration is `inf`.
            return np.array([np.inf]) if self.outer is None else self.outer.value(name)
        if name in pending:
            advice = "give its members with `set`, or from data that do not use it"
            raise ModelError(f"`{name}` is needed to work out `{name}` itself", help=advice)
        pending[name] = None
        try:
            value = values[name] = self.work_out(node)
        except BaseException:
            values.pop(name, None)
            raise
        finally:
            del pending[name]
        return value

    def keep(self, name: str, value: Value) -> None:
        """Give a declaration a value that comes from elsewhere."""
        self._home_of(name)[name] = value

    def function(self, name: nodes.Name | nodes.KindName) -> tuple[Frame, nodes.Function] | None:
        """The `def` or rule base that a name calls, with the frame that it belongs to; None for a built-in."""
        found, frame = self.model.function(name), self
        if found is None:
            return None
        while frame.model is not found[0]:
            assert frame.outer is not None
            frame = frame.outer
        return frame, found[1]

    def payoff_table(self) -> Payoff:
        self.data.payoff = self.data.payoff or self.host.payoff(self)
        return self.data.payoff

    def note(self, code: str, text: str) -> None:
        if Note(code, text) not in self.data.notes:
            self.data.notes.append(Note(code, text))

    def sheets(self, file: TableSource) -> list[Grid]:
        return self.host.sheets(file)

    def documents(self, folder: Path) -> Array:
        texts, notes = self.host.documents(folder)
        for note in notes:
            self.note(note.code, note.text)
        return Array.over([Labels.of(objects(texts))], np.asarray(objects(texts.values())))

    def _home_of(self, name: str) -> dict[str, Value]:
        return self.varying if name in self.model.varying else self.data.values
