"""Tiny problems whose answers can be worked out on paper. Each returns its objective and one variable's optimum."""

import numpy as np

from fuzzydsl.crisp.atoms import absolute, exp, group_maximum, log, maximum, minimum, multiply, positive_part, power
from tests.solvers.building import dot, number, total

CASES = []


def case(problem_class):
    def register(build):
        CASES.append((problem_class, build))
        return build

    return register


def square(value):
    return power(value, number(2))


@case("LP")
def two_products(m):
    x = m.var("x", 0, count=2)
    m.row("plants", dot([[1, 0], [0, 2], [3, 2]], x), "<=", np.array([4, 12, 18]))
    m.maximize(dot([3, 5], x) + 1)
    return [37], x, [2, 6]


@case("LP")
def redundant_equalities(m):
    x = m.var("x", count=2)
    m.row("same", dot([[1, 1], [2, 2], [1, -1], [3, 1]], x), "==", np.array([3, 6, 1, 7]))
    m.minimize(total(x))
    return [3], x, [2, 1]


@case("LP")
def empty_row_and_unused_variable(m):
    x, unused = m.var("x", 1), m.var("unused", 2, 2)
    m.row("nothing", number(0), "<=", 4)
    m.minimize(x)
    return [1], unused, [2]


@case("LP")
def median(m):
    x = m.var("x")
    m.minimize(total(absolute(x - np.array([1.0, 2, 7, 9, 30]))))
    return [36], x, [7]


@case("LP")
def midrange(m):
    x = m.var("x")
    m.minimize(group_maximum(absolute(x - np.array([1.0, 2, 9])), np.array([0, 3])))
    return [4], x, [5]


@case("LP")
def max_min(m):
    x = m.var("x")
    m.maximize(minimum([x * 2, 6 - x]))
    return [4], x, [2]


@case("LP")
def variable_declared_after_an_unused_atom(m):
    x = m.var("x", -1, 1)
    exp(x)
    y = m.var("y")
    m.minimize(absolute(y - 3) + positive_part(x) - x * 0.5)
    return [0], y, [3]


@case("LP")
def priority_levels(m):
    x = m.var("x", 0, 3, count=3)
    m.row("budget", total(x), "<=", 7)
    m.maximize(total(x), dot([0, 0, 1], x), dot([0, 1, 0], x))
    return [7, 3, 3], x, [1, 3, 3]


@case("LP")
def farthest_point(m):
    x = m.var("x")
    m.row("low", x, ">=", -5)
    m.row("high", x, "<=", 3)
    m.maximize(absolute(x))
    return [5], x, [-5]


@case("LP")
def max_in_an_equality(m):
    x = m.var("x")
    m.row("peak", maximum([x, x * -2, x * 0.5 + 1]), "==", 4)
    m.minimize(absolute(x - 0.5))
    return [2.5], x, [-2]


@case("LP")
def outside_an_interval(m):
    x = m.var("x")
    m.either("outside", x - 4, 1 - x)
    m.minimize(absolute(x - 3))
    return [1], x, [4]


@case("LP")
def tie_decided_by_the_second_key(m):
    x, y = m.var("x"), m.var("y")
    m.lexicographic("ranked", 2 - x, 5 - y, number(0))
    m.maximize(x, y)
    return [2, 5], y, [5]


@case("MILP")
def knapsack(m):
    x = m.var("x", 0, 1, count=4, integer=True)
    m.row("weight", dot([5, 7, 4, 3], x), "<=", 14)
    m.maximize(dot([8, 11, 6, 4], x))
    return [21], x, [0, 1, 1, 1]


@case("MILP")
def abs_of_an_integer_with_a_fractional_bound(m):
    x = m.var("x", 0.45, 3, integer=True)
    m.minimize((3 - x) * 100 + absolute(x) * 0.01)
    return [0.03], x, [3]


@case("QP")
def projection(m):
    x = m.var("x", count=2)
    m.row("line", total(x), "<=", 1)
    m.minimize(total(square(x - np.array([1.0, 2]))))
    return [2], x, [0, 1]


@case("QP")
def least_variance(m):
    x = m.var("x", count=2)
    m.row("all", total(x), "==", 1)
    products = multiply(x.take(np.array([0, 0, 1, 1])), x.take(np.array([0, 1, 0, 1])))
    m.minimize(dot([4, 1, 1, 2], products))
    return [1.75], x, [0.25, 0.75]


@case("QP")
def concave_revenue(m):
    price = m.var("price")
    m.maximize(multiply(price - 2, 10 - price))
    return [16], price, [6]


@case("QP")
def squares_in_the_first_and_last_level(m):
    x = m.var("x", count=2)
    m.minimize(square(total(x) - 4) + total(x) * 2, total(square(x)))
    return [7, 4.5], x, [1.5, 1.5]


@case("QP")
def squares_with_a_choice(m):
    x = m.var("x")
    m.row("away", absolute(x), ">=", 2)
    m.minimize(square(x + 0.5))
    return [2.25], x, [-2]


@case("NLP")
def exponential(m):
    x = m.var("x")
    m.minimize(exp(x) - x * 2)
    return [2 - 2 * np.log(2)], x, [np.log(2)]


@case("NLP")
def logarithms_undefined_at_zero(m):
    x = m.var("x")
    m.maximize(log(x - 5) + log(9 - x))
    return [2 * np.log(2)], x, [7]


@case("NLP")
def disc(m):
    x = m.var("x", count=2)
    m.row("disc", total(square(x)), "<=", 25)
    m.maximize(dot([3, 4], x))
    return [25], x, [3, 4]


@case("NLP")
def ellipse_written_with_products(m):
    x, y = m.var("x"), m.var("y")
    m.row("ellipse", square(x) + multiply(x, y) + square(y), "<=", 3)
    m.maximize(x + y)
    return [2], x, [1]


@case("NLP")
def order_quantity(m):
    x = m.var("x", 0)
    m.minimize(power(x, number(-1)) * 900 + x)
    return [60], x, [30]


@case("NLP")
def root_and_abs(m):
    x = m.var("x")
    m.maximize(power(x, number(0.5)) - absolute(x - 1) * 0.25)
    return [1.25], x, [4]
