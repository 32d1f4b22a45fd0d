import datetime
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from fuzzydsl.data.objects import set_of, value_of
from fuzzydsl.data.tables import sheet_of
from fuzzydsl.errors import DataError
from fuzzydsl.fuzzy.scalar import it2, tri
from tests.data.reading import contents, entries, plain, sheet, target

LAYERED = it2(tri(2, 3, 4), tri(1, 3, 5))
MATRIX = {("a", "x"): 1, ("a", "y"): 2, ("b", "x"): 3, ("b", "y"): 4}
WIDE = pd.DataFrame({"x": [1, 3], "y": [2, 4]}, index=["a", "b"])


@pytest.mark.parametrize(
    ("data", "declaration", "expected"),
    [
        (2, "p", 2),
        (np.float32(0.5), "p[S]: real", 0.5),
        (Decimal("0.25"), "p: real", 0.25),
        (Fraction(1, 4), "p: real", 0.25),
        (True, "p: bool", True),
        ("007", "p: text", "007"),
        ("(1, 2, 3)", "p: triangular", tri(1, 2, 3)),
        ((1, 2, 3), "p: triangular", tri(1, 2, 3)),
        (tri(0.1, 1 / 3, 3), "p[S]", tri(0.1, 1 / 3, 3)),
        ({"lower": [2, 3, 4], "upper": [1, 3, 5]}, "p: it2 triangular", LAYERED),
        ([3, 1, 1, 2, 5], "p: hesitant", [1, 1, 2, 3, 5]),
    ],
)
def test_single_values(data, declaration, expected):
    assert plain(value_of(data, target(declaration))) == [expected]


@pytest.mark.parametrize(
    ("data", "declaration", "expected"),
    [
        ([5, 6], "p[S]", {1: 5, 2: 6}),
        ((k for k in (5, 6)), "p[S]", {1: 5, 2: 6}),
        (np.array([[5], [6]]), "p[S]: real", {1: 5, 2: 6}),
        (pd.Series([5, 6]), "p[S]", {1: 5, 2: 6}),
        (pd.Series([5, 6], index=[7, 3]), "p[S]", {7: 5, 3: 6}),
        (pd.Series({"a": 1, "b": 2, "total": 3}), "p[S]", {"a": 1, "b": 2, "total": 3}),
        (pd.Series([5, 6], pd.to_datetime(["2024-02-01", "2024-01-01"])), "p[S]", {"2024-01-01": 6, "2024-02-01": 5}),
        ((1, 2, 3), "p[S]: triangular", {1: 1, 2: 2, 3: 3}),
        (np.array([[1, 2, 3], [2, 3, 4]]), "p[S]: triangular", {1: tri(1, 2, 3), 2: tri(2, 3, 4)}),
        ([[[1, 3, 5], [2, 3, 4]]], "p[S]: it2 triangular", {1: LAYERED}),
        ([tri(1, 2, 3), 4, "(1, 2, 5)"], "p[S]: triangular", {1: tri(1, 2, 3), 2: tri(4, 4, 4), 3: tri(1, 2, 5)}),
        ([[2, 1], [3]], "p[S]: hesitant", {1: [1, 2], 2: [3]}),
        ({"1": {"lower": [2, 3, 4], "upper": [1, 3, 5]}}, "p[S]: it2 triangular", {1: LAYERED}),
        ({"lower": 1, "upper": 2}, "p[S]: real", {"lower": 1, "upper": 2}),
        ({"a": "H"}, "p[S]: Word", {"a": "H"}),
        ({}, "p[S]: real", {}),
        (MATRIX, "p[R, C]", MATRIX),
        ({"a": {"x": 1, "y": 2}, "b": pd.Series({"x": 3, "y": 4})}, "p[R, C]", MATRIX),
        ({"a": [1, 2]}, "p[R, C]", {("a", 1): 1, ("a", 2): 2}),
        (WIDE, "p[R, C]: real", MATRIX),
        (WIDE.stack(), "p[R, C]: real", MATRIX),
        (WIDE.stack().rename_axis(["R", "C"]).swaplevel(), "p[R, C]: real", MATRIX),
        (WIDE.stack().reset_index(), "p[R, C]: real", MATRIX),
        (WIDE.reset_index(), "p[R, C]: real", MATRIX),
        (WIDE.reset_index(drop=True), "x[R, C]: real", {(1, "x"): 1, (1, "y"): 2, (2, "x"): 3, (2, "y"): 4}),
        (WIDE.reset_index(drop=True), "y[R]: real", {1: 2, 2: 4}),
        (pd.DataFrame({"z": [1, 1], "x": [5, 6]}), "x[R, C]", {(1, "z"): 1, (1, "x"): 5, (2, "z"): 1, (2, "x"): 6}),
        (pd.DataFrame([[1, 2]]), "p[R, C]: real", {(1, 1): 1, (1, 2): 2}),
    ],
)
def test_indexed_values(data, declaration, expected):
    assert entries(value_of(data, target(declaration))) == expected


def test_a_default_index_lines_up_with_a_shuffled_one():
    assert entries(value_of(pd.Series([5, 6]), target("p[S]", S=[1, 0]))) == {0: 5, 1: 6}
    frame = pd.DataFrame({"x": [5, 6]})
    assert entries(value_of(frame, target("p[S, T]", S=[1, 0]))) == {(0, "x"): 5, (1, "x"): 6}
    assert value_of(pd.Series([5, 6]), target("p[S]", S=[0, 10])).axes[0].positional


@pytest.mark.parametrize(
    ("data", "declaration", "said"),
    [
        (np.array([[1, 2], [np.nan, 3]]), "p[R, C]", r"p\[1, 0\]"),
        (np.ma.array([1, 2], mask=[0, 1]), "p[S]", r"p\[1\]"),
        ({"a": 1, "b": float("nan")}, "p[S]", r"p\['b'\]"),
        ({"a": 1, "b": None}, "p[S]", r"p\['b'\]"),
        (pd.Series({"a": 1, "b": None}), "p[S]", "row b"),
        ([(1, 2, 3), (3, 2, 1)], "p[S]: triangular", r"out of order\n.*p\[1\]"),
        ([1, 2], "p[R, C]", "1 dimension"),
        (np.ones((2, 3)), "p[S]: real", "2 dimensions"),
        ({"a": 1}, "p[R, C]", "has 1 index"),
        ({"a": (1, 2, 3)}, "p[S]: real", "needs one value"),
        ({1: 1, "1": 2}, "p[S]", "twice"),
        ({1, 2}, "p[S]", "no order"),
        (object(), "p", "a Python object"),
    ],
)
def test_wrong_values(data, declaration, said):
    with pytest.raises(DataError, match=said):
        entries(value_of(data, target(declaration)))


def test_a_key_outside_its_set():
    with pytest.raises(DataError, match="did you mean `chair`"):
        value_of({"chiar": 1}, target("p[S]", S=["chair"]))


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (["b", "007", 1.0], ["b", "007", 1]),
        (range(3, 0, -1), [3, 2, 1]),
        ({10, 9, "a"}, [9, 10, "a"]),
        ({"b": 1, "a": 2}.keys(), ["b", "a"]),
        (np.array([0.5, 0.25]), [0.5, 0.25]),
        (pd.Index(["b", "a"]), ["b", "a"]),
        ([datetime.date(2024, 1, 31)], ["2024-01-31"]),
        ([("a", 1), ("a", 2)], [("a", 1), ("a", 2)]),
        ([], []),
    ],
)
def test_sets(data, expected):
    assert set_of(data, "S").members.tolist() == expected


@pytest.mark.parametrize(("data", "said"), [(["a", "a"], "twice"), ("abc", "list of labels"), (["a", None], "empty")])
def test_wrong_sets(data, said):
    with pytest.raises(DataError, match=said):
        set_of(data, "S")


def test_the_columns_of_a_frame():
    frame = pd.DataFrame(
        {
            "x": [1.5, 2.5],
            "y": [tri(1, 2, 3), (2, 3, 4)],
            "n": pd.array([1, 2], dtype="Int64"),
            "group": pd.Categorical([2, 1]),
            "month": pd.period_range("2024-01", periods=2, freq="M"),
        },
        index=pd.Index(["a", "b"], name="firm"),
    )
    read = sheet_of(frame)
    assert np.shares_memory(read.column("x").quantities(), frame["x"].to_numpy())
    assert read.index_headers == ("firm",)
    assert contents(pickle.loads(pickle.dumps(read))) == {
        "firm": ["a", "b"],
        "x": [1.5, 2.5],
        "y": [tri(1, 2, 3), tri(2, 3, 4)],
        "n": [1, 2],
        "group": [2, 1],
        "month": ["2024-01", "2024-02"],
    }
    assert sheet(frame.reset_index().to_csv()).index_headers == ("index",)


@pytest.mark.parametrize(
    "column",
    [[1.0, np.nan], ["a", None], [tri(1, 2, 3), None], pd.array([1, None]), pd.to_datetime([0, None])],
)
def test_a_missing_value_in_a_frame_is_named(column):
    with pytest.raises(DataError, match='the data frame, row 1, column "x"'):
        contents(sheet_of({"x": column}))


def test_what_is_not_a_table():
    with pytest.raises(DataError, match="not a table"):
        sheet_of({"x": [1], "y": [1, 2]})
