"""The libraries of kinds, and the methods that serve any kind."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

import fuzzydsl
from fuzzydsl.errors import DataError
from tests.language import calculate, solve
from tests.models.cases import ROOT

# Two numbers, then 0.4 a + 0.6 b, its score and accuracy, and their distance, from the papers' formulas.
WORKED = {
    "intuitionistic": ((0.6, 0.3), (0.4, 0.5), (0.489830, 0.407597), 0.082234, 0.897427, 0.2),
    "pythagorean": ((0.8, 0.5), (0.6, 0.7), (0.701122, 0.611853), 0.117209, 0.865936, 0.28),
    "q_rung": ((0.9, 0.6), (0.7, 0.8), (0.813808, 0.713041), 0.176443, 0.901502, 0.386),
    "picture": ((0.6, 0.1, 0.2), (0.4, 0.3, 0.2), (0.489830, 0.193318, 0.2), 0.289830, 0.883148, 0.4),
    "neutrosophic": ((0.8, 0.4, 0.3), (0.5, 0.6, 0.7), (0.653428, 0.510170, 0.498778), 0.548160, 0.154650, 0.3),
    "spherical": ((0.8, 0.3, 0.2), (0.5, 0.6, 0.4), (0.663937, 0.454715, 0.311870), 0.234046, 0.744841, 0.331662),
    "triangular_intuitionistic": (
        "(2, 3, 5; 1, 3, 6)", "(4, 6, 7; 3, 6, 10)", (3.2, 4.8, 6.2, 2.2, 4.8, 8.4), 4.75, 4.9, 2.768875
    ),
}  # fmt: skip
EVERY = "".join(f"import {name}\n" for name in WORKED)
EXAMPLES = ROOT / "examples" / "kinds"
WEIGHT = np.array([0.35, 0.25, 0.25, 0.15])


def worked(kind, lets):
    return solve(f"{EVERY}param a, b: {kind}\n{lets}", a=WORKED[kind][0], b=WORKED[kind][1])


def fields(result, name):
    return result.frame(name).to_numpy().ravel()


@pytest.mark.parametrize("kind", WORKED)
def test_a_weighted_sum_and_its_measures(kind):
    result = worked(kind, "let c = 0.4 * a + 0.6 * b\nlet m = [score(c), accuracy(c), distance(a, b)]")
    assert fields(result, "c") == pytest.approx(WORKED[kind][2], abs=1e-6)
    assert list(result["m"]) == pytest.approx(WORKED[kind][3:], abs=1e-6)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("intuitionistic", (0.6**0.4 * 0.4**0.6, 1 - 0.7**0.4 * 0.5**0.6)),
        ("pythagorean", (0.8**0.4 * 0.6**0.6, (1 - 0.75**0.4 * 0.51**0.6) ** 0.5)),
        ("q_rung", (0.9**0.4 * 0.7**0.6, (1 - 0.784**0.4 * 0.488**0.6) ** (1 / 3))),
        ("picture", (0.6**0.4 * 0.4**0.6, 1 - 0.9**0.4 * 0.7**0.6, 0.2)),
        ("neutrosophic", (0.8**0.4 * 0.5**0.6, 1 - 0.6**0.4 * 0.4**0.6, 1 - 0.7**0.4 * 0.3**0.6)),
        (
            "spherical",
            (0.8**0.4 * 0.5**0.6, (1 - (a := 0.91**0.4 * 0.64**0.6)) ** 0.5, (a - 0.87**0.4 * 0.48**0.6) ** 0.5),
        ),
        ("triangular_intuitionistic", np.array([2, 3, 5, 1, 3, 6]) ** 0.4 * np.array([4, 6, 7, 3, 6, 10]) ** 0.6),
    ],
)
def test_a_weighted_product(kind, expected):
    assert fields(worked(kind, "let c = a^0.4 * b^0.6"), "c") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("published_score(0.4 * spherical(0.8, 0.3, 0.2) + 0.6 * spherical(0.5, 0.6, 0.4))", 0.103546),
        ("mean(spherical(0.6, 0, 0.8) for k in 1..20).pi", 0.8),
        ("mean(spherical(0.28, 0, 0.96) for k in 1..20).pi", 0.96),
        ("(0 * pythagorean(1, 0) + pythagorean(0.3, 0.4)).nu", 0.4),
        ("(0.5 * intuitionistic(1 + 1e-12, 1 - 0.9 - 0.1)).nu", 0),
        ("accuracy(picture(0, 0.5, 0.5)^2)", 1.5),
    ],
)
def test_the_edges_of_the_grades(expression, expected):
    assert calculate(expression, EVERY) == pytest.approx(expected, abs=1e-6)


def test_the_rung_decides_what_is_valid():
    assert calculate("score(q_rung(0.9, 0.8))", "import q_rung(q = 5)") == pytest.approx(0.9**5 - 0.8**5)
    with pytest.raises(DataError, match="not a valid `q_rung`"):
        calculate("score(q_rung(0.9, 0.8))", "import q_rung")
    with pytest.raises(DataError, match="k >= 0"):
        calculate("-1 * q_rung(0.5, 0.5)", "import q_rung")


def numbers_in(name):
    cells = pd.read_csv(EXAMPLES / name, index_col=0)
    return np.array([[cell.strip("()").replace(";", ",").split(",") for cell in row] for row in cells.values], float)


def test_the_rankings_agree_with_numpy():
    mu, nu = np.moveaxis(numbers_in("sites.csv"), 2, 0)
    mu[:, 3], nu[:, 3] = nu[:, 3].copy(), mu[:, 3].copy()
    average = 1 - np.prod((1 - mu**2) ** WEIGHT, 1) - np.prod(nu**WEIGHT, 1) ** 2
    geometric = np.prod(mu**WEIGHT, 1) ** 2 - 1 + np.prod((1 - nu**2) ** WEIGHT, 1)
    squares = np.stack([mu**2, nu**2, 1 - mu**2 - nu**2])
    near, far = (
        np.abs(squares - squares[:, [pick(mu**2 - nu**2, 0)], range(4)]).sum(0) / 2 @ WEIGHT
        for pick in (np.argmax, np.argmin)
    )
    for file, name, expected in (
        ("average", "merit", average),
        ("geometric", "merit", geometric),
        ("topsis", "closeness", far / (near + far)),
    ):
        result = fuzzydsl.load(EXAMPLES / f"{file}.fuzzy").solve()
        assert list(result[name]) == pytest.approx(expected)
        assert list(result["place"]) == list(pd.Series(expected).rank(ascending=False))


@pytest.mark.parametrize("template", ["weighted_average", "weighted_geometric", "distance_topsis"])
@pytest.mark.parametrize("kind", [*WORKED, "triangular"])
def test_a_variant_is_an_import_and_a_replace(template, kind):
    better, worse = WORKED[kind][:2] if kind in WORKED else ((1, 2, 4), (2, 3, 4))
    if "triangular" in kind:
        better, worse = worse, better
    text = f"extends {template}\n{f'import {kind}' * (kind in WORKED)}\nreplace param rating[Alt, Crit]: {kind}"
    rating = {"p": {"u": worse, "v": better}, "r": {"u": better, "v": worse}}
    assert solve(text, rating=rating, benefit={"v": False})["place"].to_dict() == {"p": 2, "r": 1}


def test_accuracy_breaks_a_tie():
    text = "extends weighted_average\nimport intuitionistic\nreplace param rating[Alt, Crit]: intuitionistic"
    assert list(solve(text, rating=[[(0.3, 0.1)], [(0.6, 0.4)]])["place"]) == [2, 1]


def test_transportation_agrees_with_scipy():
    cost = numbers_in("freight.csv").reshape(16, 6) @ np.array([1, 2, 1, 1, 2, 1]) / 8
    sent, received = np.kron(np.eye(4), np.ones(4)), np.kron(np.ones(4), np.eye(4))
    best = linprog(cost, sent, [11, 11, 11, 12], received, [16, 10, 8, 11])
    assert fuzzydsl.load(EXAMPLES / "transport.fuzzy").solve().objective == pytest.approx([best.fun])


@pytest.mark.parametrize("q", [1, 3, 20, 60])
@pytest.mark.parametrize("grades", [(0.1, 0.3), (1e-4, 0.02), (1, 0), (0, 1)])
def test_the_average_of_equal_numbers_is_that_number_at_any_rung(q, grades):
    text = f"import q_rung(q = {q})\nlet a = q_rung{grades}\nlet mean = 0.3 * a + 0.7 * a\nlet root = a^0.3 * a^0.7"
    result = solve(text)
    assert [*result["mean"], *result["root"]] == pytest.approx(2 * grades, rel=1e-12, abs=0)


def test_at_least_once_is_its_formula():
    cases = [(p, n) for p in (-0.5, 0, 0.3, 1, 1.5) for n in (0, 1, 3)]
    found = calculate(f"at_least_once({[p for p, _ in cases]}, {[n for _, n in cases]})")
    assert list(found.values()) == pytest.approx([1 - (1 - p) ** n for p, n in cases])


@pytest.mark.parametrize(
    ("kind", "poor", "good"),
    [
        ("trapezoidal", "trap(1, 2, 3, 9)", "trap(1, 2, 4, 9)"),
        ("trapezoidal", "trap(1, 3, 5, 9)", "trap(1, 2, 6, 10)"),
        ("it2 triangular", "it2(tri(2, 4, 5), tri(1, 4, 9))", "it2(tri(3, 4, 8), tri(1, 4, 9))"),
    ],
)
def test_topsis_sees_every_point_of_a_rating(kind, poor, good):
    text = f"extends distance_topsis(rating = [[{poor}], [{good}]])\nreplace param rating[Alt, Crit]: {kind}"
    assert list(solve(text)["closeness"]) == [0, 1]


def test_the_best_blend_of_two_numbers_is_proved():
    blend = "z * pythagorean(0.8, 0.5) + (1 - z) * pythagorean(0.6, 0.7)"
    result = solve(f"import pythagorean\nvar z >= 0 <= 1\nmaximize blend by score: {blend}")
    assert (result.status, result.objective) == ("optimal", [pytest.approx(0.8**2 - 0.5**2, abs=1e-6)])


@pytest.mark.parametrize("method", ["weighted_average", "weighted_geometric", "distance_topsis"])
@pytest.mark.parametrize("library", sorted(path.stem for path in (ROOT / "models/library").glob("*.fuzzy")))
def test_every_library_can_be_imported_into_a_method(method, library):
    text = f"extends {method}\nimport {library}" + '(Expert = {"ann"})' * (library == "panels")
    result = solve(text, rating={"a": {"c": 1, "d": 2}, "b": {"c": 3, "d": 4}})
    assert result["place"].to_dict() == {"a": 2, "b": 1}


def test_a_pythagorean_panel_is_pooled_by_the_experts_shares():
    text = """
    extends weighted_average
    import panels
    import pythagorean
    replace param rating[Alt, Crit]: pythagorean with panel = Expert, pool = pooled
    """
    first, second, pooled = WORKED["pythagorean"][:3]
    rating = {"ann": {"a": {"c": str(first)}}, "bob": {"a": {"c": str(second)}}}
    result = solve(text, rating=rating, share={"ann": 0.4, "bob": 0.6})
    assert tuple(result["overall"]["a"]) == pytest.approx(pooled, abs=1e-6)
