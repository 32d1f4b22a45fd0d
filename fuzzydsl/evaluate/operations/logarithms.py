"""`0 * log(0)` is 0, as in an entropy. Any other logarithm of 0 stays an error."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from fuzzydsl.errors import FuzzyError, ModelError
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import cellwise
from fuzzydsl.values.value import Value

_ROUNDING = 1e-9  # by which solved values may put an argument below 0. The other factor is then 0 only to as much.


def vanishing(
    product: nodes.Arithmetic, scope: Scope, error: ModelError, operated: Callable[..., Value]
) -> Value | None:
    """The product again, with `-inf` for the logarithm that raised the error. None unless factors of 0 remove that."""
    noise = -1.0  # until a logarithm of 0 is met

    def logarithm(cells: Value) -> Value:
        nonlocal noise
        if not isinstance(numbers := coercion.quantity(cells), np.ndarray) or numbers.min() < -_ROUNDING:
            raise error
        noise = max(noise, _ROUNDING * (numbers.min() < 0)) if numbers.min() <= 0 else noise
        return np.log(np.maximum(numbers, 0.0))

    def operate(symbol: str, *cells: Value) -> Value:
        left, right = map(coercion.quantity, cells)
        if symbol == "*" and isinstance(left, np.ndarray) and isinstance(right, np.ndarray):
            return np.where(
                (np.minimum(abs(left), abs(right)) <= noise) & (np.isinf(left) | np.isinf(right)), 0.0, left * right
            )
        return operated(symbol, left, right)

    def finite(cells: Value) -> Value:
        if isinstance(cells, np.ndarray) and not np.isfinite(cells).all():
            raise error
        return cells

    def value(node: nodes.Expr) -> Value:
        match node:
            case nodes.Call(function=nodes.Name(name="log") as name, arguments=[argument]) if not scope.frame.function(
                name
            ):
                return cellwise(logarithm, [scope.value(argument)])
            case nodes.Negative():
                return cellwise(partial(operate, "*", -np.ones(1)), [value(node.operand)])
            case nodes.Arithmetic() if "log" in node.names:
                result = value(node.operands[0])
                for symbol, operand in zip(node.operators, node.operands[1:], strict=True):
                    result = cellwise(partial(operate, symbol), [result, value(operand)])
                return result
        return scope.value(node)

    try:
        with np.errstate(all="ignore"):
            return cellwise(finite, [value(product)])
    except FuzzyError:
        return None
