import pandas as pd
import pytest
from openpyxl import load_workbook

import fuzzydsl
from tests.cli.commands import CONFLICT, command, model_file
from tests.run.test_gaps import KNAPSACK, reachable

SHIPS = """
set Plant = {"=north", "50% south", "idle"}
set Town = {"a", "b"}
param cost[Plant, Town] = [[1, 5], [5, 1], [9, 9]]
var ship[Plant, Town]: real >= 0
minimize total: sum(cost * ship)
constraint need[t in Town]: sum(ship[p, t] for p in Plant) >= 1 / 3
let risk[p in Plant] = tri(0, 1, 2) * sum(ship[p])
let sent[t in Town] = sum(ship[p, t] for p in Plant)
let spare = 7
"""


def written(tmp_path, shown, name, *options):
    assert command("solve", model_file(tmp_path, SHIPS + shown), "--out", tmp_path / name, *options).status == 0
    return tmp_path / name


def test_one_table_is_a_plain_csv_with_every_digit(tmp_path):
    rows = pd.read_csv(written(tmp_path, "", "plan.csv"), index_col=0, float_precision="round_trip")
    assert rows.to_dict("list") == {"a": [1 / 3, 0, 0], "b": [0, 1 / 3, 0]}
    assert list(rows.index) == ["'=north", "50% south", "idle"]


def test_several_tables_are_one_csv_with_the_columns_of_all(tmp_path):
    rows = pd.read_csv(written(tmp_path, "show risk, sent, spare", "plan.CSV"))
    assert rows.dropna(subset="sent").set_index("Town").sent.to_dict() == pytest.approx({"a": 1 / 3, "b": 1 / 3})
    assert rows["risk high"].dropna().tolist() == pytest.approx([2 / 3, 2 / 3, 0])
    assert rows.spare.dropna().tolist() == [7]


def test_a_workbook_has_a_sheet_for_each_table(tmp_path):
    book = load_workbook(written(tmp_path, "show ship, sent, spare", "plan.xlsx", "--duals"))
    assert book.sheetnames == ["ship", "sent", "shadow prices", "summary"]
    assert (book["ship"]["A2"].value, book["ship"]["A2"].data_type) == ("=north", "s")
    assert dict(list(book["summary"].values)[1:]) == {"status": "optimal", "total": pytest.approx(2 / 3), "spare": 7}


def test_without_the_zeros(tmp_path):
    text = written(tmp_path, "show ship, risk", "plan.tex", "--no-zeros").read_text()
    assert r"50\% south & -- & 0.3333 & 0.000 & 0.3333 & 0.6667 \\" in text and "idle" not in text
    assert "idle" not in command("solve", model_file(tmp_path, SHIPS), "--no-zeros").out


def test_a_front_is_written(tmp_path):
    text = "var x, y: real >= 0\nmaximize a: x\nmaximize b: y\nconstraint c: x + 2 * y <= 4"
    assert command("solve", model_file(tmp_path, text), "-o", path := tmp_path / "front.xlsx").status == 0
    assert [[4, 0], [0, 2]] in [
        sheet[["a", "b"]].values.tolist() for sheet in list(pd.read_excel(path, None).values())[:-1]
    ]


def test_from_python(tmp_path):
    fuzzydsl.parse("var x: real <= 2\nmaximize z: 3 * x").solve().save_tables(path := tmp_path / "x.csv")
    assert path.read_text().splitlines() == ["name,value", "status,optimal", "z,6.0", "x,2.0"]


def test_a_failed_run_overwrites_nothing(tmp_path):
    (path := tmp_path / "plan.csv").write_text("before")
    outcome = command("solve", model_file(tmp_path, CONFLICT), "--out", path)
    assert outcome.status == 1 and "not written" in outcome.err and path.read_text() == "before"
    assert ".xlsx, .csv or .tex" in command("solve", model_file(tmp_path, SHIPS), "--out", tmp_path / "plan.doc").err


def test_the_summary_has_the_bound_and_the_gap_of_an_answer_that_is_not_proved(tmp_path):
    line = ("solve", model_file(tmp_path, KNAPSACK + "show z"), "--option", "mip_rel_gap=0.1")
    command(*line, "--out", tmp_path / "summary.csv")
    summary = pd.read_csv(tmp_path / "summary.csv", index_col=0)["value"]
    z, bound, gap = summary[["z", "bound", "gap"]].astype(float)
    assert z <= reachable()[-1, 0] <= bound and gap == pytest.approx(bound / z - 1)


def test_a_range_with_no_end_is_set_as_infinity(tmp_path):
    text = written(tmp_path, "constraint loose: sum(ship) >= 0", "plan.tex", "--duals").read_text()
    assert r"& $\infty$ \\" in text and r"& $-\infty$ &" in text


def test_the_tables_do_not_replace_the_data(tmp_path):
    (data := tmp_path / "costs.csv").write_text("P,cost\na,1\n")
    path = model_file(tmp_path, "set P\nparam cost[P]: real\nvar x[P]: real >= 1\nminimize z: sum(cost * x)")
    assert "is read by this run" in command("solve", path, "--data", data, "--out", data).err
    assert data.read_text() == "P,cost\na,1\n"
