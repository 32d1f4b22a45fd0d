"""Small programs whose numbers span many decades, and their exact answers by a method unlike any solver's."""

from fractions import Fraction
from itertools import product

import numpy as np

from tests.solvers.programs import INF, program


def wide_program(seed, decades, continuous=3, integers=3, height=4):
    """Every number is one digit times a power of ten, as people write them."""
    random, count = np.random.default_rng(seed), continuous + integers
    least = -int(random.integers(1, decades // 2 + 1))

    def numbers(shape, positive):
        digits = random.integers(1, 10, shape) * np.where(random.random(shape) < positive, 1, -1)
        powers = random.integers(least, least + decades, shape)
        return np.vectorize(lambda digit, power: float(f"{digit}e{power}"))(digits, powers)

    matrix = numbers((height, count), 0.7) * (random.random((height, count)) < 0.75)
    limits, integer = numbers(height, 0.85), np.arange(count) >= continuous
    row_lower = np.where(random.random(height) < 0.1, limits, -INF)
    upper = np.where(integer, random.choice([1, 1, 1, 2], count), INF)
    return program(numbers(count, 0.3), matrix, row_lower, limits, upper=upper, integer=integer)


def whole_program(seed, size):
    """Rows of large whole numbers that nearly repeat, so that many points miss them by a few units."""
    random = np.random.default_rng(seed)
    matrix = random.integers(1, 9, (2, 4)) * size + random.integers(0, 10, (2, 4))
    limits = matrix @ random.integers(0, 4, 4) - [0, random.integers(0, 3)]
    return program(-random.integers(1, 100, 4), matrix, [limits[0], -INF], limits, upper=3, integer=True)


def exact(number):
    return Fraction(repr(float(number)))


def by_enumeration(milp):
    """The verdict and the optimum: every value of the integers, and Fourier-Motzkin elimination of the rest."""
    count = len(milp.cost)
    matrix = np.vstack([milp.rows.dense(count), np.eye(count)[~milp.integer]])
    lower, upper = (
        np.append(milp.row_lower, milp.lower[~milp.integer]),
        np.append(milp.row_upper, milp.upper[~milp.integer]),
    )
    # Each row is `weights . (x, objective, 1) <= 0`.
    rows = [[*row, 0, -limit] for row, limit in zip(np.vstack([matrix, -matrix]), [*upper, *-lower], strict=True)]
    rows = [[*map(exact, row)] for row in [*rows, [*milp.cost, -1, 0]] if row[-1] > -INF]
    for column in np.flatnonzero(~milp.integer):
        rows = _eliminated(rows, column)
    integers, optima = np.flatnonzero(milp.integer), []
    for point in product(*(range(int(milp.lower[j]), int(milp.upper[j]) + 1) for j in integers)):
        left = [(row[-2], row[-1] + sum(row[j] * x for j, x in zip(integers, point, strict=True))) for row in rows]
        if all(weight or constant <= 0 for weight, constant in left):
            optima.append(max((constant / -weight for weight, constant in left if weight), default=-INF))
    if not optima or min(optima) == -INF:
        return ("unbounded" if optima else "infeasible"), None
    return "optimal", float(min(optima))


def _eliminated(rows, column):
    rising, falling = ([row for row in rows if sign * row[column] > 0] for sign in (1, -1))
    pairs = product(rising, falling)
    sums = {tuple(a / up[column] - b / down[column] for a, b in zip(up, down, strict=True)) for up, down in pairs}
    return [row for row in rows if not row[column]] + list(sums)
