"""One model with its data: the values of its declarations, each worked out when first needed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from fuzzydsl.crisp.problem import Problem
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import ModelError, Note
from fuzzydsl.evaluate import declarations, expressions, formula, variables
from fuzzydsl.evaluate.host import Host, Outcome
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.evaluate.supplies import CircularError, Supply
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.syntax import nodes
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import Labels, objects
from fuzzydsl.values.table import Table
from fuzzydsl.values.value import Value

# How far a solver may leave points out of order.
_SOLVED_SLACK = 1e-6


@dataclass(eq=False)
class Frame:
    """`inputs` are what the caller gives for sets, tables and parameters: see `supplies`.

    While `problem` is set, variables are its columns. After `adopt`, they are numbers. Data are shared by both.
    """

    model: ResolvedModel
    inputs: Mapping[str, object]
    host: Host
    outer: Frame | None = None
    fitting: tuple[nodes.Formula, Table] | None = None  # takes the place of a `formula` statement
    values: dict[str, Value] = field(default_factory=dict)
    supplies: dict[str, list[Supply]] = field(default_factory=dict)
    constants: dict[nodes.Node, Value] = field(default_factory=dict)  # a formula's summaries of its training rows
    notes: list[Note] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)  # of its `solve` statements, so far
    pending: set[str] = field(default_factory=set)
    problem: Problem | None = None
    slack: float = 0.0

    evaluate = staticmethod(expressions.evaluate)

    def value(self, name: str) -> Value:
        if name in self.values:
            return self.values[name]
        node = self.model.declarations.get(name)
        if node is None:
            assert self.outer is not None
            return self.outer.value(name)
        if name in self.pending:
            advice = "give its members with `set`, or from data that do not use it"
            raise CircularError(f"`{name}` is needed to work out `{name}` itself", help=advice)
        self.pending.add(name)
        try:
            value = self.values[name] = declarations.value_of(self, node)
        except BaseException:
            self.values.pop(name, None)
            raise
        finally:
            self.pending.discard(name)
        return value

    def function(self, name: nodes.Name) -> tuple[Frame, nodes.Def | nodes.Rules] | None:
        """The `def` or rule base that a name calls, with the frame that it belongs to; None for a built-in."""
        found, frame = self.model.function(name), self
        if found is None:
            return None
        while frame.model is not found[0]:
            assert frame.outer is not None
            frame = frame.outer
        return frame, found[1]

    @cached_property
    def design(self) -> formula.Design | None:
        """The regression data that a formula gives, if there is one."""
        if self.fitting is not None:
            return formula.design(self, *self.fitting)
        if (statement := self.model.formula) is None:
            return None
        rows = Scope(self).value(statement.table)
        if not isinstance(table := getattr(getattr(rows, "members", None), "set", None), Table):
            raise ModelError(
                "a formula needs a table", statement.table.span, help='declare it as `table t = read("...")`'
            )
        return formula.design(self, statement.formula, table)

    def begin(self, problem: Problem) -> None:
        """Make the variables the columns of a new problem."""
        self._forget_variables()
        self.problem, self.slack = problem, 0.0

    def adopt(self, columns: Floats) -> None:
        """Give the variables their solved values."""
        assert self.problem is not None
        solved = variables.solved(self.problem, self.values, columns)
        self._forget_variables()
        self.values |= solved
        self.problem, self.slack = None, _SOLVED_SLACK

    def note(self, code: str, text: str) -> None:
        if Note(code, text) not in self.notes:
            self.notes.append(Note(code, text))

    def documents(self, folder: Path) -> Array:
        texts, notes = self.host.documents(folder)
        for note in notes:
            self.note(note.code, note.text)
        return Array.over([Labels.of(objects(texts))], np.asarray(objects(texts.values())))

    def _forget_variables(self) -> None:
        for name in self.model.varying:
            self.values.pop(name, None)
