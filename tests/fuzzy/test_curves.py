"""Curved numbers and heights, against closed forms."""

import itertools
import json
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import erf

import fuzzydsl
from fuzzydsl import DataError, FuzzyError, from_cuts, gaussian, interval, it2, lr, trap, tri
from fuzzydsl.crisp import atoms
from fuzzydsl.crisp.affine import Affine
from fuzzydsl.crisp.problem import Origin, Problem
from fuzzydsl.fuzzy import intervals, storage
from fuzzydsl.fuzzy.scalar import scalars_of
from tests.language import calculate, solve, value

LOWERED = "it2(trap(2, 3, 3, 4), trap(1, 3, 3, 5), height = 0.9)"
PENTAGON = "from_cuts({0: interval(1, 9), 0.5: interval(4, 6), 1: interval(5, 5)})"
BELL_OVERLAP = 1 - erf(0.5 / math.sqrt(2))

VALUES = {
    "cut(100 * tri(0.9, 1.05, 1.2)^20, 0.5)": (100 * 0.975**20, 100 * 1.125**20),
    "expected(exp(tri(0, 1, 5)))": (math.e - 1 + (math.exp(5) - math.e) / 4) / 2,
    "expected(1 / tri(1e-6, 1, 2))": (math.log(1e6) / (1 - 1e-6) + math.log(2)) / 2,
    "expected(sqrt(tri(0, 1, 1)))": 5 / 6,
    "expected(abs(tri(-1, 1, 2)))": (0.25 + 1.5) / 2,
    "expected(tri(-1, 1, 2) * tri(1, 2, 3))": (-17 / 24 + 11 / 24 + 23 / 6) / 2,
    "cut(tri(0, 1, 2)^tri(1, 2, 3), 0.5)": (0.5**2.5, 1.5**2.5),
    "cut(tri(0, 0, 0.5)^tri(0, 1, 2), 0.5)": (0, 0.5),
    "cut(tri(0.5, 1, 4)^tri(-1, 0, 2), 0.5)": (2.5**-0.5, 2.5),
    "expected(2^tri(0, 1, 3))": (1 + 6 / 2) / 2 / math.log(2),
    "high(cut(tri(0.5, 1, 1) * trap(-3, -3, -1, 9), 0.95))": 0.975 * -0.5,
    "low(cut(tri(1, 2, 2) * trap(-999, 1, 3, 3), 0.9995))": 1.9995 * 0.5,
    "centroid(tri(0, 1, 1)^2)": 0.6,
    "centroid(1e9 + tri(0, 1, 1)^2) - 1e9 > 0.5999": True,
    "possibility(tri(-1, 1, 2)^2 <= 0)": 0.5,
    "possibility(tri(-1, 1, 2)^2 < 0)": 0,
    "possibility(max(tri(0, 1, 2), 0.1) + 0.2 <= 0.3)": 0.1,
    "necessity(tri(1, 5, 9)^2 >= 9)": 0.5,
    "credibility(tri(1, 5, 9)^2 <= 49)": 0.75,
    "possibility(2000000001 <= 2000000000)": 0,
    "possibility(2000000000.001 <= 2000000000)": 0,
    "necessity(1e15 + 1 > 1e15)": 1,
    "possibility(0.1 + 0.2 <= 0.3)": 1,
    "possibility(tri(2e9, 2e9 + 2, 2e9 + 4) <= 2e9 + 1)": 0.5,
    "membership(tri(1, 5, 9)^2, 9)": 0.5,
    "tri(1, 2, 3)^2 == tri(1, 4, 9)": True,
    "hamming(tri(1, 2, 3)^2, tri(1, 4, 9))": 0,
    "cut(straight(tri(1, 2, 3)^2), 0.5)": (2.5, 6.5),
    "cut(tri(1, 2, 3)^2 - tri(1, 2, 3)^2, 0.5)": (-4, 4),
    "cut(2^tri(0, 2, 4), 0.5)": (2, 8),
    "cut(gaussian(3, 2), exp(-0.5))": (1, 5),
    "log(membership(2 * gaussian(0, 1) + 1, 41))": -200,
    "expected(gaussian(3, 2), 1)": 3 + math.sqrt(2 * math.pi),
    "expected(gaussian(0, 1)^2)": 1,
    "centroid(exp(gaussian(0, 1)))": math.exp(1.5),
    "jaccard(gaussian(0, 1), gaussian(1, 1))": BELL_OVERLAP / (2 - BELL_OVERLAP),
    "possibility(gaussian(0, 1) >= gaussian(3, 2))": math.exp(-0.5),
    "low(exp(gaussian(0, 1)))": 0,
    "0 * gaussian(0, 1)": (0, 0, 0),
    "membership(gaussian(interval(0.45, 0.55), 0.2), 0.2)": (math.exp(-(1.75**2) / 2), math.exp(-(1.25**2) / 2)),
    "membership(gaussian(1, interval(1, 2)), 3)": (math.exp(-2), math.exp(-0.5)),
    "membership([tri(0, 1, 3), gaussian(interval(0, 1), 1)][1], 2)": 0.5,
    "membership(lr(5, 2, 4, power = 3), 7)": 1 - 0.5**3,
    "expected(lr(5, 2, 4, power = 2))": 5 + 2 / 3,
    f"cut({PENTAGON}, 0.25)": (2.5, 7.5),
    f"membership({PENTAGON}, 4.5)": 0.75,
    f"jaccard({PENTAGON}, tri(1, 5, 9))": 3 / 4,
    "expected(from_cuts({0: interval(0, 1), 0.1: interval(0, 1), 0.101: interval(1, 1), 1: 1}))": 1 - 0.1005 / 2,
    f"cut(lower({LOWERED}), 0.45)": (2.5, 3.5),
    f"membership({LOWERED}, 2.5)": (0.45, 0.75),
    f"membership({LOWERED} + it2(tri(0, 0, 0), tri(0, 0, 0), height = 0.6), 3)": (0.6, 1),
    f"membership(sum([{LOWERED}, 1]), 4)": (0.9, 1),
    f"cut(lower({LOWERED}^2), 0.45)": (6.25, 12.25),
    f"jaccard({LOWERED}, it2(trap(2, 3, 3, 4), trap(1, 3, 3, 5)))": 2.9 / 3,
    f"expected(upper({LOWERED}))": 3,
}
ERRORS = {
    "low(gaussian(0, 1))": "no end",
    "width(2 * gaussian(0, 1))": "no end",
    "cut(gaussian(0, 1), 0)": "no end",
    "points(gaussian(0, 1))": "no end",
    "straight(gaussian(0, 1))": "no end",
    "gaussian(0, 1) == gaussian(0, 2)": "no end",
    "1 / gaussian(9, 1)": "support holds 0",
    "expected(exp(gaussian(0, 1)^2))": "infinite",
    "it2(gaussian(0, 2), gaussian(0, 1))": "reaches outside",
    "gaussian(0, 0)": "must be above 0",
    "log(tri(0, 1, 2))": "logarithm of 0",
    "sqrt(tri(-1, 1, 2))": "root of -1",
    "tri(-1, 1, 2)^tri(1, 2, 3)": "fuzzy power of -1",
    "tri(0, 1, 2)^tri(-1, 2, 3)": "support holds 0",
    "from_cuts({0: tri(1, 5, 9), 1: 5})": "give an interval or a crisp number",
    "lr(0, 1, 1, power = 0)": "above 0",
    "from_cuts({0: interval(1, 9), 0.5: interval(0, 6), 1: 5})": "level 0.5 reaches outside",
    "from_cuts({0: interval(1, 9), 0.5: interval(4, 6)})": "highest alpha level is 0.5",
    "from_cuts({0.1: interval(1, 9), 1: 5})": "lowest alpha level is 0.1",
    "from_cuts([interval(1, 9), interval(5, 5)])": "labelled by their alpha levels",
    "from_cuts({0: tri(1, 2, 9), 1: 5})": "not an interval",
    f"cut(lower({LOWERED}), 0.95)": "no cut above",
    f"expected({LOWERED})": "height 0.9 has no expected value",
    f"possibility(lower({LOWERED}) <= 3)": "height 0.9 has no possibility",
    "it2(tri(2, 3, 4), tri(1, 3, 5), height = 90)": "at most 1",
}


@pytest.mark.parametrize("expression", VALUES)
def test_value(expression):
    assert calculate(expression) == pytest.approx(VALUES[expression], rel=1e-9, abs=1e-10)


@pytest.mark.parametrize("expression", ERRORS)
def test_error(expression):
    with pytest.raises(FuzzyError, match=ERRORS[expression]):
        calculate(expression)


@pytest.mark.parametrize(
    "number",
    [
        it2(trap(2, 3, 3, 4), trap(1, 3, 3, 7), 0.8),
        it2(trap(1, 2, 5, 6), trap(0, 4, 5, 7), 0.9),
        it2(trap(-1, 1, 2, 4), trap(-2, 1, 3, 5), 0.7) ** 2,
        gaussian(interval(4, 6), interval(1, 1.5)),
    ],
    ids=repr,
)
def test_the_type2_centroid_against_every_switch_point_on_a_grid(number):
    x = np.linspace(-10, 30, 400_001)
    if number.points[0] == -np.inf:
        layers = np.exp(-((abs(x - 5) + 1) ** 2) / 2), np.exp(-((x - x.clip(4, 6)) ** 2) / 4.5)
    elif number.is_curved:
        root = np.sqrt(x.clip(0))
        layers = [h * np.interp(root, p, [0, 1, 1, 0]) for p, h in (([-1, 1, 2, 4], 0.7), ([-2, 1, 3, 5], 1))]
        layers = [layer * np.sign(x + 1e-12).clip(0) * np.where(abs(x) < 1e-9, 0.5, 1) for layer in layers]
    else:
        layers = [each.height * np.interp(x, each.points, [0, 1, 1, 0]) for each in (number.lower, number.upper)]
    least, most = np.min(layers, axis=0), np.max(layers, axis=0)

    def means(before, after):
        moment, area = (np.cumsum(w * (before - after)) + w @ after for w in (x, np.ones_like(x)))
        return moment / area

    assert number.centroid.points == pytest.approx((means(most, least).min(), means(least, most).max()), abs=1e-7)


def test_a_long_recurrence():
    text = "let b[t in 0..3650] = 100 if t == 0 else b[t - 1] * tri(0.9999, 1.0001, 1.0003)"
    result = solve(f"{text}\nlet e = expected(b)\nlet last = b[3650]\nshow e, last")
    mean = 100 * (1.0003**3651 - 0.9999**3651) / 3651 / 0.0004
    assert result["e"][3650] == pytest.approx(mean, rel=1e-9)
    assert pickle.loads(pickle.dumps(result["last"])).cut(0.5).points == pytest.approx((100, 100 * 1.0002**3650))


def test_shared_parts_are_computed_once():
    """Each step reads the last twice, so without sharing this would take 2^200 operations."""
    text = "let b[t in 0..200] = tri(1, 2, 3)^2 if t == 0 else max(b[t - 1], b[t - 1] + 1)"
    assert calculate("[possibility(b[200] <= 202.25), expected(b[200])]", text) == pytest.approx(
        {1: 0.5, 2: 200 + 13 / 3}
    )


def test_each_entry_is_cut_at_its_own_level():
    text = "set H = {0, 0.25, 1}\nlet a[h in H] = tri(1, 2, 3)^2 if h > 0 else tri(1, 2, 3)"
    cuts = calculate("[cut(sum(a) + a[h], h) for h in H]", text)
    assert cuts == {0: (4, 24), 0.25: pytest.approx((1.25 + 3 * 1.25**2, 2.75 + 3 * 2.75**2)), 1: (14, 14)}


def test_storing_keeps_curves_and_heights():
    number = it2(lr(3, 1, 1, 2), from_cuts({0: (1, 9), 0.5: (2, 6), 1: 3}), 0.9) * gaussian(2, 0.1)
    (again,) = scalars_of(storage.restored(json.loads(json.dumps(storage.stored(number.vector()), allow_nan=False))))
    z = 0.1 * math.sqrt(2 * math.log(2))
    assert again.upper.cut(0.5).points == pytest.approx((2 * (2 - z), 6 * (2 + z)))
    assert again.lower.height == 0.9


@pytest.mark.parametrize("kind", ["triangular", "trapezoidal", "it2 trapezoidal", "interval"])
def test_a_curved_number_does_not_narrow(kind):
    with pytest.raises(FuzzyError, match=r"(?s)curved sides.*straight\(\.\.\.\)"):
        calculate("p", f"param p: {kind} = tri(1, 2, 3) * tri(1, 2, 3)")


@pytest.mark.parametrize(
    "expression",
    [
        "tri(2, 2, 2) * tri(1, 2, 3)",
        "abs(-tri(2, 4, 6))",
        "max(tri(2, 4, 6), 1)",
        "[tri(2, 4, 6), exp(tri(0, 1, 2))][1]",
    ],
)
def test_a_result_that_is_straight_narrows(expression):
    assert calculate("p", f"param p: triangular = {expression}") == (2, 4, 6)


def test_large_numbers_are_not_narrowed_by_whole_units():
    with pytest.raises(FuzzyError, match="not a crisp number"):
        calculate("p", "param p: real = tri(2e9, 2e9 + 1, 2e9 + 2)")


def test_the_kind_fuzzy_takes_any_type1_number():
    data = [tri(1, 2, 3) ** 2, "gaussian(3, 1)", tri(1, 4, 9), 2, interval(1, 3)]
    means = calculate("expected(p)", "set S\nparam p[S]: fuzzy", p=data)
    assert list(means.values()) == pytest.approx([13 / 3, 3, 4.5, 2, 2])
    with pytest.raises(FuzzyError, match="type-2"):
        calculate("p", f"param p: fuzzy = {LOWERED}")


def test_heights_are_read_as_papers_print_them_and_as_we_do():
    number = it2(trap(2, 3, 3, 4), trap(1, 3, 3, 5), height=0.9)
    written = json.loads(solve(f"let p = {LOWERED}\nshow p").to_json())["values"]["p"]
    for data in ("((1,3,3,5;1,1),(2,3,3,4;0.9,0.9))", "((2,3,4;0.9),(1,3,5))", number, str(number), written):
        assert calculate("membership(p, 2.5)", "param p: it2 trapezoidal", p=data) == pytest.approx((0.45, 0.75))


@pytest.mark.parametrize("through_a_file", [False, True])
def test_a_table_of_points_keeps_its_heights_and_is_not_straightened(through_a_file, tmp_path):
    def table(numbers):
        frame = solve(f"let p = [{numbers}]").frame("p")
        frame.to_csv(tmp_path / "p.csv")
        return tmp_path / "p.csv" if through_a_file else frame

    data = table(f"{LOWERED}, it2(tri(2, 3, 4), tri(1, 3, 5))")
    grades = calculate("[low(membership(a, 2.5)) for a in p]", "set S\nparam p[S]: it2 trapezoidal", p=data)
    assert list(grades.values()) == pytest.approx([0.45, 0.5])
    with pytest.raises(DataError, match=r'(?s)only the points.*column "sides"'):
        calculate("p", "set S\nparam p[S]: fuzzy", p=table("tri(1, 2, 3), tri(1, 2, 3)^2"))


def test_python_takes_functions_and_cuts_in_any_container():
    assert np.exp(tri(0, 1, 5)).cut(0.5).points == pytest.approx((math.exp(0.5), math.exp(3)))
    assert np.log(np.sqrt(tri(1, 3, 5))).cut(0.5).points == pytest.approx((math.log(2) / 2, math.log(2)))
    assert from_cuts(pd.Series({0: np.array([1, 9]), 1: interval(4, 5)})) == trap(1, 4, 5, 9)
    for wrong in ([(1, 9), (4, 5)], {0: (1, 5, 9), 1: 5}):
        with pytest.raises(DataError):
            from_cuts(wrong)


def test_a_product_of_unknowns_keeps_its_extremes_for_all_signs():
    ranges = [(0, 2), (1, 2), (-2, 0), (-2, -1), (-2, 2), (0, 0)]
    rng = np.random.default_rng(0)
    for _ in range(300):
        limits = np.array(ranges, dtype=float)[rng.integers(len(ranges), size=4)]
        problem = Problem("signs", Origin("x", None))
        problem.add_variable(problem.site, ("",), *limits.T, False)
        ends = [Affine.columns(problem, np.array([k])) for k in range(4)]
        low, high = intervals.multiply(tuple(ends[:2]), tuple(ends[2:]))
        for point in itertools.product(*limits):
            if point[0] <= point[1] and point[2] <= point[3]:
                values = np.append(point, np.zeros(problem.column_count - 4))
                for atom in problem.atoms:
                    own = atoms.value_of(atom, values)
                    values[atom.start : atom.start + len(own)] = own
                products = np.outer(point[:2], point[2:])
                found = [Affine.of(problem, end).at(values)[0] for end in (low, high)]
                assert found == [products.min(), products.max()]


def test_a_rule_base_uses_heights_and_curved_terms():
    text = """
    terms T on interval(0, 9) = {"a": it2(tri(0, 4, 8), tri(0, 4, 8), height = 0.5), "b": tri(0, 1, 3)^2}
    rules f(x in T) -> T with points = 9001:
      if x is a then b
    """.replace("\n    ", "\n")
    x = np.linspace(0, 9, 9001)
    most = np.interp(np.sqrt(x), [0, 1, 3], [0, 1, 0])
    least = np.minimum(most, 0.5)
    ends = [
        extreme((np.cumsum(x * (a - b)) + x @ b) / (np.cumsum(a - b) + b.sum()))
        for extreme, a, b in ((np.min, most, least), (np.max, least, most))
    ]
    assert calculate("f(4)", text) == pytest.approx(ends)


def test_output_says_that_a_number_is_curved(tmp_path):
    result = solve("let a = tri(1, 2, 3)^2\nlet b[k in 1..2] = exp(gaussian(0, k))\nlet c = tri(1, 2, 3)\nshow a, b, c")
    content = json.loads(result.to_json())
    assert "a = curved(1, 4, 9)" in str(result) and "c = tri(1, 2, 3)" in str(result)
    assert (content["values"]["a"], content["values"]["b"]["1"]) == ([1, 4, 9], [0, 1, None])
    assert list(content["cuts"]) == ["a", "b"]
    assert content["cuts"]["a"][5] == {"level": 0.5, "low": 2.25, "high": 6.25}
    assert content["cuts"]["b"]["2"][0] == {"level": 0, "low": 0, "high": None}
    assert repr(result["a"]) == "curved(1, 4, 9)" and "<polygon" in result["b"][1]._repr_html_()
    with pytest.raises(DataError, match="only the points"):
        calculate("p", "param p: triangular", p=str(result["a"]))


def test_a_saved_fit_keeps_curved_values(tmp_path):
    model = fuzzydsl.parse(
        "extends least_squares\nlet blur = lr(1, 0.5, 0.5, power = 2)\nparam noise: fuzzy = blur * blur\n"
        "replace let fitted[i in Obs] = sum(A[j] * x[i, j] for j in Term)\n"
        "replace def predict(row[Term]) = noise * sum(A[j] * row[j] for j in Term)"
    )
    model.fit({"u": [1, 2, 3], "v": [2, 4, 6]}, "v ~ u").save(tmp_path / "fit.json")
    (predicted,) = fuzzydsl.load_fit(tmp_path / "fit.json").predict({"u": [5]})
    assert predicted.cut(0.75).points == pytest.approx((10 * 0.75**2, 10 * 1.25**2))


def test_a_formula_must_ask_for_straight_sides():
    data = {"a": [1, 2, 3], "b": [2, 3, 5], "c": [3, 5, 8], "u": [1, 2, 3]}
    with pytest.raises(FuzzyError, match=r"(?s)curved sides.*straight"):
        fuzzydsl.load("tanaka").fit(data, "log(tri(a, b, c)) ~ u")
    assert fuzzydsl.load("tanaka").fit(data, "straight(log(tri(a, b, c))) ~ u").status == "optimal"


def test_python_lent_functions_pass_curves_both_ways():
    fuzzydsl.function(name="squared_in_python")(lambda a: a * a)
    assert value(solve("let c = cut(squared_in_python(sqrt(tri(1, 4, 9))), 0.5)"), "c") == pytest.approx((2.5, 6.5))


@pytest.mark.parametrize(("divisor", "least"), [("sqrt(a * x)", 4 / 1.5), ("(a * x)^2", 2**0.5 / 1.5)])
def test_a_function_of_a_positive_term_is_a_divisor(divisor, least):
    text = "let a = tri(1, 2, 3)\nvar x: real >= 0.1\nminimize o: x\n"
    result = solve(text + f"constraint c: necessity(1 / {divisor} <= 0.5) >= 0.5")
    assert result["x"] == pytest.approx(least, rel=1e-6)
