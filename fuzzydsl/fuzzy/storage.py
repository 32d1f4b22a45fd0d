"""Known fuzzy numbers as JSON data, and back. A curve is its steps, each after those that it uses."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from fuzzydsl.fuzzy import sampling
from fuzzydsl.fuzzy.curves import CELLWISE, GROUPWISE, SHAPES, Curve
from fuzzydsl.fuzzy.number import Fuzzy, corners, of_layers, with_sides

Json = dict[str, Any]
_BY_POSITION = ("select", *GROUPWISE)  # their data are whole numbers
_DISORDER = 1e-6  # the share of their size by which solved points may be out of order


def stored(number: Fuzzy) -> Json:
    entry: Json = {"layers": [list(map(_listed, layer)) for layer in number.expanded(len(number)).layers]}
    if number.curves:
        entry["curves"] = [
            {
                "may_switch": curve.may_switch,
                "steps": [[*step[:3], list(map(_listed, step[3]))] for step in curve.steps()],
            }
            for curve in number.curves
        ]
    if number.heights:
        entry["heights"] = list(map(_listed, number.heights))
    return entry


def restored(entry: Json) -> Fuzzy:
    """Data that are not as `stored` left them raise a `ValueError`, a `TypeError` or a `LookupError`."""
    layers = _floats(entry["layers"], 3)
    _require(len(layers) in (1, 2) and 1 <= layers.shape[1] <= 4)
    with np.errstate(invalid="ignore"):
        _require(not (np.diff(layers, axis=1) < -_DISORDER * (1 + np.abs(layers[:, 1:]))).any())
    curves = [_curve(each, layers.shape[2]) for each in entry.get("curves", ())]
    heights = [_floats(each, 1) for each in entry.get("heights", ())]
    _require(all(len(each) in (0, len(layers)) for each in (curves, heights)))
    _require(all(len(each) in (1, layers.shape[2]) and ((each >= 0) & (each <= 1)).all() for each in heights))
    number = of_layers(list(map(tuple, layers)))
    for layer, curve in enumerate(curves):
        _require_ends(curve, np.array(corners(number, -layer)))
    return with_sides(number, curves, heights)


def _require_ends(curve: Curve, points: Any) -> None:
    """The support and the core of a curve are the points that were stored beside it."""
    rows = np.arange(curve.count)
    (low, high), core = (sampling.cuts(curve, rows, np.array([level])) for level in (0.0, 1.0))
    size = np.abs(np.where(np.isfinite(points), points, 0)).max(axis=0)
    with np.errstate(invalid="ignore"):
        ends = np.array([low, *core, high])
        _require(bool(((ends == points) | (np.abs(ends - points) <= _DISORDER * size)).all()))


def _curve(entry: Json, count: int) -> Curve:
    steps = []
    for operation, size, operands, data in entry["steps"]:
        _require(operation in (*SHAPES, *CELLWISE, *_BY_POSITION) and (operation in SHAPES) != bool(operands))
        arrays = [_floats(each, 1).astype(np.intp if operation in _BY_POSITION else float) for each in data]
        steps.append((operation, int(size), operands, arrays))
    curve = Curve.of_steps(steps, bool(entry["may_switch"]))
    _require(curve.count in (1, count))
    sampling.cuts(curve, np.arange(curve.count), np.array([0.5]))  # fails if the steps do not fit together
    return curve


def _listed(numbers: Any) -> list[float | str]:
    """JSON has no infinity, but `float` reads its name."""
    return [each if math.isfinite(each) else str(each) for each in np.asarray(numbers).tolist()]


def _floats(items: Any, dimensions: int) -> Any:
    numbers = np.array(items, dtype=float)
    _require(numbers.ndim == dimensions and None not in np.array(items, dtype=object).flat)
    return numbers


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("its parts do not agree")
