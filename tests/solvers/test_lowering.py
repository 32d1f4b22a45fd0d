import numpy as np
import pytest

from fuzzydsl.crisp.atoms import absolute, exp, log, maximum, multiply, positive_part, power
from fuzzydsl.solvers.lowering import lower
from fuzzydsl.solvers.solution import Settings
from tests.solvers.building import Builder, dot, number, total
from tests.solvers.catalogue import square


def lowered(objective, bounds=(-np.inf, np.inf)):
    m = Builder()
    m.minimize(objective(m.var("x", *bounds), m.var("y")))
    return lower(m.problem, Settings())


@pytest.mark.parametrize(
    ("objective", "kind", "convex", "choices"),
    [
        (lambda x, y: absolute(x) + maximum([x, y]), "LP", True, 0),
        (lambda x, y: -absolute(x), "LP", True, 1),
        (lambda x, y: absolute(absolute(x) - 1), "LP", True, 1),
        (lambda x, y: maximum([absolute(x), y]), "LP", True, 0),
        (lambda x, y: square(positive_part(x)), "QP", True, 0),
        (lambda x, y: square(absolute(x) - 1), "QP", True, 1),
        (lambda x, y: square(x) + square(y) - square(x + y) * 0.5, "QP", True, 0),
        (lambda x, y: square(x) + square(y) - square(x + y) * 0.51, "NLP", False, 0),
        (lambda x, y: multiply(x, y), "NLP", False, 0),
        (lambda x, y: square(x) * 1e9 - square(y) * 1e-9, "NLP", False, 0),
        (lambda x, y: exp(square(x)) - log(y), "NLP", True, 0),
        (lambda x, y: exp(-square(x)), "NLP", False, 0),
        (lambda x, y: square(exp(x) - 1), "NLP", False, 0),
        (lambda x, y: power(x, number(4)) - power(y, number(0.5)), "NLP", True, 0),
        (lambda x, y: power(x, number(3)), "NLP", False, 0),
        (lambda x, y: power(x, number(-2)), "NLP", False, 0),
    ],
)
def test_class_and_convexity(objective, kind, convex, choices):
    program = lowered(objective)
    assert (program.problem_class, program.convex, len(program.disjunctions)) == (kind, convex, choices)


@pytest.mark.parametrize(
    ("exponent", "bounds", "convex"),
    [(3, (0, 9), True), (3, (-9, 0), False), (-1, (0, 9), True), (-1, (-9, 0), False), (-2, (-9, 0), True)],
)
def test_a_known_sign_decides_a_powers_curvature(exponent, bounds, convex):
    assert lowered(lambda x, y: power(x, number(exponent)), bounds).convex == convex


def test_abs_is_a_difference_of_two_columns():
    program = lowered(lambda x, y: absolute(x - y - 3) * 2)
    (rows,) = program.rows
    assert (rows.body.terms.dense(4).tolist(), rows.body.constant.tolist()) == ([[1, -1, -1, 1]], [-3])
    assert program.priorities[0].value.terms.dense(4).tolist() == [[0, 0, 2, 2]]
    assert program.lower[2:].tolist() == [0, 0] and rows.origin.rule


def test_only_the_entries_that_need_one_get_a_column_or_a_choice():
    m = Builder()
    m.minimize(dot([1, 0, -1], absolute(m.var("x", count=3))))
    program = lower(m.problem, Settings())
    assert ([block.count for block in program.auxiliaries], list(map(len, program.disjunctions))) == ([2], [1])


def test_a_singular_covariance_matrix_is_convex_and_leaves_the_problem_alone():
    random = np.random.default_rng(1)
    covariance = np.cov(random.normal(size=(6, 4)) * 10.0 ** np.arange(-3, 3)[:, None])
    m = Builder()
    x = m.var("x", count=6)
    first, second = np.divmod(np.arange(36), 6)
    m.minimize(total(multiply(x.take(first) * covariance.ravel() + 1, x.take(second))))
    columns, point = m.problem.column_count, random.normal(size=6)
    program = lower(m.problem, Settings())
    assert (program.problem_class, len(program.lower), m.problem.column_count) == ("QP", 6, columns)
    assert program.priorities[0].loss(point) == pytest.approx(point @ covariance @ point + 6 * point.sum())
