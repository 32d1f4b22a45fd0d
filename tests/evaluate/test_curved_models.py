"""Models with variables on curved sides, and grades of variables. Each optimum is worked out by hand."""

import math

import pytest

from fuzzydsl import ModelError
from tests.language import solve

SQUARE = "tri(1, 5, 9)^2"
PENTAGON = "from_cuts({0: interval(1, 9), 0.5: interval(4, 6), 1: 5})"
X, H = "var x: real >= 0;", "var h; maximize o: h;"

LINEAR = {
    f"{X} minimize o: x; constraint c: necessity(tri(1, 5, 9) * tri(1, 5, 9) * x >= 900) >= 0.5": 100,
    "var x; maximize o: x; constraint c: possibility(x <= 100 / tri(1, 10, 11)) >= 0.5": 100 / 5.5,
    f"var x; minimize o: x; constraint c: necessity({SQUARE} * x >= -98) >= 0.5": -2,
    f"{X} minimize o: x; constraint c: credibility({SQUARE} * x >= 900) >= 0.75": 100,
    f"{X} minimize o: x; constraint c: necessity(gaussian(5, 1) * x >= 8) >= 1 - exp(-0.5)": 2,
    f"var x; maximize o: x; constraint c: x within {SQUARE} at 0.5": 49,
    f"var x; maximize o: x; constraint c: lr(x, 1, 2, power = 2) meets {SQUARE} at 0.75": 36.5,
    "var s; minimize o: s; constraint c: gaussian(0, s) contains 3 at exp(-0.5)": 3,
    f"var x: real >= -2 <= 1; minimize o by expected: {SQUARE} * x": -2 * 91 / 3,
    "var x: real >= -2; minimize o by expected: tri(1, 5, 9) * x * 3 * tri(1, 5, 9)": -2 * 91,
    "var x: real >= 1; minimize o by expected: x * tri(1, 2, 3) * tri(1, 2, 3) / tri(1, 1, 2)": (
        (9 * math.log(2) - 4.5 + 19 / 3) / 2
    ),
    "var x: triangular >= 0; maximize o by expected: tri(1, 2, 3) * x; constraint c: x == tri(1, 2, 3)": 13 / 3,
    "var x: triangular <= 0; maximize o by expected: tri(-1, 1, 2) * x; constraint c: x == -tri(1, 2, 3)": -43 / 24,
    "var x: triangular; minimize o: high(cut(tri(1, 2, 3) * x, 0.5)); constraint c: x contains 2.5 at 0.5": 6.25,
    "var x; minimize o: high(cut(abs(x - tri(0, 1, 4)), 0.5))": 1,
    f"{X} minimize o: x + high(cut(max(tri(2, 4, 8) - 2 * x, tri(0, 1, 3)), 0.5))": 4,
    f"{H} constraint c: possibility({SQUARE} >= 49) >= h": 0.5,
    f"{H} var x: integer <= 2; constraint c: necessity(exp(tri(0, 1, 5)) * x >= 3) >= h": 1 - math.log(1.5),
    f"{H} constraint c: credibility({SQUARE} <= 49) >= h": 0.75,
    f"{H} constraint c: possibility(gaussian(0, 1) >= 2) >= h": math.exp(-2),
    f"{H} constraint c: necessity(gaussian(0, 1) <= 2) >= h": 1 - math.exp(-2),
    f"var h; var x; maximize o: 4 * h - x; constraint c: necessity({PENTAGON} <= x) >= h": -4,
    "var w; maximize o: expected(tri(1, 2, 5)^2, w)": 13,
    # Grades. A point of grade 0 stays feasible, and a vertical side is a jump.
    "var x; maximize o: membership(tri(1, 5, 9), x) + 1.5 * membership(tri(7, 20, 22), x)": 1.5,
    "var x: real <= 30; maximize o: membership(tri(1, 5, 9), x) + x / 10": 3,
    "var x: real >= 4 <= 8; minimize o: membership(tri(1, 5, 9), x)": 0.25,
    "var x, l; maximize o: l; constraint c[k in {4, 8}]: l <= membership(lr(k, 4, 4), x)": 0.5,
    f"var x; maximize o: x; constraint c: membership({SQUARE}, x) >= 0.5": 49,
    "var x: real <= 99; maximize o: x; constraint c: membership(tri(1, 5, 9), x) >= 0": 99,
    "var x: real <= 12; maximize o: membership(trap(0, 5, 10, 10), x) + x / 10": 2,
    "var x: real >= 11; maximize o: membership(trap(0, 5, 10, 10), x)": 0,
    "var x: integer >= 0; minimize o: 9 * membership(interval(0, 3), x) + x": 4,
    # In floats these terms cancel to just below a side at 0.
    "var x: integer >= 0; minimize o: x; constraint c: membership(trap(0, 0, 1, 2), 0.35 * x - 2.1) >= 0.5": 6,
    "var x: integer >= 0 <= 9; minimize o: x - 100 * membership(interval(0, 0.01), 0.35 * x - 2.1)": -94,
    "var x; maximize o: x; constraint c: x <= necessity(interval(0.35, 0.4) * 6 - 2.1 >= 0)": 1,
    "var x; maximize o: x; constraint c: x <= possibility(interval(0.1, 0.35) * 6 - 2.1 >= 0)": 1,
    "var x; maximize o: x; constraint c: x == possibility(interval(0.35, 0.4) * 6 - 2.1 < 0)": 0,
    f"var x: real >= 0 <= 20; maximize o: membership({PENTAGON}, x) - 0.6 * x / 4": 0.25,
    f"var x: real >= 7 <= 8; maximize o: membership({PENTAGON}, x)": 1 / 3,
    "var x: real <= 2.5; maximize o: center(membership(it2(tri(2, 3, 4), tri(1, 3, 5), height = 0.9), x))": 0.6,
}
NONLINEAR = {
    f"var h; {X} maximize o: 56 * h - x; constraint c: necessity({SQUARE} <= x) >= h": -21,
    f"var h; {X} maximize o: 112 * h - x; constraint c: credibility({SQUARE} <= x) >= h": 39 - 4,
    "var x: triangular >= 0; minimize o by expected: x * x; constraint c: x == tri(1, 2, 3)": 13 / 3,
    "var x: real >= 3 <= 9; maximize o: membership(gaussian(1, 2), x)": math.exp(-0.5),
    "var x: real >= 0 <= 9; maximize o: membership(lr(4, 2, 2, power = 2), x) + x / 10": 1.41,
    f"var x: real >= 49 <= 99; maximize o: membership({SQUARE}, x)": 0.5,
    "var x: real >= 6 <= 9; maximize o: sum(membership(g, x) for g in [tri(0, 5, 7), lr(5, 2, 2, power = 2)])": 1.25,
}


def solved(text):
    return solve(text.replace(";", "\n").replace("\n ", "\n"))


@pytest.mark.parametrize("text", LINEAR)
def test_the_model_is_linear_and_exact(text):
    result = solved(text)
    assert (result.status, result.run.solution.problem_class[-2:]) == ("optimal", "LP")
    assert "NLP" not in result.run.solution.problem_class
    assert result.objective[0] == pytest.approx(LINEAR[text], rel=1e-8, abs=1e-8)


@pytest.mark.parametrize("text", NONLINEAR)
def test_a_nonlinear_model_is_exact(text):
    assert solved(text).objective[0] == pytest.approx(NONLINEAR[text], rel=1e-6)


def test_a_grade_within_its_support_needs_no_disjunction():
    problem = solved("var x: real >= 1 <= 9; maximize o: membership(tri(1, 5, 9), x)").run.problem
    assert [atom.operation for atom in problem.atoms] == ["max"] and not problem.disjunctions


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "var x: triangular; minimize o by expected: 1 + tri(1, 2, 3) * x",
            r"(?s)`tri\(1, 2, 3\) \* x`.*straight.*sign",
        ),
        (f"{X} minimize o by expected: exp(tri(1, 2, 3) * x)", r"(?s)`exp\(tri\(1, 2, 3\) \* x\)`.*straight"),
        (f"{X} minimize o by centroid: {SQUARE} * x", "(?s)centroid.*straight"),
        (f"{X} minimize o: x; constraint c: necessity(gaussian(5, 1) * (x + 1) >= 8) >= 1", "no end"),
        (f"{X} minimize o: x; constraint c: possibility(gaussian(5, 1) * x >= 8) >= 0", "no end"),
        (f"{X} minimize o by high: min(exp(gaussian(5, 1) * x), 9)", "no formula.*no end"),
        ("var n >= 1; minimize o by high: tri(-1, 1, 2)^n", "fuzzy power of -1"),
        (f"{X} minimize o by high: gaussian(5, 1) * x", "no end"),
        (f"{X} constraint c: possibility(lower(it2(tri(2, 3, 4), tri(1, 3, 5), 0.9)) <= x) >= 0.5", "height 0.9"),
    ],
)
def test_what_cannot_be_exact_is_refused(text, message):
    with pytest.raises(ModelError, match=message):
        solved(text)


def test_optima_over_levels_make_a_fuzzy_number():
    result = solve(
        "model plan {\n param limit: real\n var x\n maximize o: x\n constraint c: x^2 <= limit\n}\n"
        "set Level = {1, 0, 0.5}\nlet room = tri(1, 7, 11)\n"
        "solve least[h in Level] = plan(limit = low(cut(room, h)))\n"
        "solve most[h in Level] = plan(limit = high(cut(room, h)))\n"
        "let best = from_cuts([interval(least[h].objective, most[h].objective) for h in Level])\nshow best"
    )
    assert result["best"].cut(0.5).points == pytest.approx((2, 3))
    assert result["best"].points == pytest.approx((1, math.sqrt(7), math.sqrt(11)))


@pytest.mark.parametrize(("number", "widest"), [("tri(1, 2, 3)", 3), ("tri(1, 2, 3)^2", 9)])
def test_the_variable_level_of_a_cut_stays_between_0_and_1(number, widest):
    assert solve(f"var h\nmaximize o: high(cut({number}, h))").objective == pytest.approx([widest])


def test_a_level_without_bounds_takes_no_disjunction_for_a_sign():
    model = "var h\nminimize o: h\nconstraint c: tri(1, 2, 3)^2 within interval(2.25, 8) at h"
    result = solve(model, node_limit=1)
    assert (result.status, result["h"]) == ("optimal", pytest.approx(0.5))


def test_a_variable_level_on_a_fuzzy_power():
    result = solve("var h\nmaximize o: h\nconstraint c: tri(1.5, 2, 3)^tri(1, 2, 3) contains 2.5^2.5 at h")
    assert result["h"] == pytest.approx(0.5, abs=1e-6)


@pytest.mark.parametrize(
    ("number", "least"),
    [
        ("from_cuts({0: interval(0, 9), 0.5: interval(0, 6), 1: interval(0, 2)})", 9 - 6 * 0.3),
        ("trap(0, 0, 5, 10) * trap(0, 0, 5, 10)", (10 - 5 * 0.3) ** 2),
    ],
)
def test_a_vertical_side_has_the_grade_of_the_core(number, least):
    text = f"var x: real >= 0 <= 200\nminimize o: x\nconstraint c: membership({number}, x) <= 0.3"
    assert solve(text).objective == pytest.approx([least])
