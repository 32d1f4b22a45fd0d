"""Data that are equal as decimals, though their floats differ in the last digits."""

import pytest

from tests.language import calculate, solve


@pytest.mark.parametrize(
    "fact",
    [
        "sum([0.1, 0.2, -0.3]) == 0",
        "std([0.1, 0.1, 0.1]) == 0",
        "left(tri(100.1, 100.2, 100.3)) == right(tri(100.1, 100.2, 100.3))",
        "all(membership(tri(k / 10, k / 10 + 0.2, k / 10 + 0.4), k / 10 + 0.1) == 0.5 for k in 1..1000)",
        "necessity(tri(1, 2, 3) <= 2.01) == 0.01",
        "quantile([0 if i > 29 else -5 for i in 1..101], 0.29) == 0",
        "round(289571.915, 2) == 289571.92",
        "ceil(1.1 * 25000000) == 27500000",
        "floor(0.29 * 100000000) == 29000000",
        "max(rank([1.1 * 25000000, 27500000])) == 1.5",
        "argmin([1.1 * 25000000, 27500000]) == 1",
    ],
)
def test_they_tie(fact):
    assert calculate(fact) is True


@pytest.mark.parametrize(
    "fact",
    [
        "sum([0.1, 0.2, -0.299999999999]) > 0",
        "ceil(27500000.00001) == 27500001",
        "floor(1e15 + 0.5) == 1e15",
        "max(rank([27500000.00001, 27500000])) == 2",
    ],
)
def test_a_true_difference_stays(fact):
    assert calculate(fact) is True


def test_flows_that_balance_leave_a_row_empty():
    assert solve("var x: real >= 0 <= 10\nmaximize z: x\nconstraint c: sum([0.1, 0.2, -0.3]) * x <= 0").objective == [
        10
    ]
