"""Keys and margins that no name gives away, and the tables that only look like them."""

import re
from pathlib import Path

import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl.errors import DataError

VECTOR = "set Plant\nparam cost[Plant]: real"
MATRIX = "set Plant, Market\nparam cost[Plant, Market]: real"
TABLE = "alt,price,quality,speed\nAsh,250,7,31\nBirch,200,5,48\nCedar,310,8,22\n"
INDICES = {"default": [0, 1, 2], "from R": [1, 2, 3], "filtered": [3, 4, 9]}


def read(model, text, call='read("f.csv")'):
    Path("f.csv").write_text(text)
    line = f"{model} = {call}" if model.startswith("set") else f"extends {model}({call})"
    return fuzzydsl.parse(line).solve()


def advised(model, text, message):
    """What each call that the error prints gives."""
    with pytest.raises(DataError, match=message) as caught:
        read(model, text)["cost" if model.startswith("set") else "rating"]
    return [read(model, text, call) for call in re.findall(r"`(read\(.*?\))`", caught.value.help)]


@pytest.mark.parametrize("index", INDICES.values(), ids=INDICES)
@pytest.mark.parametrize(
    ("header", "keys"),
    [("site", [205, 101, 310]), ("i", [0, 1, 2]), ("Order no.", [7, 9, 8]), ("when", [2021, 2022, 2023])],
)
def test_an_index_does_not_hide_a_key_of_numbers(index, header, keys):
    frame = pd.DataFrame({header: keys, "cost": [4, 5, 6]}, index=index)
    keyed, other = advised(VECTOR, frame.to_csv(), f'"{header}" holds numbers')
    assert keyed["cost"].to_dict() == dict(zip(keys, [4, 5, 6], strict=True))
    assert list(other["Plant"]) == (index if index[0] else [1, 2, 3])
    with pytest.raises(DataError, match="holds numbers"):
        fuzzydsl.parse(VECTOR).solve(cost=frame)["cost"]


@pytest.mark.parametrize("index", INDICES.values(), ids=INDICES)
@pytest.mark.parametrize("headers", [["site", "oak", "elm"], ["i", "oak", "elm"], ["works", "Jan", "Feb"]])
def test_a_key_beside_an_index_is_no_member(index, headers):
    frame = pd.DataFrame([[1, 4, 7], [2, 5, 8], [3, 6, 9]], index=index, columns=headers)
    keyed, other = advised(MATRIX, frame.to_csv(), "holds numbers")
    assert (list(keyed["Market"]), list(other["Market"])) == (headers[1:], headers)
    assert keyed["cost"].tolist() == [4, 7, 5, 8, 6, 9]


def test_a_column_that_counts_the_members_is_no_member():
    keyed, _ = advised(
        MATRIX.replace("Plant, M", "Plant = 1..2\nset M", 1), ",works,oak\n0,1,4\n1,2,5", "holds numbers"
    )
    assert keyed["cost"].to_dict() == {(1, "oak"): 4, (2, "oak"): 5}


def test_an_index_beside_a_key_is_no_member():
    skipped, _ = advised(MATRIX, ",plant,oak\n3,101,4\n9,205,5", "may only number the rows")
    assert skipped["cost"].to_dict() == {(101, "oak"): 4, (205, "oak"): 5}


def test_a_set_from_zero_does_not_hide_a_key_or_an_argument():
    model = fuzzydsl.parse("set T = 0..1\nparam cost[T]: real")
    frame = pd.DataFrame({"id": [1, 0], "cost": [4, 5]})
    with pytest.raises(DataError, match='"id" holds numbers'):
        model.solve(cost=frame)["cost"]
    assert model.solve(cost=fuzzydsl.read(frame, key="id"))["cost"].to_dict() == {0: 5, 1: 4}
    assert model.solve(cost=fuzzydsl.read(frame, skip_columns="id"))["cost"].to_dict() == {0: 4, 1: 5}


def test_a_square_frame_may_have_a_depot():
    frame = pd.DataFrame([[0, 4], [5, 0]], columns=["depot", "Hull"])
    assert fuzzydsl.parse('set N = {"depot", "Hull"}\nparam cost[N, N]: real').solve(cost=frame)["cost"].tolist() == [
        0,
        4,
        5,
        0,
    ]


def test_a_key_that_is_named_for_its_set_holds_no_years():
    text = "id,product_id,Jan,Feb\n7,2021,4,5"
    found = read("set Plant, Product, T\nparam cost[Plant, Product, T]: real", text)["cost"]
    assert found.to_dict() == {(7, 2021, "Jan"): 4, (7, 2021, "Feb"): 5}


@pytest.mark.parametrize("index", [[0, 1, 2], [1, 2, 3]])
@pytest.mark.parametrize(
    ("header", "numbers"),
    [("stock", [10, 20, 30]), ("stores", [3, 4, 5]), ("x1", [101, 102, 103]), ("site", [1, 2, 3])],
)
def test_other_numbers_beside_an_index_are_data(index, header, numbers):
    text = pd.DataFrame({header: numbers, "cost": [4, 5, 6]}, index=index).to_csv()
    assert read(VECTOR, text)["cost"].to_dict() == {1: 4, 2: 5, 3: 6}


@pytest.mark.parametrize("headers", ["price,speed,size", "Jan,Feb,Mar", "2021,2022,2023"])
def test_a_matrix_beside_an_index_keeps_its_first_column(headers):
    assert read(MATRIX, f",{headers}\n0,1,4,7\n1,2,5,9")["cost"].tolist() == [1, 4, 7, 2, 5, 9]


@pytest.mark.parametrize("template", ["topsis", "fuzzy_topsis"])
@pytest.mark.parametrize(
    "text",
    [
        TABLE + "Toplam,760,20,101",
        TABLE + "Mittel,253.33,6.67,33.67",
        TABLE + "Mittel,253.3,6.7,33.7\nweight,0.5,0.3,0.2",
        TABLE.replace("Ash", "Toplam,760,20,101\nAsh"),
        'alt,p,q\nAsh,"(10,25,30)",7.5\nBirch,"(30,41,50)",2.1\nCedar,"(1,2,3)",4\nToplam,"(41,68,83)",13.6',
    ],
)
def test_a_sum_or_a_mean_is_no_alternative_under_any_name(template, text):
    skipped, kept = advised(template, text, "row .* may sum up the others")
    assert (list(skipped["Alt"]), len(kept["Alt"])) == (["Ash", "Birch", "Cedar"], 4)


@pytest.mark.parametrize("cells", [(288, 253, 340), (96, 84.33, 113.33)])
def test_a_sum_or_a_mean_is_no_criterion_under_any_name(cells):
    text = "\n".join(f"{line},{cell}" for line, cell in zip(TABLE.split(), ["Punkte", *cells], strict=True))
    skipped, _ = advised("topsis", text, 'column "Punkte" may sum up')
    assert list(skipped["Crit"]) == ["price", "quality", "speed"]


@pytest.mark.parametrize(
    "text",
    [
        "alt,p,q\nAsh,100,1000\nBirch,200,2000\nCedar,300,3000",
        "alt,p,q\nBase,100,200\nLow,90,180\nHigh,110,220",
        "alt,p,q\nLow,90,180\nHigh,110,220\nBase,100,200",
        "alt,p,q\nA1,250,70\nA2,200,55\nA3,450,125",
        "alt,p,q\nCost,4,2\nFocus,1,0\nNiche,3,5",
    ],
)
def test_an_alternative_may_look_like_a_margin(text):
    assert len(read("topsis", text)["Alt"]) == 3


def test_a_member_with_a_value_of_its_own_may_be_a_sum():
    Path("f.csv").write_text("input,bun,fries,meal\nlabour,31,12,43\noil,5,48,53\nprofit,2,1,4")
    model = fuzzydsl.parse("set Input, Dish\nparam use[Input, Dish], profit[Dish]: real")
    assert model.solve("f.csv")["profit"].to_dict() == {"bun": 2, "fries": 1, "meal": 4}


@pytest.mark.parametrize("template", ["topsis", "fuzzy_topsis"])
@pytest.mark.parametrize("label", ["cost", "Cost?", "cost_flag", "Cost criterion", "minimise"])
def test_a_row_of_flags_is_no_alternative(template, label):
    with pytest.raises(
        DataError, match=r'may give directions(.|\n)*f.csv:5(.|\n)*the name "benefit", and 1 only where'
    ):
        read(template, f"{TABLE}{label},1,0,0")


@pytest.mark.parametrize(
    "text", ["alt,p,q\nAsh,G,F\nElm,F,VG\ncost,1,0", "criterion,Ash,Elm,is cost\np,7,5,1\nq,4,6,0"]
)
def test_flags_are_found_among_words_and_in_a_column(text):
    skipped, _ = advised("fuzzy_topsis", text, 'cost" may give directions')
    assert list(skipped["Alt"]) == ["Ash", "Elm"]


def test_a_criterion_called_cost_may_hold_flags():
    assert list(read("topsis", "alt,cost,speed\nAsh,1,31\nBirch,0,48")["Crit"]) == ["cost", "speed"]


@pytest.mark.parametrize("label", ["Criteria", "criterion"])
def test_a_row_named_for_the_other_set_is_no_alternative(label):
    skipped, _ = advised("topsis", TABLE.replace("Ash", f"{label},1,2,3\nAsh"), f'row "{label}"')
    assert list(skipped["Alt"]) == ["Ash", "Birch", "Cedar"]


@pytest.mark.parametrize("template", ["topsis", "fuzzy_topsis"])
@pytest.mark.parametrize(
    "text", ["Criteria,price,looks\nAsh,3,7\nBirch,5,4", "Criteria,Preis,Gut\nAsh,250,7\nBirch,200,5"]
)
def test_a_corner_may_name_the_header(template, text):
    across, down = advised(template, text, "are the rows `Alt`")
    assert list(across["Alt"]) == list(down["Crit"]) == ["Ash", "Birch"]


@pytest.mark.parametrize("rows", ["Preis,250,200\nGut,7,5", "looks,3,5\nfeel,7,4", "cost,10,200\nsize,5,100"])
def test_a_corner_may_name_the_rows(rows):
    assert list(read("topsis", f"Criteria,Ash,Birch\n{rows}")["Alt"]) == ["Ash", "Birch"]
