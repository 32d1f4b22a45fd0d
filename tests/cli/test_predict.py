import pandas as pd
import pytest

from tests.cli.commands import command, process
from tests.regression.samples import TANAKA, TRIANGLES


@pytest.fixture(autouse=True)
def _saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "new.csv").write_text("x\n6\n10\n")
    assert command("fit", "tanaka", TANAKA, TRIANGLES, "--save", "fit.json").status == 0


def test_another_process_predicts_without_loading_a_solver():
    outcome = process("predict", "fit.json", "new.csv", "--json", PYTHONPROFILEIMPORTTIME="1")
    predicted = outcome.json["values"]["predicted"]
    assert predicted == {"1": pytest.approx([12.6, 16.45, 20.3]), "2": pytest.approx([21, 24.85, 28.7])}
    assert "fuzzydsl" in outcome.err and "pyomo" not in outcome.err and "highspy" not in outcome.err


def test_the_table_goes_to_the_terminal_or_a_file():
    assert command("predict", "fit.json", "new.csv").rows[1:3] == [
        ["row", "low", "center", "high"],
        ["1", "12.6", "16.45", "20.3"],
    ]
    command("predict", "fit.json", "new.csv", "--out", "out.xlsx")
    assert pd.read_excel("out.xlsx")["center"].tolist() == pytest.approx([16.45, 24.85])


@pytest.mark.parametrize(
    ("rows", "arguments", "message"),
    [
        ("z\n1\n", ["fit.json", "new.csv"], "new.csv has no column `x`"),
        ("x\n1\nsix\n3\n", ["fit.json", "new.csv"], 'new.csv:3, column "x"'),
        ("x\n1\n", ["gone.json", "new.csv"], "cannot read the saved fit gone.json"),
        ("x\n1\n", ["new.csv", "fit.json"], "new.csv is not a saved fit"),
        ("x\n1\n", ["fit.json", "new.csv", "--out", "new.csv"], "is not overwritten"),
    ],
)
def test_a_fault_is_named(rows, arguments, message, tmp_path):
    (tmp_path / "new.csv").write_text(rows)
    outcome = command("predict", *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
