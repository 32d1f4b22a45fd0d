"""`dual(c)` in a model."""

import pytest

from fuzzydsl import ModelError
from tests.solvers.analysis.test_shadow_prices import WYNDOR, solve


def test_dual_is_shown_and_used():
    result = solve(WYNDOR + "let worth = sum(dual(time[p]) * most[p] for p in Plant)\nshow most, dual(time), worth")
    assert result["dual(time)"].to_dict() == {1: 0, 2: 1.5, 3: 1} and result["worth"] == 36
    assert "Plant   most   dual(time)" in repr(result) and "shadow prices" not in repr(result)


def test_the_price_of_a_fuzzy_constraint_is_that_of_its_whole_right_side():
    text = """
        param shift[1..3] = 0
        param most[1..3] = [1, inf, 9]
        var a: symmetric triangular
        minimize z: width(a) + center(a) / 2
        constraint cover[i in 1..3 if i != 2]: a contains tri(1, 2, 4) * i + shift[i] at 0.5
        constraint cap[i in 1..3]: center(a) / 100 <= most[i]
        let price = dual(cover)
        let idle = dual(cap[2])
    """
    base = solve(text)
    for i in (1, 3):
        assert solve(text, shift={i: 0.01}).objective[0] - base.objective[0] == pytest.approx(0.01 * base["price"][i])
    assert base["price"].all() and base["idle"] == 0


def test_the_prices_of_an_inner_solve_are_data_for_the_outer():
    text = f"model firm {{{WYNDOR}let price = dual(time)\n}}\nsolve r = firm()\n"
    assert solve(text + "var y: real <= 2\nmaximize z: r.price[2] * y").objective == [3]


@pytest.mark.parametrize(
    "text, message",
    [
        (WYNDOR + "constraint more: x[1] <= dual(time[2])", "only after the solve"),
        (WYNDOR + "let p = dual(x)", "takes a constraint"),
        (WYNDOR + "constraint both: 1 <= x[1] <= 3\nshow dual(both)", "several comparisons"),
        (WYNDOR.replace("real", "integer") + "show dual(time)", "integer variables"),
        (WYNDOR + "param p = dual(time[1])", "cannot depend on the variable"),
        (WYNDOR + "show low(x)", "let"),
    ],
)
def test_what_has_no_price(text, message):
    with pytest.raises(ModelError) as failure:
        solve(text)
    assert message in str(failure.value)
