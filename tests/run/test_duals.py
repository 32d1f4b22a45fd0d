"""`dual(c)` in a model."""

import math

import pytest

from fuzzydsl import ModelError
from tests.solvers.analysis.test_shadow_prices import WYNDOR, solve

CAP = "var x: real >= 0 <= 50\nmaximize z: x\n"
KIND = "kind pair(u, v)\ndef <=(a: pair, b: pair) = a.u + a.v <= b.u + b.v\n"
SHIFTED = """
import rankings
param d = 0
var x, y: real >= 0 <= 50
maximize z: 3 * x + y
constraint other: x + 2 * y <= 30
def f(a) = low(a) + 2 * center(a) + high(a)
def reversed(a) = 7 - 3 * center(a)
def cubed(a) = center(a)^3
def first(a) = lexicographic(2 * center(a))
def both(a) = lexicographic(2 * low(a), 5 * high(a))
def fits(a, b) = f(a) <= b
def limited(a) = 2 * a where a <= 3
let use = tri(1, 2, 4) * x + y
"""
LINEAR = [
    "use <= tri(3, 4, 5) + d by f",
    "tri(3, 4, 5) >= use + d by f",
    "use <= tri(3, 4, 5) + 3 * y + d by f",
    "use >= tri(3, 4, 5) + d by reversed",
    "use <= tri(3, 4, 7) + d by width",
    "use <= tri(3, 4, 7) + d by expected",
    "use <= tri(3, 4, 7) + d by first",
    "x <= tri(3, 4, 9) + d by centroid",
    "tri(1, 2, 4) * x <= gaussian(4, 1) + d by expected",
    "fits(use, 16 + d)",
    "at_most(use, tri(3, 4, 7) + d, 0.8)",
    "at_least(tri(3, 4, 7), use + d, 0.8)",
    "possibility(use <= tri(3, 4, 7) + d) >= 0.6",
    "0.6 <= necessity(use <= tri(3, 4, 7) + d)",
    "credibility(tri(3, 4, 7) >= use + d) >= 0.8",
    "x + y <= 2 * y + 1 + d",
]
OTHERS = [
    "membership(tri(1, 4, 8), x) >= 0.5 + d",
    "membership(tri(1, 4, 8), 9 - x) >= 0.5 + d",
    "0.5 - d <= membership(tri(1, 4, 8), x)",
    "membership(gaussian(4, 2), x) >= 0.3 + d",
    "use <= tri(3, 4, 5) + d by cubed",
    "tri(1, 2, 4) * x + y == tri(5, 7, 11) + d by both",
    "use == tri(5, 7, 11) + d",
    "use within interval(1, 20) + d at 0.5",
    "interval(-9, 20) contains use + d",
    "use meets tri(3, 4, 7) + d at 0.5",
    "all(membership(tri(0, 1, 9 - k), x) >= 0.5 + d for k in 1..3)",
    "limited(x) + y <= 10 + d",
]


def shifted_optimum(relation, shift):
    return solve(f"{SHIFTED}constraint c: {relation}", d=shift).objective[0]


@pytest.mark.parametrize("relation", LINEAR + OTHERS)
def test_a_price_is_the_slope_in_the_right_side_as_written(relation):
    slope = (shifted_optimum(relation, 1e-3) - shifted_optimum(relation, -1e-3)) / 2e-3
    result = solve(f"{SHIFTED}constraint c: {relation}\nshow dual(c)", duals=True)
    assert result["dual(c)"] == pytest.approx(slope, rel=1e-4, abs=1e-6)
    rows = result.duals.query("constraint == 'c' and not part.str.contains('where')")
    assert rows["price"].sum() == pytest.approx(slope, rel=1e-4, abs=1e-6)


@pytest.mark.parametrize("relation", LINEAR)
def test_a_range_is_in_the_units_of_the_right_side(relation):
    result = solve(f"{SHIFTED}constraint c: {relation}", duals=True)
    row = result.duals.iloc[-1]

    def is_on_the_line(shift):
        found = solve(f"{SHIFTED}constraint c: {relation}", d=shift).objective
        return found == pytest.approx([result.objective[0] + row.price * shift], abs=1e-6)

    for end, outwards in ((row.least, -0.01), (row.greatest, 0.01)):
        assert is_on_the_line(min(max(end - row.limit, -1000), 1000))
        assert math.isinf(end) or not is_on_the_line(end - row.limit + outwards)


def test_each_entry_has_its_own_rate():
    text = (
        SHIFTED.replace("maximize z: 3 * x + y", "var w[1..3]: real\nmaximize z: sum(w)")
        + """
        constraint c[i in 1..3]: (fits(2 * w[i], 4) if i == 2 else membership(tri(0, 1, 1 + i), w[i]) >= 0.5)
        show dual(c)
    """
    )
    assert solve(text)["dual(c)"].tolist() == pytest.approx([-1, 0.125, -3])


def test_a_grade_is_priced_at_its_level_and_has_no_range():
    result = solve(CAP + "constraint c: membership(tri(1, 4, 8), x) >= 0.5", duals=True)
    assert result.duals[["price", "limit"]].to_numpy().tolist() == [[0, 0.5], [-4, 0.5]]
    assert result.duals["least"].isna().all() and "no range is given for `c`" in repr(result)


def test_the_prices_of_a_compromise_hold_the_payoff_table_and_say_so():
    text = """
        param cap = 27
        var x, y: real >= 0
        maximize balance: -x + 2 * y
        maximize profit: 2 * x + y
        constraint a: -x + 3 * y <= 21
        constraint b: x + 3 * y <= cap
        constraint c: 4 * x + 3 * y <= 45
        constraint d: 3 * x + y <= 30
        show dual(b)
    """
    result = solve(text + "compromise s: min(grades())")
    held = text + "compromise s: min((balance + 3) / 17, (profit - 7) / 14)"
    assert (solve(held).objective[0] - solve(held, cap=15).objective[0]) / 12 == pytest.approx(result["dual(b)"])
    assert "hold the payoff table fixed" in repr(result) and "payoff table fixed" not in repr(solve(held))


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
        (WYNDOR + "minimize effort: x[1]\nshow dual(time)", "has a Pareto front"),
        (
            CAP + "def f(a) = max(center(a), 2 * center(a) - 4)\nconstraint c: x <= tri(3, 4, 5) by f\nshow dual(c)",
            "no one slope",
        ),
        (CAP + "constraint c: membership(gaussian(4, 1), x) >= 1\nshow dual(c)", "no one slope"),
        (CAP + KIND + "constraint c: pair(x, 0) >= pair(1, 2)\nshow dual(c)", "no plain or fuzzy number"),
        (WYNDOR + "show low(x)", "let"),
    ],
)
def test_what_has_no_price(text, message):
    with pytest.raises(ModelError) as failure:
        solve(text)
    assert message in str(failure.value)
