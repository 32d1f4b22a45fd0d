import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzydsl.data.cells.columns import TextColumn, cell_text
from fuzzydsl.data.cells.views import ColumnCells
from fuzzydsl.errors import DataError
from fuzzydsl.fuzzy.scalar import interval, it2, trap, tri
from tests.data.reading import plain

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=400)


def cells(*texts, mark="."):
    return ColumnCells(TextColumn(texts, mark), "cell {}".format)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" 3.5 ", 3.5),
        ("−2e-1", -0.2),
        ("+.5", 0.5),
        ("1,5", 1.5),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\u202f234", 1234),
        ("(1, 2, 4)", tri(1, 2, 4)),
        ("(1,2,4)", tri(1, 2, 4)),
        ("(1,2, 4)", tri(1, 2, 4)),
        ("(−1; 2; 4)", tri(-1, 2, 4)),
        ("(1,5; 2; 4)", tri(1.5, 2, 4)),
        ("(1, 2, 4; 1)", tri(1, 2, 4)),
        ("tri(1, 2, 4)", tri(1, 2, 4)),
        ("[1 2 4]", tri(1, 2, 4)),
        ("(1, 2, 3, 4)", trap(1, 2, 3, 4)),
        ("(2, 1, 2)LR", tri(1, 2, 4)),
        ("(2,1,2)_LR", tri(1, 2, 4)),
        ("[1, 3]", interval(1, 3)),
        ("{0.4, 0.2, 0.4}", [0.2, 0.4, 0.4]),
        ("[(2,3,4,5),(1,3,4,6)]", it2(trap(2, 3, 4, 5), trap(1, 3, 4, 6))),
        ("[(1,3,4,6),(2,3,4,5)]", it2(trap(2, 3, 4, 5), trap(1, 3, 4, 6))),
        ("[(1,2,5,6),(1,3,4,6)]", it2(trap(1, 3, 4, 6), trap(1, 2, 5, 6))),
        ("((1,3,5;1),(2,3,4;1))", it2(tri(2, 3, 4), tri(1, 3, 5))),
        ("((1,3,4,6;1,1),(2,3,4,5;1,1))", it2(trap(2, 3, 4, 5), trap(1, 3, 4, 6))),
        ("TRUE", True),
    ],
)
def test_forms(text, expected):
    assert plain(cells(text)) == [expected]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1,234", "2"], [1.234, 2]),
        (["1.234", "2.5"], [1.234, 2.5]),
        (["(1,5, 2, 3,5)"], [tri(1.5, 2, 3.5)]),
        (["(1,5, 6, 7)"], [tri(1.5, 6, 7)]),
        (["(1,2,3)"], [tri(1, 2, 3)]),
        (["[1,3]", "[1,5; 3]"], [interval(1, 3), interval(1.5, 3)]),
        (["{0,2; 0,4}", "{0,5}"], [[0.2, 0.4], [0.5]]),
        (["{1,2,3}", "{1,5}"], [[1, 2, 3], [1, 5]]),
        (["[(2,5; 3; 4); (1; 3; 5,5)]"], [it2(tri(2.5, 3, 4), tri(1, 3, 5.5))]),
        (["((1,3,5;1),(2,3,4;1))"], [it2(tri(2, 3, 4), tri(1, 3, 5))]),
        (["(2,5; 1; 0,5)LR"], [tri(1.5, 2.5, 3)]),
    ],
)
def test_in_a_file_with_decimal_commas(texts, expected):
    assert plain(cells(*texts, mark=",")) == expected


@pytest.mark.parametrize(
    ("text", "mark", "said"),
    [
        ("", ".", "is empty"),
        ("n/a", ".", "missing value"),
        ("many", ".", '"many" is not a number'),
        ("1,234", ".", "may group thousands"),
        ("1.234", ",", "may group thousands"),
        ("100,200,300", ".", "ambiguous"),
        ("{1,5}", ",", "ambiguous"),
        ("(1,5, 6, 7)", ".", "ambiguous"),
        ("5%", ".", "percentage"),
        ("$5", ".", "currency"),
        ("5 kg", ".", "unit in the header"),
        ("(1, 2, inf)", ".", "finite"),
        ("1e999", ".", "too large"),
        ("(5, 1, 2)", ".", "lr(center, left, right)"),
        ("(5, -1, 2)LR", ".", "negative spread"),
        ("(1, 3)", ".", "two points"),
        ("(1, 2, 3", ".", "not a fuzzy number"),
        ("((1,3,3,5;1,1),(2,3,3,4;0.8,0.9))", ".", "two heights, 0.8 and 0.9"),
        ("((1,3,5;0.8),(2,3,4;0.9))", ".", "higher than the upper"),
        ("((1,3,5;1),(2,3,4;90))", ".", "at most 1, but this is 90"),
        ("[(1,3,5),(2,3,7)]", ".", "must lie within"),
    ],
)
def test_a_wrong_cell_is_named(text, mark, said):
    with pytest.raises(DataError) as caught:
        cells("1", "1", text, "2", mark=mark).natural()
    assert caught.value.place == "cell 2"
    assert said in str(caught.value)


def test_only_the_cells_taken_need_be_sound():
    column = cells("1", "n/a", "3", "", "(3, 2, 1)")
    assert plain(column.take(np.array([2, 0]))) == [3, 1]
    assert column.blank().tolist() == [False, False, False, True, False]
    with pytest.raises(DataError, match="cell 4"):
        column.take(np.array([4, 2, 0])).take(np.array([2, 0])).natural()


def test_mixed_kinds_widen():
    assert plain(cells("5", "[1, 2]", "(1, 2, 3)")) == [trap(5, 5, 5, 5), trap(1, 1, 2, 2), trap(1, 2, 2, 3)]
    assert plain(cells("5", "{2, 1}")) == [[5], [1, 2]]


def test_labels_stay_as_typed():
    assert plain(cells("NA", "007", "1.10", "7").labels()) == ["NA", "007", "1.10", 7]
    assert plain(cells("NA", "EU")) == ["NA", "EU"]


def test_truths():
    assert cells("Yes", "0", "true").truths().tolist() == [True, False, True]
    with pytest.raises(DataError, match="neither true nor false"):
        cells("maybe").truths()


PIECES = st.sampled_from([*"()[]{},;.-+ e0123\n%−", "LR", "1e308", "1,234", "(1,2,3)", ";1", "tri", "true", "٣"])


@SEEDED
@given(st.lists(st.text(max_size=8) | st.lists(PIECES, max_size=12).map("".join), max_size=3), st.sampled_from(".,"))
def test_any_text_gives_a_value_or_a_located_error(texts, mark):
    for reading in ("natural", "quantities", "hesitants", "truths", "labels", "texts"):
        try:
            assert len(getattr(cells(*texts, mark=mark), reading)()) == len(texts)
        except DataError as error:
            assert error.place in [f"cell {row}" for row in range(len(texts))]


@SEEDED
@given(st.lists(st.floats(-1e12, 1e12), min_size=4, max_size=4).map(sorted))
def test_no_digit_is_lost_with_either_decimal_mark(points):
    text = cell_text(trap(*points))
    assert plain(cells(text)) == plain(cells(text.replace(",", ";").replace(".", ","), mark=",")) == [trap(*points)]
