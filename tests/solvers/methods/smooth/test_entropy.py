"""`x * log(x)` is convex, and 0 at 0. The least of `sum(p log(p / q))` with a total `t` is `t log(t / sum(q))`."""

from itertools import combinations

import numpy as np
import pytest

import fuzzydsl
from fuzzydsl.errors import ModelError
from tests.language import solve
from tests.solvers.methods.solving import optimum


@pytest.mark.parametrize("seed", range(6))
def test_a_divergence_over_ten_decades(seed, ipopt_or_not):
    random = np.random.default_rng(seed)
    prior, total = 10 ** random.uniform(-5, 5, 9), 10 ** random.uniform(-5, 5)
    text = f"param q[1..9]\nvar p[1..9]\nminimize z: sum(p * log(p / q))\nconstraint c: sum(p) == {total}"
    assert optimum(text, q=prior) == pytest.approx(total * np.log(total / prior.sum()))


def test_a_thousand_shares_are_proved():
    text = "var p[1..1000] >= 0\nminimize z: sum(p[i] * log(p[i] / i) for i in 1..1000)\nconstraint c: sum(p) == 1"
    assert optimum(text) == pytest.approx(-np.log(500500))


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("var x >= 0\nminimize z: x * (log(x) - 1)", -1),
        ("var x <= 0\nminimize z: -log(-2 * x) * x", -0.5 / np.e),
        ("var x >= 0 <= 1\nmaximize z: -(x * log(x) + (1 - x) * log(1 - x)) / log(2)", 1),
        ("var x >= 0 <= 1\nmaximize z: x * log(x) + (1 - x) * log(1 - x) - x", 0),
        ("var x[i in 1..2] >= 0 <= i - 1\nminimize z: sum(x * log(x))", -1 / np.e),
        ("var x: integer >= 0 <= 3\nminimize z: x * log(x) + x", 0),
        ("def bits(v) = log(v) / log(2)\nvar x: integer >= 0 <= 3\nminimize z: x * bits(x) + x", 0),
        ("var x, y: integer >= 0 <= 5\nminimize z: (0.1 * x + 0.3 * y) * log(x + 3 * y) + x + y", 0),
        ("var x: integer >= 0 <= 3\nminimize z: (0.3 - 0.1 * x) * log(3 - x) - x", -3),
        ("var x: integer >= 0 <= 5\nminimize z by expected: tri(1, 2, 4) * x * log(x) + x", 0),
        ("var x: integer >= 0 <= 5\nminimize z by expected: x * (log(x) + tri(1, 2, 4))", 0),
        ("var x >= 0 <= 1\nvar u: binary\nminimize z: x * log(x) + u\nconstraint c: x <= u", 0),
        ("var p[1..3]\nmaximize z: p[1]\nconstraint a: sum(p) == 1\nconstraint b: sum(p * log(p)) <= -log(8) / 2", 0.5),
        ("var x: integer >= 0 <= 3\nvar y >= 1 <= 2\nminimize z: x * log(x / y) + x + y", 1),
        ("var x: integer >= 0 <= 3\nvar y >= 1 <= 2\nminimize z: x * (log(x) - log(y)) + x + y", 1),
        ("var x >= 0\nvar y >= 1 <= 2\nminimize z: 3 * x * log(2 * x / y) + y", 1 - 1.5 / np.e),
        ("var x, y >= -2 <= -1\nminimize z: x * log(x / y)", -2 * np.log(2)),
        ("var x, y: integer >= 0 <= 3\nlet e = x * y\nminimize z: e * log(e) + x + y", 0),
        ("var x[1..2] >= 0.1 <= 5\nminimize z: sum(x[i] * log(x[2]) for i in 1..2)", 5.1 * np.log(0.1)),
    ],
)
def test_optima(text, best, ipopt_or_not):
    assert optimum(text) == pytest.approx(best, abs=1e-8)


def test_rows_that_leave_some_shares_at_zero():
    text = """
    set I = 1..2
    set J = 1..3
    param arriving[J] = [12, 8, 0]
    var x[I, J] >= 0
    minimize z: sum(x * log(x))
    constraint out[i in I]: sum(x[i]) == 10
    constraint into[j in J]: sum(x[i, j] for i in I) == arriving[j]
    """
    assert optimum(text) == pytest.approx(12 * np.log(6) + 8 * np.log(4))


@pytest.mark.parametrize("count", [6, 16])
def test_binaries_switch_shares_off(count):
    fee, prior = np.random.default_rng(count).uniform(0.1, 3, (2, count))
    text = f"""set I = 1..{count}
    param fee[I]
    param q[I]
    var p[I] >= 0
    var u[I]: binary
    minimize z: sum(p * log(p / q) + fee * u)
    constraint total: sum(p) == 10
    constraint off[i in I]: p[i] <= 10 * u[i]
    constraint few: sum(u) <= 3"""
    choices = [list(each) for size in (1, 2, 3) for each in combinations(range(count), size)]
    best = min(10 * np.log(10 / prior[each].sum()) + fee[each].sum() for each in choices)
    assert optimum(text, fee=fee, q=prior) == pytest.approx(best)


@pytest.mark.parametrize("objective", ["x * log(x) + 1e-5 * log(x)", "(x + 0.001) * log(x)"])
def test_a_faint_pole_beside_an_entropy(objective):
    assert solve(f"var x >= 0 <= 2\nminimize z: {objective}").status == "unbounded"


def test_an_edited_pyomo_model_keeps_the_entropy():
    model = fuzzydsl.parse("var p[1..3] >= 0\nminimize z: sum(p * log(p))\nconstraint c: sum(p) == 1")
    edited = model.to_pyomo()
    edited.p[1].fix(0)
    result = model.solve_pyomo(edited)
    assert (result.status, result.objective) == ("optimal", pytest.approx([-np.log(2)]))


@pytest.mark.parametrize("term", ["p * log(p)", "[log(p[i]) * p[i] for i in 1..3]", "-p * (1 - log(p)) + p"])
def test_data_at_zero(term):
    assert solve(f"param p[1..3] = [0, 0.5, 0.5]\nlet h = sum({term})\nshow h")["h"] == pytest.approx(-np.log(2))


@pytest.mark.parametrize(
    "term",
    [
        "(p + 1e-15) * log(p)",
        "2 * log(p)",
        "(p - 0.5) * log(p - 0.5)",
        "p * 0 + log(p)",
        "2 * log(p) / log(p)",
        "tri(0, 0, 1) * log(p)",
    ],
)
def test_any_other_logarithm_of_zero_is_an_error(term):
    with pytest.raises(ModelError, match="the logarithm of"):
        solve(f"param p[1..3] = [0, 0.5, 0.5]\nlet h = sum({term})\nshow h")["h"]
