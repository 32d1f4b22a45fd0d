import pandas as pd
import pytest

import fuzzydsl
from tests.cli.commands import command
from tests.regression.samples import TANAKA, TRIANGLES, line


def compare(*arguments):
    return command("compare", TANAKA, TRIANGLES, *arguments)


def test_there_is_a_row_for_each_model_even_one_that_fails():
    outcome = compare("tanaka", "peters", "diamond", "--set", "h=0.5", "--columns", "status,GOF")
    assert outcome.status == 0
    assert outcome.rows[1:4] == [["model", "status", "GOF"], ["tanaka", "optimal", "27.171056"], ["peters", "error"]]
    assert "note: peters: in `y[1]`, (6.2, 8, 9.8) is not a crisp number" in outcome.out


def test_a_row_has_the_measures_of_that_fit_alone():
    alone = command("fit", "diamond", TANAKA, TRIANGLES, "--cv", 2, "--seed", 5, "--json").json
    row = compare("tanaka", "diamond", "--cv", 2, "--seed", 5, "--json").json["rows"][1]
    assert (row["model"], row["measures"], row["cv"]) == ("diamond", alone["measures"], alone["cv"])


def test_the_name_of_a_model_stays_text_in_every_file(tmp_path):
    (variant := tmp_path / "=1+1<b>50%_a.fuzzy").write_text("extends tanaka")
    for name in ("t.csv", "t.xlsx", "t.tex"):
        extras = ["--report", tmp_path / "t.html", "--plot", tmp_path / "t.svg"] * (name == "t.tex")
        assert compare(variant, "diamond", "--out", tmp_path / name, *extras).status == 0
    assert pd.read_csv(tmp_path / "t.csv").loc[0, ["model", "GOF"]].tolist() == [
        "'=1+1<b>50%_a",
        pytest.approx(11.3005),
    ]
    assert pd.read_excel(tmp_path / "t.xlsx")["model"][0] == "=1+1<b>50%_a"
    assert r"=1+1\textless{}b\textgreater{}50\%\_a & optimal" in (tmp_path / "t.tex").read_text()
    assert "<b>" not in (tmp_path / "t.html").read_text() + (tmp_path / "t.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tanaka", "--set", "hh=1"], "did you mean `h`?"),
        (["tanaka", "dimond"], "did you mean `diamond`?"),
        (["tanaka", "--out", "table.doc"], "cannot be written as `table.doc`"),
        (["tanaka", "--columns", "rmse"], "did you mean `RMSE`?"),
        (["tanaka", "diamond", "--cv", "9"], "needs 9 rows"),
    ],
)
def test_a_slip_is_a_fault_of_the_call(arguments, message):
    outcome = compare(*arguments)
    assert outcome.status == 2
    assert message in outcome.err


def test_several_formulas_are_fitted_to_the_same_rows(tmp_path):
    (rows := line(12)).loc[3, "v"] = None
    rows.to_csv(tmp_path / "rows.csv", index=False)
    arguments = [tmp_path / "rows.csv", "y ~ u", "y ~ u + v", "least_squares", "tanaka", "--missing", "drop"]
    found = command("compare", *arguments, "--json").json["rows"]
    assert [(row["model"], row["formula"], row["measures"]["rows"], row["left_out"]) for row in found] == [
        (model, formula, 11, [4]) for model in ("least_squares", "tanaka") for formula in ("y ~ u", "y ~ u + v")
    ]
    assert found[0]["measures"]["R2"] == pytest.approx(rows.dropna().corr().loc["y", "u"] ** 2)


ORDERS = {"first": [1, 2, 3, 4], "swapped": [2, 1, 3, 4], "tied": [4, 2.5, 2.5, 1]}


def rankings(folder):
    for name, places in ORDERS.items():
        (folder / f"{name}.fuzzy").write_text(f"set Alt\nparam place[Alt]: real = {places}\nshow place")
    return [folder / f"{name}.fuzzy" for name in ORDERS]


def test_rankings_stand_side_by_side_with_their_agreement(tmp_path):
    outcome = command("compare", *rankings(tmp_path), "--set", 'Alt={"a", "b", "c", "d"}', "--plot", tmp_path / "p.svg")
    assert outcome.rows[:3] == [["place", *ORDERS], ["a", "1", "2", "4"], ["b", "2", "1", "2.5"]]
    # 1 - 6 * 2 / 60; 1 - 6 * (7 + 7) / 300; and 1 - (1/2) / 3 - (1/4) / 2
    assert ["swapped", "0.8", "0.72", "0.708333"] in outcome.rows
    assert "places by model" in (tmp_path / "p.svg").read_text()


def test_agreement_is_that_of_the_template(tmp_path):
    table = fuzzydsl.compare(rankings(tmp_path), Alt=list("abcd"))
    assert table.loc["tied", "place[b]"] == 2.5
    assert len(table.attrs["agreement"]) == 3
    for pair in table.attrs["agreement"]:
        given = {role: ORDERS[pair[role]] for role in ("reference", "other")}
        expected = fuzzydsl.load("rank_agreement").solve(given)
        assert [pair[name] for name in ("spearman", "r_w", "WS")] == pytest.approx(
            [expected[name] for name in ("spearman", "r_w", "WS")]
        )


def test_any_models_that_share_their_data_are_solved(tmp_path):
    for name, factor in (("once", 1), ("twice", 2)):
        (tmp_path / f"{name}.fuzzy").write_text(f"param cap: real\nvar v: real <= cap\nmaximize o: {factor} * v")
    outcome = command("compare", tmp_path / "once.fuzzy", tmp_path / "twice.fuzzy", "--set", "cap=3")
    assert outcome.rows[1:3] == [["once", "optimal", "3", "3"], ["twice", "optimal", "6", "3"]]


def test_one_file_fills_every_ranking_and_a_sweep_varies_one_of_its_cells(tmp_path):
    (data := tmp_path / "laptops.csv").write_text("laptop,speed,price\nfast,9,8\ncheap,3,2\nweights,3,1\ntype,1,-1\n")
    (variant := tmp_path / "variant.fuzzy").write_text("extends topsis")
    assert command("compare", data, "topsis", variant).rows[1:3] == [["fast", "1", "1"], ["cheap", "2", "2"]]
    assert fuzzydsl.compare(data, ["topsis", variant])["place[fast]"].tolist() == [1, 1]
    # The gaps are 3 * 6/9 in speed, and the weight times 6/8 in price.
    assert fuzzydsl.load("topsis").sweep({"weight[price]": [2.6, 2.7]}, data)["place[fast]"].tolist() == [1, 2]
    rows = command("sweep", "topsis", data, "--over", "weight[price]=2.6,2.7", "--json").json["rows"]
    assert [row["values"]["place"]["fast"] for row in rows] == [1, 2]
