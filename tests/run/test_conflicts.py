from tests.language import solve, value


def named(result):
    return sorted((member.constraint, member.index, member.part, member.span.line) for member in result.conflict)


def texts(result, code):
    return [note.text for note in result.notes if note.code == code]


def test_a_conflict_is_minimal_and_in_the_files_names():
    result = solve("var x[1..3]\nconstraint a[i in 1..3]: x[i] >= 5\nconstraint b: x[2] <= 3\nconstraint c: x[1] <= 9")
    assert result.status == "infeasible"
    assert named(result) == [("a", (2,), "", 2), ("b", (), "", 3)]


def test_a_constraint_with_no_variable_left():
    text = "var x[1..3]\nconstraint c: sum(x[i] for i in 1..3 if i > 5) {} 4"
    assert solve(text.format("<=")).status == "solved"
    assert named(solve(text.format(">="))) == [("c", (), "", 2)]


def test_the_nearest_level_that_works():
    text = "var x >= 5.3\nconstraint c: possibility(x <= tri(3, 4, 6)) >= {}"
    assert texts(solve("param h = 0.9\n" + text.format("h")), "feasible_level") == [
        "the model is feasible for h <= 0.35"
    ]
    assert texts(solve(text.format(0.9)), "feasible_level") == [
        "the model is feasible for the alpha level of `c` <= 0.35"
    ]


def test_a_level_may_be_too_low():
    result = solve("param h = 0\nvar x\nconstraint c: x + tri(-2, 0, 2) within interval(0, 1) at h")
    assert texts(result, "feasible_level") == ["the model is feasible for h >= 0.75"]


def test_widths_that_cannot_balance():
    result = solve("var x: triangular\nconstraint c: x + tri(0, 2, 4) == tri(4, 5, 6)")
    assert len(texts(result, "widths")) == 1
    assert {member.constraint for member in result.conflict} == {"c"}


def test_advice_is_given_for_the_entry_in_conflict_and_only_then():
    text = (
        'param top = 5\nvar x[1..3] <= top\nconstraint c[i in 1..3]: x[i] >= 2 * i else "{i} needs {2 * i / (top < 6)}"'
    )
    assert texts(solve(text), "advice") == ["3 needs 6"]
    assert solve(text, top=6).status == "solved"


def test_an_unbounded_model_names_the_variable_and_has_no_values():
    result = solve("var x, y >= 0\nmaximize o: x + y\nconstraint c: y <= 1")
    assert (result.status, result.keys()) == ("unbounded", [])
    assert "`x`" in texts(result, "unbounded")[0] and "`y`" not in texts(result, "unbounded")[0]


def test_an_unused_variable_has_a_value():
    assert value(solve("var x >= 1\nvar idle >= 2 <= 3\nminimize o: x"), "idle") in (2, 3)


def test_warn_adds_a_note_and_may_read_the_solution():
    result = solve('var x >= 2\nminimize o: x\nwarn x > 5 else "x is only {x}"\nwarn x > 1 else "never"')
    assert texts(result, "warning") == ["x is only 2"]
