"""A large matrix product, `sum(a[i, j] * x[j] for j in J)`, worked out for a batch of rows at a time.

All its terms at once would take several times the memory of the result, and would not stay in the processor's cache.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

import numpy as np

from fuzzydsl.crisp.affine import Affine, Crisp
from fuzzydsl.crisp.buffer import CrispBuffer
from fuzzydsl.evaluate.iteration import loops
from fuzzydsl.evaluate.iteration.joins import enforce_rows
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.fuzzy.number import Fuzzy, Quantity, has_curves, has_heights, layers_of, of_layers
from fuzzydsl.syntax import nodes
from fuzzydsl.values.array import Array
from fuzzydsl.values.value import Value

BATCH_TERMS = 1 << 17


def in_batches(call: nodes.Call, scope: Scope, evaluate: Callable[[Scope], Value]) -> Value:
    """The value of a call of `sum`, which `evaluate` gives for any rows."""
    if scope.count == 1 or len(call.arguments) != 1 or not isinstance(generator := call.arguments[0], nodes.ListFor):
        return evaluate(scope)
    names = _arrays_multiplied(generator)
    terms = loops.product_size(scope, generator.loops) if names else 0
    if terms <= 2 * BATCH_TERMS or not _is_linear(list(map(scope.value, names))):
        return evaluate(scope)
    enforce_rows(terms, generator.loops)
    step = max(1, BATCH_TERMS * scope.count // terms)
    buffers: list[CrispBuffer] = []
    for first in range(0, scope.count, step):
        batch = cast(Quantity, evaluate(scope.child(np.arange(first, min(first + step, scope.count)))))
        points = batch.points if isinstance(batch, Fuzzy) else (batch,)
        buffers = buffers or [CrispBuffer(scope.count) for _ in points]
        for buffer, point in zip(buffers, points, strict=True):
            buffer.append(point)
    lowest = buffers[0].joined()
    whole = iter([lowest, *(buffer.joined(like=lowest) for buffer in buffers[1:])])
    layers = [tuple(next(whole) for _ in layer) for layer in layers_of(batch)]
    return of_layers(layers) if isinstance(batch, Fuzzy) else layers[0][0]


def _arrays_multiplied(generator: nodes.ListFor) -> list[nodes.Name]:
    """The names in a term such as `a[i, j] * x[j]`. Empty if it has another form."""
    term, own = generator.item, {index for binder in generator.loops.binders for index in binder.indices}
    if not isinstance(term, nodes.Arithmetic) or set(term.operators) != {"*"}:
        return []
    names = [
        factor.target
        for factor in term.operands
        if isinstance(factor, nodes.Subscript) and isinstance(factor.target, nodes.Name)
        if factor.target.name not in own and all(isinstance(index, nodes.Name) for index in factor.indices)
    ]
    return names if len(names) == len(term.operands) else []


def _is_linear(factors: list[Value]) -> bool:
    """Whether all arrays but one hold reals. No atom or curve then arises, so every batch has the same form."""
    if not all(isinstance(factor, Array) for factor in factors):
        return False
    others = [cells for factor in factors if not isinstance(cells := cast(Array, factor).cells, np.ndarray)]
    if len(others) != 1 or not isinstance(cells := others[0], Fuzzy):
        return len(others) <= 1 and all(isinstance(cells, Affine) for cells in others)
    points: tuple[Crisp, ...] = cells.points
    is_regular = len(set(map(type, points))) == 1 and len(set(map(id, points))) == len(points)
    return is_regular and not has_curves(cells) and not has_heights(cells)
