"""Tables in which the plain reading would give a column, a corner or a panel to the wrong set or parameter."""

import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl.errors import DataError, FuzzyError
from fuzzydsl.fuzzy.scalar import tri
from tests.data.reading import arranged, entries

MATRIX = "alt,price,quality\nA,3,8\nB,5,6"
PRICES = fuzzydsl.parse("set Item\nparam price[Item]: triangular\nparam budget: real = 1")


def file(text, name="f.csv"):
    Path(name).write_text(text)
    return Path(name)


def workbook(merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, text in sheets.items():
        sheet = book.create_sheet(title)
        for line in text.splitlines():
            sheet.append([cell or None for cell in line.split(",")])
    for cells in merged:
        sheet.merge_cells(cells)
    book.save("f.xlsx")
    return Path("f.xlsx")


def solved(template, *data, **named):
    return fuzzydsl.load(template).solve(*data, **named)


def centres(result, name="rating"):
    return {key: number.center for key, number in result[name].to_dict().items()}


def following(error, template, at=0):
    """The result of typing a call that an error prints."""
    call = re.findall(r"`(read\(.*?\))`", error.value.help)[at]
    return fuzzydsl.parse(f"extends {template}({call})").solve()


@pytest.mark.parametrize(
    "text",
    [
        "criterion,weight,is_cost\nprice,.7,1\nquality,.3,0",
        "No,criterion,type\n1,price,cost\n2,quality,benefit",
        "criterion,type,target\nprice,cost,4\nquality,benefit,9",
    ],
)
def test_a_column_that_is_left_over_does_not_replace_a_default(text):
    with pytest.raises(DataError, match=r"no parameter is named(.|\n)*`weight\[Crit\]`, `benefit\[Crit\]`"):
        solved("topsis", [file(MATRIX, "r.csv"), file(text)])


def test_a_counter_does_not_fill_the_parameter_that_is_left():
    with pytest.raises(DataError, match="may only number the rows"):
        fuzzydsl.parse("set Item\nparam price[Item], stock[Item]: real").solve(file("No,item,price\n1,a,7\n2,b,9"))


def test_a_second_matrix_is_not_the_weights_of_a_panel():
    for data in ([file(MATRIX, "ann.csv"), file(MATRIX, "bob.csv")], workbook(ratings=MATRIX, Bob=MATRIX)):
        with pytest.raises(DataError, match="a sheet for each member"):
            solved("fuzzy_topsis", data)


def test_the_weights_of_experts_are_led_to_their_parameter():
    with pytest.raises(DataError, match=r"`share\[Expert\]`"):
        solved("fuzzy_topsis", workbook(Ann=MATRIX, Bob=MATRIX, Experts="expert,weight\nAnn,.9\nBob,.1"))


@pytest.mark.parametrize(
    "text",
    [
        "Criteria,C1,C2\nAsh,3,8\nBirch,5,6\nweight,3,1",
        "Criteria/Alternatives,C1,C2\nAsh,3,8\nBirch,5,6\nweight,3,1",
        "Alternatives,Ash,Birch,Weight\nC1,3,5,3\nC2,8,6,1",
    ],
)
def test_a_corner_that_the_labels_contradict(text):
    with pytest.raises(DataError, match="are the rows") as error:
        solved("decision_matrix", file(text))
    result = following(error, "decision_matrix")
    assert centres(result) == {("Ash", "C1"): 3, ("Ash", "C2"): 8, ("Birch", "C1"): 5, ("Birch", "C2"): 6}
    assert centres(result, "weight") == {"C1": 3, "C2": 1}


@pytest.mark.parametrize(
    "top",
    [
        "Alternative ratings,,,\nfirm",
        "Alternatives,,,\n,,,\nfirm",
        "Alternatives,Criteria,,\n",
        ",Economic,,Social\nfirm",
    ],
)
def test_a_title_or_a_caption_makes_no_difference(top):
    path = file(f"{top},price,quality,service\nAsh,3,8,4\nBirch,5,6,2")
    assert centres(solved("decision_matrix", path))["Birch", "service"] == 2


def test_a_corner_that_the_weights_contradict():
    with pytest.raises(DataError, match="are the rows `Alt`") as error:
        solved("decision_matrix", file("Criteria,price,quality\nAsh,3,8\nBirch,5,6\nweight,0.7,0.3"))
    result = following(error, "decision_matrix")
    assert (centres(result)["Birch", "price"], centres(result, "weight")) == (5, {"price": 0.7, "quality": 0.3})


def test_a_caption_names_the_set_of_the_headers():
    assert (
        centres(solved("decision_matrix", file(",Alternatives,\n,Ash,Birch\nprice,3,5\nquality,8,6")))["Ash", "quality"]
        == 8
    )


def test_rows_that_are_all_parameters_under_a_corner_that_names_their_set():
    model = fuzzydsl.parse("set Crit\nparam best_over[Crit], over_worst[Crit]: real")
    result = model.solve(file("Criteria,price,quality\nbest_over,1,4\nover_worst,4,1"))
    assert result["best_over"].to_dict() == {"price": 1, "quality": 4}


@pytest.mark.parametrize(
    "text",
    [
        "DMU,Input 1,Output 1\nA,1,3\nB,2,2",
        "DMU,Input 1,Input 2,Output\nA,1,1,3\nB,2,2,2",
        ",Inputs,,Output\nDMU,staff,beds,visits\nA,1,1,3\nB,2,2,2",
        "unit,input_staff,input_beds,output_visits\nA,1,1,3\nB,2,2,2",
        ",Inputs,,Outputs,\nDMU,staff,beds,visits,ops\nA,1,1,3,3\nB,2,2,2,2",
        "DMU,Inputs,,Output\n,staff,beds,visits\nA,1,1,3\nB,2,2,2",
    ],
)
def test_matrices_that_share_a_table_take_the_columns_under_their_names(text):
    path = file(text)
    for result in (solved("fuzzy_dea", path), solved("fuzzy_dea", input=path, output=path)):
        assert result["score"].to_dict() == pytest.approx({"A": 1, "B": 1 / 3})


@pytest.mark.parametrize("name", ["Efficiency", "Technical efficiency", "CCR", "VRS_eff", "theta"])
def test_an_earlier_result_is_no_output(name):
    path = file(f",Inputs,Outputs,\nDMU,staff,visits,{name}\nA,1,3,1\nB,2,2,0.9")
    with pytest.raises(FuzzyError, match=f"{name} may be a result"):
        solved("fuzzy_dea", path)
    result = solved("fuzzy_dea", fuzzydsl.read(path, skip_columns=name))
    assert result["score"].to_dict() == pytest.approx({"A": 1, "B": 1 / 3})


def test_one_table_is_not_both_the_inputs_and_the_outputs():
    path = file("DMU,staff,visits\nA,1,3\nB,2,2")
    with pytest.raises(FuzzyError, match="the same table"):
        solved("fuzzy_dea", input=path, output=path)


def test_a_cell_that_is_merged_across_holds_for_each_column():
    path = workbook(["B4:C4", "A5:D5"], Sheet="alt,price,tax,quality\nA,3,2,8\nB,5,9,6\ntype,cost,,benefit\nSource: us")
    assert solved("decision_matrix", path)["benefit"].to_dict() == {"price": False, "tax": False, "quality": True}


@pytest.mark.parametrize(
    "text",
    [
        ",Cost,,Benefit,\n,C1,C2,C3,C4\nA1,3,4,5,6\nA2,5,6,7,3",
        "alt,Cost criteria,,Benefit criteria\n,C1,C2,C3\nA1,3,4,5\nA2,5,6,7",
        ",Lower is better,,Benefit (max),\nalt,C1,C2,C3,C4\nA1,3,4,5,6\nA2,5,6,7,3",
        "alt,price ↓,quality ↑\nA,3,8\nB,5,6",
        MATRIX + "\nBeneficial,0,1",
        MATRIX + "\nGewicht,0.7,0.3",
    ],
)
def test_directions_and_weights_in_other_places_are_not_lost(text):
    with pytest.raises(DataError, match=r"may give|may be weights"):
        solved("fuzzy_topsis", file(text))


@pytest.mark.parametrize("points", ["lo,med,hi", "lower bound,middle,upper bound", "min,mean,max"])
def test_other_names_of_points(points):
    assert solved("decision_matrix", file(f"alt,crit,{points}\nA,q,1,2,9"))["rating"]["A", "q"] == tri(1, 2, 9)


def test_other_names_of_the_points_of_a_member():
    assert solved("decision_matrix", file("alt,q_low,q,q_high\nA,1,2,9"))["rating"]["A", "q"] == tri(1, 2, 9)
    with pytest.raises(DataError, match="may be the points") as error:
        solved("decision_matrix", file("alt,qLow,qMid,qHigh\nA,1,2,9"))
    assert following(error, "decision_matrix")["rating"]["A", "q"] == tri(1, 2, 9)
    assert len(solved("decision_matrix", file("alt,zoomMin,zoomMax\nA,1,2"))["rating"]) == 2


@pytest.mark.parametrize(
    "text",
    [
        *(f"alt,crit,{points}\nA,q,1,2,9\nB,q,3,4,5" for points in ("a,b,c", "l,m,r", "x1,x2,x3", "worst,usual,best")),
        ",q,,,d,,\nalt,P10,P50,P90,P10,P50,P90\nA,1,2,9,1,2,3",
        "alt,q,,,d,,\n,pessimistic,most likely,optimistic,pessimistic,most likely,optimistic\nA,1,2,9,1,2,3",
    ],
)
def test_points_are_not_pooled_as_a_panel(text):
    with pytest.raises(DataError, match="may be points") as error:
        solved("decision_matrix", file(text))
    assert following(error, "decision_matrix")["rating"]["A", "q"] == tri(1, 2, 9)


def test_points_in_rows_or_sheets_are_not_pooled_as_a_panel():
    for path in (file("alt,,q,d\nA,l,1,2\n,m,2,3\n,u,3,4"), workbook(l=MATRIX, m=MATRIX, u=MATRIX)):
        with pytest.raises(DataError, match="side by side"):
            solved("decision_matrix", path)
    kept = fuzzydsl.read(file("alt,crit,a,b,c\nA,q,1,2,9"), keep=["a", "b", "c"])
    assert solved("decision_matrix", kept)["rating"]["A", "q"].center == pytest.approx(4)


def test_a_panel_is_where_its_name_is():
    rows = [
        (a, c, e, 1.0 + k) for k, (a, c, e) in enumerate((a, c, e) for a in "AB" for c in "qd" for e in ("Ann", "Bob"))
    ]
    long = pd.DataFrame(rows, columns=["alt", "crit", "expert", "rating"])
    means = long.groupby(["alt", "crit"]).rating.mean().to_dict()
    layouts = [
        long.pivot_table(index="alt", columns=["crit", "expert"], values="rating"),
        workbook(q="alt,DM1,DM2\nA,1,2\nB,5,6", d="alt,DM1,DM2\nA,3,4\nB,7,8"),
        file("Supplier,DM,q,d\nA,1,1,3\nA,2,2,4\nB,1,5,7\nB,2,6,8"),
    ]
    for data in layouts:
        assert centres(solved("decision_matrix", data)) == means
    with pytest.raises(DataError, match="which set are the sheets"):
        solved("decision_matrix", workbook(q="firm,DM1,DM2\nA,1,2", d="firm,DM1,DM2\nA,3,4"))


def test_thousands_in_a_fuzzy_cell():
    text = 'item,price\na,"(1,200, 1,300, 1,400)"\nb,"(800, 900, 1,000)"'
    with pytest.raises(DataError, match="ambiguous"):
        entries(arranged(text, "price[Item]: triangular"))
    found = entries(arranged(text, "price[Item]: triangular", {"decimal": "."}))
    assert found == {"a": tri(1200, 1300, 1400), "b": tri(800, 900, 1000)}
    settled = 'item;price\na;"(1,200; 1,300; 1,400)"\nb;"(0,5; 1; 2)"'
    assert entries(arranged(settled, "price[Item]: triangular"))["a"] == tri(1.2, 1.3, 1.4)


def test_a_single_value_in_a_table_is_read_or_refused():
    result = PRICES.solve(file("item,price\na,1\nb,2\nbudget,100"))
    assert (result["budget"], list(result["price"].index)) == (100, ["a", "b"])
    with pytest.raises(DataError, match="above the header"):
        PRICES.solve(file("budget,100\n\nitem,price\na,1\nb,2"))


def test_a_word_in_the_corner_of_two_margins_is_not_lost():
    text = ",x1,x2,relation,limit\ncost,3,2,{},\nr1,1,1,≥,4\nr2,2,1,≤,16"
    with pytest.raises(DataError, match='"min" is a value of neither'):
        solved("linear_program", file(text.format("min")))
    assert solved("linear_program", file(text.format("")), goal="min")["value"] == pytest.approx(8)


@pytest.mark.parametrize("ends", ["low,high", "lower,upper", "left,right"])
def test_a_value_keeps_its_bounds(ends):
    with pytest.raises(DataError, match='may belong to "price"') as error:
        PRICES.solve(price=file(f"item,price,{ends}\na,2,1,3"))
    call = re.findall(r"`(read\(.*?\))`", error.value.help)[0]
    assert fuzzydsl.parse(f"set Item\nparam price[Item]: triangular = {call}").solve()["price"]["a"] == tri(1, 2, 3)


def test_bounds_may_be_parameters_of_their_own():
    model = fuzzydsl.parse("set Item\nparam price[Item], price_low[Item], price_high[Item]: real")
    result = model.solve(file("item,price,price_low,price_high\na,2,1,3"))
    assert [result[name]["a"] for name in ("price_low", "price", "price_high")] == [1, 2, 3]


def test_a_column_that_is_named_as_a_counter_is_no_regressor():
    with pytest.raises(DataError, match="may only number the rows"):
        fuzzydsl.load("least_squares").fit(file("Obs,x,y\n1,3,2\n2,2,4.1\n3,7,5.9\n4,4,8.2"), "y ~ .")


def test_columns_under_one_merged_name_are_advised_a_row_of_points():
    with pytest.raises(DataError, match="add a row of `l, m, u`"):
        solved("fuzzy_topsis", workbook(["B1:D1", "E1:G1"], Sheet="alt,C1,,,C2,,\nA1,1,2,3,2,3,4\nA2,4,5,6,5,6,7"))


BODY = "S1,4,6,8,20\nS2,5,3,7,30\n{},10,25,15,"


@pytest.mark.parametrize(
    ("header", "demand"),
    [
        ("Source,Destination,,,Supply\n,D1,D2,D3,", "Demand"),
        ("Costs of May\n\nSource,,Destination,,Supply\n,1,2,3,", "Demand"),
        (",D1,D2,D3,Total supply", "Total demand"),
        (",D1,D2,D3,Fuzzy supply", "Fuzzy demand"),
    ],
)
def test_the_textbook_tableau(header, demand):
    # The plan 10, 0, 10 and 0, 25, 5 has the reduced costs 2 and 2, by the potentials 0, -1 and 4, 4, 8.
    cost = np.sum(np.array([[4, 6, 8], [5, 3, 7]]) * [[10, 0, 10], [0, 25, 5]])
    text = f"{header}\n{BODY.format(demand)}"
    merged = ["B1:D1", "A1:A2", "E1:E2"] * header.startswith("Source")
    for path in (file(text), workbook(merged, Sheet=text)):
        assert solved("fuzzy_transport", path).objective[0] == pytest.approx(cost)


@pytest.mark.parametrize(
    ("scale", "word"),
    [
        ("score,l,m,u\n1,1,1,3\n2,1,3,5", "2"),
        ("Saaty,Definition,l,m,u\n1,Equal,1,1,1\n2,Between,1,3,5\n4,Between,3,4,5", "2"),
        ("term,code,l,m,u\nlow,1,1,1,1\nfair,2,1,3,5", "2"),
        ("No,term,l,m,u\n1,low,1,1,1\n2,fair,1,3,5", "fair"),
        ("Linguistic term,Abbreviation,l,m,u\nVery poor,VP,1,1,3\nPoor,P,1,3,5", "P"),
        ("Linguistic term,Abbreviation,l,m,u\nVery poor,VP,1,1,3\nPoor,P,1,3,5", "poor"),
    ],
)
def test_a_sheet_of_a_scale(scale, word):
    path = workbook(ratings=f"alt,q\nA,{word}", **{"rating scale": scale})
    assert solved("decision_matrix", path)["rating"]["A", "q"] == tri(1, 3, 5)
    with pytest.raises(DataError, match='as in "rating scale"'):
        solved("decision_matrix", workbook(ratings=f"alt,q\nA,{word}", Scale=scale))


def test_a_spare_sheet_does_not_replace_a_default():
    model = fuzzydsl.parse("set P, Q\nparam cost[P, Q]: real\nparam cap[P, Q]: real = 100")
    with pytest.raises(DataError, match="no parameter is named"):
        model.solve(workbook(cost="p,x,y\na,1,2", Solution="p,x,y\na,10,0"))


def test_a_column_under_no_matrix_is_not_dropped():
    with pytest.raises(DataError, match="Output/Input"):
        solved("fuzzy_dea", file("DMU,Input 1,Output 1,Output/Input\nA,1,3,3\nB,2,2,1"))


def test_columns_under_a_total_are_no_members():
    with pytest.raises(DataError, match='"units", "value" may sum up'):
        arranged(",Sales,,Total,\nsku,Jan,Feb,units,value\na,1,2,3,30\nb,3,4,7,70", "s[Product, Month]: real")


def test_a_column_that_is_two_cells_wide():
    path = workbook(["B1:C1", "B2:C2", "B3:C3"], Sheet="alt,price,,quality\nAsh,3,,8\nBirch,5,,6")
    assert centres(solved("decision_matrix", path))["Birch", "price"] == 5


def test_a_variable_may_be_named_like_the_matrix():
    result = solved("linear_program", file("row,A,B,limit\nr1,1,2,4\nr2,3,1,6\ncost,3,2,"))
    assert result["x"].to_dict() == pytest.approx({"A": 1.6, "B": 1.2})


def test_dots_in_a_fuzzy_cell_among_decimal_commas():
    text = 'item;cost\na;"(1.000; 1.200; 1.400)"\nb;"(10,5; 12; 14)"'
    with pytest.raises(DataError, match='decimal = ","'):
        entries(arranged(text, "cost[Item]: triangular"))
    found = entries(arranged(text, "cost[Item]: triangular", {"decimal": ","}))
    assert found == {"a": tri(1000, 1200, 1400), "b": tri(10.5, 12, 14)}
    layers = 'item;cost\na;"((1.000,3.000,5.000;1),(2.000,3.000,4.000;1))"'
    assert entries(arranged(layers, "cost[Item]: it2 triangular"))["a"].high == 5


def test_another_column_settles_the_commas_in_a_fuzzy_cell():
    text = ',a,b\nr,"(0,250; 0,333; 0,500)","(2,000; 3,000; 4,000)"'
    assert entries(arranged(text, "m[R, C]: triangular"))["r", "b"] == tri(2, 3, 4)


def test_a_title_as_wide_as_the_table_is_advised_the_header():
    with pytest.raises(DataError, match="header = 2"):
        arranged("Sales, north, 2024\nsku,Jan,Feb\na,1,2\nb,3,4", "s[Product, Month]: real")


def test_the_advice_for_a_sheet_of_a_scale_can_be_typed():
    path = workbook(ratings="alt,q\nA,fair", **{"rating scale": "term,a,b,c\nlow,0,1,2\nfair,1,3,5"})
    with pytest.raises(DataError, match="after `scale =`") as error:
        solved("decision_matrix", path)
    call = re.findall(r"`(read\(.*?\))`", error.value.help)[0]
    model = fuzzydsl.parse(f'extends decision_matrix(rating = read("f.xlsx", scale = {call}))')
    assert model.solve()["rating"]["A", "q"] == tri(1, 3, 5)
