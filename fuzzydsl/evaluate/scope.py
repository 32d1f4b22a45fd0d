"""A scope is a flat table of index combinations. An expression is evaluated once for all its rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import TypeVar

import numpy as np

from fuzzydsl.crisp.problem import Problem
from fuzzydsl.crisp.sparse import Bools, Ints
from fuzzydsl.errors import FuzzyError
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.syntax import nodes
from fuzzydsl.values.array import Array
from fuzzydsl.values.labels import Labels, distinct
from fuzzydsl.values.merging import scattered
from fuzzydsl.values.table import Cells
from fuzzydsl.values.value import Value, expand, take

Reading = TypeVar("Reading")


class Scope:
    """A flat table of index combinations. It never has zero rows when something is evaluated in it.

    `rows` gives each row's place in the `parent`. The body of a function has the caller's scope as its parent,
    for error messages alone: it is `sealed`, so no name is looked up there.
    """

    __slots__ = (
        "_inherited",
        "bindings",
        "count",
        "frame",
        "loop_labels",
        "parent",
        "problem",
        "rows",
        "sealed",
        "shared",
    )

    def __init__(
        self,
        frame: Frame,
        count: int = 1,
        bindings: dict[str, Value] | None = None,
        parent: Scope | None = None,
        rows: Ints | None = None,
    ) -> None:
        self.frame, self.count, self.parent, self.rows = frame, count, parent, rows
        self.bindings = bindings or {}
        self.problem: Problem | None = frame.problem if parent is None else parent.problem
        self.sealed = rows is None
        self.shared: Ints | None = None  # if rows of the parent share a row here, that of each
        self.loop_labels: tuple[Labels, ...] = ()  # if these are the rows of some loops, their labels as written
        self._inherited: dict[str, Value] = {}

    def child(self, rows: Ints, bindings: dict[str, Value] | None = None) -> Scope:
        return Scope(self.frame, len(rows), bindings, self, rows)

    def binds(self, name: str) -> bool:
        return name in self.bindings or (not self.sealed and self.parent is not None and self.parent.binds(name))

    def lookup(self, name: str) -> Value | None:
        """The value of an index or an argument."""
        found = self.bindings.get(name, self._inherited.get(name))
        if found is None and self.parent is not None and self.rows is not None:
            found = self.parent.lookup(name)
            if found is not None:
                found = self._inherited[name] = take(found, self.rows)
        return found

    def value(self, node: nodes.Expr) -> Value:
        return self.frame.evaluate(node, self)

    def read(self, node: nodes.Expr, reader: Callable[[Value], Reading]) -> Reading:
        """Evaluate, and read the value as some type. A misfit is reported at the node."""
        return self.blaming(node, reader, self.value(node))

    def blaming(self, node: nodes.Node, function: Callable[..., Reading], *arguments: object) -> Reading:
        try:
            return function(*arguments)
        except FuzzyError as error:
            self.locate(error, node)
            raise

    def locate(self, error: FuzzyError, node: nodes.Node) -> None:
        """Give an error from a layer that knows no syntax its span, and the indices of its row."""
        if error.span is not None:
            return
        error.span = node.span
        indices: dict[str, str] = {}
        places: list[str] = []
        for scope, row in self._ancestry((error.row or 0) % max(self.count, 1)):
            for name, value in reversed(scope.bindings.items()):
                if isinstance(value, Labels) and not scope.sealed and name.isidentifier():
                    indices.setdefault(name, value.text(row))
                elif isinstance(value, Cells) and error.row is not None and name in node.names:
                    places.append(value.place(row % len(value)))
        error.place = error.place or (places[-1] if places else None)
        if indices and (error.row is not None or self.count == 1):
            error.trail.append("where " + ", ".join(f"{name} = {text}" for name, text in reversed(indices.items())))
        error.row = None

    def split(self, condition: Bools) -> list[tuple[bool, Ints, Scope]]:
        """The rows where a condition holds and those where it does not, each with its scope. Neither is empty."""
        if len(condition) == 1 or condition.all() or not condition.any():
            return [(bool(condition[0]), np.arange(self.count), self)]
        sides = ((True, np.flatnonzero(condition)), (False, np.flatnonzero(~condition)))
        return [(holds, rows, self.child(rows)) for holds, rows in sides]

    def branch(self, condition: Bools, evaluate: Callable[[bool, Scope], Value]) -> Value:
        """Evaluate each side of a condition on its own rows alone, and restore the order."""
        return scattered([(rows, evaluate(holds, scope)) for holds, rows, scope in self.split(condition)])

    def projected(self, node: nodes.Node, evaluate: Callable[[Scope], Value]) -> Value:
        """Evaluate once for each distinct combination of the indices that a node uses.

        Otherwise `x[i, j] - mean(x[k, j] for k in Obs)` would be quadratic.
        """
        rows = self.distinct(node.names)
        result = evaluate(rows)
        return result if rows is self or rows.shared is None else take(result, rows.shared)

    def distinct(self, names: Iterable[str]) -> Scope:
        """A scope with one row for each combination of these names' values. It may be this one."""
        if self.count <= 1:
            return self
        first, numbers = np.zeros(1, dtype=np.int64), None
        columns = []
        for value in map(self.lookup, names):
            if value is None or len(value) == 1:
                continue
            keys = value.codes if isinstance(value, Labels) else value.base if isinstance(value, Array) else value
            if not isinstance(keys, np.ndarray) or keys.dtype == object or _seldom_repeat(keys):
                return self
            columns.append(keys)
        for keys in columns:
            first, own = distinct(keys)
            if numbers is not None and len(first) < self.count:
                first, own = distinct(numbers * len(first) + own)
            if len(first) == self.count:
                return self
            numbers = own
        rows = self.child(first)
        rows.shared = np.zeros(self.count, dtype=np.intp) if numbers is None else numbers
        return rows

    def labels(self, name: str) -> Labels:
        found = self.lookup(name)
        assert isinstance(found, Labels)
        return expand(found, self.count)

    def _ancestry(self, row: int) -> Iterator[tuple[Scope, int]]:
        scope: Scope | None = self
        while scope is not None and scope.count:
            yield scope, row
            row = row if scope.rows is None else int(scope.rows[row])
            scope = scope.parent


def _seldom_repeat(keys: np.ndarray) -> bool:
    """Whether many reals are not worth a sort. If each came twice, this sample would hold about 8 pairs."""
    if keys.dtype != float or len(keys) < 10_000:
        return False
    return bool(np.diff(np.sort(keys[_sampled_rows(len(keys))])).all())


@lru_cache(maxsize=8)
def _sampled_rows(count: int) -> Ints:
    return np.random.default_rng(0).choice(count, 4 * int(count**0.5), replace=False)
