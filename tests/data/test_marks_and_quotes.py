"""Points, commas and quotes that have two readings are errors, and those that have one are read."""

import pytest

from fuzzydsl import DataError, read
from fuzzydsl.fuzzy.scalar import tri
from tests.data.reading import contents, sheet
from tests.language import solve

DEMAND = "set Shop\nparam demand[Shop]: real"
HEADER = ["shop", "other", "demand"]


def demand(data, model=DEMAND):
    return solve(model, demand=data)["demand"].tolist()


def book(*rows):
    return {"S": [HEADER, *([shop, *row] for shop, row in zip(["Hull", "York"], rows, strict=True))]}


@pytest.mark.parametrize(
    ("content", "place", "other"),
    [
        ("shop;section;demand\nHull;1.1;1.200\nYork;1.2;950\n", "data.csv:2", 950),
        ("shop;month;demand\nHull;01.2024;1.200\nYork;02.2024;3\n", "data.csv:2", 3),
        ("shop\tsection\tdemand\nHull\t1.1\t1.200\nYork\t1.2\t950\n", "data.csv:2", 950),
        ("shop\tdemand\nHull\t1.200\nYork\t80\n", "data.csv:2", 80),
        ("demand\n1.200\n950\n", "data.csv:2", 950),
        (book(["3,5", "1.200"], ["4,25", "950"]), "cell C2", 950),
        (book(["a", "1.200"], ["b", 950]), "cell C2", 950),
        (book(["1.1", "1.200"], ["1.2", "950"]), "cell C2", 950),
        (book([0.25, "1.200"], [0.75, 2.5]), "cell C2", 2.5),
    ],
)
def test_a_point_that_may_group_thousands(saved, content, place, other):
    with pytest.raises(DataError, match=r'"1\.200" is ambiguous') as caught:
        demand(path := saved(content))
    assert place in caught.value.place
    assert 'decimal = ","' in caught.value.help
    assert demand(read(path, decimal=",")) == [1200, other]
    assert demand(read(path, decimal=".")) == [1.2, other]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("shop;section;demand\nHull;1.1;1.200\nYork;1.2;9.5\n", [1.2, 9.5]),
        ("shop;share;demand\nHull;0.25;1.200\nYork;0.75;950\n", [1.2, 950]),
        ("shop,price,demand\nHull,3.5,1.200\nYork,4,950\n", [1.2, 950]),
        ("shop,demand\nHull,1.200\nYork,2.500\n", [1.2, 2.5]),
        ("shop,demand\nHull,1.125\nYork,300\n", [1.125, 300]),
        ("shop\tdemand\nHull\t1.250\nYork\t0\n", [1.25, 0]),
        ("shop;share;demand\nHull;0.5;1.200\nYork;1;950\n", [1.2, 950]),
        ("shop\tdemand\nHull\t13.125\nYork\t12\n", [13.125, 12]),
        (book(["3,5", 1.234], ["1.200", 950]), [1.234, 950]),
        (book(["0.25", "1.200"], ["0.75", "950"]), [1.2, 950]),
        (book(["a", "1.200"], ["b", "9.5"]), [1.2, 9.5]),
    ],
)
def test_a_point_that_marks_decimals(saved, content, expected):
    assert demand(saved(content)) == expected


@pytest.mark.parametrize(
    "content", ["shop;other;demand\nHull;3.5;1.200\nYork;4;950\n", book(["3.5", "1.200"], ["4", "950"])]
)
def test_columns_that_are_read_as_numbers_settle_the_point(saved, content):
    path = saved(content)
    assert solve(f"{DEMAND}\nparam other[Shop]: real", demand=path, other=path)["demand"].tolist() == [1.2, 950]
    assert solve("set Shop, C\nparam p[Shop, C]: real", p=path)["p"]["Hull", "demand"] == 1.2


def test_a_stored_number_does_not_settle_a_comma(saved):
    with pytest.raises(DataError, match='"1,200" is ambiguous'):
        demand(saved(book(["1.200", "1,200"], ["a", 2.5])))


def test_points_in_a_fuzzy_number(saved):
    model = "set Shop\nparam demand[Shop]: triangular"
    assert demand(saved("shop;low;mid;high\nHull;1.5;1.625;1.75\n"), model) == [tri(1.5, 1.625, 1.75)]
    path = saved(book(["1.1", "(1.000; 1.200; 1.400)"], ["1.2", "(1; 2; 3)"]))
    with pytest.raises(DataError, match="ambiguous"):
        demand(path, model)
    assert demand(read(path, decimal=","), model) == [tri(1000, 1200, 1400), tri(1, 2, 3)]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('shop,demand,notes\nHull,8,guess\nYork,12,"\nBath,10,"\nLeeds,5,exact\n', "only a double quote"),
        ('shop;notes;demand\nHull;guess;8\nYork; " ;12\nBath; " ;10', "only a double quote"),
        ('notes,shop,demand\nguess,Hull,8\n",York,12\n",Bath,10\n', "only a double quote"),
        ('shop,demand,notes\nHull,8,guess\nYork,12,"\nBath,10,"exact"\n', "only a double quote"),
        ('shop,demand,notes\nHull,8,guess\nYork,12,"', "only a double quote"),
        ('demand\n8\n"\n"\n5\n', "only a double quote"),
        ('shop,demand,notes\nHull,8,guess\nYork,12,"big\nBath,10,"small"\n', "never closed"),
        ('shop,demand\nHull,8\n"""",12\n', "is a ditto mark"),
    ],
)
def test_a_stray_quote_swallows_no_row(saved, text, said, end):
    with pytest.raises(DataError, match=said) as caught:
        demand(saved(text.replace("\n", end)))
    assert "data.csv:3" in caught.value.place


@pytest.mark.parametrize(
    "note", ['"1 High St\nHull, East Riding, UK"', '"\nfirst, second, third\n"', '"a ""b"",\n""c"""', '5" pipe', '""""']
)
def test_quotes_that_are_in_order(saved, note):
    assert demand(saved(f'shop,demand,notes\nHull,8,{note}\nYork,12,"two\nlines"\nBath,10,","')) == [8, 12, 10]


@pytest.mark.parametrize("top", ["Demand, t\n", "Weekly figures\n\nDemand, t\n"])
def test_a_unit_after_a_comma_is_no_second_column(saved, top):
    with pytest.raises(DataError, match="one column with decimal commas, or two") as caught:
        demand(path := saved(f"{top}1,5\n2,25\n3,75\n"))
    assert 'separator = ";"' in caught.value.help
    assert demand(read(path, separator=";")) == [1.5, 2.25, 3.75]
    assert demand(read(path, separator=",", key="t")) == [1, 2, 3]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Demand,t\n1,5\n2,25\n", {"Demand": [1, 2], "t": [5, 25]}),
        ("Demand, t\n1, 5\n2, 25\n", {"Demand": [1, 2], "t": [5, 25]}),
        ("Demand, t\n1,5\n2,2.5\n", {"Demand": [1, 2], "t": [5, 2.5]}),
        ("x, y\n1,5\n2,25\n", {"x": [1, 2], "y": [5, 25]}),
        ("X, Y\n1,5\n2,25\n", {"X": [1, 2], "Y": [5, 25]}),
        ("month, sales\n1,5\n2,25\n", {"month": [1, 2], "sales": [5, 25]}),
        ("year, sales\n2023,5\n2024,25\n", {"year": [2023, 2024], "sales": [5, 25]}),
        ('"Demand, t"\n1,5\n2,25\n', {"Demand, t": [1.5, 2.25]}),
        ("Demand, t\n1\n2\n", {"Demand, t": [1, 2]}),
        ("Demand, t;Price, EUR\n1,5;2,5\n2,25;3,5\n", {"Demand, t": [1.5, 2.25], "Price, EUR": [2.5, 3.5]}),
    ],
)
def test_commas_in_a_header_that_have_one_reading(text, columns):
    assert contents(sheet(text)) == columns
