import pytest

import fuzzydsl
from tests.language import close, solve, value

CAPPED = """
param price = 2
def worth(q) = price * q
model plan {
  param cap: real
  set Item = 1..3
  var x[Item] >= 1
  def scaled(k) = k * sum(x)
  maximize o: worth(sum(i * x[i] for i in Item))
  constraint room: sum(x) <= cap
}
solve r[c in {2, 4, 5}] = plan(cap = c)
"""


def test_a_failed_instance_is_a_value_with_a_status():
    result = solve(
        CAPPED
        + 'let status[c in {2, 4}] = r[c].status\nlet best[c in {2, 4, 5} if r[c].status == "optimal"] = r[c].objective'
    )
    assert value(result, "status") == {2: "infeasible", 4: "optimal"}
    assert value(result, "best") == close({4: 18, 5: 24})


def test_values_and_functions_of_instances():
    result = solve(CAPPED + "let third[c in {4, 5}] = r[c].x[3]\nlet called[c in {4, 5}, k in 1..2] = r[c].scaled(k)")
    assert value(result, "third") == close({4: 2, 5: 3})
    assert value(result, "called") == close({4: {1: 4, 2: 8}, 5: {1: 5, 2: 10}})


def test_reading_a_failed_instance_ends_the_model_and_names_the_index():
    result = solve(CAPPED + "let best[c in {2, 4}] = r[c].objective\nshow best")
    assert result.status == "infeasible"
    assert "`r[2]`" in result.notes[0].text
    assert "room" in [member.constraint for member in result.conflict]


def test_a_failure_further_down_is_the_status_of_the_model_between():
    text = CAPPED + "model middle {\nlet best = r[2].objective\nshow best\n}\nsolve m = middle()\nlet seen = m.status"
    assert value(solve(text), "seen") == "infeasible"


def test_instances_may_differ_in_shape():
    result = solve("""
    model spread {
      set S
      var x[S] >= 0 <= 1
      maximize o: sum(x)
    }
    solve r[n in 1..3] = spread(S = 1..n)
    let plans[n in 1..3] = r[n].x
    """)
    assert value(result, "plans") == {1: {1: 1}, 2: {1: 1, 2: 1}, 3: {1: 1, 2: 1, 3: 1}}


def test_only_the_instances_that_are_read_run():
    text = "model m {\nparam d: real\ncheck d > 0\nlet inverse = 1 / d\n}\nsolve r[k in 0..2] = m(d = k)\n"
    assert value(solve(text + "let a = r[2].inverse"), "a") == 0.5
    with pytest.raises(fuzzydsl.DataError, match=r"in `r\[0\]`, which solves `m`"):
        solve(text + "let a = r[0].inverse\nshow a")


def test_a_solved_models_function_takes_variables():
    result = solve("""
    solve line = least_squares(x = [[1, 0], [1, 1], [1, 2]], y = [1, 3, 5])
    var t
    minimize o: t
    constraint c: line.predict([1, t]) >= 9
    """)
    assert result.objective == close([4], 1e-6)


def test_a_local_optimum_below_makes_the_whole_local():
    text = "model m {\nvar x >= -1 <= 2\nmaximize o: x^3 - x\n}\nsolve r = m()\nlet a = r.x\nshow a"
    assert solve(text, solver="ipopt").status == "local"


def test_a_model_file_is_found_beside_the_one_that_names_it(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "p.csv").write_text("s,p\na,2\nb,3\n")
    (tmp_path / "parts" / "inner.fuzzy").write_text('set S\nparam p[S] = read("p.csv")\nlet total = sum(p)')
    (tmp_path / "outer.fuzzy").write_text('solve r = "parts/inner.fuzzy"()\nlet total = r.total')
    assert fuzzydsl.load(tmp_path / "outer.fuzzy").solve()["total"] == 5
