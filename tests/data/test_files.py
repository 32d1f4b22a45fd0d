import datetime
import pickle
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzydsl.data.files import read_sheets
from fuzzydsl.data.files.delimited import read_delimited
from fuzzydsl.data.source import TableSource
from fuzzydsl.data.tables import only_sheet
from fuzzydsl.errors import DataError, ModelError
from fuzzydsl.fuzzy.scalar import tri
from fuzzydsl.limits import with_limits
from tests.data.reading import contents, plain, sheet

CLEAN = 'shop,area,price\nNA,1.5,"(1, 2.5, 3)"\nb,-2,"(2, 3, 4)"\nc,7,"(0, 1, 5)"\n'
EXPECTED = {"shop": ["NA", "b", "c"], "area": [1.5, -2, 7], "price": [tri(1, 2.5, 3), tri(2, 3, 4), tri(0, 1, 5)]}
SEMICOLONS = 'shop;area;price\nNA;1,5;"(1; 2,5; 3)"\nb;-2;(2, 3, 4)\nc;7;(0,1,5)\n'
SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "title": "Prices in 2024\n" + CLEAN,
    "padded title": "Prices,,\n,,\n" + CLEAN,
    "title with a comma": "Prices, all shops\n" + CLEAN,
    "title as wide as the table": "Prices, all shops, by area\n\n" + CLEAN,
    "groups of columns": "Where,,Money\n" + CLEAN,
    "details": "Report\nExported,2024-05-01\n\n" + CLEAN,
    "comments": "# prices, by shop, in euros\n# second line\n" + CLEAN.replace("b,", "# checked\nb,"),
    "commented header": "# " + CLEAN,
    "footer": CLEAN + "\nSource: own survey\n",
    "spaces": CLEAN.replace("shop,area", " shop , area ").replace(',"', ', "'),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators under the header": CLEAN.replace('"\n', '",\n'),
    "empty first column": "," + CLEAN.replace("\n", "\n,"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "full-width digits": CLEAN.replace("1.5", "１．５"),
    "minus sign": CLEAN.replace("-", "−"),
    "semicolons": SEMICOLONS,
    "declared separator": "sep=;\n" + SEMICOLONS,
    "tabs": "shop\tarea\tprice\nNA\t1.5\t(1, 2.5, 3)\nb\t-2\t(2, 3, 4)\nc\t7\t(0, 1, 5)",
}


def read_sheet(path, name, page=None, **arguments):
    source = TableSource.of(path, sheet=page, **arguments)
    return only_sheet([grid.having(source=source) for grid in read_sheets(source, name)])


@pytest.mark.parametrize("way", SAVED)
def test_files_as_people_save_them(way):
    assert contents(sheet(SAVED[way])) == EXPECTED


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\n1,5\n2\n", {"x": [1.5, 2]}),
        ("Weekly sales\n\nx\n1\n2\n", {"x": [1, 2]}),
        ("x\n(1, 2, 3)\n", {"x": [tri(1, 2, 3)]}),
        ("city\nNew York\nLos Angeles\n", {"city": ["New York", "Los Angeles"]}),
        ("room name\nRoom 1\nRoom 2\n", {"room name": ["Room 1", "Room 2"]}),
        ("skill\nGo|Golang\nJS|JavaScript\nC\n", {"skill": ["Go|Golang", "JS|JavaScript", "C"]}),
        ("k|x\na|1\n", {"k": ["a"], "x": [1]}),
        ("k,w\n# a,H\nb,L\n", {"k": ["# a", "b"], "w": ["H", "L"]}),
        ("k\nCaf\u00e9\nCafe\u0301\nAAA\nAaa\n", {"k": ["Café", "Café", "AAA", "Aaa"]}),
        ("2024,2023,2022\n3,2,1\n", {"2024": [3], "2023": [2], "2022": [1]}),
        ("x  y\n1  2\n3 4\n", {"x": [1, 3], "y": [2, 4]}),
        ("#,x\n1,5\n2,6\n", {"#": [1, 2], "x": [5, 6]}),
        (",x\n0,5\n1,6\n", {"index": [0, 1], "x": [5, 6]}),
        (",3,7\na,5,6\n", {"index": ["a"], "3": [5], "7": [6]}),
        ("item,2024\na,5\n", {"item": ["a"], "2024": [5]}),
        ("x,y\n1,2\n2,4\n3,6\n4,8\n10,20\n", {"x": [1, 2, 3, 4, 10], "y": [2, 4, 6, 8, 20]}),
    ],
)
def test_tables_that_only_look_odd(text, expected):
    assert contents(sheet(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,5\n2,3\n4,4\n7,12\n",
        "k,x,y\nr1,1.5,50\nr2,2,34\nr3,2,19\nr4,5.5,103\n",
        "row,x,limit\nwood,1,40\nlabour,2,50\ntotal cost,30,900\n",
        "grade,x\naverage,5\ngood,1\npoor,2\ngood,6\naverage,3\n",
        "firm,x,y\nTotal Energies,50,60\nB,2,4\nC,3,5\n",
        "unit,x\nkg,1\nm,2\ns,3\n",
    ],
)
def test_rows_that_only_look_like_totals_or_units(text):
    assert sheet(text).size == text.count("\n") - 1


def test_rows_that_are_mostly_blank_are_kept():
    assert plain(sheet("a,b,c\n1,,\n2,,\n3,4,5\n").column("a")) == [1, 2, 3]
    assert plain(sheet("a,b,c\np,1,2\nq,,\nr,,\n").column("a")) == ["p", "q", "r"]


@pytest.mark.parametrize(
    ("text", "place", "said"),
    [
        ("\n\n", "f.csv", "empty"),
        ("1,2\n3,4\n", "f.csv:1", "no header"),
        ("A1,15,85\nA2,16,90\n", "f.csv:1", "no header"),
        ("ann,3,5\nbob,6,1\n", "f.csv:1", "no header"),
        ("ann,3,5,7\nbob,6,1,2\n", "f.csv:1", "no header"),
        ("k,x\na,1.4\nb,2.4\nc,1.4\nTotal,5\n", "f.csv:5", "sum up"),
        ("k,x,y\na,1,2\nb,3,4\nTotal,100,200\n", "f.csv:4", "sum up"),
        ("chair,20\ntable,50\n", "f.csv:1", "no header"),
        ("x,x\n1,2\n", "f.csv", 'two columns are named "x"'),
        ("x,y\n1,(1, 2, 3)\n2,(2, 3, 4)\n", "f.csv:2", "not in quotes"),
        ("k,y\na,1,5\nb,2,5\nc,3,5\n", "f.csv:2", "decimal comma"),
        ("x,y,z\n1,2,3\n\n4,5\n", "f.csv:4", "2 cells, but the header has 3"),
        ('x,y\n1,"a\n2,b\n', "f.csv:2", "never closed"),
        ("x,y\nkg,m\n1,2\n3,4\n", "f.csv:2", "units"),
        ("k,x\na,1\nb,2\nTotal,3\n", "f.csv:4", "sum up"),
        ("k,x\nTotal,3\na,1\nb,2\n", "f.csv:2", "sum up"),
        ("k,x\na,1\nb,2\nSubtotal,3\nc,5\n", "f.csv:4", "sum up"),
        ("k,x\na,1\nb,2\nc,6\nAverage,3\nSD,2.6\n", "f.csv:5", "sum up"),
        ("k,x\n1,1\n2,2\nTOTAL,9\n", "f.csv:4", "sum up"),
        ("k,x\na,1\nb,2\n,3\n", "f.csv:4", "sum up"),
        ("k,x\n,-\na,1\nb,3\n", "f.csv:2", "units"),
        ("k,x\n,kg\na,1\nb,3\n", "f.csv:2", "units"),
        ("Sales, by region\nk,x\na,1\nb,2\n", 'f.csv:2, column "by region"', "`header =`"),
        ("k,x\nNorth,1\nSouth,2\nNORTH.,3\n", 'f.csv:4, column "k"', 'another spelling of "North"'),
        ("k,x\na\0,1\n", "f.csv:2", "NUL"),
        ('k,y\na,"(1, 2, 3)"\nb,"(2, 3, 4)"\nTotal,"(3, 5, 7)"\n', "f.csv:4", "sum up"),
        ('Title\n\nk,x\n"two\nlines",1\n\nb,n/a\nc,2\n', 'f.csv:7, column "x"', "missing"),
        ('x\n1\n""\n2\n', 'f.csv:3, column "x"', "empty"),
    ],
)
def test_the_message_names_the_cause(text, place, said):
    with pytest.raises(DataError) as caught:
        contents(sheet(text))
    assert caught.value.place == place
    assert said in str(caught.value)


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from([*',,;\t\n\n\r" #a1', "2.5", "sep=", "total", "(1,2,3)"]), max_size=25).map("".join))
def test_any_file_gives_a_sheet_or_a_located_error(text):
    try:
        read = sheet(text)
        assert all(len(column) == read.size for column in contents(read).values())
    except DataError as error:
        assert error.place.startswith("f.csv")


def test_headers_and_parts_of_a_sheet():
    read = sheet("Unit  Cost,x,X\n1,2,3\n4,5,6\n")
    assert [read.find(name) for name in ("unit_cost", "x", "X", "y")] == ["Unit Cost", "x", "X", None]
    part = pickle.loads(pickle.dumps(read.take(np.array([1])).select(["X", "unit cost"])))
    assert contents(part) == {"X": [6], "Unit Cost": [4]}
    assert part.column("X").place(0) == 'f.csv:3, column "X"'
    with pytest.raises(DataError, match="did you mean `Unit Cost`"):
        read.column("unit cots")


@pytest.mark.parametrize(
    ("header", "row", "footer", "last_line"),
    [
        ("k,x\n", "r{0},{0}.5\n", "", 301),
        ("Title\r\n\r\nk;x;\r\n", "r{0}; {0},5;\r\n;;\r\n\r\n", "Source: a survey", 901),
        ("k,x\n", '"r{0}",−{0}.5\n', "\nNote: prices exclude tax\n", 301),
        ("k,x\n", '"r\n{0}",{0}.5\n', "", 600),
        ("k,x\n", 'r{0}, "{0}.5"\n# checked\n', "", 600),
    ],
)
def test_rows_beyond_the_sample_keep_their_lines(header, row, footer, last_line):
    long = pickle.loads(pickle.dumps(sheet(header + "".join(map(row.format, range(300))) + footer)))
    assert np.abs(plain(long.column("x"))).tolist() == [k + 0.5 for k in range(300)]
    assert long.column("x").place(299) == f'f.csv:{last_line}, column "x"'


def test_a_title_and_a_footer_leave_the_numbers_to_arrow():
    column = sheet("Sales\n\nk,x\n" + "a,1\n" * 300 + "\nSource: a survey\n").column("x").column
    assert column.uniform.sum() == 300
    assert "coded" not in vars(column)


@pytest.mark.parametrize(
    ("last", "said"),
    [(b"z,nan", "missing"), (b"z,", "empty"), (b"z,1,2", "3 cells"), (b"Total,300", "sum up"), (b"\xe9,1", "UTF-8")],
)
def test_faults_in_a_long_file(last, said):
    with pytest.raises(DataError, match=said) as caught:
        contents(only_sheet([read_delimited(b"k,x\n" + b"a,1\n" * 300 + last, "f.csv", TableSource())]))
    assert caught.value.place.startswith("f.csv:302")


def test_a_small_file_does_not_import_pandas(tmp_path):
    (tmp_path / "f.csv").write_text(CLEAN)
    code = (
        "import sys; from fuzzydsl.data import objects, tables;"
        "tables.sheet_of('f.csv').column('price').natural();"
        "sys.exit(bool({'pandas', 'openpyxl'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("f.csv", "k\né\n".encode("cp1252"), "not UTF-8"),
        ("f.csv", "k\na\n".encode("utf-16"), "not UTF-8"),
        ("f.xls", b"", "save it as .xlsx"),
        ("f.xlsx", b"x,y", "not an xlsx"),
        ("f.parquet", b"x,y", "not a Parquet"),
    ],
)
def test_unreadable_files(tmp_path, name, content, said):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DataError, match=said):
        read_sheet(tmp_path / name, name)
    with pytest.raises(DataError, match=f"did you mean `{name}`"):
        read_sheet(tmp_path / f"f{name}", name)
    with pytest.raises(DataError, match="folder"):
        read_sheet(tmp_path, "here")


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        worksheet = book.create_sheet(title)
        for row in rows:
            worksheet.append(row)
    book.save(path)
    return path


def test_workbook(tmp_path):
    rows = [["Title"], [], [None, "day", "x", "ok"], [None, datetime.date(2024, 1, 31), 1.234, True]]
    path = workbook(tmp_path / "f.XLSX", Data=[*rows, [None, datetime.date(2024, 2, 29), "2.5", False]])
    read = pickle.loads(pickle.dumps(read_sheet(path, "f.xlsx")))
    assert contents(read) == {"day": ["2024-01-31", "2024-02-29"], "x": [1.234, 2.5], "ok": [True, False]}
    assert read.column("x").place(1) == 'f.xlsx, sheet "Data", cell C5, column "x"'
    with with_limits(unzipped=path.stat().st_size + 1), pytest.raises(ModelError, match="unpacks to"):
        read_sheet(path, "f.xlsx")


def test_choosing_a_worksheet(tmp_path):
    path = workbook(tmp_path / "f.xlsx", One=[["x"], [1]], Two=[["x"], [2]], Sums=[["x"], ["=1+1"]])
    assert contents(read_sheet(path, "f", "two")) == contents(read_sheet(path, "f", 3)) == {"x": [2]}
    for wanted, said in [(None, "3 sheets"), ("Twoo", "`Two`"), (0, "from 1"), ("Sums", "no saved value(.|\n)*A2")]:
        with pytest.raises(DataError, match=said):
            contents(read_sheet(path, "f", wanted))


def test_a_sheet_of_notes_is_passed_over(tmp_path):
    path = workbook(tmp_path / "f.xlsx", About=[["Read me"], ["Prices are in euros."]], Data=[["x"], [1]])
    assert contents(read_sheet(path, "f")) == {"x": [1]}


def test_parquet(tmp_path):
    days = pd.to_datetime(["2024-01-31", "2024-02-29"]).rename("day")
    columns = {"k": ["007", "b"], "x": [1.5, None], "n": [1, 2], "y": [[1, 2, 3], [2, 3, 4]], "ok": [True, False]}
    pd.DataFrame(columns, index=days).to_parquet(tmp_path / "f.parquet")
    read = pickle.loads(pickle.dumps(read_sheet(tmp_path / "f.parquet", "f")))
    assert read.index_headers == ("day",)
    assert plain(read.column("k").labels()) == ["007", "b"]
    expected = {
        "day": ["2024-01-31", "2024-02-29"],
        "n": [1, 2],
        "y": [tri(1, 2, 3), tri(2, 3, 4)],
        "ok": [True, False],
    }
    assert contents(read.select(list(expected))) == expected
    with pytest.raises(DataError, match='f, row 2, column "x"'):
        read.column("x").natural()


def test_a_parquet_file_keeps_its_periods_but_not_the_positions_of_a_slice(tmp_path):
    frame = pd.DataFrame({"month": pd.period_range("2024-01", periods=3, freq="M"), "x": [5, 6, 7]})
    frame.iloc[1:].to_parquet(tmp_path / "f.parquet")
    assert contents(read_sheet(tmp_path / "f.parquet", "f")) == {"month": ["2024-02", "2024-03"], "x": [6, 7]}


def test_repeated_text_counts_towards_the_size_of_a_parquet_file(tmp_path):
    pd.DataFrame({"k": ["a" * 1000] * 1000}).to_parquet(tmp_path / "f.parquet")
    with with_limits(unzipped=100_000), pytest.raises(ModelError, match="unpacks to 1,000,000"):
        read_sheet(tmp_path / "f.parquet", "f")
