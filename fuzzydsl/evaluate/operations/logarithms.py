"""`0 * log(0)` is 0, as in an entropy. Any other logarithm of 0 stays an error."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

import numpy as np

from fuzzydsl.crisp.atoms import DOMAIN_ROUNDING
from fuzzydsl.errors import FuzzyError, ModelError
from fuzzydsl.evaluate.operations import definitions
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy.number import unified
from fuzzydsl.fuzzy.parts import points
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import cellwise
from fuzzydsl.values.value import Value


def vanishing(
    product: nodes.Arithmetic, scope: Scope, error: ModelError, operated: Callable[..., Value]
) -> Value | None:
    """The product again, if it is the same whatever numbers stand in for the logarithms of 0."""
    noise = scope.frame.slack

    def logarithm(stand_in: float, cells: Value) -> Value:
        nonlocal noise
        if not isinstance(numbers := coercion.quantity(cells), np.ndarray) or numbers.min() < -DOMAIN_ROUNDING:
            raise error
        noise = max(noise, DOMAIN_ROUNDING * (numbers.min() < 0))  # the other factor is then 0 only to as much
        return np.where(numbers <= 0, stand_in, np.log(numbers))

    def agreed(*cells: Value) -> Value:
        pairs = zip(*map(points, unified(*map(coercion.quantity, cells))), strict=True)
        if not all(isinstance(a, np.ndarray) and np.allclose(a, np.asarray(b), 0, noise) for a, b in pairs):
            raise error
        return cells[0]

    def value(node: nodes.Expr, own: Scope, stand_ins: Iterator[float]) -> Value:
        match node:
            case nodes.Call(function=nodes.Name() as name, keywords=()) if name.name == "log" or own.frame.function(
                name
            ):
                arguments = list(map(own.value, node.arguments))
                match definitions.callee(own.frame, name.name, own.frame.function(name), arguments, {}):
                    case None:
                        return cellwise(partial(logarithm, next(stand_ins)), arguments)
                    case owner, nodes.Def() as function, given:
                        return value(function.body, definitions.enter(owner, function, given, own, node), stand_ins)
            case nodes.Negative():
                return cellwise(partial(operated, "*", -np.ones(1)), [value(node.operand, own, stand_ins)])
            case nodes.Arithmetic():
                result = value(node.operands[0], own, stand_ins)
                for symbol, operand in zip(node.operators, node.operands[1:], strict=True):
                    result = cellwise(partial(operated, symbol), [result, value(operand, own, stand_ins)])
                return result
        return own.value(node)

    try:
        with np.errstate(all="ignore"):
            return cellwise(agreed, [value(product, scope, count(step, step**3)) for step in (-np.e, -np.pi)])
    except FuzzyError:
        return None
