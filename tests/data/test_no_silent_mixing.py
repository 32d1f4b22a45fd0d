"""Data that could be joined, dropped or taken for something else without a word."""

from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

import fuzzydsl
from fuzzydsl.errors import DataError
from fuzzydsl.fuzzy.scalar import tri
from tests.data.reading import arranged, contents, entries, sheet
from tests.language import calculate, solve


def file(text, name="f.csv"):
    Path(name).write_text(text)
    return Path(name)


def test_a_file_replaces_the_one_that_the_model_reads():
    file("item,price\na,1\nb,2\nc,3", "old.csv")
    text = 'set Item\nparam price[Item]: real = read("old.csv")'
    assert calculate("price", text, price=file("item,price\nb,5")) == {"b": 5}
    assert calculate("price", text, price={"b": 5}) == {"a": 1, "b": 5, "c": 3}
    with pytest.raises(DataError, match=r"no value for `price\[b\]`\n.*f.csv:3"):
        solve(text, price=file("item,price\na,4\nb,\nc,6"))


def test_cells_that_the_new_file_lacks_take_a_computed_default():
    file('set Item = {"a", "b"}\nparam price[i in Item]: real = 10 * ord(i)', "base.fuzzy")
    file("item,price\na,1", "old.csv")
    text = 'extends "base.fuzzy"(price = read("old.csv"))'
    assert calculate("price", text) == {"a": 1, "b": 20}
    assert calculate("price", text, price=file("item,price\nb,5")) == {"a": 10, "b": 5}


@pytest.mark.parametrize("declaration", ["table t = read({})", "set S = {{1}}\nparam t[S]: real = read({})"])
def test_a_file_with_no_rows(declaration):
    file("S,t\n")
    with pytest.raises(DataError, match=r"no rows(.|\n)*empty = true"):
        calculate("len(t)", declaration.format('"f.csv"'))
    assert calculate("len(t)", 'table t = read("f.csv", empty = true)') == 0


@pytest.mark.parametrize(
    "periods", ["set T\nparam d[T]: real", 'table T = read("f.csv", key = "year")\nparam d[T]: real']
)
def test_a_list_is_not_matched_to_periods_that_were_sorted(periods):
    file("year,d\n2023,1\n2024,2")
    assert calculate("c", periods + "\nparam c[T]: real = [5, 6]", d=Path("f.csv")) == {2023: 5, 2024: 6}
    file("year,d\n2024,2\n2023,1")
    for declared, data in (("= [5, 6]", {}), ("", {"c": [5, 6]})):
        with pytest.raises(DataError, match="put in order on reading"):
            calculate("c", f"{periods}\nparam c[T]: real {declared}", d=Path("f.csv"), **data)


@pytest.mark.parametrize("last", ["big red chair,", "\nbig red chair,", "* starred,", "\nthe very big red chair,"])
def test_a_last_row_with_an_empty_cell_is_not_a_footnote(last):
    with pytest.raises(DataError, match=r"empty|under the gap|may hold notes"):
        contents(sheet(f"item,price\na,1\nb,2\n{last}\n"))


@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize("last", ["big red chair", "the very big red chair,,", "#4 chair"])
def test_a_lone_label_is_not_a_footnote(gap, last):
    with pytest.raises(DataError, match=r"empty|under the gap|1 cell"):
        contents(sheet(f"item,price,stock\na,1,2\nb,2,3\n{gap}{last}\n"))
    assert sheet(f"item,price,stock\na,1,2\nb,2,3\n{gap}Note: {last}\nand more\n").size == 2


@pytest.mark.parametrize("points", ["l,m,u,height", "p_l,p_m,p_u,Height", "p_low,p_center,p_high,p_height"])
def test_a_column_of_heights_is_read_with_its_points(points):
    model = "set S\nparam p[S]: triangular"
    assert calculate('membership(p["a"], 2)', model, p=file(f"S,{points}\na,1,2,3,0.8")) == 0.8
    with pytest.raises(DataError, match="`keep` it"):
        solve(model, p=file(f"S,{points}\na,1,2,3,170"))


def test_a_column_of_heights_may_be_kept_apart_or_be_a_criterion():
    kept = fuzzydsl.read(file("S,p_l,p_m,p_u,height\na,1,2,3,170"), keep="height")
    assert calculate("p", "set S\nparam p[S]: triangular", p=kept) == {"a": (1, 2, 3)}
    for text in ("alt,height\nAsh,170\nBirch,180", "alt,q_l,q_m,q_u,height\nAsh,1,2,3,170\nBirch,1,2,3,180"):
        assert fuzzydsl.load("topsis").solve(file(text))["place"]["Birch"] == 1


def test_the_advice_for_a_column_that_is_left_keeps_the_points():
    with pytest.raises(DataError, match='skip_columns = "height"'):
        fuzzydsl.parse("set S\nparam p[S]: triangular").solve(file("S,height,l,m,u\na,0.8,1,2,3"))


PANEL = "set Expert, Alt, Crit\nparam r[Expert, Alt, Crit]: real"


@pytest.mark.parametrize("corner", [("expert", "alt"), ("expert", "crit"), ("expert", "option"), ("alt", "name")])
def test_a_corner_may_name_the_rows_of_the_header(corner):
    text = "{},Ann,,Bob,\n{},q,d,q,d\nAsh,1,2,3,4\nBirch,5,6,7,8".format(*corner)
    assert fuzzydsl.parse(PANEL).solve(file(text))["r"]["Bob", "Ash", "d"] == 4


def test_criteria_over_their_points_are_not_taken_for_alternatives():
    text = "criteria,q,,,d,,\nsupplier,l,m,u,l,m,u\nAsh,1,2,3,4,5,6\nBirch,5,6,7,1,2,3\nweight,0.3,,,0.7,,"
    result = fuzzydsl.load("topsis").solve(file(text))
    assert (result["rating"]["Ash", "d"].center, result["weight"]["d"]) == (5, 0.7)


def test_a_corner_that_contradicts_the_order_of_the_sets():
    path = file("crit,q,,d,\nexpert,Ann,Bob,Ann,Bob\nAsh,1,2,3,4\nBirch,5,6,7,8")
    with pytest.raises(DataError, match=r'across = \["Crit", "..."\]'):
        fuzzydsl.parse(PANEL).solve(path)
    assert fuzzydsl.parse(PANEL).solve(fuzzydsl.read(path, across=["Crit", "Expert"]))["r"]["Ann", "Ash", "d"] == 3


def test_a_column_of_heights_may_be_another_parameters():
    model = fuzzydsl.parse("set S\nparam p[S]: triangular\nparam height[S]: real = 1")
    result = model.solve(file("S,p_l,p_m,p_u,height\na,1,2,3,0.8"))
    assert (result["p"]["a"], result["height"]["a"]) == (tri(1, 2, 3), 0.8)


@pytest.mark.parametrize(
    ("text", "declaration", "read", "expected"),
    [
        ("alt,0.1,0.5,1\nAsh,3,1,2", "m[Alt, H]: real", {}, {("Ash", 0.1): 3, ("Ash", 0.5): 1, ("Ash", 1): 2}),
        ("firm,0.1,0.7\nAsh,3,1", "m[Firm, H]: real", {}, {("Ash", 0.1): 3, ("Ash", 0.7): 1}),
        ("who,0.1,0.7\nAsh,3,1", "m[A, H]: real", {"header": 1}, {("Ash", 0.1): 3, ("Ash", 0.7): 1}),
        ("k;v\na;1,200\nb;2,5", "v[S]: real", {}, {"a": 1.2, "b": 2.5}),
        ("k;v\na;1.200\nb;2", "v[S]: real", {"decimal": ","}, {"a": 1200, "b": 2}),
        ('k,v\na,"1,200,000"\nb,2', "v[S]: real", {"decimal": "."}, {"a": 1_200_000, "b": 2}),
        ("k,l1,m1,u1\np,1,2,4", "m[R, C]: triangular", {}, {("p", 1): tri(1, 2, 4)}),
        ("k,C1l,C1m,C1u\np,1,2,4", "m[R, C]: triangular", {}, {("p", "C1"): tri(1, 2, 4)}),
        ("k,x_a,x_b,x_c\np,1,2,4", "m[R, C]: triangular", {"value": ["a", "b", "c"]}, {("p", "x"): tri(1, 2, 4)}),
        ("k,a1,b1,c1\np,1,2,4", "m[R, C]: triangular", {"value": ["a", "b", "c"]}, {("p", 1): tri(1, 2, 4)}),
        ("k:v\na:1", "v[S]: real", {"separator": ":"}, {"a": 1}),
        ("Sales, by region\nk,x\na,1\nb,2", "v[S]: real", {"header": 2}, {"a": 1, "b": 2}),
        ("k,x,y\na,1,2", "v[S]: real", {"value": "y"}, {"a": 2}),
        ("k,a,b,c\np,1,2,4", "v[S]: triangular", {"value": ["a", "b", "c"]}, {"p": tri(1, 2, 4)}),
        ("k,x\na,1", "m[R, C]: real", {"across": "R"}, {("x", "a"): 1}),
        ("k,v\na,inf\nb,-Inf\nc,1/4", "v[S]: real", {}, {"a": float("inf"), "b": -float("inf"), "c": 0.25}),
        (
            "k,noise low,noise mid,noise high,z\np,1,2,4,3",
            "m[R, C]: triangular",
            {},
            {("p", "noise"): tri(1, 2, 4), ("p", "z"): tri(3, 3, 3)},
        ),
        ("k,z (min),z (likely),z (max)\np,1,2,4", "m[R, C]: triangular", {}, {("p", "z"): tri(1, 2, 4)}),
        ("year,month,v\n2024,1,5\n2023,12,6", "v[Period]: real", {}, {"2023-12": 6, "2024-01": 5}),
        ("Year,Month,v\n2023,Nov,5\n,Dec,6\n2024,Jan,7", "v[T]: real", {}, {"2023-11": 5, "2023-12": 6, "2024-01": 7}),
        ("year,quarter,a\n2023,Q4,5\n2024,Q1,6", "v[Period, S]: real", {}, {("2023Q4", "a"): 5, ("2024Q1", "a"): 6}),
        ("year,month,v\n2024,1,5", "v[Year, Month]: real", {}, {(2024, 1): 5}),
        ("k,v\nMax,1\nEve,2", "v[S]: real", {"keep": "max"}, {"Max": 1, "Eve": 2}),
    ],
)
def test_names_and_arguments_decide(text, declaration, read, expected):
    assert entries(arranged(text, declaration, read)) == expected


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("k,x,y,Rank\na,1,5,2\nb,4,2,1", 'column "Rank"'),
        ("k,x,y,Row total\na,1,5,0\nb,4,2,0", 'column "Row total"'),
        ("k,x,y\na,1,5\nb,4,2\nMean,0,0\nSD,1,1", 'rows "Mean", "SD"'),
        ("k,x,y\na,1,5\nb,4,2\nMax value,4,5", 'row "Max value"'),
        ("k,x,,y\na,1,5,2\nb,4,2,2", "no name in the header"),
        ("k,DM1_x,DM1_y,DM2_x,DM2_y\na,1,5,2,2", "pool them"),
        ("R,expert,x,y\na,1,1,5\na,2,4,2", "pool them"),
        ("k,x,order\na,5,1\nb,4,2\nc,4,3", '"order" may only number'),
        ("k,x,origin\na,1,Peru\nb,4,Chad", '"origin" holds text'),
        ("k,x,y\na,1,5\nb,4,2\n\nk,x,y\nc,1,2", "under the gap"),
        ("k,x,y\n#N/A,1,5\nb,4,2", "error value"),
        ("k,x,#REF!\na,1,5\nb,4,2", "error value"),
        ("k,C1_l,C1_m,C1_u,C2_l,C2_m\na,1,2,3,1,2", "other points"),
        ("k,C1_a,C1_b,C1_c\np,1,3,2", "may be the points"),
        ("k,a1,b1,c1\np,1,2,3", "may be the points"),
        ("k,x (worst),x (usual),x (best)\np,1,2,3", "may be the points"),
        (",x,,,y,,\nk,a,b,c,a,b,c\np,1,2,3,4,5,6", "may be the points"),
    ],
)
def test_what_may_not_be_data_is_an_error(text, said):
    with pytest.raises(DataError, match=said):
        entries(arranged(text, "m[R, C]: triangular"))


def test_a_formula_that_was_never_calculated_has_no_value():
    with xlsxwriter.Workbook("f.xlsx") as book:
        page = book.add_worksheet()
        for row, cells in enumerate([["item", "price", "stock"], ["a", 1, 0], ["b", "=B2*2", 0]]):
            page.write_row(row, 0, cells)
    table = 'table t = read("f.xlsx")'
    assert calculate("sum(r.stock for r in t)", table) == 0
    with pytest.raises(DataError, match=r"never calculated\n.*cell B3"):
        calculate("sum(r.price for r in t)", table)


def test_merged_keys_are_filled_and_hidden_rows_mentioned():
    book = openpyxl.Workbook()
    for row in [["plant", "shop", "cost"], ["P", "a", 1], [None, "b", 2], ["Q", "a", 3], ["Q", "b", 4]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active.row_dimensions[4].hidden = True
    book.save("f.xlsx")
    result = fuzzydsl.parse("set Plant, Shop\nparam cost[Plant, Shop]: real").solve("f.xlsx")
    assert result["cost"]["P", "b"] == 2
    assert "including 1 hidden row" in result.to_json()


def test_sheets_go_to_the_parameters_and_tables_named_like_them():
    book = openpyxl.Workbook()
    sheets = {
        "Costs": [[None, "a", "b"], ["P", 1, 2]],
        "plants": [["plant", "capacity"], ["P", 7]],
        "settings": [["name", "value"], ["budget", 9]],
        "Sheet 4": [["shop", "demand"], ["a", 3], ["b", 4]],
    }
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    book.save("f.xlsx")
    text = (
        'table plants = read("gone.csv", key = "plant")\nset Shop\nparam cost[plants, Shop], demand[Shop], budget: real'
    )
    total = 'let total = cost["P", "b"] + plants["P"].capacity + demand["b"] + budget'
    assert fuzzydsl.parse(f"{text}\n{total}").solve("f.xlsx")["total"] == 22


MATRIX = "alt,q,d\nAsh,7,5\nBirch,5,9\n"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (MATRIX + "w,0.3,0.7", 'row "w"'),
        ("alt,q,d\nX,7,5\nY,5,9\nZ,1,1\nW,0.3,0.7", 'row "W"'),
        ("alt,q,d\nS,7,5\nw,0.3,0.7", 'row "w"'),
        ("weight,0.3,0.7\ntype,cost,benefit\n" + MATRIX, "above the header(.|\n)*header = 3"),
        ("type,cost,benefit\nweight,0.3,0.7\n" + MATRIX, "above the header(.|\n)*header = 3"),
        (MATRIX + "A+,7,9\nA-,5,5", 'rows "A[+]", "A-"'),
        (MATRIX + "Normalized weight,0.3,0.7", 'row "Normalized weight"'),
        (MATRIX + "Ideal best,7,9", 'row "Ideal best"'),
        ("criterion,wj,Ash,Birch\nq,0.3,7,5\nd,0.7,5,9", 'column "wj"'),
        ("weight,0.3,0.7\n\n" + MATRIX, "above the header"),
        ("type,cost,benefit\n" + MATRIX, "above the header"),
        (MATRIX + "ASH,1,1", 'another spelling of "Ash"'),
    ],
)
def test_a_margin_is_not_ranked_or_dropped(text, said):
    with pytest.raises(DataError, match=said):
        fuzzydsl.load("topsis").solve(file(text))


@pytest.mark.parametrize(
    ("text", "read", "best"),
    [
        ("blood,q,w\nA+,9,9\nA-,1,2\nB+,2,1\nO-,3,3", {}, "A+"),
        ("alt,q,d\nU,1,2\nV,2,1\nW,9,9", {}, "W"),
        ("alt,q,d\nW,9,9\nX,1,2\nY,2,1", {}, "W"),
        ("site,q,d\nN,1,2\nS,2,1\nE,1,1\nW,9,9", {}, "W"),
        (",price,weight\nAsh,9,2\nBirch,7,1", {}, "Ash"),
        (MATRIX + "W,9,9", {"keep": "W"}, "W"),
        (MATRIX + "ASH,9,9", {"keep": "alt"}, "ASH"),
        (MATRIX + "Weight %,100,0", {}, "Ash"),
        (MATRIX + "type,1.00,-1.00", {}, "Ash"),
    ],
)
def test_labels_that_only_look_like_margins(text, read, best):
    assert fuzzydsl.load("topsis").solve(fuzzydsl.read(file(text), **read))["place"][best] == 1
