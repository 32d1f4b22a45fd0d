"""A program as a Pyomo model with the file's own names, sets and labels."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyomo.core as pyo

from fuzzydsl.crisp.problem import PIECEWISE, Atom, Index, Rows, Variable
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.errors import UsageError
from fuzzydsl.solvers.program import Disjunction, Program
from fuzzydsl.solvers.pyomo.components import (
    ArrayBacked,
    ArrayConstraint,
    ArrayExpression,
    ArrayObjective,
    ArrayRow,
    ArraySet,
    ArrayVar,
)
from fuzzydsl.solvers.pyomo.expressions import (
    Expressions,
    Key,
    column_keys,
    disjunct_keys,
    disjunction_keys,
    keys_of,
    row_keys,
    row_parts,
)

_SUFFIXES = ("dual", "rc", "slack")  # solver interfaces take components of these names for suffixes


class PyomoModel:
    """The `ConcreteModel` of a program, and the component that stands for each of the program's blocks.

    Each priority is an objective, and the first is active. A smooth atom is a variable and an equation. The
    disjunctions are left out until `add_disjunctions`, since a back end solves one node of the search over them.
    A name that Pyomo reserves, such as `load`, gets an underscore at its end.
    """

    def __init__(self, program: Program, sets: Mapping[str, Index] = {}) -> None:
        self.program = program
        self.model = pyo.ConcreteModel(name=program.name)
        self.expressions = terms = Expressions()
        self.objectives: list[Any] = []
        self.constraints: list[tuple[list[Rows], Any]] = []
        self.definitions: list[tuple[Atom, Variable, Any]] = []
        self.disjunctions: list[tuple[Disjunction, Any, Any]] = []  # with its disjuncts, and then itself
        self._sets = [
            (index, self.add(name, ArraySet(members=partial(_members, index)))) for name, index in sets.items()
        ]
        for block in program.columns:
            terms.variables.append((block, self.add(block.origin.name, self._variable(block))))
        for number, priority in enumerate(program.priorities, 1):
            name = priority.origin.name if number == 1 else f"{priority.origin.name}_{number}"
            self.objectives.append(self.add(name, ArrayObjective(members=partial(terms.objective, priority))))
            if number > 1:
                self.objectives[-1].deactivate()
        groups: dict[tuple[str, bool], list[Rows]] = {}
        for rows in program.rows:
            groups.setdefault((rows.origin.name, rows.structural), []).append(rows)
        stated = {each.origin.name for each in program.disjunctions if not each.structural}
        for (name, structural), blocks in groups.items():
            component = _constraint(self._index_of_rows(blocks), partial(terms.rows, blocks))
            is_taken = self._has(name) or (name, False) in groups or name in stated
            name = f"{name}_order" if structural and is_taken else name
            self.constraints.append((blocks, self.add(name, component)))
        for atom, block in zip(program.atoms, program.auxiliaries, strict=False):
            if atom.operation not in PIECEWISE:
                index = self._index(block.origin.index, block.count, block.parts)
                component = _constraint(index, partial(terms.definitions, atom, block))
                self.definitions.append((atom, block, self.add(f"{block.origin.name}_def", component)))

    @property
    def columns(self) -> list[Any]:
        """Pyomo's variable for each column."""
        return self.expressions.columns

    @property
    def rows(self) -> list[Any]:
        """Pyomo's constraint for each row."""
        members = {}
        for blocks, component in self.constraints:
            keys = iter(row_keys(blocks))
            members.update({id(rows): [component[key] for key in islice(keys, len(rows.body))] for rows in blocks})
        return [member for rows in self.program.rows for member in members[id(rows)]]

    def expand(self) -> None:
        for component in list(self.model.component_objects(descend_into=False)):
            if isinstance(component, ArrayBacked):
                component.expand()

    def forget_choices(self) -> None:
        """Clear the indicators of the disjuncts, which would otherwise tell of an earlier answer."""
        for _, disjuncts, _ in self.disjunctions:
            for disjunct in () if disjuncts.untouched else disjuncts.values():
                if not disjunct.indicator_var.fixed:
                    disjunct.indicator_var.set_value(None)

    def require_whole_sets(self) -> None:
        """Pyomo keeps the variables and rows of a member that has left its set, so that change means nothing."""
        for index, component in self._sets:
            if not component.untouched and not all(member in component for member in _members(index)):
                advice = "fix its variables and deactivate its rows instead, or give other data to `to_pyomo`"
                raise UsageError(f"a member was removed from the set `{component.name}`", help=advice)

    def add(self, name: str, component: Any) -> Any:
        """Add a component under the name, with underscores after it if it is taken."""
        while self._has(name):
            name += "_"
        self.model.add_component(name, component)
        return component

    def add_points(self) -> None:
        """For each fuzzy variable `A`, the expressions `A_points`."""
        for variable in self.program.variables:
            if variable.parts != ("",):
                keys = ArraySet(members=partial(keys_of, variable.origin.index, variable.count, list(variable.points)))
                points = ArrayExpression(keys, members=partial(self.expressions.points, variable))
                self.add(f"{variable.origin.name}_points", points)

    def add_disjunctions(self) -> None:
        """Alternatives may overlap, but choosing exactly one of them, as `pyomo.gdp` does, loses no point."""
        if not self.program.disjunctions:
            return
        from fuzzydsl.solvers.pyomo.gdp import ArrayDisjunct, ArrayDisjunction, DisjunctionGuard

        for each in self.program.disjunctions:
            name = f"{each.origin.name}_choice"
            keys = ArraySet(members=partial(disjunct_keys, each))
            disjuncts = ArrayDisjunct(keys, members=partial(self.expressions.disjuncts, each))
            self.add(f"{name}_disjuncts", disjuncts)
            keys = ArraySet(members=partial(disjunction_keys, each))
            disjunction = self.add(name, ArrayDisjunction(keys, members=partial(disjuncts_by_entry, each, disjuncts)))
            self.disjunctions.append((each, disjuncts, disjunction))
        self.add("disjunction_guard", DisjunctionGuard())

    def _variable(self, block: Variable) -> Any:
        lower, upper = self.program.lower[block.start : block.stop], self.program.upper[block.start : block.stop]
        binary = block.integer and bool((lower == 0).all() and (upper == 1).all())
        domain = pyo.Binary if binary else pyo.Integers if block.integer else pyo.Reals
        members = partial(_columns, block, lower, upper)
        if index := self._index(block.origin.index, block.count, block.parts):
            return ArrayVar(*index, members=members, domain=domain)
        *bounds, start = members()[None]
        variable = pyo.Var(domain=domain, bounds=tuple(bounds))
        variable.construct()
        variable.set_value(start, skip_validation=True)
        return variable

    def _index(self, index: Index, count: int, parts: Sequence[str]) -> list[Any]:
        """The sets whose product indexes a component: the file's own where they fit. None for a single member."""
        has_parts = list(parts) != [""]
        if named := self._named_sets(index):
            return [*named, ArraySet(members=partial(list, parts))] if has_parts else named
        is_indexed = has_parts or count != 1 or index.codes
        return [ArraySet(members=partial(keys_of, index, count, parts))] if is_indexed else []

    def _index_of_rows(self, blocks: Sequence[Rows]) -> list[Any]:
        first = blocks[0]
        if all(rows.origin.index is first.origin.index and len(rows.body) == len(first.body) for rows in blocks):
            return self._index(first.origin.index, len(first.body), row_parts(blocks))
        return [ArraySet(members=partial(row_keys, blocks))]

    def _named_sets(self, index: Index) -> list[Any]:
        """Sets of the file whose product has just the entries of the index, if there are such."""
        found: list[tuple[Index, Any]] = []
        position = 0
        while position < len(index.codes):
            rest = Index(index.members[position:], index.codes[position:])
            if (match := next((each for each in self._sets if _begins_with(rest, each[0])), None)) is None:
                return []
            found.append(match)
            position += len(match[0].codes)
        is_whole = found and math.prod(len(each.codes[0]) for each, _ in found) == len(index.codes[0])
        return [component for _, component in found] if is_whole else []

    def _has(self, name: str) -> bool:
        return name in vars(self.model) or hasattr(pyo.ConcreteModel, name) or name in _SUFFIXES


def disjuncts_by_entry(disjunction: Disjunction, disjuncts: Any) -> dict[Key, list[Any]]:
    count, members = len(disjunction.alternatives), [disjuncts[key] for key in disjunct_keys(disjunction)]
    return {key: members[e * count : (e + 1) * count] for e, key in enumerate(disjunction_keys(disjunction))}


def _begins_with(index: Index, members: Index) -> bool:
    """Whether the labels in the first positions of an index range over a set, and nothing else."""
    width = len(members.codes)
    if width > len(index.codes) or any(a is not b for a, b in zip(members.members, index.members, strict=False)):
        return False
    sizes = [max(len(each), 1) for each in members.members]
    if width == 1 and len(members.codes[0]) == sizes[0]:
        return bool(np.bincount(index.codes[0], minlength=sizes[0]).all())
    if math.prod(sizes) >= 2**62:
        return False
    used, own = (np.unique(np.ravel_multi_index(each.codes[:width], sizes)) for each in (index, members))
    return np.array_equal(used, own)


def _members(index: Index) -> list[Key]:
    return list(zip(*index.columns(), strict=True))


def _columns(block: Variable, lower: Floats, upper: Floats) -> dict[Key, tuple[float | None, ...]]:
    starts = np.full(len(lower), np.nan) if block.initial is None else block.initial
    numbers = (np.where(np.isfinite(each), each, None).tolist() for each in (lower, upper, starts))  # type: ignore[call-overload]
    return dict(zip(column_keys(block), zip(*numbers, strict=True), strict=True))


def _constraint(index: Sequence[Any], members: partial[Any]) -> Any:
    return ArrayConstraint(*index, members=members) if index else ArrayRow(members=members)
