"""Pyomo expressions as affine expressions in a problem's columns. Each nonlinear operation records an atom."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import pyomo.core as pyo
from pyomo.common.errors import PyomoException
from pyomo.core import expr

from fuzzydsl.crisp import atoms, powers
from fuzzydsl.crisp.affine import Affine, Crisp, without_fixed
from fuzzydsl.crisp.decimals import plus
from fuzzydsl.crisp.problem import Atom, Problem
from fuzzydsl.crisp.sparse import SparseRows, offsets_of
from fuzzydsl.errors import FuzzyError, ModelError

# A weight for each column, and the constant under the key CONSTANT.
Terms = dict[int, float]
CONSTANT = -1
T = TypeVar("T")

_OPERATIONS: dict[str, Callable[..., Crisp]] = {
    "prod": atoms.multiply,
    "mon": atoms.multiply,
    "div": atoms.divide,
    "pow": powers.power,
    "abs": atoms.absolute,
    "exp": atoms.exp,
    "log": atoms.log,
    "log10": lambda value: atoms.log(value) / np.log(10),
    "sqrt": lambda value: atoms.power(value, np.array([0.5])),
    "max": lambda *values: atoms.maximum(values),
    "min": lambda *values: atoms.minimum(values),
}
_ATOMS: dict[str, Callable[..., Crisp]] = {
    "abs": atoms.absolute,
    "positive": atoms.positive_part,
    "exp": atoms.exp,
    "log": atoms.log,
    "entropy": atoms.entropy,
    "logistic": atoms.logistic,
    "product": atoms.multiply,
}


class TermReader:
    """`variable` gives the terms that a Pyomo variable stands for."""

    def __init__(self, problem: Problem, variable: Callable[[Any], Terms]) -> None:
        self._problem, self._variable = problem, variable
        # Not by recursion: a balance that is carried from period to period nests once for each.
        self._walker = expr.StreamBasedExpressionVisitor(beforeChild=self._enter, exitNode=self._leave)

    def terms(self, node: Any) -> Terms:
        is_inner, leaf = self._enter(None, node, 0)
        terms = self._walker.walk_expression(node) if is_inner else leaf
        if isinstance(terms, ModelError):
            raise terms
        return terms

    def evaluated(self, read: Callable[[], T]) -> T:
        """Pyomo works out a parameter only when asked, so that is when it finds one with no value."""
        try:
            return read()
        except (ValueError, TypeError, ArithmeticError, PyomoException) as error:
            message = f"Pyomo cannot evaluate `{self._problem.site.name}`: {' '.join(str(error).split())}"
            advice = "give a value to each parameter and expression in it, and keep variables out of a range's limits"
            raise ModelError(message, self._problem.site.span, help=advice) from error

    def _enter(self, parent: Any, node: Any, position: int) -> tuple[bool, Any]:
        """Whether to read the node's operands; if not, its terms."""
        if pyo.is_potentially_variable(node):
            if node.is_variable_type():
                return False, self._variable(node)
            is_linear = isinstance(node, expr.SumExpression | expr.NegationExpression)
            if is_linear or node.is_named_expression_type() or node.getname() in _OPERATIONS:
                return True, None
            if not node.is_fixed():
                message = f"`{node.getname()}` of a variable cannot be solved"
                advice = "use sums, products, quotients, powers, `abs`, `exp`, `log` and `sqrt`"
                raise ModelError(message, self._problem.site.span, help=advice)
        return False, {CONSTANT: self.evaluated(lambda: float(pyo.value(node)))}

    def _leave(self, node: Any, operands: Sequence[Any]) -> Terms | ModelError:
        """A logarithm of 0 gives its error, which is handed up until a factor of 0 cancels it, as in `q * log(q)`."""
        if error := next((each for each in operands if isinstance(each, ModelError)), None):
            if isinstance(node, expr.UnaryFunctionExpression | expr.PowExpression) or (
                isinstance(node, expr.DivisionExpression) and operands[0] is not error
            ):
                raise error
            is_cancelled = isinstance(node, expr.ProductExpression) and any(map(self._is_zero, operands))
            return {CONSTANT: 0.0} if is_cancelled else error
        match node, operands:
            case _, [operand] if node.is_named_expression_type():
                return operand
            case expr.SumExpression(), _:
                return combined([(1.0, each) for each in operands])
            case expr.NegationExpression(), [operand]:
                return combined([(-1.0, operand)])
            case expr.ProductExpression(), [left, right] if left.keys() == {CONSTANT}:
                return combined([(left[CONSTANT], right)])
        site, values = self._problem.site, [without_fixed(affine_of(self._problem, [each])) for each in operands]
        try:
            return terms_of(Affine.of(self._problem, _OPERATIONS[node.getname()](*values)))[0]
        except FuzzyError as error:
            error.span = error.span or site.span
            if isinstance(error, atoms.LogarithmError) and self._is_zero(operands[0]):
                return error
            raise

    def _is_zero(self, operand: Terms | ModelError) -> bool:
        value = None if isinstance(operand, ModelError) else without_fixed(affine_of(self._problem, [operand]))
        return isinstance(value, np.ndarray) and not value.any()


def affine_of(problem: Problem, rows: Sequence[Terms]) -> Affine:
    columns = np.array([column for row in rows for column in row], dtype=np.int32)
    weights = np.array([weight for row in rows for weight in row.values()], dtype=float)
    every = SparseRows(offsets_of(np.array(list(map(len, rows)), dtype=int)), columns, weights)
    constant = np.array([row.get(CONSTANT, 0.0) for row in rows], dtype=float)
    return Affine(problem, every.keeping(columns != CONSTANT), constant)


def applied(atom: Atom, *arguments: Crisp) -> Crisp:
    """The function of an atom that is no maximum, of other arguments."""
    if atom.operation in _ATOMS:
        return _ATOMS[atom.operation](*arguments)
    return atoms.power(arguments[0], np.array([2.0]) if atom.exponents is None else atom.exponents)


def combined(parts: Sequence[tuple[float, Terms]]) -> Terms:
    """The sum of each factor times its terms."""
    total: Terms = defaultdict(float)
    for factor, terms in parts:
        for column, weight in terms.items():
            before = total[column]
            total[column] = float(plus(np.array([before]), factor * weight)[0]) if before else factor * weight
    return total


def terms_of(value: Affine) -> list[Terms]:
    merged = value.terms.merged()
    columns, weights, starts = merged.columns.tolist(), merged.weights.tolist(), merged.starts.tolist()
    return [
        {**dict(zip(columns[start:stop], weights[start:stop], strict=True)), CONSTANT: constant}
        for start, stop, constant in zip(starts, starts[1:], value.constant.tolist(), strict=False)
    ]
