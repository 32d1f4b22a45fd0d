"""The highest level at which a model is feasible."""

import pytest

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
