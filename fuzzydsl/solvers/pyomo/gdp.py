"""Array-backed components of `pyomo.gdp`, and the guard that keeps a solver from ignoring them."""

from __future__ import annotations

from typing import Any, NoReturn

import pyomo.core as pyo
from pyomo.core.base.sos import ScalarSOSConstraint
from pyomo.gdp.disjunct import Disjunction, IndexedDisjunct, IndexedDisjunction

from fuzzydsl.errors import UsageError
from fuzzydsl.solvers.pyomo.components import ArrayBacked


class ArrayDisjunct(ArrayBacked, IndexedDisjunct):
    """`members` gives the relations of each key."""

    def fill(self, members: dict[Any, list[Any]]) -> None:
        for key, relations in members.items():
            self[key].constraint = pyo.ConstraintList()
            for relation in relations:
                self[key].constraint.add(relation)


class ArrayDisjunction(ArrayBacked, IndexedDisjunction):
    """`members` gives the disjuncts of each key."""


class DisjunctionGuard(ScalarSOSConstraint):
    """Stops a solver that would ignore the disjunctions.

    Pyomo's direct interfaces collect the kinds of component that they know, and pass over the rest in silence. All
    of them collect special ordered sets. This one is active for as long as a disjunction is, and refuses to be read.
    """

    is_guard = True

    def __init__(self) -> None:
        super().__init__(var=(), sos=1)

    def construct(self, data: object = None) -> None:
        self._constructed, self._data[None] = True, self

    @property
    def active(self) -> bool:
        return self._active and any(True for _ in self.parent_block().component_data_objects(Disjunction, active=True))

    def _refuse(self) -> NoReturn:
        raise UsageError(
            "this Pyomo model has disjunctions, which the solver would ignore",
            help="solve it with `solve_pyomo`, or first apply a transformation such as `gdp.bigm`",
        )

    get_variables = get_items = _refuse
    level = variables = property(_refuse)

    def pprint(self, ostream: Any = None, *arguments: Any, **options: Any) -> None:
        print(f"    {self.local_name} : stops a solver that would ignore the disjunctions", file=ostream)
