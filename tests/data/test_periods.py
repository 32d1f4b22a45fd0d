import numpy as np
import pytest

import fuzzydsl
from fuzzydsl.data.periods import disorder
from fuzzydsl.data.tables import table_of
from tests.data.reading import arranged, entries, label_set, plain, sheet

ASCENDING = [
    [2019, 2020, 2021],
    ["2023-12-31", "2024-01-31", "2024-02-01 09:30"],
    ["31/12/2023", "02/01/2024", "01/02/2024"],
    ["12/31/2023", "1/2/2024", "2/1/2024"],
    ["01/01/2024", "01/02/2024", "01/03/2024"],
    ["Dec 2023", "January 2024", "Feb-24"],
    ["9 Dec 2023", "Jan 5, 2024", "1-Feb-24"],
    ["2023-12", "2024-01", "2024-02"],
    ["2023Q4", "Q1 2024", "2024-Q2"],
    ["2023-W52", "2024-W01", "2024-W02"],
    ["Nov", "Dec", "Jan"],
    ["4Q23", "1Q24", "Week 30 2024"],
    ["Dez 2023", "févr. 2024", "März 2024"],
    ["2023年12月", "2024年1月", "2024年2月3日"],
    ["Fri 1 Dec 2023", "2024-Jan-01", "2024-02-01 00:00:00 UTC"],
    ["31. 12. 2023", "2. 1. 2024", "1. 2. 2024"],
    ["2021–22", "2022–23", "2023–24"],
    ["Dec 31", "1-Jan", "Jan 2"],
    ["t-2", "t-1", "t"],
    ["P9", "P10", "P11"],
    ["week 9", "week 10", "week 11"],
]


@pytest.mark.parametrize("labels", ASCENDING)
def test_periods_must_ascend(labels):
    assert disorder(label_set(labels, from_data=True)) is None
    assert f"{labels[2]} comes before {labels[1]}" in disorder(label_set(labels[::-1], from_data=True))
    assert disorder(label_set(labels[::-1])) is None


@pytest.mark.parametrize("labels", ASCENDING)
def test_a_file_that_runs_newest_first_is_turned_round(labels):
    text = "period,v\n" + "".join(f'"{label}",{value}\n' for label, value in zip(labels[::-1], (3, 2, 1), strict=True))
    assert list(entries(arranged(text, "v[S]")).items()) == list(zip(labels, (1, 2, 3), strict=True))
    table = table_of(sheet(text), ["period"])
    assert (table.members.tolist(), plain(table.sheet.column("v"))) == (labels, [1, 2, 3])
    assert table.sheet.column("v").place(0).startswith("f.csv:4")
    assert "newest first" in disorder(table_of(sheet(text)))


def test_other_labels_have_the_order_of_the_file():
    assert disorder(label_set(["E3", "E1", "E2"], from_data=True)) is None
    assert list(entries(arranged("id,v\n3,1\n1,2", "v[S]"))) == [3, 1]


@pytest.mark.parametrize(
    "labels",
    [
        [11, 12, 1, 2],
        ["01/03/2024", "02/01/2024", "01/02/2024"],
        ["Mar 24", "Feb 24"],
        ["12:00", "11:00"],
        ["03/24", "02/24"],
        ["Spring 2024", "Autumn 2023"],
    ],
)
def test_an_order_that_is_in_doubt_is_refused(labels):
    axis = arranged("month,v\n" + "".join(f"{label},1\n" for label in labels), "v[S]").axes[0]
    assert axis.members.tolist() == labels
    assert disorder(axis)


@pytest.mark.parametrize(
    "text",
    [
        "id,date,v\n1,2024-03-01,3\n2,2024-02-01,2\n3,2024-01-01,1",
        "shop,year,v\nA,2024,3\nA,2023,2\nA,2022,1",
        "sales,when\n3,Mar 2024\n2,Feb 2024\n1,Jan 2024",
        "year,v\n2024*,3\n2023,2\n2022,1",
        "2024,2023,2022\n3,2,1",
    ],
)
def test_a_series_finds_its_periods(text):
    assert list(entries(arranged(text, "v[Period]: real")).values()) == [1, 2, 3]


def test_wide_periods_are_turned_round():
    assert arranged("k,2024,2023\na,2,1", "v[S, Year]").axes[1].members.tolist() == [2023, 2024]


def test_rows_keyed_by_year_and_month():
    table = table_of(sheet("month,year\n2,2024\n1,2024\n12,2023\n11,2023"), ["month", "year"])
    assert table.members.tolist() == [(11, 2023), (12, 2023), (1, 2024), (2, 2024)]
    assert disorder(table) is None


def test_tables_without_keys():
    panel = table_of(sheet("firm,when\n" + "".join(f"{firm},2024-0{month}\n" for firm in "ab" for month in (3, 2, 1))))
    assert '"when"' in disorder(panel)
    assert disorder(panel.subset(np.array([0, 1])))
    assert disorder(table_of(sheet("year,month\n2023,12\n2024,1\n"))) is None
    assert disorder(table_of(sheet("time,x\n5,9\n3,8\n4,7\n2,6\n"))) is None
    assert disorder(table_of(sheet("date,x\n2024-05-01,1\n2024-04-01,2\n2024-04-02,3\n2024-03-01,4\n2024-02-01,9\n")))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Year,Q1,Q2,Q3,Q4\n2023,,,3,4\n2024,5,,,", {"2023Q3": 3, "2023Q4": 4, "2024Q1": 5}),
        (
            "Year;Q1;Q2;Q3;Q4\n2024;5,5;6;7;8\n2023;1;2;3;4",
            {f"{2023 + k // 4}Q{k % 4 + 1}": k + 1 + (k == 4) / 2 for k in range(8)},
        ),
        (
            "year,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec\n1949,112,118" + "," * 10,
            {"1949-01": 112, "1949-02": 118},
        ),
    ],
)
def test_years_by_months_are_one_series(text, expected, tmp_path):
    (path := tmp_path / "f.csv").write_text(text)
    model = fuzzydsl.parse("set Period\nparam sales[Period]: real")
    for result in (model.solve(path), model.solve(sales=path)):
        assert list(result["sales"].items()) == list(expected.items())


def test_a_gap_among_years_by_months_names_its_cell(tmp_path):
    (path := tmp_path / "f.csv").write_text("Year,Q1,Q2,Q3,Q4\n2024,5,6,,\n2023,1,2,3,4\n2022,1,,3,4")
    with pytest.raises(fuzzydsl.DataError, match=r'f.csv:4, column "Q2"'):
        fuzzydsl.parse("set Period\nparam sales[Period]: real").solve(path)
