import highspy
import pytest

from tests.cli.commands import CONFLICT, PLAN, command, model_file

TIED = "var x, y: real >= 0\nvar free: real\nmaximize o: 2 * (x + y)\nconstraint room: x + y <= 4\n"


def test_text_leads_with_the_status_and_the_objective():
    assert command("solve", PLAN).out.splitlines() == [
        "plan: optimal (MILP, 2 variables, 2 constraints, HiGHS)",
        "income by expected = 3767",
        "bound = 3767, gap = 0%",
        "income = tri(3070, 3825, 4348)",
        "",
        "Product   make",
        "chair     141",
        "table     5",
    ]


def test_json_is_one_object_and_nothing_else_is_printed():
    outcome = command("solve", PLAN, "--json")
    assert (outcome.status, outcome.err) == (0, "")
    assert outcome.json == {
        "format": 1,
        "status": "optimal",
        "class": "MILP",
        "solver": "highs",
        "objective": [3767],
        "bound": 3767,
        "gap": 0,
        "notes": [],
        "values": {"make": {"chair": 141, "table": 5}, "income": [3070, 3825, 4348]},
    }


def test_infeasible_names_the_conflict_and_exits_with_1(tmp_path):
    path = model_file(tmp_path, CONFLICT)
    text, data = command("solve", path), command("solve", path, "--json")
    assert text.status == data.status == 1
    assert ["a", f"{path}:2"] in text.rows and ["b", f"{path}:3"] in text.rows
    assert [(each["constraint"], each["index"], each["line"]) for each in data.json["conflict"]] == [
        ("a", [], 2),
        ("b", [], 3),
    ]


def test_a_conflict_gives_indices_parts_and_bounds(tmp_path):
    text = 'var x: triangular >= 0 <= 2\nconstraint c[s in {"far"}]: x contains tri(1, 2, 3)'
    rows = command("solve", model_file(tmp_path, text)).rows
    assert ["c[far]", "high"] in [row[:2] for row in rows]
    assert ["x", "upper", "bound"] in [[row[0], *row[-3:-1]] for row in rows if row]


def test_unbounded_has_no_values(tmp_path):
    outcome = command("solve", model_file(tmp_path, "var x: real >= 0\nmaximize o: x"), "--json")
    assert (outcome.status, outcome.json["status"], outcome.json["values"]) == (1, "unbounded", {})
    assert "`x`" in outcome.json["notes"][0]["text"]


def test_ranges_and_duals(tmp_path):
    path = model_file(tmp_path, TIED)
    found = command("solve", path, "--ranges", "--duals", "--json").json
    ranges = {each["variable"]: (each["least"], each["greatest"]) for each in found["ranges"]}
    assert ranges == {"x": (0, 4), "y": (0, 4), "free": (None, None)}
    assert found["duals"] == [
        {"constraint": "room", "index": [], "part": "", "price": 2, "limit": 4, "least": 0, "greatest": None}
    ]
    rows = command("solve", path, "--ranges", "--duals").rows
    assert ["free", "-inf", "inf"] in rows and ["room", "2", "4", "0", "inf"] in rows


def test_the_uniqueness_check_can_be_skipped(tmp_path):
    path = model_file(tmp_path, TIED)
    assert "note: the solution is not unique" in command("solve", path).out
    assert command("solve", path, "--no-uniqueness", "--json").json["notes"] == []


def test_set_and_data_take_expressions_labels_files_and_folders(tmp_path):
    text = """
    set S, Doc
    param p[S]: real
    param pick: S
    param factor: real
    param body[Doc]: text
    let answer = factor * p[pick] + sum(words(body[d]) for d in Doc)
    show answer"""
    (tmp_path / "p.csv").write_text("S,p\nnorth,2\nsouth,5\n")
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "a.txt").write_text("three short words")
    given = "--set", "pick=south", "--set", "factor=2 * 10", "--data", f"p={tmp_path / 'p.csv'}"
    outcome = command("solve", model_file(tmp_path, text), *given, "--data", f"body={tmp_path / 'docs'}")
    assert outcome.out == "model: solved\nanswer = 103\n"


def test_timings_go_to_stderr():
    outcome = command("solve", PLAN, "--timings", "--json")
    assert outcome.json["status"] == "optimal"
    assert {"compile", "solve", "total"} <= {line.split()[0] for line in outcome.err.splitlines()}


@pytest.mark.parametrize("suffix", ["lp", "mps"])
def test_a_written_model_has_the_same_optimum(tmp_path, suffix):
    path = tmp_path / f"plan.{suffix}"
    assert command("solve", PLAN, "--write", path, "--json").json["objective"] == [3767]
    highs = highspy.Highs()
    highs.silent()
    highs.readModel(str(path))
    highs.run()
    assert highs.getObjectiveValue() == pytest.approx(-3767 if suffix == "mps" else 3767)  # MPS files minimise


def test_plot_and_report_are_written(tmp_path):
    assert command("solve", PLAN, "--plot", tmp_path / "a.png", "--report", tmp_path / "a.html").status == 0
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "income by expected = 3767" in (tmp_path / "a.html").read_text()


def test_a_run_with_no_answer_overwrites_nothing(tmp_path):
    earlier = [tmp_path / "a.png", tmp_path / "a.html"]
    for path in earlier:
        path.write_text("earlier")
    outcome = command("solve", model_file(tmp_path, CONFLICT), "--plot", earlier[0], "--report", earlier[1])
    assert outcome.status == 1 and outcome.err.count("there is no answer") == 2
    assert [path.read_text() for path in earlier] == ["earlier", "earlier"]


@pytest.mark.parametrize(
    ("option", "name", "message"),
    [
        ("--plot", "a.csv", ".png, .svg or .pdf"),
        ("--report", "a.fuzzy", "end the name in .html"),
        ("--write", "a.txt", ".lp, .mps or .nl"),
        ("--plot", "absent/a.png", "there is no folder"),
    ],
)
def test_an_unfit_output_is_refused(tmp_path, option, name, message):
    outcome = command("solve", PLAN, option, tmp_path / name)
    assert (outcome.status, outcome.out) == (2, "") and message in outcome.err
    assert not list(tmp_path.iterdir())
