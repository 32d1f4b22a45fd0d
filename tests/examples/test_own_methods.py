from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

import fuzzydsl

EXAMPLES = Path(__file__).parents[2] / "examples"


def solved(name, **data):
    return fuzzydsl.load(EXAMPLES / "own_methods" / f"{name}.fuzzy").solve(**data)


@pytest.mark.parametrize("tau", [0.25, 0.75])
def test_quantile_regression(tau):
    houses = pd.read_csv(EXAMPLES / "houses" / "houses.csv")
    design = np.kron(np.eye(3), np.column_stack([np.ones(len(houses)), houses.area, houses.age]))
    points = np.concatenate([houses.price - houses.below, houses.price, houses.price + houses.above])
    count = len(points)
    ascending = np.hstack([np.kron([[1, -1, 0], [0, 1, -1]], np.eye(3)), np.zeros((6, 2 * count))])
    cost = np.repeat([0, tau, 1 - tau], [9, count, count])
    balance = np.hstack([design, np.eye(count), -np.eye(count)])
    bounds = [(None, None)] * 9 + [(0, None)] * 2 * count
    best = linprog(cost, ascending, np.zeros(6), balance, points, bounds).fun
    assert solved("quantile_regression", tau=tau).objective == pytest.approx([best])


def test_goal_programming():
    # Full profit and the capacity both bind: 30 s + 50 d = 2900 and 2.25 s + 5 d = 250.
    standard, deluxe = np.linalg.solve([[30, 50], [2.25, 5]], [2900, 250])
    second = (standard + 3 * deluxe - 100) / 40 + deluxe / 40
    assert solved("goal_programming").objective == pytest.approx([1, second])


def test_it2_vikor():
    # The words have one shape, so their distance is that of their centres.
    centres = np.array([[6.5, 4, 6.5], [4, 8.5, 2], [8.5, 2, 4], [2, 6.5, 8.5]])
    regret = [0.5, 0.3, 0.2] * (centres.max(0) - centres) / np.ptp(centres, axis=0)
    expected = sum((score - score.min()) / np.ptp(score) for score in (regret.sum(1), regret.max(1))) / 2
    assert solved("it2_vikor")["Q"].tolist() == pytest.approx(expected)
