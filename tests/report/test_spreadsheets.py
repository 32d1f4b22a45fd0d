import csv
import io

import openpyxl

from fuzzydsl.report.spreadsheets import csv_text, latex_text, workbook_bytes
from fuzzydsl.report.tables import ReportTable

LABELS = ["=1+1", "<script>", "50%_a", "@SUM(A1)", "[é]\x07"]
TABLE = ReportTable(["=name", "value"], [LABELS, [-1.5, 1 / 3, None, 12345.678, 2.5e-7]], title="a\ntitle")


def test_csv_keeps_every_digit_and_starts_no_formula():
    rows = list(csv.reader(io.StringIO(csv_text(TABLE).removeprefix("\ufeff"))))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "<script>", "50%_a", "'@SUM(A1)", "[é]\x07"]
    assert [row[1] for row in rows[1:4]] == ["-1.5", repr(1 / 3), ""]


def test_a_worksheet_holds_labels_as_text_and_numbers_as_numbers():
    labels, values = openpyxl.load_workbook(io.BytesIO(workbook_bytes(TABLE))).active.columns
    assert [cell.value for cell in labels] == ["=name", *LABELS[:4], "[é]\\x07"]
    assert {cell.data_type for cell in labels} == {"s"}
    assert [cell.value for cell in values][1:] == [-1.5, 1 / 3, None, 12345.678, 2.5e-7]


def test_latex_has_no_command_from_a_label():
    assert latex_text(TABLE).splitlines()[:10] == [
        r"% a\ntitle",
        r"\begin{tabular}{lr}",
        r"\hline",
        r"=name & value \\",
        r"\hline",
        r"=1+1 & $-1.500$ \\",
        r"\textless{}script\textgreater{} & 0.3333 \\",
        r"50\%\_a & -- \\",
        r"@SUM(A1) & 12346 \\",
        r"{[}é{]}\textbackslash{}x07 & $2.500 \times 10^{-7}$ \\",
    ]
