"""Alpha-cuts of a curve.

A request names rows, and for each a column of a table of levels. Requests pass down the graph and are merged at each
node, and cuts pass back up. So a node is computed once for each row and level that is needed, and for no other.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import heappop, heappush
from itertools import pairwise
from typing import Any

import numpy as np

from fuzzydsl.crisp.affine import Affine, Crisp, expanded, joined
from fuzzydsl.crisp.sparse import Floats, Ints, offsets_of, runs
from fuzzydsl.fuzzy.curves import CELLWISE, GROUPWISE, SHAPES, Curve
from fuzzydsl.fuzzy.intervals import Ends

_BATCH = 2**16  # numbers of one node that stay in the processor's cache
_DEEP = 32  # with more steps, a batch is that much larger, since each step has a fixed cost
_MOST_PENDING = 2**24  # steps times columns whose requests are held at once
_UNMERGED_DEPTH = 4  # each step of a longer chain may double the terms of an end
_MOST_KNOTS = 256
_STRETCHES = 16  # where sides may switch, so that no switch hides between two sampled levels


@dataclass(frozen=True, eq=False)
class Request:
    rows: Ints
    columns: Ints
    repeats: bool = False  # may ask for a row and column twice

    @cached_property
    def consecutive(self) -> slice | None:
        """The rows, if they are consecutive. Arrays then need no copy."""
        rows = self.rows
        is_run = len(rows) and rows[-1] - rows[0] == len(rows) - 1 and (len(rows) < 3 or (rows[1:] > rows[:-1]).all())
        return slice(rows[0], rows[-1] + 1) if is_run else None

    @cached_property
    def distinct_columns(self) -> Ints:
        """The columns, or just the one that all rows share."""
        return self.columns[:1] if len(self.columns) < 2 or not np.ptp(self.columns) else self.columns


@dataclass(frozen=True, eq=False)
class _Task:
    """`shares` are the places of each caller's request in the merged one. `inputs` are calls on the operands."""

    node: Curve
    request: Request
    shares: list[Ints | None]
    inputs: list[tuple[Curve, int]]
    layout: Any


class Plan:
    """The nodes that a request reaches, callers first. It stops at the `leaves`, whose cuts the user of it supplies."""

    def __init__(self, root: Curve, request: Request, is_leaf: Callable[[Curve], bool]) -> None:
        self._root, self._count, self._tasks = root, len(request.rows), list[_Task]()
        self.leaves: dict[Curve, Request] = {}
        calls, waiting = {root: [request]}, [(0, 0, root)]
        while waiting:
            node = heappop(waiting)[2]
            request, shares = _merged(node, calls[node])
            calls[node] = []
            if is_leaf(node):
                self.leaves[node] = request
            needs, layout = ([], None) if node in self.leaves else _needs(node, request)
            inputs = []
            for operand, need in needs:
                if operand not in calls:
                    calls[operand] = []
                    heappush(waiting, (-operand.depth, len(calls), operand))
                inputs.append((operand, len(calls[operand])))
                calls[operand].append(need)
            self._tasks.append(_Task(node, request, shares, inputs, layout))

    def run(self, leaf: Callable[[Curve, Request], Ends]) -> Ends:
        answers: dict[tuple[Curve, int], Ends] = {}
        for task in reversed(self._tasks):
            node, request = task.node, task.request
            if node.problem is not None and node.site is not None:
                node.problem.site = node.site
            ends = leaf(node, request) if node in self.leaves else _result(task, list(map(answers.pop, task.inputs)))
            if node.problem is not None and node.depth > _UNMERGED_DEPTH:
                ends = _each(lambda end: end.merged() if isinstance(end, Affine) else end, ends)
            for number, share in enumerate(task.shares):
                answers[node, number] = ends if share is None else _taken(ends, len(request.rows), share)
        return _each(lambda end: _expanded(end, self._count), answers[self._root, 0])


def cuts(curve: Curve, rows: Ints, level: Crisp) -> Ends:
    """For each of the rows, the cut at its level, or at the one level. Either may depend on variables."""
    if isinstance(level, Affine):
        return _computed(curve, Request(rows, np.arange(len(rows)) % len(level), True), level)
    levels, columns = np.unique(level, return_inverse=True)
    columns = np.broadcast_to(columns, rows.shape)
    if curve.problem is not None:
        return _computed(curve, Request(rows, columns, True), levels)
    low, high = sampled(curve, rows, columns, levels[None])
    return low[0], high[0]


def sampled(curve: Curve, rows: Ints, columns: Ints, levels: Floats) -> Floats:
    """Of known numbers: row `rows[k]` at the levels `levels[:, columns[k]]`. Indexed (end, level, k)."""
    ends = np.empty((2, len(levels), len(rows)))
    for batch in _batches(curve, columns, len(levels)):
        ends[0][:, batch], ends[1][:, batch] = _computed(curve, Request(rows[batch], columns[batch], True), levels)
    return ends


def weighted(curve: Curve, rows: Ints, levels: Floats, weights: Floats) -> Ends:
    """Of known numbers: for each row, the weighted sum of its cuts at the levels."""
    sums, columns = np.empty((2, len(rows))), np.broadcast_to(np.intp(0), rows.shape)
    for batch in _batches(curve, columns, len(levels)):
        for side, end in enumerate(_computed(curve, Request(rows[batch], columns[batch], True), levels[:, None])):
            sums[side, batch] = weights @ end
    return sums[0], sums[1]


def shape_cut(node: Curve, request: Request, level: Crisp) -> Ends:
    return SHAPES[node.operation](level, *data_of(node, request))


def data_of(node: Curve, request: Request) -> list[Any]:
    """The node's data at the rows. What stands in two places still does, since that saves work further on."""

    def take(data: Crisp) -> Crisp:
        if len(data) == 1:
            return data
        return (
            data[request.consecutive]
            if isinstance(data, np.ndarray) and request.consecutive
            else data.take(request.rows)
        )

    taken = {key: take(each) for key, each in {id(each): each for each in node.data}.items()}
    return [taken[id(each)] for each in node.data]


def shape_of(curve: Curve) -> tuple[str, list[Any]] | None:
    """The name and each entry's parameters, if all the entries are of one of the `SHAPES`."""
    is_taken = curve.operation == "select" and len(curve.operands) == 1
    shape, rows = (curve.operands[0], curve.data[1]) if is_taken else (curve, np.arange(curve.count))
    return None if shape.operands else (shape.operation, data_of(shape, Request(rows, rows)))


def stretches(*curves: Curve, may_switch: bool = False) -> Floats:
    """Levels from 0 to 1 between which a few samples show whether a side is smooth."""
    knots = frozenset({0.0, 1.0}).union(*(curve.knots for curve in curves))
    if len(knots) > _MOST_KNOTS:
        return np.linspace(0, 1, _MOST_KNOTS + 1)
    may_switch = may_switch or any(curve.may_switch for curve in curves)
    return np.union1d(list(knots), np.linspace(0, 1, 1 + (_STRETCHES if may_switch else 1)))


def _computed(curve: Curve, request: Request, levels: Crisp) -> Ends:
    def leaf(node: Curve, own: Request) -> Ends:
        columns = own.distinct_columns
        return shape_cut(node, own, levels.take(columns) if isinstance(levels, Affine) else levels[..., columns])

    plan = Plan(curve, request, lambda node: not node.operands)
    with np.errstate(all="ignore"):
        if isinstance(levels, Affine):
            return plan.run(leaf)
        # Vertical sides do not depend on the level, but every array needs its axis.
        shape = (*levels.shape[:-1], 1)
        return plan.run(lambda node, own: _each(lambda end: _with_levels(end, shape), leaf(node, own)))


def _with_levels(end: Crisp, shape: tuple[int, ...]) -> Crisp:
    if isinstance(end, Affine) or end.ndim == len(shape):
        return end
    return np.broadcast_to(end, (*shape[:-1], len(end)))


def _batches(curve: Curve, columns: Ints, levels: int) -> Iterator[slice | Ints]:
    """Rows that ask for the same levels go together where they may share a sum, or the steps of a long chain."""
    is_deep = curve.depth > _DEEP
    size = max(_BATCH * (_DEEP if is_deep else 1) // levels, 1)
    if len(columns) * curve.fan <= size and len(columns) * curve.depth <= _MOST_PENDING:
        yield slice(None)
    elif curve.fan == 1 and not is_deep:
        yield from (slice(first, first + size) for first in range(0, len(columns), size))
    else:
        order, counts = np.argsort(columns, kind="stable"), np.unique(columns, return_counts=True)[1]
        shares = np.maximum(np.minimum(counts * curve.fan, curve.widest) / size, curve.depth / _MOST_PENDING)
        edges = offsets_of(counts)[np.flatnonzero(np.diff(shares.cumsum() // 1, prepend=-1, append=-1))]
        yield from (order[start:stop] for start, stop in pairwise(edges))


def _merged(node: Curve, requests: Sequence[Request]) -> tuple[Request, list[Ints | None]]:
    first = requests[0]
    if all(each is first for each in requests) and (not first.repeats or not node.operands or first.consecutive):
        return first, [None] * len(requests)
    keys = np.concatenate([each.columns * node.count + each.rows for each in requests])
    if len(requests) == 1 and (keys[1:] > keys[:-1]).all():
        return Request(first.rows, first.columns), [None]
    distinct, places = np.unique(keys, return_inverse=True)
    columns, rows = np.divmod(distinct, node.count)
    edges = np.cumsum([0, *(len(each.rows) for each in requests)])
    return Request(rows, columns), [places[start:stop] for start, stop in pairwise(edges)]


def _needs(node: Curve, request: Request) -> tuple[list[tuple[Curve, Request]], Any]:
    """What a node asks of its operands, and how their answers make up its own."""
    rows, columns = request.rows, request.columns
    if node.operation in CELLWISE:
        single = Request(np.zeros_like(rows), columns, True) if node.count > 1 else request
        return [(each, request if each.count > 1 else single) for each in node.operands], None
    if node.operation in GROUPWISE:
        starts, counts = node.data[0][rows], node.data[0][rows + 1] - node.data[0][rows]
        return [(node.operands[0], Request(runs(starts, counts), columns.repeat(counts)))], offsets_of(counts)
    sources, places = (each[rows] for each in node.data)
    if len(node.operands) == 1 or not len(rows):
        return [(node.operands[0], Request(places, columns, True))], None
    order = np.argsort(sources, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(sources[order])) + 1)
    needs = [(node.operands[sources[group[0]]], Request(places[group], columns[group], True)) for group in groups]
    return needs, (list(map(len, groups)), np.argsort(order))


def _result(task: _Task, inputs: list[Ends]) -> Ends:
    node, layout = task.node, task.layout
    if node.operation in CELLWISE:
        return CELLWISE[node.operation](*inputs, *data_of(node, task.request))
    if node.operation in GROUPWISE:
        return _each(lambda end: GROUPWISE[node.operation](_expanded(end, int(layout[-1])), layout), inputs[0])
    if layout is None:
        return inputs[0]

    def gathered(side: int) -> Crisp:
        parts: list[Any] = [_expanded(ends[side], size) for ends, size in zip(inputs, layout[0], strict=True)]
        is_known = not any(isinstance(part, Affine) for part in parts)
        return np.concatenate(parts, axis=-1)[..., layout[1]] if is_known else joined(parts).take(layout[1])

    low = gathered(0)
    return low, low if all(ends[0] is ends[1] for ends in inputs) else gathered(1)


def _each(function: Callable[[Crisp], Crisp], ends: Ends) -> Ends:
    return (low := function(ends[0])), low if ends[0] is ends[1] else function(ends[1])


def _expanded(end: Crisp, count: int) -> Crisp:
    if isinstance(end, Affine):
        return expanded(end, count)
    return end if end.shape[-1] == count else end[..., :1].repeat(count, axis=-1)


def _taken(ends: Ends, count: int, places: Ints) -> Ends:
    def take(end: Crisp) -> Crisp:
        end = _expanded(end, count)
        return end.take(places) if isinstance(end, Affine) else end[..., places]

    return _each(take, ends)
