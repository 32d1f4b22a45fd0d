"""The highest level at which a model is feasible."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from fuzzydsl.run import bisection, execution
from tests.language import solve


@pytest.mark.parametrize("kind", ["real", "integer"])
@pytest.mark.parametrize(("base", "error"), [(0, 2e-9), (1e6, 1e-7), (1e8, 1e-5)])
def test_a_level_does_not_lean_on_the_tolerance_of_a_row(kind, base, error):
    """At x = 2 the cut's upper end is 2 (base + 3 - 2 h), which reaches the need up to h = 0.4."""
    text = f"""var x: {kind} >= 1 <= 2
    var y: real
    var h >= 0 <= 1
    maximize o: h
    constraint reach: possibility(tri({base}, {base + 1}, {base + 3}) * x >= y) >= h
    constraint need: y >= {2 * (base + 2.2)}"""
    result = solve(text)
    assert (result.status, result.objective) == ("optimal", [pytest.approx(0.4, abs=error)])


LEVEL = "var h: real\nmaximize o: h\n"


@pytest.mark.parametrize("size", [1, 1e5, 1e8])
@pytest.mark.parametrize(("limit", "level"), [(2, 1 / 3), (1, 0)])
def test_a_large_relation_lends_no_tolerance_to_a_small_one(size, limit, level):
    result = solve(f"""{LEVEL}var x: real >= 1\nvar w: real >= {size}\nvar v: real >= 0
    constraint small: possibility(tri(1, 4, 5) * x <= {limit}) >= h
    constraint large: possibility(tri(1, 2, 3) * w <= v) >= h""")
    assert (result.status, result.objective) == ("optimal", [pytest.approx(level, abs=1e-9)])


def test_a_big_m_lends_none_to_its_row():
    text = "var x: real >= 0.01\nvar z: binary\nconstraint on: z >= 1\n"
    text += "constraint c: possibility(tri(1, 4, 5) * x <= 0.02 + 1e7 * (1 - z)) >= h"
    assert solve(LEVEL + text).objective == pytest.approx([1 / 3])


@pytest.mark.parametrize(
    ("measure", "least", "level"), [("possibility", 17, math.exp(-24.5)), ("necessity", 4, -math.expm1(-18))]
)
def test_a_level_in_the_tail_of_a_bell_leaves_a_later_priority_no_room(measure, least, level):
    text = f"var h: real\nvar x: real >= {least}\nmaximize o: lexicographic(h, x)\n"
    result = solve(f"{text}constraint c: {measure}(x <= gaussian(10, 1)) >= h")
    assert result.objective == pytest.approx([level, least], rel=1e-7, abs=0)


def test_a_level_that_is_declared_above_1_is_infeasible():
    text = "var h: real >= 1.2\nvar x: real >= 1\nmaximize o: h\nconstraint c: possibility(tri(1, 2, 3) * x <= 5) >= h"
    assert solve(text).status == "infeasible"


def test_the_room_that_bisection_leaves_is_no_second_optimum():
    result = solve(f"""{LEVEL}var x: real >= 0
    constraint a: possibility(tri(1, 2, 3) * x <= tri(8e6, 10e6, 14e6)) >= h
    constraint b: possibility(tri(1, 2, 3) * x >= tri(15e6, 17e6, 18e6)) >= h""")
    level = (43 - math.sqrt(43**2 - 8 * 27)) / 4  # (14 - 4 h)(3 - h) = (15 + 2 h)(1 + h)
    assert (result.objective, list(result.notes)) == (pytest.approx([level]), [])


USES = np.random.default_rng(3).integers(20, 99, (3, 14))
PROJECTS = f"""set I = 1..14
param a[1..3, I]: real = {USES.tolist()}
var x[I]: binary
var h >= 0 <= 1
maximize o: h
constraint c[r in 1..3]: necessity(sum(tri(0.9, 1, 1.3) * a[r] * x) <= 0.5 * sum(a[r])) >= h
constraint goal: sum(x) >= 7"""


def best_level():
    plans = np.array([plan for plan in itertools.product([0, 1], repeat=14) if sum(plan) == 7])
    return ((0.5 * USES.sum(axis=1) / (plans @ USES.T) - 1) / 0.3).min(axis=1).max()


@pytest.mark.parametrize("solved", [3, 6, 9])
def test_a_limit_leaves_the_best_plan_so_far_and_a_true_bound(monkeypatch, solved):
    calls, real = itertools.count(), bisection.bisect

    def bisect(free, column, settings, solver):
        def until_the_limit(problem, chosen):
            found = solver(problem, chosen)
            return found if next(calls) < solved else replace(found, status="limit", values=None, bound=None)

        return real(free, column, settings, until_the_limit)

    monkeypatch.setattr(execution, "bisect", bisect)
    result = solve(PROJECTS)
    assert result.status == "limit"
    assert result.objective[0] <= best_level() <= result.bound <= result.objective[0] + 2.0 ** (2 - solved)
