"""Small inputs on which similar tools fail, through the command line."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl.cli.main import run
from tests.language import close

EXAMPLES = Path(__file__).parents[1] / "examples"
HOUSES = pd.read_csv(EXAMPLES / "houses" / "houses.csv")


@pytest.fixture
def command(capsys):
    """Gives the exit status, and the JSON or else the message."""

    def finished(*arguments):
        status = run([*map(str, arguments), "--json"])
        printed = capsys.readouterr()
        return status, json.loads(printed.out) if printed.out else printed.err

    return finished


@pytest.fixture
def solve(command, tmp_path):
    def finished(text, *options):
        (path := tmp_path / "model.fuzzy").write_text(text)
        return command("solve", path, *options)

    return finished


def test_a_local_answer_is_not_called_optimal(solve):
    _, result = solve("var x: real >= -1 <= 2\nmaximize o: x^2")
    assert result["status"] == "local" or result["objective"] == close([4], 1e-6)


@pytest.mark.parametrize(
    ("ratings", "benefit", "places"),
    [
        ("[[5, 1], [5, 3], [5, 2]]", "true", [3, 1, 2]),
        ("[[0, 1], [0, 3], [0, 2]]", "true", [3, 1, 2]),
        ("[[4, 2], [4, 2], [1, 1]]", "true", [1.5, 1.5, 3]),
        ("[[7, 0], [7, 0], [7, 0]]", "true", [2, 2, 2]),
        ("[[1, tri(0, 1, 3)], [1, 4], [1, 2]]", "[true, false]", [1, 3, 2]),
    ],
)
def test_a_zero_range_does_not_break_a_ranking(solve, ratings, benefit, places):
    _, result = solve(f"extends topsis(rating = {ratings}, benefit = {benefit})")
    assert list(result["values"]["place"].values()) == places
    assert all(0 <= closeness <= 1 for closeness in result["values"]["closeness"].values())


def test_a_rank_is_not_a_sort_order(solve):
    _, result = solve("let place = rank([0.2, 0.9, 0.5, 0.7], descending = true)\nshow place")
    assert list(result["values"]["place"].values()) == [4, 1, 3, 2]


def test_no_rule_fires_in_a_gap_but_a_vertical_edge_has_grade_one(solve):
    text = """
    terms T on interval(0, 10) = {"low": tri(0, 0, 4), "high": tri(6, 10, 10)}
    rules judge(a in T) -> T: if a is low then low  if a is high then high
    param given: real
    let verdict = judge(given)
    show verdict
    """
    status, message = solve(text, "--set", "given=5")
    assert status == 2 and "no rule of `judge` fires for a = 5" in message
    grid = np.linspace(0, 10, 201)
    grades = np.interp(grid, [0, 4], [1, 0])
    centroid = np.trapezoid(grid * grades) / np.trapezoid(grades)
    assert solve(text, "--set", "given=0")[1]["values"]["verdict"] == close(centroid)


def test_negative_values_and_products(solve):
    _, result = solve("let c = centroid(tri(-5, -2, -1))\nlet p = tri(-2, -1, 1) * tri(1, 2, 3)\nshow c, p")
    assert result["values"] == close({"c": -8 / 3, "p": [-6, -2, 3]})


@pytest.mark.parametrize(
    ("template", "response"),
    [(name, "price") for name in ("peters", "lee_tanaka", "it2_regression")]
    + [(name, "lr(price, below, below)") for name in ("nasrabadi",)]
    + [(name, "lr(price, below, above)") for name in ("tanaka", "diamond", "least_absolute", "boscovich", "it2_lad")],
)
def test_a_negated_input_gives_the_same_objective(template, response):
    model, formula = fuzzydsl.load(template), f"{response} ~ area + age"
    negated = model.fit(HOUSES.assign(area=-HOUSES.area), formula)
    assert negated.objective == pytest.approx(model.fit(HOUSES, formula).objective, rel=1e-7)


def test_badly_scaled_columns_give_the_same_centres():
    def centres(frame):
        fit = fuzzydsl.load("lee_tanaka").fit(frame, "price ~ area + age", epsilon=0)
        assert fit.status == "optimal"
        return fit.frame("fitted")["center"].tolist()

    assert centres(HOUSES.assign(area=HOUSES.area * 1e7, age=HOUSES.age * 1e-4)) == close(centres(HOUSES), 1e-5)


def test_presolve_does_not_lose_an_absolute_value(solve):
    _, result = solve("var x: integer >= 0.45 <= 3\nminimize o: 100 * (3 - x) + 0.01 * abs(x)")
    assert result["objective"] == close([0.03])


def test_no_big_m_leaks(solve):
    _, result = solve("""
    def ranking(a) = lexicographic(3 * center(a) + right(a) - left(a), high(a), width(a))
    var x1, x2: triangular >= 0
    maximize z by ranking: tri(1, 2, 3) * x1 + tri(2, 3, 4) * x2
    constraint first: tri(0, 1, 2) * x1 + tri(1, 2, 3) * x2 <= 1e6 * tri(1, 10, 27) by ranking
    constraint second: tri(1, 2, 3) * x1 + tri(0, 1, 2) * x2 <= 1e6 * tri(2, 11, 28) by ranking
    """)
    assert result["objective"] == pytest.approx([64.333333e6, 30.222222e6, 17.555556e6], rel=1e-7)


def test_an_infeasible_model_names_its_conflict(solve):
    status, result = solve("var x\nconstraint a: x >= 5\nconstraint b: x <= 3")
    assert (status, result["status"]) == (1, "infeasible")
    assert [(member["constraint"], member["line"]) for member in result["conflict"]] == [("a", 2), ("b", 3)]


def test_a_constraint_with_no_variable_left(solve):
    text = "var x[1..3]\nconstraint c: sum(x[i] for i in 1..3 if i > 5) {} 4"
    assert solve(text.format("<="))[0] == 0
    assert [member["constraint"] for member in solve(text.format(">="))[1]["conflict"]] == ["c"]


def test_an_unbounded_model_is_not_solved(solve):
    status, result = solve("var x: real >= 0\nmaximize o: x")
    assert (status, result["status"], result["values"]) == (1, "unbounded", {})
    assert "`x`" in result["notes"][0]["text"]


def test_an_unused_variable_has_a_value(solve):
    assert solve("var x, idle >= 1 <= 1\nminimize o: x")[1]["values"]["idle"] == 1


def test_a_solver_that_is_missing_or_misspelt(solve, monkeypatch):
    text = "var x\nminimize o: exp(x) - 2 * x"
    assert solve(text)[1]["values"]["x"] == close(np.log(2), 1e-6)
    assert "did you mean `highs`" in solve(text, "--solver", "hihgs")[1]
    monkeypatch.setitem(sys.modules, "cyipopt", None)
    assert solve(text)[1]["values"]["x"] == close(np.log(2), 1e-6)
    status, message = solve(text, "--solver", "ipopt")
    assert status == 2 and "needs Ipopt" in message and "conda install" in message


def test_another_optimum_than_the_papers_gets_a_note(command):
    formula = "it2(trap(l1, l2, l3, l4), trap(u1, u2, u3, u4)) ~ x"
    _, result = command("fit", "it2_lad", EXAMPLES / "it2_lad" / "example2.csv", formula)
    assert result["objective"] == close([5.07125], 1e-7)
    assert "not_unique" in [note["code"] for note in result["notes"]]


def test_a_transformed_response_is_what_is_fitted(command):
    _, result = command("fit", "least_squares", EXAMPLES / "houses" / "houses.csv", "log(price) ~ area")
    assert list(result["values"]["A"].values()) == close(np.polyfit(HOUSES.area, np.log(HOUSES.price), 1)[::-1], 1e-7)


@pytest.mark.parametrize("cell", ["", "n/a"])
def test_no_row_is_dropped_in_silence(command, tmp_path, cell):
    (path := tmp_path / "rows.csv").write_text(f"x,y\n1,2\n{cell},4\n3,7\n")
    status, message = command("fit", "tanaka", path, "y ~ x")
    assert status == 2 and 'rows.csv:3, column "x"' in message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("var x, y >= 0\nconstraint c:\n  x + y >= 10\n  -x + 2 * y >= 2", "would go on with the sum"),
        ("set Day = {2024-01-05, 2024-11-16}", "a date is a text"),
        ("let prices = [1,000, 2,500]", "does not group thousands"),
    ],
)
def test_text_that_parses_as_something_else_is_refused(text, message):
    with pytest.raises(fuzzydsl.FuzzyError, match=message):
        fuzzydsl.parse(text)


@pytest.mark.parametrize("middle", ["x\n    + y", "(x\n  + y)"])
def test_a_chain_may_go_on_in_an_indented_line_or_in_brackets(middle):
    text = f"var x, y >= 0\nmaximize z: x\nconstraint c:\n  0 <= {middle} <= 2024 - 11 - 16"
    assert fuzzydsl.parse(text).solve().objective == [1997]


def test_a_check_stays_if_a_value_named_like_its_function_goes(tmp_path):
    parent = 'var x >= 1 <= 4\nminimize width: x\ncheck width(tri(1, 2, 9)) <= 4 else "too vague"'
    (tmp_path / "parent.fuzzy").write_text(parent)
    with pytest.raises(fuzzydsl.FuzzyError, match="too vague"):
        fuzzydsl.parse('extends "parent.fuzzy"\nreplace maximize gain: x', folder=tmp_path).solve()


@pytest.mark.parametrize(("first", "second"), [("(k = 1)", "(k = 0)"), ("(k = 1)", ""), ("", "(k = 0)")])
def test_two_libraries_cannot_extend_one_with_different_constants(first, second, tmp_path):
    (tmp_path / "base.fuzzy").write_text("param k: real = 0.5\ndef times(a) = k * a")
    for name, given in (("one", first), ("two", second)):
        (tmp_path / f"{name}.fuzzy").write_text(f'extends "base.fuzzy"{given}\ndef {name}(a) = times(a)')
    with pytest.raises(fuzzydsl.FuzzyError, match="another library needs another value"):
        fuzzydsl.parse('import "one.fuzzy"\nimport "two.fuzzy"', folder=tmp_path)
