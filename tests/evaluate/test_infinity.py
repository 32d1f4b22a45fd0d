"""`inf` is no bound or no limit, and an error anywhere else."""

import pytest

from fuzzydsl.cli.main import run
from fuzzydsl.errors import FuzzyError
from tests.language import calculate, close, solve, value

PLAN = """
set S = {"a", "b"}
param cap[S]: KIND = {"a": LIMIT, "b": inf}
var x[S] >= 0 <= 10
maximize z: sum(x)
"""
CRISP, FUZZY = (PLAN.replace("KIND", k).replace("LIMIT", a) for k, a in [("real", "4"), ("triangular", "tri(2, 6, 6)")])


@pytest.mark.parametrize(
    ("plan", "relation", "limit"),
    [
        (CRISP, "x[s] <= cap[s]", 4),
        (CRISP, "cap[s] >= x[s]", 4),
        (CRISP, "-cap[s] <= -x[s]", 4),
        (CRISP, "x[s] - cap[s] <= 0", 4),
        (CRISP, "-inf <= x[s] <= 0.5 * cap[s] + 1", 3),
        (CRISP, "abs(x[s]) <= min(cap[s], inf)", 4),
        (CRISP, "x[s] <= inf", 10),
        (CRISP, "x[s] <= sum(cap)", 10),
        (CRISP, "(x[s] <= cap[s] if cap[s] < inf else x[s] <= 10)", 4),
        (CRISP, "necessity(tri(1, 1, 2) * x[s] <= cap[s]) >= 1", 2),
        (FUZZY, "necessity(x[s] <= cap[s]) >= 0.5", 4),
        (FUZZY, "possibility(x[s] <= 0.5 * cap[s]) >= 1", 3),
        (FUZZY, "credibility(cap[s] >= x[s]) >= 0.75", 4),
        (FUZZY, "x[s] <= cap[s] by expected", 5),
        (FUZZY, "x[s] <= low(cap[s])", 2),
        (FUZZY, "x[s] <= expected(cap[s])", 5),
        (FUZZY, "(x[s] <= 10 if cap[s] == inf else x[s] <= 1)", 1),
    ],
)
def test_no_limit(plan, relation, limit):
    assert value(solve(f"{plan}constraint c[s in S]: {relation}"), "x") == close({"a": limit, "b": 10})


@pytest.mark.parametrize("kind", ["real", "integer"])
def test_no_bound(kind):
    text = f"param top: {kind} = inf\nvar x: {kind} >= -inf <= top\nminimize z: x\nconstraint c: x >= -3\nshow top, x"
    assert solve(text).objective == close([-3])
    assert solve(text, top=float("inf")).objective == close([-3])


@pytest.mark.parametrize(
    "statement",
    [
        "minimize z: x + inf",
        "minimize z: inf * x",
        "constraint c: x >= inf",
        "constraint c: x == inf",
        "constraint c: x + inf <= inf",
        "constraint c: x <= inf * x",
        "constraint c: abs(x - inf) <= 1",
        "constraint c: x <= inf - inf",
        "constraint c: x <= 0 * inf",
        "constraint c: x <= 1 / inf",
        "constraint c: x <= 2 ^ inf",
        "constraint c: x <= exp(-inf)",
        "constraint c: x <= sum(inf, -inf)",
        "constraint c: x <= mean(1, inf)",
        "constraint c: necessity(x <= tri(1, 2, inf)) >= 0.5",
        "constraint c: necessity(x >= inf) >= 0.5",
        "constraint c: tri(1, 2, 3) * x meets inf",
        "constraint c: necessity(x <= 1) >= inf",
        "var y >= inf",
        "var y <= -inf",
        "var y[1..inf]",
        "let a = inf + 1\nshow a",
    ],
)
def test_any_other_use_is_refused(statement):
    with pytest.raises(FuzzyError, match="inf") as caught:
        solve(f"var x >= 0\n{statement}")
    assert "inf" in caught.value.message and caught.value.span is not None


@pytest.mark.filterwarnings("error")
def test_cells_may_be_inf_and_are_shown(tmp_path, capsys):
    (tmp_path / "caps.csv").write_text('S,cap\na,"(2, 6, 6)"\nb,inf\n')
    (tmp_path / "m.fuzzy").write_text(
        'set S\nparam cap[S]: triangular = read("caps.csv")\nparam top = inf\nvar x[S] >= 0 <= min(top, 10)\n'
        "maximize z by expected: tri(1, 1, 1) * sum(x)\nconstraint c[s in S]: necessity(x[s] <= cap[s]) >= 0.5\n"
        "show z, cap, top"
    )
    outputs = ["--report", str(tmp_path / "r.html"), "--out", str(tmp_path / "o.xlsx")]
    assert run(["solve", str(tmp_path / "m.fuzzy"), *outputs]) == 0
    assert {"z by expected = 14", "top = inf"} <= set(capsys.readouterr().out.splitlines())


def test_it_is_a_name_like_any_other():
    assert calculate("inf + sum(inf for inf in 1..2)", "param inf = 0.5") == 3.5
    assert calculate("[inf > 1e308, -inf < 0, inf == inf, min(3, inf) == 3]") == dict.fromkeys(range(1, 5), True)


def test_an_alpha_level_stays_in_range_where_there_is_no_limit():
    text = """
    set S = 1..2
    param cap[S]: triangular = [inf, tri(0, 4, 8)]
    var x >= 1
    var h[S]
    maximize total: sum(h)
    constraint c[s in S]: necessity(x <= cap[s]) >= h[s]
    """
    assert solve(text).objective == pytest.approx([1 + 0.75])
