"""Pyomo components that are backed by arrays, in the manner of Pyomo's `MatrixConstraint`.

Making an object for each variable and an expression for each row is what makes Pyomo slow. Each class here is a
subclass of the ordinary component that takes `members`, a function that gives its contents. The function is called
when anything first looks inside, and from then on the component is the ordinary one in every respect. Until then it
is `untouched`, so the arrays behind the function still say all there is to say about it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

from pyomo.core.base.constraint import ConstraintData, IndexedConstraint, ScalarConstraint
from pyomo.core.base.expression import IndexedExpression
from pyomo.core.base.objective import ObjectiveData, ScalarObjective
from pyomo.core.base.set import OrderedScalarSet
from pyomo.core.base.var import IndexedVar


class ArrayBacked:
    """Construction is put off by setting aside the attributes that hold the contents, until one is used."""

    contents: ClassVar[tuple[str, ...]] = ("_data",)

    def __init__(self, *index: Any, members: Callable[[], Any], **options: Any) -> None:
        super().__init__(*index, **options)
        self._blanks = {name: getattr(self, name) for name in self.contents}
        self._members, self._constructed = members, True
        for name in self.contents:
            delattr(self, name)

    @property
    def untouched(self) -> bool:
        return "_members" in vars(self)

    def expand(self) -> None:
        """Make the members now."""
        if not self.untouched:
            return
        members, blanks = self._members(), self._blanks
        del self._members, self._blanks
        for name, blank in blanks.items():
            setattr(self, name, blank)
        self._constructed = False
        self.construct()
        self.fill(members)

    def fill(self, members: Any) -> None:
        for key, member in members.items():
            self[key] = member

    def __getattr__(self, name: str) -> Any:
        if name not in self.contents or "_blanks" not in vars(self):
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        self.expand()
        return getattr(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.contents:
            self.expand()  # `clear` replaces the contents without reading them
        super().__setattr__(name, value)

    def __getstate__(self) -> Any:
        self.expand()
        return super().__getstate__()


def untouched(component: object) -> bool:
    return isinstance(component, ArrayBacked) and component.untouched


class ArraySet(ArrayBacked, OrderedScalarSet):
    """`members` gives the labels."""

    contents = ("_data", "_values", "_ordered_values", "_dimen")

    def fill(self, members: list[Any]) -> None:
        if len({len(each) if isinstance(each, tuple) else 1 for each in members}) > 1:
            self._dimen = None
        self.update(members)


class ArrayVar(ArrayBacked, IndexedVar):
    """`members` gives the lower bound, upper bound and starting value of each key."""

    def fill(self, members: dict[Any, tuple[float | None, ...]]) -> None:
        for key, (lower, upper, start) in members.items():
            self[key].bounds = lower, upper
            self[key].set_value(start, skip_validation=True)


class ArrayConstraint(ArrayBacked, IndexedConstraint):
    """`members` gives the relation of each key."""


class ArrayExpression(ArrayBacked, IndexedExpression):
    """`members` gives the expression of each key."""


class ArrayRow(ArrayBacked, ScalarConstraint):
    """`members` gives one relation, under the key None."""

    contents = ("_data", *ConstraintData.__slots__)

    def fill(self, members: dict[None, Any]) -> None:
        self.set_value(members[None])


class ArrayObjective(ArrayBacked, ScalarObjective):
    """`members` gives the expression and the sense."""

    contents = ("_data", *ObjectiveData.__slots__)

    def fill(self, members: tuple[Any, Any]) -> None:
        self.expr, self.sense = members
