"""Alpha levels that are switched, rounded, shared, only approached, or factors too."""

import math

import pytest

from tests.cli.commands import command, model_file
from tests.language import solve
from tests.solvers.methods.solving import optimum, outcome

# The necessities of `t <= 8` are 1, 2/3 and 0.
TASKS = "param t[1..3]: triangular = [tri(2, 3, 4), tri(4, 6, 9), tri(7, 9, 12)]\n"


@pytest.mark.parametrize("level", ["0.6 * pick[i]", "0.4 - (1 - pick[i])"])
def test_a_variable_switches_a_measure_of_data_off(level):
    text = f"var pick[1..3]: binary\nmaximize o: sum(pick)\nconstraint c[i in 1..3]: necessity(t[i] <= 8) >= {level}"
    assert solve(TASKS + text)["pick"].tolist() == [1, 1, 0]


def test_a_measure_of_data_limits_a_variable_and_has_a_price():
    text = "var p[1..3]\nmaximize o: 2 * sum(p)\nconstraint c[i in 1..3]: p[i] <= necessity(t[i] <= 8)\n"
    result = solve(TASKS + text + "let price = dual(c[2])")
    assert [*result["p"], result["price"]] == pytest.approx([1, 2 / 3, 0, 2])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("var x >= 0; maximize o: x; constraint c: credibility(trap(1, 2, 3, 4) * x <= 12) >= 0.1 * 3 / 0.6", 6),
        ("var x >= 5; var h; maximize o: 100 * h; constraint c: credibility(trap(1, 2, 3, 4) * x <= 12) >= h", 50),
        (
            "var h >= 0 <= 1; maximize o: h; constraint c: possibility(10 + tri(-3, -2, 5) * h >= 10.5) >= h",
            (5 + math.sqrt(11)) / 14,
        ),
    ],
)
def test_levels_at_a_jump_or_in_a_side(text, expected):
    assert optimum(text) == pytest.approx(expected)


@pytest.mark.parametrize(("bound", "level"), [("", 5 / 7), ("<= 1e5", 4 / 7)])
def test_a_level_that_is_only_approached(bound, level):
    result = solve(
        f"var x >= 0 {bound}\nvar h\nmaximize o: h\nconstraint c: necessity(tri(-0.02, 0.05, 0.1) * x >= 1000) >= h"
    )
    assert result.objective[0] == pytest.approx(level)
    assert ("not_attained" in [note.code for note in result.notes]) == (not bound)


@pytest.mark.parametrize(
    ("text", "levels"),
    [
        (
            "def sure(a, b, h) = necessity(a <= b) >= h; var x; constraint c: sure(tri(1, 2, 4) + x, 11, 0.9); "
            "constraint d: sure(tri(7, 8, 10), x, 0.9)",
            [],
        ),
        ("var x >= 6; constraint c: possibility(gaussian(2, 0.5) * x <= 10) >= 0.99", [math.exp(-2 / 9)]),
    ],
)
def test_the_nearest_level_that_works(text, levels):
    found = [float(note.text.split()[-1]) for note in outcome(text).notes if note.code == "feasible_level"]
    assert found == pytest.approx(levels, abs=1e-4)


def test_the_symbolic_form_keeps_a_measure_of_data(tmp_path):
    text = TASKS + "var pick[1..3]: binary\nconstraint c[i in 1..3]: necessity(t[i] <= 8) >= 0.6 * pick[i]"
    shown = command("explain", model_file(tmp_path, text), "--symbolic").out
    assert "Nec{t[i] <= 8} >= 0.6 * pick[i]" in shown
