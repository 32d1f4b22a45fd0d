"""Bring a program's numbers into the range that every reader keeps.

HiGHS and SCIP drop a coefficient of 1e-9 or less, HiGHS refuses one of 1e15, and both take 1e20 for infinity. A row or
the objective is multiplied by a power of two, which rounds nothing. Columns keep their units, or the answer would not.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.sparse import Bools, Floats, SparseRows
from fuzzydsl.errors import ModelError, Note, counted
from fuzzydsl.solvers.algebra import row_extremes
from fuzzydsl.solvers.export.formats import NamedProgram
from fuzzydsl.solvers.program import Program

_SMALLEST, _LARGEST, _INFINITY = 1e-9, 1e15, 1e20
_NEGLIGIBLE, _UNFELT = 1e-15, 1e-12
_FAINT = 1e-5  # a row or an objective with no larger coefficient is lost in the usual tolerances


def readable(file: NamedProgram, program: Program) -> tuple[NamedProgram, tuple[Note, ...]]:
    """The objective is scaled as one more row, in which each product of two columns is a column of its own."""
    matrix, hessian, count = file.matrix, file.hessian, len(file.columns)
    bounds = np.abs([matrix.lower, matrix.upper])
    if len(huge := np.flatnonzero((np.isfinite(bounds) & (bounds >= _INFINITY)).any(axis=0))):
        raise ModelError(
            f"some solvers would read a bound of `{file.columns[huge[0]]}` as infinite, since it is 1e20 or more",
            next(block.origin.span for block in program.columns if huge[0] < block.stop),
            help="leave the bound out if it stands for infinity, or give the variable a larger unit",
        )
    reach, costs = bounds.max(axis=0), np.append(matrix.cost, hessian.weights)
    rows = SparseRows.stack([matrix.rows, SparseRows.from_dense(costs[None])])
    rows = rows.keeping(~_is_negligible(rows, np.append(reach, np.full(len(hessian.weights), np.inf))))
    limits = np.where(np.isfinite(matrix.row_lower), matrix.row_lower, matrix.row_upper)
    scales, names = _factors(rows, np.append(limits, 0)), [*file.rows, file.objective]
    if len(lost := np.flatnonzero(np.isnan(scales))):
        spans = [block.origin.span for block in program.rows for _ in range(len(block.body))]
        spans += [each.origin.span for each in program.priorities] * (len(names) - len(spans))
        sizes = np.abs(np.append(rows.take(lost[:1]).weights, limits[lost[0] :][:1]))
        raise ModelError(
            f"the numbers in `{names[lost[0]]}` run from {sizes[sizes > 0].min():.3g} to {sizes.max():.3g}, "
            "which is too far apart for every solver to read them alike",
            next(iter(spans[lost[0] :]), None),
            help="change the units of its variables, round a tiny coefficient to 0, or leave out a limit that "
            "stands for infinity",
        )
    rows, own = rows.scaled(scales), scales[:-1]
    costs = rows.sliced(slice(len(own), len(rows))).dense(len(costs))[0]
    matrix = replace(matrix, cost=costs[:count], rows=rows.sliced(slice(0, len(own))))
    matrix = replace(matrix, row_lower=matrix.row_lower * own, row_upper=matrix.row_upper * own)
    file = replace(file, matrix=matrix, hessian=hessian.with_entries(hessian.columns, costs[count:]))
    return file, tuple(_notes(file.objective, scales[-1], int((own != 1).sum())))


def rescaled(program: Program) -> tuple[Program, tuple[Note, ...]]:
    """The same for an NL file. Nothing is refused or left out, since Ipopt reads every number."""

    def factors(body: Affine) -> Floats:
        felt = np.abs(body.terms.weights) > _UNFELT * body.terms.spread(row_extremes(body.terms)[1])
        return np.nan_to_num(_factors(body.terms.keeping(felt), body.constant), nan=1.0)

    scales = [factors(block.body) for block in program.rows]
    rows = tuple(replace(block, body=block.body * own) for block, own in zip(program.rows, scales, strict=True))
    name, factor, priorities = "", 1.0, program.priorities
    if priorities and (first := priorities[0]).squares is None:
        name, factor = first.origin.name, float(factors(first.value)[0])
        priorities = (replace(first, value=first.value * factor),)
    notes = _notes(name, factor, sum(int((own != 1).sum()) for own in scales))
    return replace(program, rows=rows, priorities=priorities), tuple(notes)


def _notes(objective: str, factor: float, scaled_rows: int) -> Iterator[Note]:
    reason = "as solvers misread very small or large coefficients"
    if factor != 1:
        text = f"the file has `{objective}` times 2^{np.log2(factor):.0f}, {reason}"
        yield Note("scaled", f"{text}; divide the objective that you get by that")
    if scaled_rows:
        text = f"the file has {counted(scaled_rows, 'row')} times a power of two, {reason}"
        yield Note("scaled", f"{text}; that changes only slacks and duals")


def _is_negligible(rows: SparseRows, reach: Floats) -> Bools:
    """The coefficients that readers would drop and that cannot matter, as their columns go no further than `reach`."""
    sizes = np.abs(rows.weights)
    with np.errstate(invalid="ignore"):
        effects = sizes * reach[rows.columns]
    return (sizes <= _SMALLEST) & (effects <= _NEGLIGIBLE * rows.spread(np.minimum(row_extremes(rows)[1], 1)))


def _factors(rows: SparseRows, limits: Floats) -> Floats:
    """1 for a row that is read as it is, NaN for one that nothing saves, or else what centres its coefficients on 1."""
    least, most = row_extremes(rows)
    limits = np.abs(limits)
    with np.errstate(divide="ignore"):
        lowest = np.floor(np.log2(_SMALLEST) - np.log2(least)) + 1
        highest = np.ceil(np.minimum(np.log2(_LARGEST) - np.log2(most), np.log2(_INFINITY) - np.log2(limits))) - 1
    powers = np.clip(np.round(-(np.log2(least) + np.log2(most)) / 2), lowest, highest)
    is_lost = (lowest > highest) | (limits / _INFINITY >= most)  # the second needs a column to be infinite
    is_kept = (least > _SMALLEST) & (most > _FAINT) & (most < _LARGEST) & (limits < _INFINITY)
    return np.where(is_kept, 1.0, np.where(is_lost, np.nan, np.exp2(powers)))
