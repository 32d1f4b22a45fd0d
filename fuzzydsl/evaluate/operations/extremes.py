"""Expressions that have a value though a part of them has none: `0 * log(0)` is 0, and so is `1 / (1 + exp(900))`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzydsl.crisp.atoms import DOMAIN_ROUNDING, LogarithmError, RangeError
from fuzzydsl.crisp.sparse import Floats, group_sums
from fuzzydsl.errors import FuzzyError
from fuzzydsl.evaluate.iteration import loops
from fuzzydsl.evaluate.operations import definitions
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy.number import Fuzzy, unified
from fuzzydsl.fuzzy.parts import points
from fuzzydsl.syntax import nodes
from fuzzydsl.values import coercion
from fuzzydsl.values.alignment import cellwise
from fuzzydsl.values.array import Array, Group
from fuzzydsl.values.labels import Labels
from fuzzydsl.values.sample import is_weighted
from fuzzydsl.values.value import Value

_Logs = NDArray[np.complex128]  # the logarithm of each number, so that of a negative one is not real
_CANCELLED, _MULTIPLE = 1e-12, 1e6
_TINY, _HIGH_ROOT = np.finfo(float).tiny, 0.1


def recovered(node: nodes.Expr, scope: Scope, error: RangeError, operated: Callable[..., Value]) -> Value | None:
    """The value of an expression that gave the error, if it has one."""
    is_product = isinstance(error, LogarithmError) and isinstance(node, nodes.Arithmetic) and "*" in node.operators
    attempts = [partial(_vanishing, operated=operated)] * is_product + [_in_logarithms]
    for attempt in attempts if not error.is_final else ():
        with suppress(FuzzyError), np.errstate(all="ignore"):
            return attempt(node, scope, error)
    return None


def check_root(base: nodes.Expr, scope: Scope, values: Sequence[Value]) -> None:
    """A high root would bring back what has underflowed, as in the geometric mean of 200 small numbers."""
    exponent = values[1].cells if isinstance(values[1], Array) else values[1]
    is_high = isinstance(exponent, np.ndarray) and exponent.dtype == float and (np.abs(exponent) < _HIGH_ROOT).any()
    if is_high and _has_zero(values[0]):
        try:
            with np.errstate(under="raise"):
                scope.value(base)
        except FloatingPointError:
            advice = "take the root of each factor, as in `prod(a[i]^(1 / n) for i in I)`, or rescale the data"
            raise RangeError("the number under this root is too small to hold", help=advice) from None


def _has_zero(value: Value) -> bool:
    cells = value.cells if isinstance(value, Array) else value
    parts = cells.points if isinstance(cells, Fuzzy) else [cells]
    return any(isinstance(each, np.ndarray) and each.dtype == float and (np.abs(each) < _TINY).any() for each in parts)


@dataclass(frozen=True)
class _Algebra:
    """Another way to work out operators and some built-ins, also inside a `def`."""

    failed: nodes.Expr
    error: RangeError
    number: Callable[[Value], Value]
    operated: Callable[..., Value]
    functions: Mapping[str, Callable[[Value], Value]]
    aggregates: Mapping[str, Callable[[Group], Value]] = field(default_factory=dict)

    def value(self, node: nodes.Expr, scope: Scope) -> Value:
        match node:
            case nodes.Call(function=nodes.Name() as name, arguments=arguments, keywords=()):
                if (function := scope.frame.function(name)) or scope.frame.model.overloads(name.name):
                    given = [self._plain(each, scope) for each in arguments]
                    match definitions.callee(scope.frame, name.name, function, given, {}):
                        case owner, nodes.Def() as chosen, values:
                            return self.value(chosen.body, definitions.enter(owner, chosen, values, scope, node))
                if name.name in self.functions and len(arguments) == 1:
                    return cellwise(self.functions[name.name], [self.value(arguments[0], scope)])
                if name.name in self.aggregates and len(arguments) == 1:
                    return scope.projected(node, partial(self._aggregate, name.name, arguments[0]))
            case nodes.Negative():
                return cellwise(
                    partial(self.operated, "*", self.number(-np.ones(1))), [self.value(node.operand, scope)]
                )
            case nodes.Arithmetic() if not {"|", "&"} & set(node.operators):
                result = self.value(node.operands[0], scope)
                for symbol, operand in zip(node.operators, node.operands[1:], strict=True):
                    result = cellwise(partial(self.operated, symbol), [result, self.value(operand, scope)])
                return result
        return cellwise(self.number, [self._plain(node, scope)])

    def _aggregate(self, name: str, node: nodes.Expr, scope: Scope) -> Value:
        if isinstance(node, nodes.ListFor):
            expansion = loops.expanded(scope, node.loops)
            terms: Value = Array.of(expansion.group(self.value(node.item, expansion.scope)))
        else:
            terms = self.value(node, scope)
        if not isinstance(terms, Array) or is_weighted(terms):
            raise self.error
        return self.aggregates[name](terms.group().leaves())

    def _plain(self, node: nodes.Expr, scope: Scope) -> Value:
        was_final, self.error.is_final = self.error.is_final, True  # if this fails, so would any try further out
        if node is self.failed:
            raise self.error
        value = scope.value(node)
        self.error.is_final = was_final
        return value


def _vanishing(product: nodes.Expr, scope: Scope, error: RangeError, operated: Callable[..., Value]) -> Value:
    """The product, if it is the same whatever numbers stand in for the logarithms of 0."""
    assert isinstance(product, nodes.Arithmetic)
    # A solved factor may be 0 only to its rounding. One of data alone is 0 or it is not.
    noise = DOMAIN_ROUNDING * (scope.frame.slack > 0 and any(_is_solved(each, scope) for each in product.operands))

    def logarithm(stand_ins: Iterator[float], cells: Value) -> Value:
        nonlocal noise
        if not isinstance(numbers := coercion.quantity(cells), np.ndarray) or numbers.min() < -DOMAIN_ROUNDING:
            raise error
        if numbers.min() < 0:  # the other factor is then 0 only to a multiple of as much
            noise = max(noise, DOMAIN_ROUNDING, min(scope.frame.slack, -_MULTIPLE * numbers.min()))
        return np.where(numbers <= 0, next(stand_ins), np.log(numbers))

    def agreed(*cells: Value) -> Value:
        pairs = zip(*map(points, unified(*map(coercion.quantity, cells))), strict=True)
        if not all(isinstance(a, np.ndarray) and np.allclose(a, np.asarray(b), 0, noise) for a, b in pairs):
            raise error
        return cells[0]

    tries = ({"log": partial(logarithm, count(step, step**3))} for step in (-np.e, -np.pi))
    return cellwise(
        agreed, [_Algebra(product, error, lambda cells: cells, operated, each).value(product, scope) for each in tries]
    )


def _is_solved(factor: nodes.Expr, scope: Scope) -> bool:
    """Whether a factor that is no logarithm may read a variable, as any argument of a `def` may."""
    if isinstance(factor, nodes.Call) and isinstance(factor.function, nodes.Name) and factor.function.name == "log":
        return False
    varying = scope.frame.model.varying
    return any(name in varying or not isinstance(scope.lookup(name), Labels | None) for name in factor.names)


def _in_logarithms(node: nodes.Expr, scope: Scope, error: RangeError) -> Value:
    """With every number held as its logarithm, so that none overflows or underflows."""

    def sound(numbers: Any) -> Any:
        if not isinstance(numbers, np.ndarray) or not (numbers.real < np.inf).all():
            raise error
        return numbers

    def plain(logs: Any) -> Any:
        return sound(np.exp(logs.real)) * _signs(logs)

    def number(cells: Value) -> Any:
        return sound(np.log(sound(coercion.quantity(cells)) + 0j))

    def operated(symbol: str, a: Any, b: Any) -> Any:
        if symbol == "^":
            return number(_signs(a) ** plain(b).round(12)) + sound(a.real * plain(b))
        return sound(a + b if symbol == "*" else a - b if symbol == "/" else _sum(a, b, -1 if symbol == "-" else 1))

    functions = {
        "exp": lambda logs: sound(np.exp(logs.real) * _signs(logs)) + 0j,
        "log": lambda logs: number(logs.real + np.log(_signs(logs))),
        "sqrt": lambda logs: operated("^", logs, number(np.array([0.5]))),
    }
    aggregates: dict[str, Callable[[Group], Value]] = {
        "sum": _total,
        "mean": lambda logs: sound(_total(logs) - np.log(logs.counts)),
        "prod": _product,
    }
    return cellwise(plain, [_Algebra(node, error, number, operated, functions, aggregates).value(node, scope)])


def _signs(logs: _Logs) -> Floats:
    return np.sign(np.cos(logs.imag))


def _product(group: Group) -> _Logs:
    logs = np.asarray(group.full_items())
    return group_sums(logs.real, group.offsets) + 1j * group_sums(logs.imag, group.offsets)


def _total(group: Group) -> _Logs:
    logs, largest = np.asarray(group.full_items()), np.full(len(group), -np.inf)
    np.maximum.at(largest, group.owners, logs.real)
    largest[largest == -np.inf] = 0.0
    return _scaled(group_sums(_signs(logs) * np.exp(logs.real - largest[group.owners]), group.offsets), largest)


def _sum(a: _Logs, b: _Logs, sign: int) -> _Logs:
    largest = np.nan_to_num(np.maximum(a.real, b.real), neginf=0.0)
    return _scaled(_signs(a) * np.exp(a.real - largest) + sign * _signs(b) * np.exp(b.real - largest), largest)


def _scaled(total: Floats, largest: Floats) -> _Logs:
    """Where huge terms cancel, what is left is unknown: `(exp(800) + 5) - exp(800)` is not 0."""
    is_huge = largest > np.log(np.finfo(float).max)
    return np.log(np.where(np.abs(total) < _CANCELLED, np.where(is_huge, np.nan, 0.0), total) + 0j) + largest
