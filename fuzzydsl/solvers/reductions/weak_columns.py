"""Which columns nearly repeat others, as the powers of a year do, and which others to make orthogonal with them."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.sparse import Bools, Floats, Ints, SparseRows
from fuzzydsl.solvers.algebra import (
    DENSE_COLUMNS,
    SINGULAR,
    column_norms,
    magnitudes,
    only_columns,
    right_singular,
    spread_sample,
)
from fuzzydsl.solvers.matrix import MatrixProgram
from fuzzydsl.solvers.reductions.whitening import CollinearError

_SAMPLE = 300
_REACH = 1e4  # times the data: terms no larger than this leave a proof enough digits
_INVOLVED = 1e-4  # a column's share in a direction
_MOST_MIXED, _MOST_CELLS = 1000, 30_000_000  # of the dense copy that is made orthogonal
_TRIED_GROUPS, _ALIKE, _NEAR = 5, 1e-5, 1e-4


def collinear_columns(program: MatrixProgram) -> Ints:
    """Continuous ones, of which a combination all but cancels in the rows of a sample."""
    count, (rows, columns) = len(program.cost), _dense_in_sample(program, _SAMPLE)
    if _SAMPLE < 3 * len(columns) <= 3 * _MOST_MIXED:
        rows, columns = _dense_in_sample(program, 3 * len(columns))
    for _ in range(2):  # the second time without the other columns, beside which these might only be small
        if not 2 <= len(columns) <= min(_MOST_MIXED, len(rows) - 1):
            return columns[:0]
        own = only_columns(rows, columns, count)
        if len(block := own.dense(len(columns))[is_full(own)]) <= len(columns):
            return columns[:0]
        block /= np.maximum(np.abs(block).max(axis=0), np.finfo(float).tiny)
        values, vectors = right_singular(block / np.abs(block).max(axis=1, keepdims=True))
        is_weak = values < SINGULAR**0.5 * values[0]
        if not (values[is_weak] > SINGULAR * values[0]).any():
            return columns[:0]
        columns = columns[np.abs(vectors[is_weak]).max(axis=0) > _INVOLVED]
    return columns


def _dense_in_sample(program: MatrixProgram, size: int) -> tuple[SparseRows, Ints]:
    rows = program.rows if len(program.rows) <= size else program.rows.take(spread_sample(len(program.rows), size))
    is_dense = np.bincount(rows.columns, minlength=len(program.cost)) >= max(3, len(rows) // 20)
    return rows, np.flatnonzero(is_dense & ~program.integer & (program.lower < program.upper))


def are_confined(program: MatrixProgram, columns: Ints) -> bool:
    """Whether signs, bounds or a penalty on each rule out the long step between them in which a gain would hide."""
    own = only_columns(program.rows, columns, len(program.cost))
    lower, upper, full = program.lower[columns], program.upper[columns], is_full(own)
    signs = np.sign(own.weights) * (1.0 * (lower >= 0) - (upper <= 0))[own.columns]
    if (np.abs(own.row_sums(signs)) == own.counts)[full].all():
        return True
    limits = np.nan_to_num(np.abs([program.row_lower, program.row_upper])[:, full], posinf=0.0).max(axis=0)
    if (magnitudes(own).dot(upper - lower)[full] <= _REACH * np.median(limits)).all():
        return True
    is_other = ~np.isin(program.rows.columns, columns)
    prices = program.rows.row_sums(is_other * np.abs(program.cost[program.rows.columns] / program.rows.weights))
    if not prices[full].all():
        return False
    priced = own.scaled(prices)
    alone = np.flatnonzero(own.counts == 1)
    penalties = np.bincount(own.take(alone).columns, np.abs(priced.take(alone).weights), len(columns))
    return bool((column_norms(priced, len(columns)) <= _REACH * penalties).all())


def is_full(rows: SparseRows) -> Bools:
    """The rows of the data. One more, such as `b[4] <= 0`, tells the columns apart only while it is tight."""
    return 2 * rows.counts > np.median(rows.spread(rows.counts))


def with_indicators(program: MatrixProgram, columns: Ints) -> Ints:
    """The columns, with the dummies whose sum they nearly repeat."""
    both = np.union1d(columns, shared := _shared(program, program.rows))
    return both if _fit(both, program.rows) and _near_dummies(program.rows, columns, shared) else columns


def columns_to_whiten(program: MatrixProgram) -> Ints:
    """A QP's free columns or, among many, those that need it. Such columns share their rows, so groups are tried."""
    if len(free := np.flatnonzero(np.isinf(program.lower) & np.isinf(program.upper))) <= DENSE_COLUMNS:
        return free
    count = len(program.cost)
    rows = SparseRows.stack([*([program.squares.terms] if program.squares else []), program.rows])
    shared, marks = _shared(program, rows), np.random.default_rng(0).random(len(rows)) * (rows.counts > 2)
    sums, groups, sizes = np.unique(
        np.bincount(rows.columns, rows.spread(marks), count)[shared], return_inverse=True, return_counts=True
    )
    tried = [shared[groups == k] for k in np.argsort(-sums * (sizes > 1))[:_TRIED_GROUPS] if sizes[k] > 1]
    weak = [each for each in tried if _is_weak(only_columns(rows, each, count), len(each))]
    if len(weak) <= 1 and not any(_near_dummies(rows, each, shared) for each in tried):
        return weak[0] if weak else shared[:0]
    if not _fit(shared, rows):
        raise CollinearError
    return shared


def _shared(program: MatrixProgram, rows: SparseRows) -> Ints:
    """The free columns, but for those of a single observation, such as its residual."""
    is_free = np.isinf(program.lower) & np.isinf(program.upper) & ~program.integer
    return np.flatnonzero(is_free & (np.bincount(rows.columns, minlength=len(is_free)) >= 3))


def _fit(columns: Ints, rows: SparseRows) -> bool:
    return len(columns) <= _MOST_MIXED and len(columns) * len(rows) <= _MOST_CELLS


def _sample_of(own: SparseRows) -> Ints:
    full = np.flatnonzero(is_full(own))
    return full[spread_sample(len(full), _SAMPLE)] if len(full) > _SAMPLE else full


def _unit_columns(block: Floats) -> Floats:
    return block / np.maximum(np.linalg.norm(block, axis=0), np.finfo(float).tiny)


def _is_weak(own: SparseRows, count: int) -> bool:
    if len(sample := _sample_of(own)) <= count:
        return False
    values = right_singular(_unit_columns(own.take(sample).dense(count)))[0]
    return bool(((values < _ALIKE * values[0]) & (values > SINGULAR * values[0])).any())


def _near_dummies(rows: SparseRows, columns: Ints, shared: Ints) -> bool:
    """Whether the sparse ones among the `shared` add up to an intercept that the columns all but give too."""
    count = int(rows.columns.max()) + 1
    entries, own = np.bincount(rows.columns, minlength=count), only_columns(rows, columns, count)
    is_dummy = np.isin(np.arange(count), shared) & (2 * entries <= entries[columns].min())
    if len(sample := _sample_of(own)) <= len(columns):
        return False
    block, total = _unit_columns(own.take(sample).dense(len(columns))), rows.take(sample).dot(1.0 * is_dummy)
    rest = np.linalg.norm(total - block @ np.linalg.lstsq(block, total, SINGULAR)[0])
    return bool(SINGULAR * np.linalg.norm(total) < rest < _NEAR * np.linalg.norm(total))
