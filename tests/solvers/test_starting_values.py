import pytest

import fuzzydsl
from fuzzydsl.errors import FuzzyError


@pytest.mark.parametrize("start", [-3, 3])
def test_a_start_chooses_among_equal_optima(start, ipopt_or_not):
    model = fuzzydsl.parse("param guess\nvar x >= -5 <= 5 with start = guess\nminimize o: (x^2 - 4)^2")
    assert model.solve(guess=start)["x"] == pytest.approx(2 * start / 3, abs=1e-6)


def test_a_start_finds_a_well_that_no_other_start_does():
    text = "var x{}\nminimize o: -exp(-(x - 7000)^2) - 0.5 * exp(-x^2)"
    plain, started = (fuzzydsl.parse(text.format(each)).solve(solver="ipopt") for each in ("", " with start = 7000.5"))
    assert (plain.objective, started.objective) == (pytest.approx([-0.5]), pytest.approx([-1]))


def test_starts_are_the_values_of_the_pyomo_model():
    model = fuzzydsl.parse("""
    var x[i in 1..2] with start = 10 * i
    var a: triangular with start = tri(1, 2, 5)
    var b: trapezoidal >= 0 with start = 3
    var start
    """).to_pyomo()
    assert [each.value for each in model.x.values()] == [10, 20]
    assert [each.value for each in model.a.values()] == pytest.approx([2, 1, 3])
    assert [each.value for each in model.b.values()] == pytest.approx([3] * 4)
    assert model.start.value is None


def test_a_start_that_breaks_the_rules_changes_no_optimum():
    text = "var n: integer >= 0 <= 9 with start = 20.5\nvar x with start = 1\nmaximize o: n - abs(x)"
    assert fuzzydsl.parse(text).solve().objective == [9]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("var x with begin = 1", "no setting `begin`"),
        ("var x with start = 1, start = 2", "two starting values"),
        ("var y\nvar x with start = y", "a starting value"),
        ("var x with start = tri(1, 2, 3)", "not a crisp number"),
    ],
)
def test_a_wrong_start_is_a_located_error(text, message):
    with pytest.raises(FuzzyError, match=message) as raised:
        fuzzydsl.parse(text + "\nminimize o: x^4").solve()
    assert raised.value.span is not None
