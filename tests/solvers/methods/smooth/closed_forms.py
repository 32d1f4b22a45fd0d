"""Seeded models as text, each with its optimum by a formula or by enumeration."""

import itertools

import numpy as np
from scipy import optimize


def spread(random, decades, count=None):
    """Numbers of two digits, spread evenly over the decades around 1."""
    numbers = [float(f"{number:.1e}") for number in 10 ** random.uniform(-decades / 2, decades / 2, count or 1)]
    return np.array(numbers) if count else numbers[0]


def terms(pattern, *columns, joined=" + "):
    return joined.join(pattern.format(*row, i=i) for i, row in enumerate(zip(*columns, strict=True), 1))


def powers(random, decades):
    """By Hoelder's inequality."""
    n, p = random.integers(2, 7), random.choice([1.5, 3, 4])
    a, b, c = spread(random, decades, n), spread(random, decades, n), spread(random, decades)
    text = f"var x[1..{n}] >= 0\nminimize o: {terms(f'{{}} * x[{{i}}]^{p}', a)}\n"
    text += f"constraint c: {terms('{} * x[{i}]', b)} >= {c}"
    return text, c**p / ((b**p / a) ** (1 / (p - 1))).sum() ** (p - 1)


def logarithms(random, decades):
    """Each share of the budget is in proportion to its weight."""
    n = random.integers(2, 7)
    a, b, c = spread(random, decades, n), spread(random, decades, n), spread(random, decades)
    text = f"var x[1..{n}] >= 0\nmaximize o: {terms('{} * log(x[{i}])', a)}\n"
    return text + f"constraint c: {terms('{} * x[{i}]', b)} <= {c}", a @ np.log(a * c / (b * a.sum()))


def roots(random, decades):
    """By the Cauchy-Schwarz inequality."""
    n = random.integers(1, 7)
    a, b, c = spread(random, decades, n), spread(random, decades, n), spread(random, decades)
    text = f"var x[1..{n}] >= 0\nminimize o: {terms('{} * x[{i}]', a)}\n"
    return text + f"constraint c: {terms('{} * sqrt(x[{i}])', b)} >= {c}", c**2 / (b**2 / a).sum()


def reciprocals(random, decades):
    n = random.integers(1, 7)
    a, b, c = spread(random, decades, n), spread(random, decades, n), spread(random, decades)
    text = f"var x[1..{n}] >= 0\nminimize o: {terms('{} / x[{i}]', a)}\n"
    return text + f"constraint c: {terms('{} * x[{i}]', b)} <= {c}", np.sqrt(a * b).sum() ** 2 / c


def exponentials(random, decades):
    """Each term takes a share of the limit in proportion to its cost over its rate."""
    n = random.integers(1, 7)
    a, rate, c = spread(random, decades, n), spread(random, decades / 2, n), spread(random, decades)
    text = f"var x[1..{n}]\nminimize o: {terms('{} * x[{i}]', a)}\n"
    shares = a / rate
    text += f"constraint c: {terms('exp(-{} * x[{i}])', rate)} <= {c}"
    return text, -shares @ np.log(c * shares / shares.sum())


def ellipsoid(random, decades):
    n = random.integers(2, 7)
    a, b, c = spread(random, decades, n), spread(random, decades, n), spread(random, decades)
    text = f"var x[1..{n}]\nmaximize o: {terms('{} * x[{i}]', a)}\n"
    return text + f"constraint c: {terms('{} * x[{i}]^2', b)} <= {c}", np.sqrt(c * (a**2 / b).sum())


CONVEX = [powers, logarithms, roots, reciprocals, exponentials, ellipsoid]


def ratio(random, decades):
    """A linear fractional program on a simplex is best at a vertex."""
    n = random.integers(2, 11)
    a, b, w = (spread(random, decades, n) for _ in range(3))
    a0, b0, c = (spread(random, decades) for _ in range(3))
    text = f"var x[1..{n}] >= 0\nmaximize o: ({terms('{} * x[{i}]', a)} + {a0}) / ({terms('{} * x[{i}]', b)} + {b0})\n"
    best = max(a0 / b0, ((a * c / w + a0) / (b * c / w + b0)).max())
    return text + f"constraint c: {terms('{} * x[{i}]', w)} <= {c}", best


def box_form(random, decades):
    """A form without squares is best at a corner of a box."""
    n = random.integers(3, 9)
    reach = spread(random, decades / 2, n)
    form = np.triu(random.integers(-9, 10, (n, n)), 1) / np.outer(reach, reach)
    products = " + ".join(f"({form[i, j]}) * x[{i + 1}] * x[{j + 1}]" for i, j in zip(*form.nonzero(), strict=True))
    text = f"param r[1..{n}] = {reach.tolist()}\nvar x[i in 1..{n}] >= -r[i] <= 2 * r[i]\nminimize o: {products}"
    corners = np.array(list(itertools.product((-1, 2), repeat=n))) * reach
    return text, ((corners @ form) * corners).sum(axis=1).min()


def concave_costs(random, decades):
    """With economies of scale, one source supplies everything."""
    n = random.integers(2, 9)
    a, b, c = spread(random, decades, n), spread(random, decades, n), spread(random, decades)
    text = f"var x[1..{n}] >= 0\nminimize o: {terms('{} * x[{i}]^0.6', a)}\n"
    return text + f"constraint c: {terms('{} * x[{i}]', b)} >= {c}", (a * (c / b) ** 0.6).min()


def volume(random, decades):
    """By the inequality of the means."""
    b, c = spread(random, decades, 3), spread(random, decades)
    text = f"var x[1..3] >= 0\nmaximize o: x[1] * x[2] * x[3]\nconstraint c: {terms('{} * x[{i}]', b)} <= {c}"
    return text, (c / 3) ** 3 / b.prod()


NOT_CONVEX = [ratio, box_form, concave_costs, volume]


def fixed_charges(random, decades):
    """Squares with switches, by enumerating the switches."""
    n = random.integers(2, 7)
    a, charge, demand = spread(random, decades, n), spread(random, decades, n), spread(random, decades / 2)
    text = f"var x[1..{n}] >= 0\nvar y[1..{n}]: binary\nminimize o: {terms('{} * x[{i}]^2 + {} * y[{i}]', a, charge)}\n"
    text += (
        f"constraint c: sum(x) >= {demand}\nconstraint on[i in 1..{n}]: x[i] <= {demand * 10 ** (decades / 2)} * y[i]"
    )
    choices = np.array(list(itertools.product((0, 1), repeat=n)))[1:]
    return text, (choices @ charge + demand**2 / (choices @ (1 / a))).min()


def whole_batches(random, decades):
    """Whole numbers in quotients, by enumeration."""
    a, b = spread(random, decades, 4), random.integers(1, 9, 4)
    limit = int(b.sum() * 3)
    text = f"var n[1..4]: integer >= 1 <= 6\nminimize o: {terms('{} / n[{i}]', a)}\n"
    points = np.array(list(itertools.product(range(1, 7), repeat=4)))
    return text + f"constraint c: {terms('{} * n[{i}]', b)} <= {limit}", (1 / points[points @ b <= limit] @ a).min()


def switched_ratio(random, decades):
    """A ratio of sums of binaries, by enumeration."""
    a, b = spread(random, decades, 8), spread(random, decades, 8)
    text = f"var y[1..8]: binary\nmaximize o: ({terms('{} * y[{i}]', a)}) / ({terms('{} * y[{i}]', b)} + 1)\n"
    points = np.array([each for each in itertools.product((0, 1), repeat=8) if sum(each) >= 3])
    return text + "constraint c: sum(y) >= 3", (points @ a / (points @ b + 1)).max()


MIXED = [fixed_charges, whole_batches, switched_ratio]


def portfolio(random, assets, most):
    """The least variance with at most `most` assets, by solving each choice of assets for its free weights."""
    factors = random.normal(size=(assets, 3)) * 0.02
    covariance = factors @ factors.T + np.diag(random.uniform(0.01, 0.04, assets) ** 2)
    text = f"""
    set Asset = 1..{assets}
    param covariance[Asset, Asset] = {covariance.tolist()}
    var w[Asset] >= 0
    var held[Asset]: binary
    minimize risk: sum(covariance[i, j] * w[i] * w[j] for i in Asset, j in Asset)
    constraint whole: sum(w) == 1
    constraint link[i in Asset]: w[i] <= held[i]
    constraint few: sum(held) <= {most}
    """
    choices = (each for size in range(1, most + 1) for each in itertools.combinations(range(assets), size))
    weights = (np.linalg.solve(covariance[np.ix_(each, each)], np.ones(len(each))) for each in choices)
    return text, min(1 / w.sum() for w in weights if (w >= 0).all())


def priorities(random, count):
    """Weights that satisfy triangular judgements of their ratios to the highest degree, by bisection over LPs."""
    truth, pairs = random.uniform(1, 6, count), list(itertools.combinations(range(count), 2))
    middle = [round(truth[i] / truth[j] * np.exp(random.normal() * 0.3), 2) for i, j in pairs]
    rows = [
        f"constraint c{i}{j}: {m} * (0.5 + 0.5 * degree) * w[{j + 1}] <= w[{i + 1}] <= {m} * (2 - degree) * w[{j + 1}]"
        for (i, j), m in zip(pairs, middle, strict=True)
    ]
    misses = " + ".join(f"(w[{i + 1}] - {m} * w[{j + 1}])^2" for (i, j), m in zip(pairs, middle, strict=True))
    text = f"var w[1..{count}] >= 0\nvar degree <= 1\nmaximize o: lexicographic(degree, -({misses}))\n"

    def room(degree):
        unit = np.eye(count)
        sides = [
            side
            for (i, j), m in zip(pairs, middle, strict=True)
            for side in (m * (0.5 + 0.5 * degree) * unit[j] - unit[i], unit[i] - m * (2 - degree) * unit[j])
        ]
        slack = np.column_stack([sides, np.ones(len(sides))])
        whole, bounds = [[1] * count + [0]], [(0, None)] * count + [(None, None)]
        return optimize.linprog([0] * count + [-1], slack, np.zeros(len(sides)), whole, [1], bounds).fun

    return text + "constraint whole: sum(w) == 1\n" + "\n".join(rows), optimize.brentq(room, -3, 1, xtol=1e-10)
