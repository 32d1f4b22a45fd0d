import numpy as np
import pytest

from fuzzydsl.data.tables import members_of, table_of
from fuzzydsl.errors import DataError
from fuzzydsl.fuzzy.scalar import it2, tri
from tests.data.reading import arranged, entries, plain, sheet

MATRIX = {("a", "x1"): 1, ("a", "x2"): 2, ("b", "x1"): 3, ("b", "x2"): 4}
NUMBERED = {(1, "x1"): 1, (1, "x2"): 2, (2, "x1"): 3, (2, "x2"): 4}
VERDICTS = {("E2", "C1"): "MH", ("E3", "C4"): "H"}


@pytest.mark.parametrize(
    ("text", "declaration", "options", "expected"),
    [
        ("row,x1,x2\na,1,2\nb,3,4", "m[R, C]: real", {}, MATRIX),
        (",x1,x2\na,1,2\nb,3,4", "m[R, C]", {}, MATRIX),
        (",name,x1,x2\n0,a,1,2\n1,b,3,4", "m[R, C]: real", {}, MATRIX),
        ("x2,x1,row\n2,1,a\n4,3,b", "m[R, C]: real", {}, MATRIX),
        ("k,v,remark\na,5,checked\nb,6,", "d[S]: real", {}, {"a": 5, "b": 6}),
        ("C,a,b\nx1,1,3\nx2,2,4", "m[R, C]: real", {}, MATRIX),
        ("row,x1,x2,limit\na,1,2,9\nb,3,4,9", "m[R, C]: real", {"taken": ["limit[R]"]}, MATRIX),
        ("row,X1, x 2\nA,1,2\nb,3,4", "m[R, C]: real", {"R": ["b", "a"], "C": ["x1", "x2"]}, MATRIX),
        ("x1,who,x2\n1,a,2\n3,b,4", "m[R, C]: real", {"read": {"key": "who"}}, MATRIX),
        ("p,q,v\na,x1,1\na,x2,2\nb,x1,3\nb,x2,4", "m[R, C]: real", {}, MATRIX),
        ("c,m,note,r\nx1,1,,a\nx2,2,,a\nx1,3,,b\nx2,4,,b", "m[R, C]: real", {}, MATRIX),
        ("criterion,firm,v\nx1,a,1\nx2,a,2\nx1,b,3\nx2,b,4", "m[Alt, Crit]: real", {}, MATRIX),
        ("x1,x2\n1,2\n3,4", "m[R, C]: real", {"C": ["x1", "x2"]}, NUMBERED),
        ("firm,x1,x2\n1,1,2\n2,3,4", "m[Firm, C]: real", {}, NUMBERED),
        (",x1,x2\n0,1,2\n1,3,4", "m[R, C]: real", {}, NUMBERED),
        ("obs,x\n1,5\n2,6", "x[Obs, Term]: real", {}, {(1, "x"): 5, (2, "x"): 6}),
        ("obs,x,low,center,high\n1,9,1,2,4", "x[Obs, Term]: real", {"taken": ["y[Obs]: triangular"]}, {(1, "x"): 9}),
        ("obs,z,x\n1,7,5", "x[Obs, Term]: real", {}, {(1, "z"): 7, (1, "x"): 5}),
        ("p,q,v\n1,1,5\n1,2,6\n2,1,7\n2,2,8", "v[P, Q]: real", {}, {(1, 1): 5, (1, 2): 6, (2, 1): 7, (2, 2): 8}),
        ("from,to,r\n1,1,5\n1,2,6\n2,1,7\n2,2,8", "v[A, B]: real", {}, {(1, 1): 5, (1, 2): 6, (2, 1): 7, (2, 2): 8}),
        ("from,to,km\na,b,5\nb,a,6", "d[City, City]: real", {}, {("a", "b"): 5, ("b", "a"): 6}),
        ("period,who,C1,C2\n1,E1,6,7", "r[Period, Alt, Crit]: real", {}, {(1, "E1", "C1"): 6, (1, "E1", "C2"): 7}),
        ("employee,criterion,word\nE2,C1,MH\nE3,C4,H", "verdict[Alt, Crit]: Word", {}, VERDICTS),
        ("p,q,r\nE2,C1,MH\nE3,C4,H", "verdict[Alt, Crit]: Word", {"Crit": ["C1", "C4"]}, VERDICTS),
        ("p,C1,C2\nE1,L,H", "verdict[Alt, Crit]: Word", {}, {("E1", "C1"): "L", ("E1", "C2"): "H"}),
        ("criterion,name,weight\nC1,cost,0.4\nC2,time,0.6", "weight[Crit]: real", {}, {"C1": 0.4, "C2": 0.6}),
        ("C1,C2\n0.4,0.6", "weight[Crit]: real", {}, {"C1": 0.4, "C2": 0.6}),
        ("store,v\n101,5\n205,6", "d[S]: real", {"read": {"key": "store"}}, {101: 5, 205: 6}),
        ("level;v\n0,5;5\n0,25;6", "d[Level]: real", {"Level": [0.25, 0.5]}, {0.5: 5, 0.25: 6}),
        ("day,v\n31/01/2024,5", "d[S]: real", {"S": ["2024-01-31"]}, {"2024-01-31": 5}),
        ("obs,x,low,center,high\n1,9,1,2,4", "y[Obs]: triangular", {}, {1: tri(1, 2, 4)}),
        ("k,y_center,y_left,y_right\na,2,1,2", "y[S]: triangular", {}, {"a": tri(1, 2, 4)}),
        (
            "word,upper_low,lower_low,center,lower_high,upper_high\nL,0,1,2,3,4",
            "meaning[Word]: it2 triangular",
            {},
            {"L": it2(tri(1, 2, 3), tri(0, 2, 4))},
        ),
        ("size,price\n120,5\n85,6", "price[Size]: real", {}, {120: 5, 85: 6}),
        ("site,cost\n103,5\n101,6", "m[Sites, C]: real", {}, {(103, "cost"): 5, (101, "cost"): 6}),
        ('k,A,B\na,"{2, 1}",3', "r[Alt, Crit]: hesitant", {}, {("a", "A"): [1, 2], ("a", "B"): [3]}),
    ],
)
def test_long_and_wide(text, declaration, options, expected):
    assert entries(arranged(text, declaration, **options)) == expected


@pytest.mark.parametrize(
    ("text", "declaration", "options", "said"),
    [
        ("x1,x2\n1,2\n2,4", "m[R, C]: real", {}, '"x1" holds numbers, which may be data'),
        ("age,x1,x2\n31,1,2\n45,3,4", "m[R, C]: real", {}, "may be data"),
        ("year,area\n1990,2\n2001,4", "x[Obs, Term]: real", {}, "may be data"),
        ("x,y\n3,5\n1,6\n2,7", "y[Obs]: real", {"Obs": [1, 2, 3]}, "may be data"),
        ("k,cost,time\na,1,2\nb,5,3\na,7,4", "m[R, C]: real", {}, 'the key "a" is given twice'),
        ("k,v\na,1\n\na,2", "v[S]", {}, r"f.csv:4(.|\n)*f.csv:2"),
        ("k,v\nchiar,1", "v[S]", {"S": ["chair"]}, r'f.csv:2, column "k"\n.*`chair`'),
        ("k,x1,x3\na,1,2", "m[R, C]: real", {"C": ["x1", "x2"]}, '"x3" is not a member of `C`'),
        ("k,x1,X1\na,1,2", "m[R, C]: real", {"C": ["x1"]}, "the same member"),
        ("firm,x1,x2\n1,1,2\n2,3,4", "m[R, C]: real", {}, 'key = "firm"'),
        ("p,q,v\n1,1,5\n1,2,6\n2,1,7", "v[A, B]: real", {}, r'key = \["p", "q"\]'),
        ("level,v\n0.5,5\n0.25,6", "d[S]: real", {"S": [0.25, 0.5]}, '"level" holds numbers'),
        ("item,cost\na,5\nb,6", "price[Item]: real", {"unread": ["cost[Row]"]}, '"cost" is named for `cost`'),
        ("k,weight,count\np,5 kg,2\nq,6 kg,3", "v[S]: real", {}, "which column"),
        ("k,cost,time", "m[R, C]: real", {}, "no rows"),
        ("k,a,b\np,1,2", "v[S]: real", {}, "which column"),
        ("k,a,b,c\np,1,2,3", "v[S]: triangular", {}, r'value = \["a", "b", "c"\]'),
        ("k,low,best,high\np,1,2,3", "v[S]: triangular", {}, "which column"),
        ("k,low,center,high\np,1,2,3\nq,3,2,1", "v[S]: triangular", {}, r"out of order\n.*f.csv:3"),
        ("k,v\na,2\n,1", "v[S]", {}, "empty"),
        ("v\n1\n2", "v", {}, "one value"),
        ("a,b,v\n1,2,3", "v[S]", {"read": {"key": ["a", "b"]}}, "2 keys"),
    ],
)
def test_what_cannot_be_read(text, declaration, options, said):
    with pytest.raises(DataError, match=said):
        entries(arranged(text, declaration, **options))


def test_one_column_is_positional_and_one_cell_is_a_scalar():
    array = arranged("v\n5\n6", "p[S]")
    assert array.axes[0].positional
    assert entries(array) == {1: 5, 2: 6}
    assert plain(arranged("h,m\n0.5,2", "h")) == [0.5]


def test_a_wide_block_keeps_its_blanks_and_names_its_cells():
    cells = arranged('k,A,B\na,1,\nb,"(1, 2, 3)",4', "m[R, C]: triangular").cells
    assert cells.blank().tolist() == [False, True, False, False]
    assert cells.place(1) == 'f.csv:2, column "B"'
    assert plain(cells.take(np.array([3, 2]))) == [tri(4, 4, 4), tri(1, 2, 3)]


def test_members_of_a_table():
    table = table_of(sheet("product,n\nb,1\na,2\nb,3"))
    assert members_of(table, "Product").members.tolist() == ["b", "a"]
    with pytest.raises(DataError, match="which column"):
        members_of(table, "S")
    keyed = table_of(table.sheet, ["N"])
    assert members_of(keyed, "S") is keyed
    with pytest.raises(DataError, match=r"f.csv:4(.|\n)*f.csv:2"):
        table_of(table.sheet, ["product"])
