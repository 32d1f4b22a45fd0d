"""Models of up to a dozen variables whose form gives their global verdict, against closed forms and enumeration."""

from itertools import product

import numpy as np
import pytest
from scipy import optimize

from fuzzydsl.solvers import scouting
from fuzzydsl.solvers.matrix import Answer
from fuzzydsl.solvers.methods.smooth import continuous, integer_tree, spatial
from tests.language import solve

DOZEN = np.arange(1, 13)


def least(weights):
    return np.polyval(weights, np.roots(np.polyder(weights)).real).min()


def written(weights, variable):
    return " + ".join(f"({weight}) * {variable}^{k}" for k, weight in enumerate(weights[::-1]))


def outcome(text, **data):
    result = solve(text, uniqueness=False, **data)
    return result.status, result.objective[0]


@pytest.fixture
def without_scip(monkeypatch):
    """What SCIP closes depends on the processor's speed."""
    for module in (spatial, scouting):  # imported during a test, the second would keep the stand-in for good
        monkeypatch.setattr(module, "scip_claims", lambda *_, **__: iter(()))


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("var x >= 0 <= 5\nminimize o: log(x)\nconstraint c: x * (x - 1) >= 0", 0),
        ("var x >= 0 <= 5\nminimize o: log(x)\nconstraint c: x^2 >= 2 * x", np.log(2)),
        ("var x >= 3 <= 9\nminimize o: log(x - 3)\nconstraint c: (x - 3) * (x - 5) >= 0", np.log(2)),
        ("var x, y >= 0 <= 5\nminimize o: y^2 - 1 / x\nconstraint c: x * (x - 2) >= 0", -0.5),
    ],
)
def test_an_isolated_pole_is_not_a_feasible_point(text, best, ipopt_or_not):
    assert outcome(text) == ("optimal", pytest.approx(best, abs=1e-8))


@pytest.mark.parametrize("row", ["x * (x - 1) <= 0", "x + y == 1", "x^2 + y^2 == 1", "x == y^2", "x <= 1e-5 * y"])
def test_a_pole_that_feasible_points_approach(row, ipopt_or_not):
    assert solve(f"var x, y >= 0 <= 5\nminimize o: log(x) + y\nconstraint c: {row}").status == "unbounded"


@pytest.mark.parametrize(("width", "tilt"), [(0, 0), (0, 1), (1, 2**-10), (1, -(2**-10)), (2, 0.5)])
def test_a_quartic_that_is_multiplied_out(width, tilt, ipopt_or_not):
    """Its constant is 8e9. The objective as written rounds to 1e-5, so the point is what is judged."""
    weights = np.poly([300 - width, 300 + width] * 2) + np.array([0, 0, 0, tilt, -300 * tilt])
    result, centred = solve(f"var x\nminimize o: {written(weights, 'x')}"), [1, 0, -2 * width**2, tilt, width**4]
    assert result.status == "optimal"
    assert np.polyval(centred, result["x"] - 300) == pytest.approx(least(centred), abs=1e-7)


def test_the_deepest_of_four_thousand_valleys(ipopt_or_not, without_scip, monkeypatch):
    monkeypatch.setattr(spatial.Boxes, "search", lambda *_: False)
    random = np.random.default_rng(1)
    ties, tilts = np.triu(random.normal(0, 0.6, (12, 12)), 1).round(2), random.normal(0, 0.4, 12).round(2)
    text = """set I = 1..12
    param ties[I, I]
    param tilts[I]
    var x[I]
    minimize o: sum((x^2 - 2)^2 + tilts * x) + sum(ties[i, j] * x[i] * x[j] for i in I, j in I if i < j)"""

    def loss(x):
        return ((x**2 - 2) ** 2).sum(-1) + x @ tilts + (x @ ties * x).sum(-1)

    valleys = np.array(list(product([-1.5, 1.5], repeat=12)))
    best = min(optimize.minimize(loss, start).fun for start in valleys[np.argsort(loss(valleys))[:20]])
    assert outcome(text, ties=ties, tilts=tilts) == ("local", pytest.approx(best, rel=1e-8))


FORM = np.random.default_rng(0).integers(-9, 10, (6, 6))
SHARES = DOZEN / DOZEN.sum()
PROVED = {
    "independent wells": (
        "var x[1..12]\nminimize o: sum(x[i]^4 - 16 * x[i]^2 + (i - 6.5) * x[i] for i in 1..12)",
        sum(least([1, 0, -16, i - 6.5, 0]) for i in DOZEN),
    ),
    "wells beside a linear program": (
        "var x, y, z >= -3 <= 3\nminimize o: x^3 - 9 * x + y + 2 * z\nconstraint c: y + z >= 1",
        -6 * 3**0.5 - 1,
    ),
    "an entropy": (
        "var p[1..12] >= 0\nminimize o: sum(p[i] * log(p[i] / i) for i in 1..12)\nconstraint c: sum(p) == 1",
        -np.log(DOZEN.sum()),
    ),
    "a form on a sphere": (
        f"""param q[1..6, 1..6] = {FORM.tolist()}
        var x[1..6]
        minimize o: sum(q[i, j] * x[i] * x[j] for i in 1..6, j in 1..6)
        constraint c: sum(x^2) == 1""",
        np.linalg.eigvalsh((FORM + FORM.T) / 2)[0],
    ),
    "a product of powers": (
        f"""var x[1..12] >= 0
        maximize o: {" * ".join(f"x[{i}]^({i} / 78)" for i in DOZEN)}
        constraint c: sum(i^2 * x[i] for i in 1..12) == 5000""",
        np.prod((5000 * SHARES / DOZEN**2) ** SHARES),
    ),
    "a posynomial": ("var x, y, z >= 0\nminimize o: 40 / (x * y * z) + 40 * y * z + 20 * x * z + 10 * x * y", 100),
    "sums inside a posynomial": (
        "var x, y, z, w >= 0\nminimize o: (x + y) * (z + w)\nconstraint c: x * y * z * w >= 9",
        12,
    ),
    "a profit near 5e37": (
        "var k, l >= 0\nmaximize o: 5 * k^0.49 * l^0.5 - k - l",
        0.01 * (5 * 0.49**0.49 * 0.5**0.5) ** 100,
    ),
    "the nearer of two depots": (
        "var a, b, c, d\nminimize o: "
        "sum(min(sqrt((a - p)^2 + (b - p)^2), sqrt((c - p)^2 + (d - p)^2)) for p in [0, 1, 3, 8, 9])",
        4 * 2**0.5,
    ),
    "a row that is no posynomial": ("var x, y >= 1 <= 9\nminimize o: x * y^2\nconstraint c: x + y >= 4", 3),
    "a 0 that logarithms miss": ("var x >= 0 <= 2\nminimize o: x^3 + x\nconstraint c: x^2 >= x", 0),
}


@pytest.mark.parametrize("name", PROVED)
def test_proved_without_scip(name, ipopt_or_not, without_scip):
    assert outcome(PROVED[name][0]) == ("optimal", pytest.approx(PROVED[name][1], rel=1e-7))


def test_a_lagrangian_with_a_gap_proves_nothing(without_scip, monkeypatch):
    monkeypatch.setattr(
        spatial.Boxes, "search", lambda boxes, _, real=spatial.Boxes.search: not boxes.stated and real(boxes, 20)
    )
    text = "var x, y, z >= -2 <= 2\nminimize o: (x^2 - 1)^2 + (y^2 - 1)^2 + (z^2 - 1)^2\nconstraint c: x + y + z == 0"
    assert outcome(text)[0] == "local"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("var x, y, z >= 0\nmaximize o: x * y * z\nconstraint c: x * y + y * z <= 10", "unbounded"),
        ("var x, y\nmaximize o: x + y\nconstraint c: y == x^2", "unbounded"),
        ("var x, y, z >= 0\nconstraint c: x / y + y / z + z / x <= 2.9", "infeasible"),
        ("var x, y\nconstraint c: exp(x - y) + exp(y - x) <= 1.9", "infeasible"),
    ],
)
def test_no_optimum(text, status, ipopt_or_not, without_scip):
    assert solve(text).status == status


def test_constant_returns_leave_no_profit(without_scip):
    assert outcome("var k, l >= 0\nmaximize o: 2 * sqrt(k * l) - k - l")[1] == pytest.approx(0, abs=1e-8)


def test_a_maximum_that_is_squared_keeps_its_sign():
    text = "var x >= 0 <= 2\nmaximize o: max(exp(x), 3 - x)^2 - 26 * x"
    assert outcome(text) == ("optimal", pytest.approx(9))


def test_a_curve_is_fitted_from_a_plateau(without_scip, monkeypatch):
    """Rat43 of NIST's Statistical Reference Datasets, from Ratkowsky (1983), with its certified sum of squares."""
    monkeypatch.setattr(spatial.Boxes, "search", lambda *_: False)
    monkeypatch.setattr(spatial.LocalSearch, "try_curves", lambda *_: None)
    y = [
        16.08,
        33.83,
        65.8,
        97.2,
        191.55,
        326.2,
        386.87,
        520.53,
        590.03,
        651.92,
        724.93,
        699.56,
        689.96,
        637.56,
        717.41,
    ]
    fit = "minimize o: sum((y[t] - a / (1 + exp(b - c * t))^(1 / d))^2 for t in 1..15)"
    assert outcome(f"param y[1..15]\nvar a, b, c\nvar d >= 0\n{fit}", y=y)[1] == pytest.approx(8786.404908)


def test_whole_numbers_are_found_where_scip_stops_short(monkeypatch):
    def stopped(program, *_):
        yield Answer("limit", np.zeros(len(program.cost)))

    monkeypatch.setattr(integer_tree, "scip_claims", stopped)
    monkeypatch.setattr(continuous, "solve_globally", lambda *_: Answer("limit"))
    monkeypatch.setattr(spatial.Boxes, "search", lambda *_: False)
    text = "var m, n: integer >= 0 <= 9\nvar x\nmaximize o: m * n * x * (2 - x) + m + n\nconstraint c: m + n <= 7"
    assert outcome(text) == ("limit", pytest.approx(3 * 4 + 7))


def test_no_gain_comes_from_a_breach_beside_a_pole():
    _, least = outcome("var x, y >= 0 <= 1\nminimize z: 1 / y - 1 / x\nconstraint c: x >= y")
    assert least == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("curve", ["1 - exp(-{} * t)", "t / ({} + t)", "log(1 + {} * t)"])
def test_a_fit_through_the_origin_finds_the_parameters_that_made_its_data(curve):
    residual = f"a * ({curve.format('p')}) - 2 * ({curve.format(1.5)})"
    result = solve(f"var p >= 0.5 <= 2\nvar a\nminimize o: sum(({residual})^2 for t in [0, 1, 2, 3])")
    assert [result["a"], result["p"]] == pytest.approx([2, 1.5], rel=1e-4)
