"""The rows of a chance constraint against the definitions: Pos(a <= b) = sup over u <= v of min(a(u), b(v))."""

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.language import calculate, close, solve
from tests.properties.plain import crisp, times, written

GRID = np.linspace(-20, 20, 40_001)
ERROR = 5e-3
sloping = st.lists(st.integers(-6, 6), min_size=4, max_size=4, unique=True).map(sorted)
measures = st.sampled_from(["possibility", "necessity", "credibility"])
symbols = st.sampled_from(["<=", ">="])


def sup_min(a, b):
    first, second = (np.interp(GRID, number, [0, 1, 1, 0]) for number in (a, b))
    return np.minimum(np.maximum.accumulate(first), second).max()


def degree(measure, a, symbol, b):
    a, b = (a, b) if symbol == "<=" else (b, a)
    possible, necessary = sup_min(a, b), 1 - sup_min(b, a)
    return {"possibility": possible, "necessity": necessary, "credibility": (possible + necessary) / 2}[measure]


@given(measures, sloping, symbols, sloping)
def test_the_degree_of_a_comparison_of_data(measure, a, symbol, b):
    found = calculate(f"{measure}({written(a)} {symbol} {written(b)})")
    assert found == close(degree(measure, a, symbol, b), ERROR)


@settings(max_examples=150)
@given(measures, sloping, symbols, sloping, st.sampled_from([-2, -1, 0.5, 1, 3]), st.integers(1, 10))
def test_a_constraint_admits_a_point_exactly_if_it_reaches_the_level(measure, a, symbol, b, point, tenths):
    reached, level = degree(measure, times(a, crisp(point)), symbol, b), tenths / 10
    assume(abs(reached - level) > ERROR)
    result = solve(
        f"var x\nconstraint fixed: x == {point}\n"
        f"constraint c: {measure}({written(a)} * x {symbol} {written(b)}) >= {level}"
    )
    assert result.status == ("solved" if reached > level else "infeasible")
