"""Bounded models whose objective seems to fall for ever, if terms cancel, underflow or level off late."""

import numpy as np
import pytest

from tests.solvers.methods.solving import outcome

OPTIMA = {
    "squares cancel": ("var x, y; minimize o: x^2 - y^2; constraint c: x^2 + 1 >= y^2", -1),
    "a row underflows": ("var x, y; maximize o: x - y; constraint c: exp(x) <= 2 * exp(y)", np.log(2)),
    "a share": ("var x, y; maximize o: x - y; constraint c: exp(x) / (exp(x) + exp(y)) <= 0.75", np.log(3)),
    "a reciprocal shrinks": ("var x, y >= 0; minimize o: x^2 / y - 2 * x + y", 0),
    "a row holds to rounding": ("var x, y >= 0; maximize o: x - y; constraint c: log(x + 1) <= log(y + 3)", 2),
    "only k = 1/3 lets x grow": (
        "var x, k: integer >= 0; maximize o: x; constraint c: -7e6 <= x * (3 * k - 1) <= 5e6",
        7e6,
    ),
    "a tiny factor": ("var x, y; minimize o: x + y; constraint c: x * y >= 1; constraint d: exp(-x) <= 1", 2),
}


@pytest.mark.parametrize("name", OPTIMA)
def test_an_optimum_beside_a_false_fall(name):
    text, best = OPTIMA[name]
    result = outcome(text)
    assert result.status in ("optimal", "local")
    assert result.objective == pytest.approx([best], abs=1e-6)


def test_rounding_does_not_carry_a_point_across_a_pole():
    text = "var x >= 1; var y; minimize o: x / (x + 0.001 * y); constraint c: x + 0.001 * y >= 0"
    assert outcome(text).objective[0] >= 0


@pytest.mark.parametrize(
    "text",
    [
        "var x, y; minimize o: log(exp(x) + exp(y))",
        "var x, y; minimize o: (0.3 * x - 0.7 * y)^4 - x",
        "var x[1..30]; minimize o: sum(exp(x[i]) - x[i + 1] for i in 1..29)",
        "var x[1..30]; var t; maximize o: sum(x); constraint c: sum(x^2) <= t",
        "var x: integer; var y; maximize o: x; constraint c: y >= x^2",
        "var x, y: integer; maximize o: x * y; constraint c: x <= 2 * y",
    ],
)
def test_a_plain_fall_is_found(text, ipopt_or_not):
    assert outcome(text).status == "unbounded"


def falls(text, start, move, monkeypatch):
    """Whether the one ray is taken for an endless fall. The first columns are the variables."""

    class Tried(Exception):
        pass

    def only_the_ray(search, _hint):
        padding = (0, search.lifted.count - len(start))
        search.try_ray(np.pad(np.array(start, float), padding), np.pad(np.array(move, float), padding))
        raise Tried(search.verdict is not None)

    for method in ("solve_convex", "solve_globally"):
        monkeypatch.setattr(f"fuzzydsl.solvers.methods.smooth.continuous.{method}", only_the_ray)
    with pytest.raises(Tried) as tried:
        outcome(text)
    return tried.value.args[0]


@pytest.mark.parametrize(
    ("text", "start", "move"),
    [
        ("var x, y >= 0; minimize o: x^2 - y^2; constraint c: y <= x", [1e4, 1e4], [1, 1]),
        ("var x, y; minimize o: log(exp(x) + exp(y)) - x / 2 - y / 2", [-1e4, -2], [-1, -2e-4]),
        ("var x, y >= 0; minimize o: x * log(x / y) - x + y", [2, 2], [1, 0.99999999]),
        ("var x, y; minimize o: (x^2 - y^2 + x)^2 - x", [1, 1], [1, 1]),
        ("var x >= 1; maximize o: 1 - x^(-0.01)", [5], [1]),
        ("var x >= 2; maximize o: log(x) / (1000 + log(x))", [5], [1]),
        ("var x >= 1; minimize o: x^0.01 - log(x)", [5], [1]),
        (
            "var x >= 1; var y; minimize o: x / (x + 0.001 * y); constraint c: x + 0.001 * y >= 0",
            [10, -10000.00000000001],
            [0.001, -1],
        ),
        (
            "var x, y, z >= 1; minimize o: z / log(x - y); constraint c: log(x - y) >= 0",
            [33, 32.00000000000005, 5],
            [0, 0, 1],
        ),
    ],
)
def test_a_ray_with_a_floor(text, start, move, monkeypatch):
    assert not falls(text, start, move, monkeypatch)


@pytest.mark.parametrize(
    ("text", "start", "move"),
    [
        ("var x >= 2; maximize o: log(log(x))", [5], [1]),
        ("var x, y; minimize o: log(1 + exp(x) + exp(y)) - 2 * x + y^3", [1, 1], [1, 0]),
        ("var x; maximize o: exp(x) - x^2", [5], [1]),
        ("var x >= 1; minimize o: x^2 - x^3", [5], [1]),
        ("var x, y; maximize o: x; constraint c: y >= exp(-x)", [1, 1], [1, 0]),
        ("var x, y >= 1; maximize o: x; constraint c: x / y == 2", [2, 1], [1, 0.5]),
    ],
)
def test_a_ray_with_no_floor(text, start, move, monkeypatch):
    assert falls(text, start, move, monkeypatch)


def test_a_later_priority_may_fall_for_ever_among_the_optima_of_a_curved_one():
    """The first is least wherever x = y."""
    assert outcome("var x, y >= 0; minimize o: lexicographic(exp(x - y) + y - x, -x)").status == "unbounded"


def test_a_probe_that_overflows_proves_nothing():
    rows = [(1, 2), (2, 4), (3, 6), (4, 8), (6, 15)]
    result = outcome("var a, b: real; minimize e: " + " + ".join(f"({y} - a * {x}^b)^2" for x, y in rows))
    assert [result["a"], result["b"]] == pytest.approx([1.49097, 1.27633], abs=1e-5)  # SciPy's curve_fit
