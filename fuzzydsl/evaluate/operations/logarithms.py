"""`0 * log(0)` is 0, as in an entropy. Any other logarithm of 0 stays an error."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

import numpy as np

from fuzzydsl.errors import FuzzyError, ModelError
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy.number import unified
from fuzzydsl.fuzzy.parts import points
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import cellwise
from fuzzydsl.values.value import Value

_ROUNDING = 1e-9  # by which solved values may put an argument below 0. The other factor is then 0 only to as much.


def vanishing(
    product: nodes.Arithmetic, scope: Scope, error: ModelError, operated: Callable[..., Value]
) -> Value | None:
    """The product again, if it is the same whatever numbers stand in for the logarithms of 0."""
    noise = scope.frame.slack

    def logarithm(stand_in: float, cells: Value) -> Value:
        nonlocal noise
        if not isinstance(numbers := coercion.quantity(cells), np.ndarray) or numbers.min() < -_ROUNDING:
            raise error
        noise = max(noise, _ROUNDING * (numbers.min() < 0))
        return np.where(numbers <= 0, stand_in, np.log(numbers))

    def agreed(*cells: Value) -> Value:
        pairs = zip(*map(points, unified(*map(coercion.quantity, cells))), strict=True)
        if not all(isinstance(a, np.ndarray) and np.allclose(a, np.asarray(b), 0, noise) for a, b in pairs):
            raise error
        return cells[0]

    def value(node: nodes.Expr, stand_ins: Iterator[float]) -> Value:
        match node:
            case nodes.Call(function=nodes.Name(name="log") as name, arguments=[argument]) if not scope.frame.function(
                name
            ):
                return cellwise(partial(logarithm, next(stand_ins)), [scope.value(argument)])
            case nodes.Negative():
                return cellwise(partial(operated, "*", -np.ones(1)), [value(node.operand, stand_ins)])
            case nodes.Arithmetic() if "log" in node.names:
                result = value(node.operands[0], stand_ins)
                for symbol, operand in zip(node.operators, node.operands[1:], strict=True):
                    result = cellwise(partial(operated, symbol), [result, value(operand, stand_ins)])
                return result
        return scope.value(node)

    try:
        with np.errstate(all="ignore"):
            return cellwise(agreed, [value(product, count(step, step**3)) for step in (-np.e, -np.pi)])
    except FuzzyError:
        return None
