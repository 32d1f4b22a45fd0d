"""Data that could be matched to their sets in two ways are read in the right one, or refused."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import fuzzydsl
from tests.language import solve

PAIR = "set I\nparam value[I]: real\nparam weight[I]: real = 0\nlet total = sum(value * weight)"
ROWS = pd.DataFrame({"value": [10, 20, 30], "weight": [5, np.nan, 3]})


@pytest.mark.parametrize(
    "weight", [ROWS.weight.dropna(), ROWS.weight.fillna(1).sort_values(), ROWS.weight[1:].fillna(1)]
)
def test_row_numbers_from_0_are_not_labels_beside_a_default_index(weight):
    with pytest.raises(fuzzydsl.FuzzyError, match=r'row numbers that count from 0|"0" is not a member'):
        solve(PAIR, value=ROWS.value, weight=weight)


def test_a_named_index_aligns_a_filtered_series():
    rows = ROWS.rename_axis("I")
    assert solve(PAIR, value=rows.value, weight=rows.weight.dropna())["total"] == 140


def test_a_gap_in_a_default_index_takes_the_default():
    assert solve(PAIR, value=ROWS.value, weight=ROWS.weight)["total"] == 140


@pytest.mark.parametrize("labels", [["a", "b"], None])
def test_a_list_of_frames_is_read_by_rows(labels):
    frame = pd.DataFrame([[0, 1], [9, 0]], index=labels, columns=labels)
    assert solve("set K, N\nparam d[K, N, N]: real", d=[frame, 2 * frame])["d"].tolist() == [0, 1, 9, 0, 0, 2, 18, 0]


def test_a_panel_takes_a_dict_of_series():
    ratings = {"first": pd.Series({"a": 1}), "second": pd.Series({"a": 3})}
    assert solve("set E, A\nparam r[A]: real with panel = E", r=ratings)["r"].tolist() == [2]


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_a_numpy_matrix_is_an_array():
    assert solve("set I, J\nparam r[I, J]: real", r=np.matrix([[1, 2], [3, 4]]))["r"].tolist() == [1, 2, 3, 4]


def test_a_decimal_comma_is_that_of_a_workbooks_text(tmp_path):
    book = openpyxl.Workbook()
    for row in [["S", "p"], ["a", 1.125], ["b", 1.5e-7], ["c", "2,5"], ["d", "1.200"]]:
        book.active.append(row)
    book.save(path := tmp_path / "p.xlsx")
    found = solve("set S\nparam p[S]: real", p=fuzzydsl.read(path, decimal=","))["p"]
    assert found.tolist() == [1.125, 1.5e-7, 2.5, 1200]


def test_a_column_with_one_parameters_name_fills_no_other():
    text = "set Product\nparam production_cost[Product]: real\nparam cost[p in Product]: real = production_cost[p] + 1"
    rows = pd.DataFrame({"Product": ["a", "b"], "production_cost": [3, 4]})
    assert fuzzydsl.parse(text).solve(rows)["cost"].tolist() == [4, 5]


def test_a_whole_file_leaves_a_private_parameter_alone(tmp_path):
    (tmp_path / "tax.fuzzy").write_text("param _tax: real = 0.2\ndef taxed(a) = a * (1 + _tax)")
    (path := tmp_path / "data.csv").write_text("name,value\ntax,5\nprice,10\n")
    model = fuzzydsl.parse('import "tax.fuzzy"\nparam tax, price: real\nlet z = taxed(tax * price)', folder=tmp_path)
    assert model.solve(path)["z"] == pytest.approx(60)


@pytest.mark.parametrize("lots", [' = read("lots.csv")', '\nparam cost[Lot]: real = read("lots.csv")'])
def test_a_list_does_not_fill_tuples_that_were_put_in_order(lots, tmp_path):
    (tmp_path / "lots.csv").write_text("Product,Month,cost\na,2024-03,3\na,2024-01,1\nb,2024-02,2\n")
    text = f"set Product, Month\nset Lot within Product * Month{lots}\nparam q[Lot]: real = [3, 1, 2]\nshow q"
    with pytest.raises(fuzzydsl.FuzzyError, match="were put in order on reading"):
        fuzzydsl.parse(text, folder=tmp_path).solve()


def test_new_rows_keep_the_key_that_a_variant_gave(tmp_path):
    (path := tmp_path / "t.csv").write_text("id,v\n3,30\n1,10\n2,20\n")
    (tmp_path / "base.fuzzy").write_text('table t = read("t.csv")\nlet z = t[1].v')
    model = fuzzydsl.parse('extends "base.fuzzy"(t = read("t.csv", key = "id"))', folder=tmp_path)
    assert model.solve(t=path)["z"] == 10


def test_a_crisp_scale_takes_a_number_in_any_spelling(tmp_path):
    (path := tmp_path / "q.csv").write_text("Alt;q\na;1,00\nb;0,50\nc;+0,25\nd;7\n")
    text = "set Alt\nparam q[Alt]: real with scale = {0.25: 20, 0.5: 60, 1: 100}"
    assert solve(text, q=path)["q"].tolist() == [100, 60, 20, 7]


@pytest.mark.parametrize(("default", "expected"), [("r.mark", [20, 30]), ('["good", 2]', [9, 2]), ("[2, 3]", [2, 3])])
def test_a_scale_takes_the_cells_and_words_of_a_default(default, expected, tmp_path):
    (tmp_path / "t.csv").write_text("alt,mark\nx,2\ny,3\n")
    text = f'table t = read("t.csv")\nparam q[r in t]: real = {default} with scale = {{2: 20, 3: 30, "good": 9}}'
    assert fuzzydsl.parse(text, folder=tmp_path).solve()["q"].tolist() == expected


def test_a_single_value_may_have_a_panel():
    assert solve('set Expert = {"A", "B"}\nparam r: real = [2, 4] with panel = Expert')["r"] == 3


@pytest.mark.parametrize(
    ("declaration", "expected"),
    [
        ('[S, S]: real with mirror = inverted, diagonal = "equal", scale = {"equal": 1}', [1, 4, 0.25, 1]),
        ("[i in S, j in S if i != j]: real with mirror = inverted", [4, 0.25]),
        ('[S, S]: real = {"x": {"x": 7, "y": 2}} with mirror = inverted, diagonal = 1', [1, 4, 0.25, 1]),
    ],
)
def test_one_comparison_fills_its_mirror_image(declaration, expected):
    text = f'set S = {{"x", "y"}}\ndef inverted(a) = 1 / a\nparam a{declaration}'
    assert solve(text, a={("x", "y"): 4})["a"].tolist() == expected


def test_the_rest_of_a_mirrored_default_stays():
    text = "set S = 1..3\ndef same(a) = a\nparam d[S, S]: real = {(1, 2): 1, (1, 3): 2, (2, 3): 3} with mirror = same, "
    assert solve(text + "diagonal = 0", d={(1, 2): 7})["d"].tolist() == [0, 7, 2, 7, 0, 3, 2, 3, 0]


@pytest.mark.parametrize("value", [ROWS.value.to_numpy(), ROWS.value.tolist()])
def test_a_filtered_column_is_not_read_by_its_labels_beside_an_array(value):
    with pytest.raises(fuzzydsl.FuzzyError, match="row numbers that count from 0"):
        solve(PAIR, value=value, weight=ROWS.weight[1:].fillna(1))
    assert solve(PAIR, value=value, weight=pd.Series({2: 5}))["total"] == 100


def test_a_series_with_a_default_index_fills_a_set_of_tuples():
    text = "set N\nset Arc within N * N\nparam w[Arc]: real"
    assert solve(text, Arc=[("a", "b"), ("b", "c")], w=pd.Series([3, 1]))["w"]["b", "c"] == 1


@pytest.mark.parametrize("count", [20, 250])
def test_a_decimal_comma_counts_however_far_down_it_is(tmp_path, count):
    rows = "".join(f"p{row}\t1\t2\n" for row in range(count))
    (path := tmp_path / "t.csv").write_text(f"id\tv\tu\n{rows}z\t1.200\t3,5\n")
    with pytest.raises(fuzzydsl.DataError, match=r"1\.200"):
        solve('table t = read("t.csv")\nlet top = max(r.v for r in t)', t=path)["top"]
