import pandas as pd
import pytest

from tests.cli.commands import command
from tests.regression.samples import TANAKA, TRIANGLES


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
