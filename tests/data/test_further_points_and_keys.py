"""No point of a number is dropped, and no table is turned round, without a word."""

import pytest

from fuzzydsl.errors import DataError
from tests.cli.commands import command, model_file
from tests.data.reading import arranged, entries


@pytest.mark.parametrize(
    ("header", "said"),
    [
        ("low,cost,high", "may belong to"),
        ("min,cost,max", "may belong to"),
        ("worst,cost,best", "may belong to"),
        ("l,m,n,u", "further point"),
        ("min,mean,mode,max", "further point"),
        ("lower,upper,alpha,beta", "further point"),
    ],
)
def test_a_column_among_the_points_is_not_dropped(header, said):
    row = ",".join("1234"[: header.count(",") + 1])
    with pytest.raises(DataError, match=said):
        arranged(f"route,{header}\na,{row}\n", "cost[Route]: trapezoidal")


def test_a_fourth_point_is_no_member():
    text, declaration = "alt,C1_l,C1_m,C1_n,C1_u\na,1,2,3,5\nb,2,3,4,6\n", "r[Alt, Crit]: trapezoidal"
    with pytest.raises(DataError, match="further point"):
        arranged(text, declaration)
    assert entries(arranged(text, declaration, {"value": list("lmnu")}))["a", "C1"].points == (1, 2, 3, 5)


@pytest.mark.parametrize(
    ("corner", "sets", "key"),
    [
        ("criterion", "Supplier, Criteria", ("b", "x")),
        ("commodities", "Supplier, Commodity", ("b", "x")),
        ("movie", "User, Movies", ("b", "x")),
        ("production site", "Plant, Product", ("x", "b")),
    ],
)
def test_a_corner_names_its_set_in_any_number(corner, sets, key):
    assert entries(arranged(f"{corner},a,b\nx,1,3\ny,2,4\n", f"p[{sets}]: real"))[key] == 3


def test_points_that_are_named_like_their_set():
    found = entries(arranged("Load,load_low,load_mid,load_high,hours\nx,1,2,4,9\n", "load[Load]: triangular"))
    assert found["x"].points == (1, 2, 4)


def test_a_square_matrix_with_to_down_its_side():
    text = "to\\from,A,B\nA,0,1\nB,5,0\n"
    with pytest.raises(DataError, match="first index"):
        arranged(text, "d[City, City]: real")
    assert entries(arranged(text, "d[City, City]: real", {"key": "to\\from"}))["B", "A"] == 5


def test_suppliers_are_not_taken_for_the_panel(tmp_path):
    rows = "Acme,Ann,1,0\nAcme,Bob,2,0\nZed,Ann,5,1\nZed,Bob,4,3\n"
    (path := tmp_path / "r.csv").write_text("supplier,manager,price,speed\n" + rows)
    model = model_file(tmp_path, "set Expert, Alt, Crit\nparam r[Alt, Crit]: real with panel = Expert\nshow r")
    assert "is the panel" in command("solve", model, "--data", path).err
    assert "Zed 4.5" in " ".join(
        command("solve", model, "--data", f'read("{path}", key = ["manager", "supplier"])').out.split()
    )


@pytest.mark.parametrize(
    ("setting", "shown"), [("g=high", "g = 5"), ("g=5-10", "g = 7.5"), ("start=2024-11", "2024-11")]
)
def test_a_label_on_the_command_line_is_not_worked_out(tmp_path, setting, shown):
    text = 'param high = 100\nparam g: real = 1 with scale = {"high": 5, "5-10": 7.5}\nparam start = "2024-10"\n'
    assert shown in command("solve", model_file(tmp_path, text + "show g, start"), "--set", setting).out
