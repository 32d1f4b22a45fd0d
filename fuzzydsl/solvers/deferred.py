"""Pyomo components that hold arrays, and turn into ordinary components the first time anything looks inside.

Building an expression for each row is what makes Pyomo slow, and our own adapters never need one.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable
from functools import cache
from typing import Any

from pyomo.core import Constraint, Objective, Var
from pyomo.core.base.constraint import IndexedConstraint, ScalarConstraint
from pyomo.core.base.objective import ScalarObjective
from pyomo.core.base.var import IndexedVar, ScalarVar

# The positional and keyword arguments of the ordinary component's constructor.
Arguments = tuple[tuple[Any, ...], dict[str, Any]]

_ORDINARY = {
    (Var, True): IndexedVar,
    (Var, False): ScalarVar,
    (Constraint, True): IndexedConstraint,
    (Constraint, False): ScalarConstraint,
    (Objective, False): ScalarObjective,
}


def deferred(kind: type, indexed: bool, block: object, arguments: Callable[[], Arguments]) -> Any:
    """A `Var`, `Constraint` or `Objective` whose `block` attribute is its arrays, until it is expanded."""
    component: Any = object.__new__(_deferring(_ORDINARY[kind, indexed]))
    # All that a Pyomo block reads when it takes in a component, or lists the active ones.
    component._ctype, component._parent, component._anonymous_sets = kind, None, None
    component._constructed = component._active = True
    if not indexed:
        component._component = weakref.ref(component)
    component.block, component._arguments = block, arguments
    return component


def expand(component: Any) -> None:
    """Make the component an ordinary one, in place. An ordinary one is left alone."""
    state = vars(component)
    if "_arguments" not in state:
        return
    positional, keywords = state["_arguments"]()
    parent, name, active = component._parent, component._name, component._active
    state.clear()
    component.__class__ = type(component).__base__
    component.__init__(*positional, **keywords)
    component._parent, component._name = parent, name
    for index_set in component._anonymous_sets or ():
        index_set._parent = parent
    component.construct()
    if not active:
        component.deactivate()


@cache
def _deferring(ordinary: type) -> type:
    def expand_and_get(component: Any, name: str) -> Any:
        expand(component)
        return getattr(component, name)

    return type(ordinary)(f"Deferred{ordinary.__name__}", (ordinary,), {"__getattr__": expand_and_get})
