import io
from pathlib import Path

import pytest

from tests.cli.commands import Terminal, command, model_file

GRADES = """
set Person = {"ann", "=bob", "007"}
set Grade = {"low", "high"}
param score[Person]: real = [1, 8, 9]
param grade[p in Person]: Grade = "high" if score[p] > 5 else "low"
param bonus[p in Person]: triangular = tri(0, 1, 2) * score[p]
param cutoff: real = mean(score)
show grade, bonus, cutoff
"""


class Keyboard(io.StringIO):
    def isatty(self):
        return True


def reviewed(monkeypatch, folder, name, keys):
    monkeypatch.setattr("sys.stdin", Keyboard(keys))
    return command("solve", model_file(folder, GRADES), "--review", f"{name}={folder / 'changes.csv'}", "--json")


def replayed(folder, name):
    return command("solve", model_file(folder, GRADES), "--data", f"{name}={folder / 'changes.csv'}", "--json").json


def test_on_a_terminal_changes_survive_ctrl_c_and_the_review_resumes(tmp_path):
    arguments = "solve", model_file(tmp_path, GRADES), "--review", f"grade={tmp_path / 'changes.csv'}", "--json"
    with Terminal(*arguments) as terminal:
        terminal.wait_for("score[ann] = 1")
        terminal.answer("grade[ann] = low > ", "middling\n")
        terminal.wait_for("type one of low, high")
        terminal.answer("grade[ann] = low > ", "HIGH\n")
        terminal.interrupt("grade[=bob] = high > ")
        assert terminal.outcome().status == 130
    assert (tmp_path / "changes.csv").read_text() == "Person,grade\nann,high\n"
    with Terminal(*arguments) as terminal:
        terminal.answer("grade[ann] = high (saved; computed low) > ", "\n")
        terminal.answer("grade[=bob] = high > ", "low\n")
        terminal.answer("grade[007] = high > ", "\x04")
        result = terminal.outcome().json
    assert result["values"]["grade"] == {"ann": "high", "=bob": "low", "007": "high"}
    assert replayed(tmp_path, "grade") == result
    assert "\n=bob" not in (tmp_path / "changes.csv").read_text()


def test_a_fuzzy_cell_is_checked_before_it_is_saved(monkeypatch, tmp_path):
    outcome = reviewed(monkeypatch, tmp_path, "bonus", "\n\n(3, 2, 1)\nmuch\n(-1, 2, 3)\n")
    assert outcome.err.count("error: ") == 2
    assert outcome.json["values"]["bonus"] == {"ann": [0, 1, 2], "=bob": [0, 8, 16], "007": [-1, 2, 3]}
    assert replayed(tmp_path, "bonus") == outcome.json


def test_a_single_value_can_be_reviewed(monkeypatch, tmp_path):
    assert reviewed(monkeypatch, tmp_path, "cutoff", "-7.5\n").json["values"]["cutoff"] == -7.5
    assert reviewed(monkeypatch, tmp_path, "cutoff", "\n").json["values"]["cutoff"] == -7.5
    assert reviewed(monkeypatch, tmp_path, "cutoff", "6\n").json["values"]["cutoff"] == 6
    assert not (tmp_path / "changes.csv").exists()


def test_a_review_with_no_change_replays_too(monkeypatch, tmp_path):
    outcome = reviewed(monkeypatch, tmp_path, "grade", "")
    assert outcome.json["values"]["grade"]["ann"] == "low"
    assert replayed(tmp_path, "grade")["values"] == outcome.json["values"]


def test_typing_the_computed_value_withdraws_a_change(monkeypatch, tmp_path):
    (tmp_path / "changes.csv").write_text("Person,grade\nann,high\n007,low\n")
    reviewed(monkeypatch, tmp_path, "grade", "low\n")
    assert (tmp_path / "changes.csv").read_text() == "Person,grade\n007,low\n"


def test_a_file_with_other_columns_is_left_alone(monkeypatch, tmp_path):
    text = "Person,grade,why\nann,high,a good year\n"
    (tmp_path / "changes.csv").write_text(text)
    outcome = reviewed(monkeypatch, tmp_path, "grade", "low\n")
    assert outcome.status == 2 and (tmp_path / "changes.csv").read_text() == text


def test_without_a_terminal_it_says_to_use_data(monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.StringIO("high\n"))
    outcome = command("solve", model_file(tmp_path, GRADES), "--review", f"grade={tmp_path / 'changes.csv'}")
    assert outcome.status == 2 and "--data grade=" in outcome.err
    assert not (tmp_path / "changes.csv").exists()


def test_a_review_saves_the_cells_of_the_file_that_it_replaces(monkeypatch, tmp_path):
    (tmp_path / "base.fuzzy").write_text(GRADES)
    (tmp_path / "old.csv").write_text("person,grade\nann,high\n")
    model, changes = model_file(tmp_path, 'extends "base.fuzzy"(grade = read("old.csv"))'), tmp_path / "changes.csv"
    monkeypatch.setattr("sys.stdin", Keyboard("high\n\nlow\n"))
    outcome = command("solve", model, "--review", f"grade={changes}", "--json")
    assert changes.read_text() == "Person,grade,notes\nann,high,copied as high\n007,low,\n"
    assert outcome.json["values"]["grade"] == {"ann": "high", "=bob": "high", "007": "low"}


def test_a_file_that_is_no_review_is_not_overwritten(monkeypatch, tmp_path):
    (path := tmp_path / "changes.csv").write_text("Person,salary\nann,30\n")
    assert "review into a new file" in reviewed(monkeypatch, tmp_path, "score", "5\n").err
    assert path.read_text() == "Person,salary\nann,30\n"


def test_cells_that_need_their_decimal_mark_are_not_copied(monkeypatch, tmp_path):
    (tmp_path / "d.csv").write_text("S;cost\na;1.200\nb;7\n")
    model = model_file(tmp_path, 'set S\nparam cost[S]: real = read("d.csv", decimal = ",")\nshow cost')
    monkeypatch.setattr("sys.stdin", Keyboard(""))
    assert "would mean something else" in command("solve", model, "--review", f"cost={tmp_path / 'r.csv'}").err
    assert not (tmp_path / "r.csv").exists()


def test_cells_that_only_widen_are_copied(monkeypatch, tmp_path):
    (tmp_path / "d.csv").write_text('S,cost\na,5\nb,"(1, 2, 3)"\n')
    model = model_file(tmp_path, 'set S\nparam cost[S]: trapezoidal = read("d.csv")\nshow cost')
    monkeypatch.setattr("sys.stdin", Keyboard(""))
    ran = command("solve", model, "--review", f"cost={tmp_path / 'r.csv'}", "--json")
    assert ran.json["values"]["cost"] == {"a": [5, 5, 5, 5], "b": [1, 2, 2, 3]}


def resumed(monkeypatch, model, keys):
    """The values of `p` after a review, which must replay."""
    monkeypatch.setattr("sys.stdin", Keyboard(keys))
    ran = command("solve", model, "--review", "p=r.csv", "--json")
    assert command("solve", model, "--data", "p=r.csv", "--json").json["values"] == ran.json["values"]
    return ran.json["values"]["p"]


def test_a_resumed_review_follows_the_data_where_nothing_was_typed(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    model, data, saved = model_file(tmp_path, 'set S\nparam p[S]: real = read("d.csv")\nshow p'), "d.csv", "r.csv"
    Path(data).write_text("S,p\nc,3\na,1\nb,2\n")
    assert resumed(monkeypatch, model, "\n9\n") == {"c": 3, "a": 9, "b": 2}
    Path(data).write_text("S,p\na,9\nb,20\nd,4\n")
    assert resumed(monkeypatch, model, "") == {"a": 9, "b": 20, "d": 4}
    Path(saved).write_text(Path(saved).read_text().replace("d,4,", "d,5,"))
    Path(data).write_text("S,p\na,1\nb,21\nd,4\n")
    assert resumed(monkeypatch, model, "") == {"a": 9, "b": 21, "d": 5}
    assert resumed(monkeypatch, model, "1\n") == {"a": 1, "b": 21, "d": 5}


def test_a_review_with_no_marks_goes_on(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    model = model_file(tmp_path, 'set S\nparam p[S]: real = read("d.csv")\nshow p')
    Path("r.csv").write_text("S,p\na,9\nb,2\n")
    for b in (2, 20):
        Path("d.csv").write_text(f"S,p\na,1\nb,{b}\n")
        assert resumed(monkeypatch, model, "") == {"a": 9, "b": b}


@pytest.mark.parametrize(
    ("kind", "default", "typed", "changed", "others"),
    [
        ("real", "{} / 3", "0.5", 0.5, [1 / 3, 2 / 3]),
        ("triangular", "tri(0, 1, 3) * {} / 3", "(1, 2, 3)", [1, 2, 3], [[0, 1 / 3, 1], [0, 2 / 3, 2]]),
        ("bool", "{} > 1", "true", True, [False, True]),
        ("S", '"a" if {} == 1 else "b"', "b", "b", ["a", "b"]),
    ],
)
def test_a_complete_parameter_keeps_its_other_cells(monkeypatch, tmp_path, kind, default, typed, changed, others):
    monkeypatch.chdir(tmp_path)
    for number, other in enumerate(others, 1):
        text = f'set S = {{"a", "b"}}\nparam p[S, 1..1]: {kind} = {default.format(number)} with complete = true\nshow p'
        found = resumed(monkeypatch, model_file(tmp_path, text), f"{typed}\n" * (number == 1))
        assert found == {"a": {"1": changed}, "b": {"1": pytest.approx(other)}}
