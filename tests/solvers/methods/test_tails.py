"""Costs, right sides and columns that fade to nothing, as discount factors and the grades of a gaussian do."""

import math

import numpy as np
import pytest
from scipy import optimize

import fuzzydsl
from tests.solvers.methods.solving import optimum


def test_whole_orders_at_a_steep_discount():
    stock, cost = 0.0, 0.0
    for t in range(1, 41):  # an order that is put off costs a tenth, so each is as small as it can be
        order = math.ceil(2.5 + t / 3 - 0.1 * stock - 1e-9)
        stock, cost = 0.1 * stock + order, cost + 0.1**t * (3 + (t - 4) ** 2 / t) * order
    text = "set T = 1..40; var x[T]: integer >= 0; minimize o: sum(0.1^t * (3 + (t - 4)^2 / t) * x[t] for t in T); "
    text += "constraint need[t in T]: sum(0.1^(t - s) * x[s] for s in 1..t) >= 2.5 + t / 3"
    assert optimum(text) == pytest.approx(cost)


@pytest.mark.parametrize("count", [8, 15, 40])
def test_an_assignment_by_grades(count):
    places = np.arange(1, count + 1)
    grades = np.exp(-(((places[:, None] - 1.7 * places) / 0.3) ** 2) / 2)
    text = f"set I = 1..{count}; var x[I, I] >= 0; "
    text += "maximize o: sum(exp(-((i - 1.7 * j) / 0.3)^2 / 2) * x[i, j] for i in I, j in I); "
    text += "constraint a[i in I]: sum(x[i]) <= 1; constraint b[j in I]: sum(x[i, j] for i in I) <= 1"
    assert optimum(text) == pytest.approx(grades[optimize.linear_sum_assignment(-grades)].sum())


def test_a_column_that_all_but_underflows():
    places = np.linspace(0, 1, 12)
    x, y = np.column_stack([places**0, places, np.eye(12)[-1] * 5e-324]), 1 + places + np.sin(9 * places) / 9
    text = "set I, J\nparam x[I, J], y[I]\nvar b[J] >= 0 <= 9\nminimize o: sum((y[i] - sum(x[i] * b))^2 for i in I)"
    assert fuzzydsl.parse(text).solve(x=x, y=y).objective[0] == pytest.approx(optimize.nnls(x[:, :2], y)[1] ** 2)
