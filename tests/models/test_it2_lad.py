import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl import it2, trap
from tests.language import calculate
from tests.models.cases import EXAMPLES, SOLVERS, example, near, notes, points, template

FOLDER = EXAMPLES / "it2_lad"
FIRST = pd.read_csv(FOLDER / "example1.csv")
RESPONSE = "it2(lower = trap(l1, l2, l3, l4), upper = trap(u1, u2, u3, u4))"
PRINTED_DISTANCES = [
    *(0.610, 1.482, 0.771, 1.21, 2.386, 1.577, 1.572, 0.673, 0.608, 3.123, 1.525),
    *(3.595, 1.291, 0.772, 3.182, 1.804, 1.126, 1.401, 0.901, 1.110, 1.208, 1.462),
]


def fit(rows, terms="x", name="it2_lad", **data):
    return template(name).fit(rows, f"{RESPONSE} ~ {terms}", **data)


def layers(number):
    return np.array([number.lower.points, number.upper.points])


def test_distances_between_the_first_rows_of_example_2():
    rows = f'table t = read("{(FOLDER / "example2.csv").as_posix()}")\n'
    rows += "let y[r in t] = it2(trap(r.l1, r.l2, r.l3, r.l4), trap(r.u1, r.u2, r.u3, r.u4))"
    weighted = "0.25 * hamming(upper(y[1]), upper(y[2])) + 0.75 * hamming(lower(y[1]), lower(y[2]))"
    found = calculate(f"[hamming(y[1], y[2]), {weighted}, expected(y[1])]", rows)
    assert list(found.values()) == near([1.55, 1.625, 8.0625], 1e-12)


@pytest.mark.parametrize("solver", SOLVERS)
def test_example_1(solver):
    result = example("it2_lad/example1", solver=solver)
    intercept, slope = map(layers, result["A"])
    assert result.objective == near([18.659503])
    assert slope == near([(1.122457, 1.242138, 1.304379, 1.395604), (1.122457, 1.242138, 1.395604, 1.395604)])
    assert [*intercept[0], *intercept[1, 1::2]] == near([-0.930659] * 5 + [-0.253407])
    assert -1.4530 <= intercept[1, 0] <= -1.4393
    assert -0.8539 <= intercept[1, 2] <= -0.7433


def test_cores_that_do_not_nest_get_one_note():
    assert [note.code for note in fit(FIRST).notes].count("cores_not_nested") == 1


@pytest.mark.parametrize(
    ("terms", "data", "objective"),
    [
        ("x", {"upper_weight": 0.25}, 18.633319),
        ("x", {"upper_weight": 0.75}, 18.679260),
        ("1", {}, 32.766250),
        ("(-x)", {}, 18.659503),
        ("(x - 7)", {}, 18.792890),
    ],
)
def test_variants_of_example_1(terms, data, objective):
    assert fit(FIRST, terms, **data).objective == near([objective])


def test_nesting_the_supports_only():
    assert example("it2_lad/supports_only").objective == near([18.652412])
    assert example("it2_lad/supports_only", rows=FOLDER / "example2.csv").objective == near([5.07125])


@pytest.mark.parametrize("solver", SOLVERS)
def test_outliers_are_dropped_once(solver):
    result = fit(FIRST.set_index("obs"), name="it2_lad_outliers", solver=solver)
    assert (result["Outlier"], result["Extreme"]) == ([2, 12], [])
    assert result.objective == near([14.208390])
    assert layers(result["A"]["intercept"]) == near([[-0.804] * 4, (-1.324, -0.804, -0.413372, -0.253407)])
    assert layers(result["A"]["x"]) == near([(1.1, 1.224620, 1.286860, 1.371751), (1.1, 1.224620, 1.331395, 1.395604)])
    (predicted,) = result.predict(pd.DataFrame({"x": [7.45]}))
    assert layers(predicted) == near([(7.391, 8.319416, 8.783109, 9.415548), (6.871, 8.319416, 9.505523, 10.143846)])


def test_outliers_keep_their_labels_in_any_row_order():
    rows = FIRST.set_index("obs")[::-1]
    result = template("it2_lad_outliers").solve(x=rows[["x"]].assign(one=1), y=rows.drop(columns="x"))
    assert result["Outlier"] == [12, 2]
    assert result.objective == near([14.208390])


def test_without_the_papers_outliers():
    assert fit(FIRST[~FIRST.obs.isin([10, 12, 15])]).objective == near([13.419210])


def test_the_printed_distances_give_the_papers_outliers():
    # With no term to fit, each distance is the response itself.
    result = template("it2_lad_outliers").solve(x=np.zeros((22, 1)), y=PRINTED_DISTANCES)
    assert result["middle"].points == near([0.901, 1.577], 1e-12)
    assert (result["Outlier"], result["Extreme"]) == ([10, 12, 15], [])


def test_exact_data_give_their_coefficients_and_no_outlier():
    slope = it2(trap(1, 2, 3, 4), trap(0, 1.5, 3.1, 6))
    x = np.arange(-3, 5) / 7
    result = template("it2_lad_outliers").solve(x=x[:, None], y=[slope * value for value in x])
    assert layers(result["A"][1]) == near(layers(slope))
    assert result["Outlier"] == []


@pytest.mark.parametrize("solver", SOLVERS)
def test_example_2_has_many_optima(solver):
    result = fit(FOLDER / "example2.csv", solver=solver)
    assert result.objective == near([5.07125])
    assert notes(result, "not_unique")
    for lower, upper in map(layers, result["A"]):
        assert ((lower - upper) * [1, 1, -1, -1] >= -1e-7).all()


def test_the_printed_model_of_example_2_is_not_optimal():
    text = """extends "example1.fuzzy"(rows = read("example2.csv"))
    constraint printed_intercept: A["intercept"] == it2(trap(4.95, 6.25, 7.35, 8.4), trap(4.3, 5.45, 7.95, 9.1))
    constraint printed_slope: A["x"] == it2(trap(1.22, 1.25, 1.3, 1.38), trap(1.2, 1.24, 1.35, 1.45))"""
    assert fuzzydsl.parse(text, folder=FOLDER).solve().objective == near([5.4725])


def test_triangles_are_widened():
    result = template("it2_lad").fit(EXAMPLES / "tanaka/tanaka.csv", "tri(low, center, high) ~ x")
    assert result.objective == near([5.6])


@pytest.mark.parametrize(("goal", "nested", "supports_only"), [("max", 28.133201, 28.172090), ("min", 17.5, 17.09375)])
def test_the_linear_program(goal, nested, supports_only):
    assert example("it2_lad/linear_program", goal=goal).objective == near([nested])
    text = """extends "linear_program.fuzzy"
    var L[Col], U[Col]: trapezoidal >= 0
    replace let x[j in Col] = it2(lower = L[j], upper = U[j])
    constraint nested[j in Col]: U[j] contains L[j]"""
    assert fuzzydsl.parse(text, folder=FOLDER).solve(goal=goal).objective == near([supports_only])


@pytest.mark.parametrize(("relation", "goal"), [("<=", "max"), (">=", "min")])
def test_inequalities_compare_signed_distances(relation, goal):
    limit = it2(trap(3, 4, 5, 6), trap(1, 3, 6, 12))
    result = template("it2_lp").solve(cost=[3], a=[[2]], limit=[limit], relation=relation, goal=goal)
    assert result.objective == near([3 * 5 / 2])


def test_a_negative_datum_swaps_the_ends_in_the_linear_program():
    limit = it2(trap(-8, -6, -4, -2), trap(-10, -6, -4, 0))
    result = template("it2_lp").solve(cost=[1], a=[[-2]], limit=[limit], relation="==")
    assert layers(result["x"][1]) == near([(1, 2, 3, 4), (0, 2, 3, 5)])


@pytest.mark.parametrize(("name", "error"), [("it2_lad_fuzzy_inputs", 37.576162), ("it2_lad_crisp_slopes", 37.603462)])
def test_fuzzy_inputs_on_the_employees(name, error):
    inputs = " + ".join(f"lr({c}, {c}_left, {c}_right)" for c in ("quality", "stress", "delays", "communication"))
    formula = f"lr(performance, performance_left, performance_right) ~ {inputs}"
    result = template(name).fit(EXAMPLES / "employees/employees.csv", formula)
    assert result.objective == near([error])
    assert (np.abs(points(result["fitted"]) - points(result["y"])) @ [0.25, 0.5, 0.25]).sum() == near(error)
