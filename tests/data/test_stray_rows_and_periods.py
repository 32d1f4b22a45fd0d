"""Rows that are not data, and labels that only look out of order, give the clean result or name the cause."""

import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl import DataError, read
from tests.language import solve

DEMAND = "set Shop\nparam demand[Shop]: real = 5\nlet z = sum(demand)\nshow z"
ORDER = "set Period\nparam demand[Period]: real\nlet place[t in Period] = ord(t)\nshow place"
SHOPS = "shop,demand\nHull,812\nYork,1247\nBath,1033\n"


@pytest.mark.parametrize("label", ["Total demand", "Gesamtergebnis", "Total général", "All shops", "Total 2024"])
def test_a_total_is_known_by_its_label_and_its_sum(saved, label):
    with pytest.raises(DataError, match="may sum up the others"):
        solve(DEMAND, demand=saved(f"{SHOPS}{label},3092\n"))
    assert solve(DEMAND, demand=read(saved(f"{SHOPS}{label},3092\n"), skip_rows=[label]))["z"] == 3092
    assert solve(DEMAND, demand=saved(f"{SHOPS}{label},8\n"))["z"] == 3100


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (SHOPS + "Source: ONS, 2020\n", "may hold notes"),
        ("shop,demand\nShop A,1\nShop B,2\nSource: ONS, 2020\n", "may hold notes"),
        ("shop,demand\na,1\nb,2\nTotal north,3\nc,4\nd,6\nTotal south,10\n", '"Total north", "Total south" may sum'),
        ("shop,demand,price\na,50,2\nb,70,3\nTotal demand,120,2.5\n", "may sum up"),
        (SHOPS + "Leeds,\ntotal_demand,3092\n", "may sum up"),
        (SHOPS + "# checked on May 3, 2024\nLeeds,5\n", "may hold notes"),
        (SHOPS + "* provisional,\n", "may hold notes"),
        (SHOPS + "shop,demand\nLeeds,5\n", "may repeat the header"),
        ("Shop A,50\nShop B,60\nShop C,70\n", "has no header"),
        ("Hull,2000\nYork,1500\nBath,800\n", "has no header"),
        ("Hull,1999.99\nYork,15\nBath,8\n", "has no header"),
        ("shop,price,,name,demand\nHull,8,,York,5\nYork,12,,Hull,7\n", "may be another table"),
        ('shop,price,demand\nHull,"3,5",1.200\nYork,"4,25",950\n', "is ambiguous"),
    ],
)
def test_what_would_be_misread_is_refused(saved, text, said):
    with pytest.raises(DataError, match=said):
        solve(DEMAND, demand=saved(text))


@pytest.mark.parametrize(
    "text",
    [
        "country,2023\nFrance,2800\nSpain,-2780\n",
        "shop,size,demand\nHull,1,3\nYork,2,7\nAll Saints,9,10\n",
        "shop,size,demand\nQuality,7,3\nDelivery,5,4\nTotal cost,6,7\nService,4,6\n",
        "shop,demand\n# 1,8\n# 2,12\n",
        "#,shop,demand,notes\n1,Hull,8,\n2,York,12,new\n3,Bath,0,\n",
        'shop,demand,notes\nHull,3,a\nYork,5,"two\nlines"\nBath,8,\nLeeds,4,\n',
        "Demand, by shop\nshop;demand\nHull;1,5\nYork;18,5\nSource: ONS, London\n",
        "shop,price,,name,demand\nHull,1,,Hull,8\nYork,2,,York,12\n",
        'shop,price,demand\nHull,"3,5",1.250\nYork,"4,25",18.75\n',
    ],
)
def test_what_only_looks_odd_is_read(saved, text):
    assert solve(DEMAND, demand=saved(text))["z"] == 20


@pytest.mark.parametrize("header", ["alt,price,mass\n\n", 'alt,"unit\nprice",mass\n'])
def test_a_gap_or_a_wrapped_cell_does_not_make_the_header_a_title(saved, header):
    with pytest.raises(DataError, match="holds units"):
        solve("set A, C\nparam s[A, C]: real\nshow s", s=saved(header + "unit,EUR,kg\nA,100,200\nB,4,7\n"))


def test_a_merged_heading_is_no_member(saved):
    path = saved({"S": [["shop", "demand"], ["North"], ["Hull", 8], ["York", 12]]}, ["A2:B2"])
    with pytest.raises(DataError, match="merged across the table"):
        solve(DEMAND, demand=path)
    assert solve(DEMAND, demand=read(path, skip_rows=[2]))["z"] == 20


def test_a_list_with_a_long_label_is_no_sheet_of_notes(saved):
    path = saved({"Ann": [["step"], ["cut"], ["weld"]], "Bob": [["step"], ["cut"], ["weld the frame"]]})
    assert solve("set Expert, Place\nparam step[Expert, Place]: text", step=path)["Expert"] == ["Ann", "Bob"]


def test_a_sheet_that_is_named_for_a_parameter_is_not_passed_over(saved):
    path = saved({"demand": [["shop", "demand"], ["Hull", 8]], "Notes": [["shop", "note"], ["Hull", 3]]})
    model = fuzzydsl.parse(DEMAND + "\nparam note[Shop]: real = 1")
    with pytest.raises(DataError, match="looks like notes"):
        model.solve(path)
    assert model.solve(read(path, sheet=["demand", "Notes"]))["note"].tolist() == [3]


def periods(header, labels):
    return f"{header},demand\n" + "".join(f"{label},{place}\n" for place, label in enumerate(labels, 1))


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        ("date", ["Jan-30", "Jan-31", "Feb-01", "Feb-02"]),
        ("date", ["24-01-30", "24-01-31", "24-02-01"]),
        ("year", ["98", "99", "00", "01"]),
        ("period", [10, 11, 12, 1, 2]),
        ("period", ["112023", "122023", "012024"]),
        ("week", ["2024-01-15 - 2024-01-21", "2024-01-08 - 2024-01-14"]),
        ("year,month", ["2023,Nov", "2023,Dec", "2023,Jan", "2023,Feb"]),
    ],
)
def test_periods_with_another_reading_are_not_sorted(saved, header, labels):
    with pytest.raises(DataError, match=r"not in ascending order|fiscal"):
        solve(ORDER, demand=saved(periods(header, labels)))


@pytest.mark.parametrize(
    ("header", "labels", "expected"),
    [
        ("week", [f"2024-{week}" for week in range(11, 16)], [1, 2, 3, 4, 5]),
        ("month", ["Feb-24", "Jan-24", "Dec-23"], [3, 2, 1]),
        ("date", ["01/02/24", "15/01/24", "20/03/24"], [2, 1, 3]),
        ("month", ["Mar-24", "Mar-23", "Mar-22"], [3, 2, 1]),
        ("period", ["2015-19", "2010-14"], [2, 1]),
        ("year", [2022, 2023, 2024, 2017, 2018], [4, 5, 1, 2, 3]),
        ("year", [2022, 2023, 2020, 2021], [3, 4, 1, 2]),
    ],
)
def test_periods_with_one_reading_are_in_order(saved, header, labels, expected):
    assert solve(ORDER, demand=saved(periods(header, labels)))["demand"].tolist() == expected


def test_a_series_that_starts_late_is_not_a_fiscal_year(saved):
    rows = [f"{shop},2024,{month},{month}" for shop, start in (("a", 3), ("b", 1)) for month in range(start, 13)]
    path = saved("\n".join(["shop,year,month,demand", *rows]))
    result = solve("set Shop, Period\nparam demand[Shop, Period]: real = 0", demand=path)
    assert result["demand"]["b"].tolist() == list(range(1, 13))


def test_a_quarter_is_not_its_first_month(saved):
    path, text = saved("quarter,demand\n2024Q1,300\n"), "set Month\nparam demand[Month]: real = 0"
    with pytest.raises(DataError, match="not a member"):
        solve(text, Month=["2024-01", "2024-02"], demand=path)["demand"]
    assert solve(text, Month=["2024-01-01", "2024-04-01"], demand=path)["demand"].tolist() == [300, 0]


def test_a_range_of_years_in_a_parquet_index_is_kept(tmp_path):
    pd.DataFrame({"demand": [4, 5]}, index=range(2020, 2022)).to_parquet(path := tmp_path / "d.parquet")
    assert solve(ORDER, demand=path)["demand"].to_dict() == {2020: 4, 2021: 5}
