"""An alpha level on a curved side is still bisected after a change in Pyomo."""

import numpy as np
import pyomo.environ as pyo
import pytest

import fuzzydsl


def edited(need, row):
    model = fuzzydsl.parse(f"""var x >= 0
    var h >= 0 <= 1
    maximize o: h
    constraint c: possibility({need} * x <= 12) >= h
    constraint d: x >= 1""")
    m = model.to_pyomo()
    m.added = pyo.Constraint(expr=row(m))
    return model.solve_pyomo(m)


@pytest.mark.parametrize(
    ("need", "level"),
    [
        ("gaussian(4, 1)", np.exp(-0.5)),
        ("tri(1, 2, 3) * tri(1, 2, 3)", 3**0.5 - 1),
        ("exp(tri(1, 2, 3))", np.log(3) - 1),
    ],
)
def test_an_added_row(need, level):
    result = edited(need, lambda m: m.x >= 4)
    assert (result.status, result.run.solution.problem_class) == ("optimal", "LP")
    assert result.objective == pytest.approx([level], rel=1e-8)


def test_a_row_that_a_higher_level_loosens_is_not_bisected():
    result = edited("tri(1, 2, 3) * tri(1, 2, 3)", lambda m: m.x + m.h >= 4.5)
    assert result.run.solution.problem_class == "NLP"
    roots = np.roots(np.polysub(np.polymul([1, 2, 1], [-1, 4.5]), [12]))
    assert result.objective == pytest.approx([roots[(roots > 0) & (roots < 1)].item()])
