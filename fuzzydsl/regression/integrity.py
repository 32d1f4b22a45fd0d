"""Whether the values of a saved fit are what its model declares. A fault raises `CorruptFit`."""

from __future__ import annotations

import numpy as np

from fuzzydsl.errors import FuzzyError
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.fuzzy.construction import as_kind, known_corners, numbers_of
from fuzzydsl.fuzzy.number import Fuzzy
from fuzzydsl.kinds import KINDS, ValueKind
from fuzzydsl.regression.stored_values import CorruptFit, require
from fuzzydsl.syntax import nodes
from fuzzydsl.values.array import Array
from fuzzydsl.values.compound import Compound
from fuzzydsl.values.ragged import Sets
from fuzzydsl.values.value import Runs, Value

_ROUNDING = 1e-6  # the share of its size by which a solver may leave a lower layer outside the upper


def check_values(frame: Frame) -> None:
    for name, value in frame.values.items():
        node = frame.model.declarations[name]
        require(len(value) == 1, f"`{name}` is not one value")
        cells = _cells(frame, node, value)
        match node:
            case nodes.SetDecl() | nodes.TableDecl() | nodes.Terms():
                require(isinstance(value, Sets), f"`{name}` is not a set")
            case nodes.Solve():
                require(isinstance(cells, Runs) or not len(cells), f"`{name}` is not a solve")
            case nodes.Var() | nodes.Param() if len(cells):
                _check_kind(node, frame.model.kind(node.kind), cells)


def _cells(frame: Frame, node: nodes.Declaration, value: Value) -> Value:
    """A value's entries, which must be those of its sets."""
    loops, fault = getattr(node, "loops", None), f"`{node.name}` lacks the entries of its sets"
    if loops is None:
        return value.cells if isinstance(value, Array) and not isinstance(node, nodes.Var) else value
    require(isinstance(value, Array), fault)
    assert isinstance(value, Array)
    sets = [frame.values.get(getattr(binder.over, "name", "")) for binder in loops.binders]
    if not loops.conditions and all(isinstance(each, Sets) for each in sets) and len(sets) == len(value.axes):
        members = [each.members.values().tolist() for each in sets if isinstance(each, Sets)]
        require(value.keys is None and [axis.members.tolist() for axis in value.axes] == members, fault)
    return value.cells


def _check_kind(node: nodes.Var | nodes.Param, declared: ValueKind | None, cells: Value) -> None:
    is_solved = isinstance(node, nodes.Var)
    declared = declared or (KINDS["real"] if is_solved else None)
    if declared and declared.fields:
        require(isinstance(cells, Compound) and cells.kind == declared, f"`{node.name}` is not {declared.name}")
    if declared is None or not declared.points:
        return
    kind = declared.name
    if not isinstance(cells, np.ndarray | Fuzzy):
        raise CorruptFit(f"`{node.name}` is not a number")
    fault = f"`{node.name}` is not {kind}"
    if not declared.is_fuzzy:
        require(isinstance(cells, np.ndarray) and cells.dtype == float, fault)
    else:
        require(isinstance(cells, Fuzzy) and cells.kind == kind.removeprefix("symmetric "), fault)
        try:
            as_kind(cells, kind)
        except FuzzyError:
            raise CorruptFit(fault) from None
    if is_solved:
        points = np.array(numbers_of(cells))
        require(bool(np.isfinite(points).all()), f"`{node.name}` is not finite")
        upper, lower = (np.array(known_corners(cells, layer)) for layer in (0, -1))
        overhang = np.maximum(upper[0] - lower[0], lower[-1] - upper[-1]) - _ROUNDING * (1 + np.abs(points).max())
        is_ordered = (np.diff([upper, lower], axis=1) >= 0).all() and (overhang <= 0).all()
        require(bool(is_ordered), f"the points of `{node.name}` are out of order")
