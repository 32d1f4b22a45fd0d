from dataclasses import replace

import numpy as np
import pytest

import fuzzydsl
from fuzzydsl.solvers import solve as solving
from tests.language import solve


@pytest.fixture
def claim(monkeypatch):
    """Make the solver call a given point optimal."""
    honest = solving.solve

    def install(point, objective):
        def dishonest(problem, *arguments):
            solution = honest(problem, *arguments)
            values = np.zeros(len(solution.values))
            values[: len(point)] = point
            return replace(solution, values=values, objective=(objective,))

        monkeypatch.setattr(solving, "solve", dishonest)

    return install


@pytest.mark.parametrize(
    "relation",
    [
        "x <= 4",
        "abs(x) <= 4",
        "necessity(tri(1, 2, 4) * x <= 12) >= 0.5",
        "tri(1, 2, 3) * x == tri(4, 8, 12)",
        "lexicographic(x, 1) <= lexicographic(4.001, 0)",
    ],
)
def test_an_answer_that_breaks_a_relation_is_not_reported(claim, relation):
    claim([4.001], 4.001)
    with pytest.raises(fuzzydsl.SolverError, match="breaks `c`"):
        solve(f"var x\nmaximize o: x\nconstraint c: {relation}")


def test_an_objective_that_the_answer_does_not_reach_is_not_reported(claim):
    claim([1], 0)
    with pytest.raises(fuzzydsl.SolverError, match="claims 0 for `o`, but its answer gives 2"):
        solve("var x\nminimize o: abs(x - 3)")


def test_a_large_row_lends_no_slack_to_the_rest_of_its_family(claim):
    claim([1e12, 5], 0)
    with pytest.raises(fuzzydsl.SolverError, match=r"breaks `c\[2\]`"):
        solve("param top[1..2] = [1e12, 4]\nvar x[1..2]\nminimize o: 0\nconstraint c[i in 1..2]: x[i] <= top[i]")


def test_a_row_keeps_the_slack_of_its_own_cancelling_terms(claim):
    claim([1e12 + 1e-3, 1e12], 0)
    assert solve("var x, y\nminimize o: 0\nconstraint c: x - y <= 0").status == "optimal"


def test_a_row_of_whole_numbers_has_no_slack(claim):
    claim([5_000_001], 5_000_001)
    with pytest.raises(fuzzydsl.SolverError, match="breaks `c`"):
        solve("var n: integer\nmaximize o: n\nconstraint c: n <= 5000000")


def test_nonlinear_terms_count_towards_the_size_of_a_row(claim):
    """At 1e8 the two terms are 1e16, so their difference of 2 is within rounding. At 9e7 it is not."""
    text = "var x >= 0 <= 1e9\nminimize z: x\nconstraint c: 1e-8 * x^3 - x^2 >= 2"
    claim([1e8], 1e8)
    assert solve(text).objective == [1e8]
    claim([9e7], 9e7)
    with pytest.raises(fuzzydsl.SolverError, match="breaks `c`"):
        solve(text)


@pytest.mark.parametrize("term", ["abs(7001 * x - 3001 * y)", "max(7001 * x - 3001 * y, -x)"])
def test_rounding_inside_a_piecewise_term_is_no_breach(term):
    result = solve(f"var x >= 1e9 <= 2e9\nvar y\nminimize o: y\nconstraint c: {term} == 0.3")
    assert result.objective == pytest.approx([(7001e9 - 0.3) / 3001], rel=1e-14)


def test_an_optimum_that_its_own_answer_beats_is_not_reported(claim):
    claim([4], 3)
    with pytest.raises(fuzzydsl.SolverError, match="claims 3 for `o`, but its answer gives 4"):
        solve("var x <= 4\nmaximize o: x")


@pytest.mark.parametrize("debt", [5e7, 5e9])
def test_an_objective_that_cancels_over_large_amounts(debt):
    result = solve(f"""var pay >= 0
    let owed[t in 0..120] = {debt} if t == 0 else owed[t - 1] * 1.005 - pay
    minimize left: abs(owed[120])""")
    assert result["pay"] == pytest.approx(debt * 0.005 / (1 - 1.005**-120))
