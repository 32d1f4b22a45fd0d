import openpyxl
import pytest


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def saved(tmp_path):
    def save(content, merged=()):
        if isinstance(content, str):
            (path := tmp_path / "data.csv").write_text(content, encoding="utf-8")
            return path
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in content.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
        book.save(path := tmp_path / "data.xlsx")
        return path

    return save
