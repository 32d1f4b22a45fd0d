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
