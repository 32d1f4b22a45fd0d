"""Programs in the shapes that the templates give, and independent solvers to compare with."""

import numpy as np
from scipy import optimize, sparse

from fuzzydsl.crisp.sparse import SparseRows
from fuzzydsl.solvers.matrix import MatrixProgram, Squares

INF = np.inf


def rows_of(matrix):
    matrix = sparse.csr_array(matrix, dtype=float)
    matrix.eliminate_zeros()
    matrix.sort_indices()
    return SparseRows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data)


def matrix_of(rows, count):
    return sparse.csr_array((rows.weights, rows.columns, rows.starts), shape=(len(rows), count))


def program(cost, matrix=None, row_lower=-INF, row_upper=INF, lower=0.0, upper=INF, integer=False, squares=None):
    cost = np.array(cost, dtype=float)
    rows = rows_of(np.zeros((0, len(cost))) if matrix is None else matrix)
    per_row = [np.full(len(rows), bound, dtype=float) for bound in (row_lower, row_upper)]
    per_column = [np.full(len(cost), bound, dtype=float) for bound in (lower, upper)]
    squares = squares and Squares(rows_of(squares[0]), np.array(squares[1], dtype=float))
    return MatrixProgram(cost, rows, *per_row, *per_column, np.full(len(cost), integer, dtype=bool), squares)


def data(seed, count, inputs):
    random = np.random.default_rng(seed)
    x = np.column_stack([np.ones(count), random.uniform(-2, 10, (count, inputs))])
    return x, x @ random.normal(size=inputs + 1) + random.normal(size=count) * (1 + 0.05 * np.abs(x).sum(axis=1))


def collinear_data(seed):
    """A local design of fuzzy functions: 1, a membership, its exponential and square, and lags of any size."""
    random = np.random.default_rng(seed)
    count, size = random.integers(8, 40), 10.0 ** random.uniform(-4, 4)
    grade = random.uniform(0.3, 0.6) + 10.0 ** random.uniform(-1.5, -0.5) * random.random(count)
    lags = random.uniform(4, 6, (count, random.integers(1, 5)))
    y = size * (lags.mean(axis=1) + random.uniform(-0.5, 0.5, count))
    return np.column_stack([np.ones(count), grade, np.exp(grade), grade**2, size * lags]), y


def _free_then_positive(free, positive):
    return np.repeat([-INF, 0.0], [free, positive])


def tanaka(x, y):
    size, open_ended = x.shape[1], np.full(len(y), INF)
    cost = np.append(np.zeros(size), np.abs(x).sum(axis=0))
    matrix = np.block([[x, np.abs(x)], [x, -np.abs(x)]])
    return program(cost, matrix, np.append(y, -open_ended), np.append(open_ended, y), _free_then_positive(size, size))


def _centre_and_ridge(x, y, spreads, weight):
    return sparse.block_diag([x, np.sqrt(weight) * np.eye(spreads)]), np.append(-y, np.zeros(spreads))


def lee_tanaka(x, y, epsilon=1e-5):
    size, open_ended, plus, minus = x.shape[1], np.full(len(y), INF), np.maximum(x, 0), np.maximum(-x, 0)
    return program(
        np.append(np.zeros(size), np.tile(np.abs(x).sum(axis=0), 2)),
        np.block([[x, minus, plus], [x, -plus, -minus]]),
        np.append(y, -open_ended),
        np.append(open_ended, y),
        _free_then_positive(size, 2 * size),
        squares=_centre_and_ridge(x, y, 2 * size, epsilon),
    )


def it2_regression(x, y, spread=None, xi=1e-3):
    size, open_ended, plus, minus = x.shape[1], np.full(len(y), INF), np.maximum(x, 0), np.maximum(-x, 0)
    spread = 0.3 * np.abs(y) if spread is None else spread
    left, right, none = np.hstack([plus, minus]), np.hstack([minus, plus]), np.zeros((len(y), 2 * size))
    return program(
        np.append(np.zeros(3 * size), np.tile(np.abs(x).sum(axis=0), 2)),
        np.block([[x, -left, -left], [x, right, right], [x, -left, none], [x, right, none]]),
        np.concatenate([-open_ended, y + spread, y - spread, -open_ended]),
        np.concatenate([y - spread, open_ended, open_ended, y + spread]),
        _free_then_positive(size, 4 * size),
        squares=_centre_and_ridge(x, y, 4 * size, xi),
    )


def it2_points(seed, y):
    """Nested trapezoids about `y`: the lower layer's four points, then the upper's."""
    steps = np.sort(np.random.default_rng(seed).uniform(-3, 3, (len(y), 8)), axis=1)
    return y[:, None] + steps[:, [1, 3, 4, 6, 0, 2, 5, 7]]


def it2_lad(x, points):
    size, kinks, mirror = x.shape[1], points.size, np.eye(8)[[3, 2, 1, 0, 7, 6, 5, 4]]
    fitted = sparse.kron(np.maximum(x, 0), sparse.eye(8)) + sparse.kron(np.minimum(x, 0), sparse.csr_array(mirror))
    pairs = np.array([(0, 1), (1, 2), (2, 3), (4, 5), (5, 6), (6, 7), (4, 0), (3, 7), (5, 1), (2, 6)])
    order = sparse.kron(sparse.eye(size), np.eye(8)[pairs[:, 1]] - np.eye(8)[pairs[:, 0]])
    return program(
        np.append(np.zeros(8 * size), np.full(2 * kinks, 1 / 8)),
        sparse.block_array([[fitted, -sparse.eye(kinks), sparse.eye(kinks)], [order, None, None]]),
        np.append(points, np.zeros(10 * size)),
        np.append(points, np.full(10 * size, INF)),
        _free_then_positive(8 * size, 2 * kinks),
    )


def random_program(seed, integer=False, squares=False, rows=None, slips=0.3):
    """Small whole numbers, so that ties, degenerate vertices and all three verdicts are common."""
    random = np.random.default_rng(seed)
    count, rows = random.integers(1, 7), rows or random.integers(0, 8)
    matrix = random.integers(-3, 4, (rows, count)) * (random.random((rows, count)) < 0.7)
    centre = matrix @ random.integers(0, 3, count) + random.integers(-4, 5, rows) * (random.random(rows) < slips)
    terms = random.integers(1, 5)
    return program(
        random.integers(-3, 4, count),
        matrix,
        centre - random.choice([0, 1, 3, INF, INF], rows),
        centre + random.choice([0, 1, 3, INF, INF], rows),
        random.choice([0, -2] if integer else [0, 0, -2, -INF], count),
        random.choice([2, 5] if integer else [2, 5, INF, INF], count),
        integer and random.random(count) < 0.7,
        (squares and (random.integers(-2, 3, (terms, count)), random.integers(-3, 4, terms))) or None,
    )


def in_other_units(original, seed, decades):
    """The same program with every row and continuous column in a random unit, and the factor on its objective."""
    random, count = np.random.default_rng(seed), len(original.cost)
    rows, columns, (factor,) = (10.0 ** random.uniform(-decades, decades, n) for n in (len(original.rows), count, 1))
    columns[original.integer] = 1
    squares = original.squares and (
        original.squares.terms.dense(count) * columns * np.sqrt(factor),
        original.squares.constant * np.sqrt(factor),
    )
    bounds = original.row_lower * rows, original.row_upper * rows, original.lower / columns, original.upper / columns
    matrix = original.rows.dense(count) * rows[:, None] * columns
    return program(original.cost * columns * factor, matrix, *bounds, original.integer, squares), factor


def by_scipy(linear):
    """The verdict and objective of a well-scaled LP or MILP, with none of our passes."""
    rows = optimize.LinearConstraint(matrix_of(linear.rows, len(linear.cost)), linear.row_lower, linear.row_upper)
    given = {"constraints": rows, "bounds": (linear.lower, linear.upper), "integrality": linear.integer}
    options = {"presolve": False, "mip_rel_gap": 0}
    found = optimize.milp(linear.cost, **given, options=options)
    assert "Solve error" not in found.message
    if found.status == 0:
        return "optimal", found.fun
    return ("unbounded" if optimize.milp(0 * linear.cost, **given, options=options).status == 0 else "infeasible"), None


def assert_optimal(solved, solution, tolerance=1e-7):
    """The Karush-Kuhn-Tucker conditions, which prove both the point and the duals of a well-scaled convex program."""
    assert solution.status == "optimal"
    x, y, matrix = solution.values, solution.row_duals, matrix_of(solved.rows, len(solved.cost))
    slope = solved.cost
    if solved.squares:
        terms = matrix_of(solved.squares.terms, len(x))
        slope = slope + 2 * terms.T @ (terms @ x + solved.squares.constant)
    least_price = tolerance * max(1, np.abs(slope).max())
    for level, price, lower, upper in (
        (matrix @ x, y, solved.row_lower, solved.row_upper),
        (x, slope - matrix.T @ y, solved.lower, solved.upper),
    ):
        assert (level >= lower - tolerance).all() and (level <= upper + tolerance).all()
        assert ((level - lower)[price > least_price] <= tolerance).all()
        assert ((upper - level)[price < -least_price] <= tolerance).all()
