import numpy as np
import pytest

from fuzzydsl.solvers.reductions.coefficients import tighten_coefficients
from tests.solvers.enumeration import by_enumeration, wide_program
from tests.solvers.programs import INF, program


def test_the_optimum_stays_where_weights_shrink():
    shrunk = 0
    for seed in range(120):
        milp = wide_program(seed, 8, continuous=2)
        status, optimum = by_enumeration(milp)
        if reduction := tighten_coefficients(milp, INF if optimum is None else optimum + 1):
            shrunk += 1
            found = by_enumeration(reduction.apply(milp))
            assert found[0] == status and (optimum is None or found[1] == pytest.approx(optimum, rel=1e-9)), seed
    assert shrunk > 10


@pytest.mark.parametrize("sign", [1, -1], ids=["at most", "at least"])
def test_either_form_of_a_switch_shrinks_to_the_reach_of_its_row(sign):
    """`x <= M y` and `x <= M (1 - y)`, where a point that costs 100 keeps `x` below 128."""
    limits = sign * np.array([[-INF, -INF], [0, 1e12]])[::sign]
    milp = program([1, 0], sign * np.array([[1, -1e12], [1, 1e12]]), *limits, upper=[INF, 1], integer=[False, True])
    tight = tighten_coefficients(milp, 100).apply(milp)
    assert (sign * tight.rows.dense(2)).tolist() == [[1, -128], [1, 128]]
    assert (tight.row_upper if sign > 0 else -tight.row_lower).tolist() == [0, 128]
