"""Small models on which a solver's own word is wrong."""

import numpy as np
import pytest

import fuzzydsl
from fuzzydsl.errors import UsageError
from fuzzydsl.solvers.methods.smooth.boxes import Boxes
from fuzzydsl.solvers.methods.smooth.integer_tree import IntegerTree

BILINEAR = "var u >= 0; var s, d >= 1 <= 10; constraint b: s >= d; maximize z: "
LEVEL_TIMES_BINARY = """
set D = 1..2
param cap[D]: trapezoidal = [trap(60, 80, 90, 100), trap(50, 70, 80, 90)]
var open[D]: binary
var x[D]: real >= 0
var beta: real >= 0.5 <= 1
minimize z: 100 * sum(open) + sum(x) + 2 * sum((low(cut(cap[d], 1 - beta)) - low(cap[d])) * open[d] for d in D)
constraint c[d in D]: necessity(x[d] <= cap[d] * open[d]) >= beta
constraint need: sum(x) >= 65
"""
# The dual of a transport problem whose supplies and demands are chosen to make it dearest, after Liu and Kao (2004).
DEAREST_TRANSPORT = """
param cost[1..2, 1..3] = [[10, 50, 80], [88, 60, 20]]
var u[1..2], v[1..3] >= 0
var s[i in 1..2] >= [74, 44][i] <= [98, 78][i]
var d[j in 1..3] >= [32, 22, 42][j] <= [66, 48, 74][j]
maximize z: sum(d * v) - sum(s * u)
constraint prices[i in 1..2, j in 1..3]: v[j] - u[i] <= cost[i, j]
constraint balance: sum(s) >= sum(d)
"""
QUARTICS = """
var x, y, z
minimize o: 300000 * x^4 + 2000 * y^4 + 3e-05 * z^4
constraint c: 8000 * x + 20000 * y + 0.02 * z >= 1
"""
BY_HOELDER = ((np.array([8000, 20000, 0.02]) ** 4 / [300000, 2000, 3e-5]) ** (1 / 3)).sum() ** -3
OPTIMA = {
    "a tolerance times a huge factor": (BILINEAR + "u * (d - s)", 0),
    "not unbounded by that tolerance": (BILINEAR + "d + u * (d - s)", 10),
    "level times binary": (LEVEL_TIMES_BINARY, 175),
    "unbounded prices": (DEAREST_TRANSPORT, 5400),
    "flat at the optimum": ("var x, y; minimize o: (x - 1)^4 + (x - 2 * y)^4", 0),
    "feasible far away": ("var x >= 0; minimize o: x; constraint c: sqrt(x) >= 100000", 1e10),
    "small right side": ("var n >= 0; minimize o: n; constraint c: 0.9^n <= 1e-12", np.log(1e-12) / np.log(0.9)),
    "optimum near 1e49": ("var x >= 0; maximize o: x^0.9 - 1e-5 * x", 0.1 * 9e4**9),
    "whole argument": ("var n: integer; minimize o: exp(n) - 2 * n", np.e - 2),
}


def solve(text, **settings):
    return fuzzydsl.parse(text.replace("; ", "\n")).solve(**settings)


@pytest.mark.parametrize("name", OPTIMA)
def test_optima(name, ipopt_or_not):
    text, best = OPTIMA[name]
    result = solve(text)
    assert (result.status, result.objective) == ("optimal", pytest.approx([best], rel=1e-7, abs=1e-8))


def test_a_tiny_optimum_is_found_to_its_own_digits(ipopt_or_not):
    assert solve(QUARTICS).objective == pytest.approx([BY_HOELDER], rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("var x >= 1; var t; maximize o: t; constraint c: t <= log(x)", "unbounded"),
        ("var x, y >= 0; maximize o: x; constraint c: x * y == 1", "unbounded"),
        ("var n: integer >= 1; maximize o: log(n)", "unbounded"),
        ("var x; constraint c: exp(x) + exp(-x) <= 1.9", "infeasible"),
        ("var n: integer; constraint c: n^2 == 2", "infeasible"),
        ("var n, m: integer >= 0 <= 9; minimize o: (n - m)^2; constraint c: 2 * n + 4 * m == 7", "infeasible"),
    ],
)
def test_no_optimum(text, status, ipopt_or_not):
    assert solve(text).status == status


def test_a_conflict_keeps_the_bound_that_makes_a_power_convex():
    assert len(solve("var x >= 0; constraint c: x^3 <= -1").conflict) == 2


def test_shadow_prices_of_a_curved_row_and_of_a_ratio(ipopt_or_not):
    disc = solve("var x, y; maximize o: 3 * x + 4 * y; constraint c: x^2 + y^2 <= 4", duals=True)
    ratio = solve("var x >= 0; maximize o: (3 * x + 1) / (x + 2); constraint c: x <= 3", duals=True)
    assert [each.duals["price"].item() for each in (disc, ratio)] == pytest.approx([5 / 4, 5 / 25])


def test_an_open_gap_is_local_and_has_its_bound():
    text = "var x[1..24] >= -1 <= 1; param q[1..24, 1..24]"
    form = np.random.default_rng(0).integers(-9, 10, (24, 24)) * (np.random.default_rng(1).random((24, 24)) < 0.6)
    text += "; minimize o: sum(q[i, j] * x[i] * x[j] for i in 1..24, j in 1..24 if q[i, j] != 0)"
    result = solve(text, q=form, options={"limits/nodes": 1})
    assert result.status == "local" and -np.abs(form).sum() <= result.bound < result.objective[0]


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("var x <= 2.5; maximize o: x", 2.5),
        ("var x: integer <= 2.5; maximize o: x", 2),
        ("var x <= 2.5; minimize o: (x - 3)^2", 0.25),
        ("var x; minimize o: exp(x) - x", 1),
        ("var x >= -1 <= 2; maximize o: x^3 - x", 6),
    ],
)
def test_scip_by_name_solves_every_class(text, best, capfd):
    result = solve(text, solver="scip")
    assert (result.status, result.objective) == ("optimal", pytest.approx([best]))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("option", "message"), [("limits/gapp", "limits/gap"), ("limits/nodes", "cannot be `many`")])
def test_a_wrong_option_of_scip_is_refused(option, message):
    with pytest.raises(UsageError, match=message):
        solve("var x: integer <= 2.5; maximize o: x", solver="scip", options={option: "many"})


def test_scip_is_not_believed_on_bad_numbers_if_time_runs_out_before_it_is_checked(monkeypatch):
    def out_of_time(tree, *_):
        object.__setattr__(tree.task.controls, "deadline", 0.0)
        return False

    text = "var n: integer >= 0 <= 9\nvar x: real >= 0 <= 1e8\nminimize o: (n - 2.4)^2 + (x / 1e7 - n)^4 + x * n / 1e9"
    assert fuzzydsl.parse(text).solve(time_limit=60).status == "optimal"
    monkeypatch.setattr(IntegerTree, "search", out_of_time)
    monkeypatch.setattr(Boxes, "search", lambda *_: False)
    assert fuzzydsl.parse(text).solve(time_limit=60).status == "limit"
