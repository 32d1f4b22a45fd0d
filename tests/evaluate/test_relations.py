import pytest

import fuzzydsl
from tests.language import close, solve, value

A = "tri(1, 2, 4)"


def best(sense, relation, variable="real >= 0 <= 100", **options):
    result = solve(f"var x: {variable}\n{sense} o by expected: x\nconstraint c: {relation}", **options)
    assert result.status == "optimal"
    return value(result, "x")


@pytest.mark.parametrize("solver", ["highs", "ipopt", "pyomo:highs"])
@pytest.mark.parametrize(
    ("sense", "relation", "expected"),
    [
        ("maximize", f"possibility({A} * x <= 12) >= 0.5", 8),
        ("maximize", f"0.5 <= possibility(12 >= {A} * x)", 8),
        ("maximize", f"necessity({A} * x <= 12) >= 0.5", 4),
        ("maximize", f"necessity({A} * x <= 12) >= 0", 6),
        ("maximize", f"credibility({A} * x <= 12) >= 0.25", 8),
        ("maximize", f"credibility({A} * x <= 12) >= 0.75", 4),
        ("minimize", f"credibility({A} * x >= 12) >= 0.75", 8),
        ("minimize", f"possibility({A} * x == 12) >= 0.5", 4),
        ("minimize", f"{A} * x meets 12", 3),
        ("minimize", f"{A} * x contains interval(9, 12) at 0.5", 4),
        ("maximize", f"{A} * x within interval(0, 12) at 0.5", 4),
        ("maximize", f"{A} * x <= 9 by expected", 4),
        ("maximize", f"{A} * x == tri(3, 6, 12)", 3),
        ("maximize", "1 <= x + 1 <= 5", 4),
        ("maximize", "x <= 7 and x <= 6", 6),
        ("maximize", "1 > 2 or x <= 6", 6),
        ("maximize", "(x <= 3 if 1 > 2 else x <= 6)", 6),
        ("maximize", "all(k * x <= 12 for k in 1..4)", 3),
        ("maximize", "max(x, 2 * x - 3) <= 5", 4),
        ("maximize", "abs(x - 2) <= 1", 3),
    ],
)
def test_the_limit_that_a_relation_sets(sense, relation, expected, solver):
    assert best(sense, relation, solver=solver) == close(expected, 1e-6)


@pytest.mark.parametrize(
    ("sense", "relation", "expected"),
    [
        ("minimize", f"necessity({A} * x >= -12) >= 0.5", -4),
        ("minimize", f"possibility({A} * x >= -12) >= 0.5", -8),
        ("minimize", f"{A} * x == tri(-12, -6, -3)", -3),
        ("maximize", "tri(-1, 1, 2) * x within interval(-2, 100)", 2),
        ("minimize", "min(abs(x - 5), abs(x + 5)) <= 1", -6),
    ],
)
def test_a_variable_of_unknown_sign(sense, relation, expected):
    assert best(sense, relation, "real") == close(expected, 1e-6)


def test_a_def_may_hold_a_relation():
    text = "def safe(a) = necessity(a <= 12) >= 0.5\nvar x >= 0\nmaximize o: x\nconstraint c: safe(tri(1, 2, 4) * x)"
    assert solve(text).objective == close([4])


def test_each_entry_may_have_its_own_level_and_branch():
    result = solve("""
    param h[1..3] = [0.25, 0.75, 1]
    var x[1..3] >= 0
    maximize o: sum(x)
    constraint c[i in 1..3]: (credibility(tri(1, 2, 4) * x[i] <= 12) >= h[i] if i < 3 else x[i] <= 1)
    """)
    assert value(result, "x") == close({1: 8, 2: 4, 3: 1})


@pytest.mark.parametrize(
    ("kind", "target"),
    [
        ("interval", "interval(-1, 2)"),
        ("triangular", "tri(-1, 2, 3)"),
        ("symmetric triangular", "tri(-1, 1, 3)"),
        ("trapezoidal", "trap(-1, 0, 2, 3)"),
        ("it2 triangular", "it2(lower = tri(0, 1, 2), upper = tri(-1, 1, 4))"),
        ("it2 trapezoidal", "it2(lower = trap(0, 2, 3, 4), upper = trap(-1, 1, 4, 6))"),
    ],
)
@pytest.mark.parametrize("bounds", ["", ">= -5 <= 9"])
def test_a_fuzzy_variable_can_be_any_number_of_its_kind(kind, target, bounds):
    result = solve(f"var x: {kind} {bounds}\nlet t = {target}\nconstraint c: x == t")
    assert (result.status, value(result, "x")) == ("solved", close(value(result, "t")))


@pytest.mark.parametrize("kind", ["triangular", "trapezoidal", "it2 triangular", "it2 trapezoidal"])
@pytest.mark.parametrize("bounds", ["", ">= -5 <= 9"])
@pytest.mark.parametrize(
    "gap", ["left(x)", "right(lower(x))", "high(x) - high(lower(x))", "low(core(lower(x))) - low(core(x))"]
)
def test_points_stay_in_order_and_layers_nested(kind, bounds, gap):
    assert solve(f"var x: {kind} {bounds}\nminimize o: {gap}").objective == close([0])


@pytest.mark.parametrize("solver", ["highs", "pyomo:highs"])
@pytest.mark.parametrize(
    ("objective", "relation", "expected"),
    [
        ("maximize o: a", "lr(a, b, b) within interval(0, 1)", 1),
        ("minimize o: b - a", "tri(a, 7, b) contains 5", 2),
        ("minimize o: b - a", "all(center(interval(a + k, b)) <= 9 for k in 1..3)", 3),
        ("maximize o: b - a", "upper(it2(lower = interval(a, b), upper = interval(1, 4))) contains 2", 3),
    ],
)
def test_a_number_built_from_variables_keeps_its_points_in_order(objective, relation, expected, solver):
    assert solve(f"var a, b\n{objective}\nconstraint c: {relation}", solver=solver).objective == close([expected])


def test_bounds_apply_to_the_support():
    assert solve("var x: it2 trapezoidal >= 1 <= 4\nmaximize o: width(x)").objective == close([3])


def test_a_sparse_variable_has_only_its_entries():
    result = solve("var x[i in 1..3, j in 1..3 if i < j]: integer <= i + j + 0.5\nmaximize o: sum(x)")
    assert value(result, "x") == {1: {2: 3, 3: 4}, 2: {3: 5}}


def test_priority_levels():
    result = solve("var x, y >= 0\nmaximize o: lexicographic(x + y, y, -x^2)\nconstraint c: x + y <= 4 and y <= 3")
    assert result.objective == close([4, 3, -1], 1e-6)


@pytest.mark.parametrize(("goal", "expected"), [("min", 1), ("max", 5)])
def test_the_goal_may_come_from_data(goal, expected):
    assert solve("param goal: text\nvar x >= 1 <= 5\noptimize(goal) o: x", goal=goal).objective == [expected]


@pytest.mark.parametrize(
    ("text", "status", "problem_class", "level"),
    [
        # x <= 6 - 2h and x >= 3 + 3h
        ("var x\nconstraint a: possibility(x <= tri(3, 4, 6)) >= h\nconstraint b: possibility(x >= tri(3, 6, 7)) >= h",
         "optimal", "LP", 0.6),
        # (1 + h) x <= 6 with x >= 4
        ("var x >= 4\nconstraint a: possibility(tri(1, 2, 4) * x <= 6) >= h", "optimal", "LP", 0.5),
        ("var x: integer >= 3.5\nconstraint a: possibility(tri(1, 2, 4) * x <= 6) >= h", "optimal", "MILP", 0.5),
        # (2 + 2 (2h - 1)) x <= 12 with x >= 4
        ("var x >= 4\nconstraint a: credibility(tri(1, 2, 4) * x <= 12) >= h", "optimal", "LP", 0.75),
        ("var x >= 5\nconstraint a: credibility(x + tri(1, 2, 4) <= 8) >= h", "optimal", "LP", 0.75),
        ("var x >= 0\nconstraint a: possibility(tri(1, 2, 4) * x <= 6) >= h", "optimal", "LP", 1),
        ("var x >= 0\nconstraint a: possibility(x <= tri(1, 2, 4)) >= h", "optimal", "LP", 1),
        # (1 + h) x <= 6 with x >= 8h
        (
            "var x >= 0\nconstraint a: possibility(tri(1, 2, 4) * x <= 6) >= h\nconstraint b: x >= 8 * h",
            "optimal",
            "LP",
            0.5,
        ),
        ("var x >= 4 <= 5\nconstraint a: tri(1, 2, 4) * x contains 6 at h", "optimal", "NLP", 0.5),
    ],
)  # fmt: skip
def test_a_variable_level(text, status, problem_class, level):
    result = solve(f"var h\nmaximize satisfaction: h\n{text}")
    assert (result.status, result.run.solution.problem_class) == (status, problem_class)
    assert result.objective == close([level], 1e-6)


def test_a_variable_level_that_nothing_reaches_is_infeasible():
    result = solve("var h\nvar x >= 7\nmaximize o: h\nconstraint a: possibility(tri(1, 2, 4) * x <= 6) >= h")
    assert result.status == "infeasible"
    assert "a" in [member.constraint for member in result.conflict]


def test_a_recurrence_over_variables():
    result = solve("""
    set T = 1..3
    var make[T] >= 0
    let stock[t in T] = (0 if t == 1 else stock[t - 1]) + make[t] - tri(1, 2, 3)
    minimize o: sum(t * make[t] for t in T)
    constraint c[t in T]: necessity(stock[t] >= 0) >= 1
    """)
    assert value(result, "make") == close({1: 9, 2: 0, 3: 0})


def test_the_centroid_of_a_fuzzy_sum_is_nonlinear():
    result = solve("var x >= 1 <= 2\nmaximize o: centroid(trap(0, 1, 9, 20) * x + 1)")
    assert result.objective == close([2 * 55 / 7 + 1], 1e-5)


def test_a_product_of_fuzzy_variables():
    result = solve("var a, b: triangular >= 1 <= 3\nminimize o by expected: a * b\nconstraint c: a == tri(1, 2, 3)")
    assert result.objective == close([2], 1e-5)


@pytest.mark.parametrize(
    ("variables", "number", "expected"),
    [
        ("var x: real >= 0\nvar y, z: real >= 0 <= 5", "tri(0, x, max(y, z))", (2 * 5 + 5) / 4),
        ("var x: real >= 0 <= 20\nvar y, z: real >= 0 <= 3", "tri(0, x, y * z)", (2 * 9 + 9) / 4),
    ],
)
def test_points_with_nonlinear_terms_stay_in_order_too(variables, number, expected):
    assert solve(f"{variables}\nmaximize o by expected: {number}").objective == pytest.approx([expected])


def test_the_layers_of_a_triangle_of_variables_share_their_centre():
    text = "var a, b: real >= 0 <= 10\nmaximize o: a - b\n"
    text += "constraint c: it2(lower = tri(0, a, 10), upper = tri(0, b, 10)) <= 100 by expected"
    assert solve(text).objective == [0]


@pytest.mark.parametrize(
    "relation",
    [
        "necessity((tri(20, 38, 49) - 21.8) * x >= 0) >= 0.9",
        "necessity((tri(0.37, 0.46, 0.56) - 0.3925) * x >= 0) >= 0.75",
        "credibility((tri(10, 16, 28) - 12.4) * x >= 0) >= 0.8",
        "low(cut(tri(-0.9, 2.1, 5.1), 0.3)) * x >= 0",
    ],
)
def test_a_cut_that_just_breaks_even_costs_nothing(relation):
    assert solve(f"var x: real >= 10 <= 100\nmaximize o: x\nconstraint c: {relation}").objective == [100]


@pytest.mark.parametrize(
    ("relation", "most"),
    [
        ("necessity(x <= tri(0, 1e9, 2e9)) >= 0.9999", 100_000),
        ("necessity(50000 * x <= tri(-11550000, 48450000, 108450000)) >= 0.8", 9),
        ("necessity(50000 * x <= tri(-45050000, 434950000, 914950000)) >= 0.9", 59),
    ],
)
def test_an_integer_reaches_the_end_of_a_cut(relation, most):
    assert solve(f"var x: integer >= 0\nmaximize o: x\nconstraint c: {relation}").objective == [most]


def test_the_order_of_nonlinear_points_binds_other_optima_and_the_pyomo_model():
    text = "var x, y, z: real >= 0 <= 5\nminimize o: y + z\nconstraint c: tri(0, x, max(y, z)) <= 100 by expected"
    assert [note.code for note in solve(text).notes] == []
    model = fuzzydsl.parse(text)
    edited = model.to_pyomo()
    edited.x.setlb(2)
    assert model.solve_pyomo(edited).objective == pytest.approx([2])
