"""What is printed, drawn and written says what the result holds, and no more."""

import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from tests.cli.commands import command, model_file
from tests.language import solve
from tests.run.test_gaps import KNAPSACK


def test_a_tiny_coefficient_is_not_shown_as_zero(tmp_path):
    result = solve("let b = [68, 8e-4, 2.1e-14]\nshow b")
    result.save_tables(tmp_path / "b.csv")
    assert "2.1e-14" in repr(result)
    assert pd.read_csv(tmp_path / "b.csv")["b"].tolist() == [68, 8e-4, 2.1e-14]


def test_stacked_columns_name_their_value(tmp_path):
    text = 'let c = {"x": tri(4, 5, 6)}\nlet s = {"a": {"south": 1, "east": 2}}\nshow c\nshow s'
    solve(text).save_tables(tmp_path / "t.csv")
    assert {"c center", "s south"} <= set(pd.read_csv(tmp_path / "t.csv"))


def test_a_workbook_keeps_the_warnings(tmp_path):
    solve('let a = [1, 2]\nwarn false else "too few rows"\nshow a').save_tables(tmp_path / "t.xlsx")
    assert pd.read_excel(tmp_path / "t.xlsx", "summary").values.tolist()[-1] == ["warning", "too few rows"]


def test_a_limit_replaces_no_picture_report_or_table(tmp_path):
    files = [tmp_path / name for name in ("k.svg", "k.html", "k.csv")]
    for path in files:
        path.write_text("earlier")
    model = model_file(tmp_path, KNAPSACK)
    assert command("solve", model, "--option", "mip_rel_gap=0.2", "--plot", files[0], "--report", files[1]).status == 1
    result = fuzzydsl.load(model).solve(options={"mip_rel_gap": 0.2})
    with pytest.warns(UserWarning, match="left as it is"):
        result.save_tables(files[2])
    assert [path.read_text() for path in files] == ["earlier"] * 3
    assert len(list(tmp_path.glob("k.partial.*"))) == 3
    assert "(limit)" in result.plot().subfigs[0].get_suptitle()


def test_a_picture_that_cannot_be_drawn_costs_no_result(tmp_path):
    ran = command("solve", model_file(tmp_path, 'set S = {"ash"}\nshow S'), "--plot", tmp_path / "p.png")
    assert ran.status == 2 and "ash" in ran.out


def test_only_shown_single_numbers_are_drawn():
    text = "var a: triangular\nconstraint c: a == tri(1, 2, 5)\nlet mid = expected(a)\nshow mid"
    assert [bar.get_width() for bar in solve(text).plot().axes[0].patches] == pytest.approx([2.5])


def test_bars_tell_close_numbers_apart_and_follow_the_first_value():
    (axes,) = solve("let cost = [1000420, 1000210]\nlet age = [1, 2]\nshow cost, age by cost").plot().axes
    assert [text.get_text() for text in axes.texts] == ["1.0002e+06", "1.0004e+06"]


@pytest.mark.parametrize(("periods", "bars"), [("3..7", 5), ('{"ash", "oak"}', 2), ("7..8", 0), ("1..2", 0)])
def test_a_forecast_is_drawn_after_a_series_only_if_it_goes_on_from_it(periods, bars):
    text = f"set T = 1..6\nset H = {periods}\nparam sales[T] = [1, 2, 4, 3, 5, 7]\nlet forecast[H] = 8\nshow forecast"
    assert len(solve(text).plot().axes[0].patches) == bars


def test_curves_run_across_the_levels():
    text = 'set Level = {0.5, 1}\nlet v[h in Level, p in {"a", "b", "c"}] = 2 * h\nshow v'
    lines = solve(text).plot().axes[0].lines
    assert np.array([line.get_xydata() for line in lines]).tolist() == [[[0.5, 1], [1, 2]]] * 3


PLAN = "model plan {\n param c: real\n var x, y >= 0\n maximize o: x + y\n constraint room: x + y <= c\n}\n"


def test_a_tie_is_noted_for_a_solve_that_is_passed_on():
    result = solve(PLAN + "solve r[k in 1..2] = plan(c = k)\nlet best = r[2]\nlet a = best.x\nshow a")
    assert [note.code for note in result.notes] == ["not_unique"]


def test_an_inner_solve_is_found_by_its_exact_label(tmp_path):
    model = model_file(tmp_path, PLAN + 'set V = {"1.1", "1.10"}\nsolve r[v in V] = plan(c = ord(v))')
    assert "o = 2" in command("solve", model, "--inner", "r[1.10]").out
