import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl import tri
from tests.models.cases import EXAMPLES, example, near, notes, points, spreads, template

EMPLOYEES = pd.read_csv(EXAMPLES / "employees/employees.csv")
INPUTS = " + ".join(f"lr({c}, {c}_left, {c}_right)" for c in ("quality", "stress", "delays", "communication"))
PERFORMANCE = "lr(performance, performance_left, performance_right)"
BY_EXPECTED = "replace def ranking(z) = lexicographic(expected(z), center(z), width(z))"


def program(changes, **data):
    return fuzzydsl.parse(f"extends lexicographic_lp\n{changes}").solve(**data)


@pytest.mark.parametrize("unit", [1, 1e-3, 1e3, 1e6])
def test_the_solution_scales_with_the_limits(unit):
    result = example("employees/linear_program", limit=[tri(1, 10, 27) * unit, tri(2, 11, 28) * unit])
    assert np.array(result.objective) / unit == near([64.333333, 30.222222, 17.555556], 1e-4)
    assert points(result["x"]) / unit == near([[44 / 9] * 3, [35 / 9] * 3], 1e-4)


def test_variables_of_any_sign_need_no_bounds():
    result = program(
        "replace var x[Col]: triangular",
        cost=[tri(-1, 1, 5), tri(-2, -1, 4)],
        a=[[tri(1, 2, 5), tri(1, 4, 5)], [tri(-3, 0, 3), tri(-3, -2, 1)]],
        limit=[tri(-25, 12, 40), tri(-24, -6, 21)],
        relation=["==", "<="],
    )
    assert result.objective == near([15.2, 35.6, 58.4], 1e-4)
    assert points(result["x"]) == near([(-2.8, 3.6, 3.6), (-2.2, 1.2, 4.4)], 1e-4)


def test_a_slack_may_be_of_any_size():
    limit = [tri(1, 2, 3), tri(4000, 5000, 6000)]
    result = program(BY_EXPECTED, cost=[1], a=[[1], [1]], limit=limit, relation=[">=", "<="], goal="min")
    assert [*result.objective, *result["x"][1]] == near([2, 2, 2, 1, 2, 3], 1e-4)


def test_an_optimum_that_is_only_approached():
    result = program(BY_EXPECTED, cost=[1], a=[[tri(1, 2, 3)]], limit=[tri(4, 5, 6)])
    assert result.status == "optimal"
    assert 2.5 - 1e-4 < result.objective[0] < 2.5
    assert "priority 1" in notes(result, "not_attained")


@pytest.mark.parametrize(("order", "status"), [(1, "infeasible"), (-1, "optimal")])
def test_the_last_key_can_decide(order, status):
    limit = [tri(0, 2, 4), tri(1, 2, 3)][::order]
    assert program(BY_EXPECTED, cost=[1], a=[[1], [1]], limit=limit, relation=["==", "<="]).status == status


@pytest.mark.parametrize(("limit", "most"), [(tri(5, 5, 9), 2), (tri(1, 7, 9), 3)])
def test_a_whole_number_under_a_tie_of_the_first_key(limit, most):
    result = program(f"{BY_EXPECTED}\nreplace var x[Col]: integer >= 0", cost=[1], a=[[tri(1, 2, 3)]], limit=[limit])
    assert result["x"][1] == most


@pytest.mark.parametrize(
    ("name", "keys"), [("fully_fuzzy", (20.4, 7.6, 1.6)), ("fully_fuzzy_chebyshev", (5.55, 1.916667, 0.133333))]
)
def test_tanakas_data(name, keys):
    result = template(name).fit(EXAMPLES / "tanaka/tanaka.csv", "tri(low, center, high) ~ x")
    assert result.objective == near(keys, 1e-4)


@pytest.mark.parametrize(
    ("name", "keys", "coefficients", "rows_9_and_10", "errors"),
    [
        (
            "fully_fuzzy",
            (243.971591, 131.640360, 100.408573),
            [12.875922, 0.854854, (-0.142252, -0.135007, -0.135007), (-0.188943, -0.181374, -0.181374), 0.055289],
            [(36.563, 11.565, 12.109), (58.846, 11.601, 10.338)],
            (108.3854, 146.3476),
        ),
        (
            "fully_fuzzy_chebyshev",
            (17.601012, 11.581553, 11.581553),
            [10.032897, 0.856640, (-0.188209, -0.150712, -0.150712), -0.149488, 0.090806],
            [(35.668, 13.370, 12.557), (59.386, 13.752, 10.753)],
            (143.2743, 170.2715),
        ),
    ],
)
def test_the_employees_take_few_nodes(name, keys, coefficients, rows_9_and_10, errors):
    result = template(name).fit(EMPLOYEES, f"{PERFORMANCE} ~ {INPUTS}", node_limit=100)
    fitted, observed = result["fitted"], result["y"]
    assert result.status == "optimal"
    assert result.objective == near(keys, 1e-4)
    assert points(result["A"]) == near([np.broadcast_to(each, 3) for each in coefficients], 1e-4)
    assert spreads(fitted)[8:10] == near(rows_9_and_10, 1e-3)
    assert [np.abs(form(fitted) - form(observed)).sum() for form in (points, spreads)] == near(errors, 1e-3)


def test_the_deviation_is_not_symmetric():
    result = template("fully_fuzzy").fit(EMPLOYEES, f"-{PERFORMANCE} ~ {INPUTS}")
    assert result.objective[0] == near(237.382066, 1e-4)


def test_a_weight_counts_as_repeats_of_its_row():
    rows, formula = pd.read_csv(EXAMPLES / "tanaka/tanaka.csv"), "tri(low, center, high) ~ x"
    weighted = template("fully_fuzzy").fit(rows, formula, weight=[1, 3, 1, 1, 1])
    repeated = template("fully_fuzzy").fit(rows.iloc[[0, 1, 1, 1, 2, 3, 4]].reset_index(), formula)
    assert weighted.objective == near(repeated.objective)


@pytest.mark.parametrize("name", ["fully_fuzzy", "fully_fuzzy_chebyshev"])
def test_a_row_of_weight_0_is_left_out(name):
    rows, formula = pd.read_csv(EXAMPLES / "tanaka/tanaka.csv"), "tri(low, center, high) ~ x"
    weighted = template(name).fit(rows, formula, weights=[1, 0, 2, 1, 1])
    without = template(name).fit(rows.drop(index=1), formula, weight=[1, 2, 1, 1])
    assert (weighted.objective, weighted.left_out.tolist()) == (near(without.objective), [1])
