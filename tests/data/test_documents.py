import csv
import zipfile
import zlib
from pathlib import Path

import docx
import pytest
from PIL import Image
from pypdf import PdfWriter

from fuzzydsl.data.documents import read_documents
from fuzzydsl.data.documents.mentions import count_mentions
from fuzzydsl.errors import DataError
from fuzzydsl.limits import with_limits

EXAMPLE = Path(__file__).parents[2] / "examples" / "shortlist"
PAGE_PICTURE = b"q 600 0 0 800 0 0 cm /Picture Do Q "
INLINE_PICTURE = b"BI /W 1 /H 1 /CS /G /BPC 8 ID x EI "
LOGO = b"q 40 0 0 40 0 0 cm /Picture Do Q "


def written(text):
    return b"BT /Font 12 Tf 50 700 Td (%s) Tj ET " % text.encode()


def write_pdf(path, *pages):
    """A PDF with the given drawing commands on each page."""

    def stream(header, data):
        return b"<< %s /Length %d >>\nstream\n%s\nendstream" % (header, len(data), data)

    kids = b" ".join(b"%d 0 R" % (5 + 2 * number) for number in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [%s] /Count %d /MediaBox [0 0 600 800] >>" % (kids, len(pages)),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        stream(b"/Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8", b"x"),
    ]
    for page in pages:
        resources = b"/Resources << /Font << /Font 3 0 R >> /XObject << /Picture 4 0 R >> >>"
        objects.append(b"<< /Type /Page /Parent 2 0 R %s /Contents %d 0 R >>" % (resources, len(objects) + 2))
        objects.append(stream(b"/Filter /FlateDecode", zlib.compress(page)))
    data, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, len(data))
    path.write_bytes(data + table + trailer)


def write_encrypted_pdf(path, password, algorithm=None):
    write_pdf(path, written("Java"))
    writer = PdfWriter(clone_from=path)
    writer.encrypt(password, "owner", algorithm=algorithm)
    writer.write(path)


def write_garbled_pdf(path, kept):
    """A PDF whose second page is overwritten after the first `kept` bytes."""
    write_pdf(path, written("Java"), written("SQL"))
    packed = zlib.compress(written("SQL"))
    path.write_bytes(path.read_bytes().replace(packed, packed[:kept].ljust(len(packed), b"?")))


def write_docx(path, body, part="word/document.xml"):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(part, f'<w:document xmlns:w="w" xmlns:mc="mc"><w:body>{body}</w:body></w:document>')


def paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def texts_in(folder):
    return read_documents(folder, "pool")[0]


def fault_in(folder):
    with pytest.raises(DataError) as caught:
        read_documents(folder, "pool")
    return caught.value.message


def test_every_format_is_read_in_alphabetical_order(tmp_path):
    (tmp_path / "Late").mkdir()
    (tmp_path / "Late" / "a.md").write_text("# Linux")
    (tmp_path / "c.TXT").write_bytes("\ufeffcafé\r\nGit".encode())
    write_pdf(tmp_path / "B.Pdf", written("Java"), written("SQL"))
    write_docx(tmp_path / "a.DOCX", paragraph("Docker"))
    texts, notes = read_documents(tmp_path, "pool")
    expected = {"a.DOCX": "Docker\n", "B.Pdf": "Java\nSQL", "c.TXT": "café\nGit", "Late/a.md": "# Linux"}
    assert list(texts.items()) == list(expected.items())
    assert notes == []


def test_hidden_and_lock_files_are_passed_over(tmp_path):
    for name in (".DS_Store", "~$x.docx", "Thumbs.db", "desktop.ini", "._a.txt", "a.txt"):
        (tmp_path / name).write_text("Java")
    assert list(texts_in(tmp_path)) == ["a.txt"]


def test_tables_headers_and_footers_are_read(tmp_path):
    document = docx.Document()
    runs = document.add_paragraph("Kuber")
    runs.add_run("netes\tGo").bold = True
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "Java", "SQL"
    document.sections[0].header.paragraphs[0].text = "Linux"
    document.sections[0].footer.paragraphs[0].text = "Git"
    document.save(tmp_path / "a.docx")
    assert texts_in(tmp_path)["a.docx"].split() == ["Kubernetes", "Go", "Java", "SQL", "Git", "Linux"]


def test_a_text_box_is_read_once_and_deleted_text_never(tmp_path):
    box = f"<w:txbxContent>{paragraph('Docker')}</w:txbxContent>"
    body = (
        f"<w:p><w:t>Java</w:t><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
        "<w:del><w:delText>Perl</w:delText></w:del><w:moveFrom><w:t>SQL</w:t></w:moveFrom><w:t>SQL</w:t></w:p>"
    )
    write_docx(tmp_path / "a.docx", body)
    assert texts_in(tmp_path) == {"a.docx": "Java\nDocker\nSQL\n"}


def test_logos_backgrounds_and_blank_pages_are_not_scans(tmp_path):
    write_pdf(tmp_path / "a.pdf", LOGO + written("Java"), b"", PAGE_PICTURE + written("SQL " * 30))
    assert texts_in(tmp_path)["a.pdf"].split() == ["Java"] + ["SQL"] * 30


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-128", "AES-256"])
def test_a_pdf_with_only_an_owners_password_is_read(tmp_path, algorithm):
    write_encrypted_pdf(tmp_path / "a.pdf", "", algorithm)
    assert texts_in(tmp_path) == {"a.pdf": "Java"}


FAULTY = {
    "scan.pdf": (lambda path: Image.new("L", (60, 80)).save(path), "in place of text on page 1"),
    "mixed.pdf": (lambda path: write_pdf(path, written("Java"), LOGO, PAGE_PICTURE), "on pages 2, 3"),
    "stamped.pdf": (lambda path: write_pdf(path, PAGE_PICTURE + written("Scanned with a phone")), "on page 1"),
    "outlined.pdf": (lambda path: write_pdf(path, written("Java"), b"0 0 1 1 2 2 c " * 2000), "on page 2"),
    "blank.pdf": (lambda path: write_pdf(path, b""), "has no text"),
    "locked.pdf": (lambda path: write_encrypted_pdf(path, "secret"), "is encrypted"),
    "cut.pdf": (lambda path: path.write_bytes(b"%PDF-1.4\n1 0 obj"), "is damaged"),
    "garbled.pdf": (lambda path: write_garbled_pdf(path, 0), "is damaged"),
    "checksum.pdf": (lambda path: write_garbled_pdf(path, -1), "is damaged"),
    "inline.pdf": (lambda path: write_pdf(path, written("Java"), INLINE_PICTURE), "on page 2"),
    "locked.docx": (lambda path: path.write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), "is encrypted"),
    "plain.docx": (lambda path: path.write_text("Java"), "is damaged"),
    "sheet.docx": (lambda path: write_docx(path, "", part="xl/workbook.xml"), "is damaged"),
    "unclosed.docx": (lambda path: write_docx(path, "<w:p>"), "is damaged"),
    "blank.docx": (lambda path: write_docx(path, "<w:p/>"), "has no text"),
    "embedded.docx": (lambda path: write_docx(path, paragraph("Java") + "<w:altChunk/>"), "another format"),
    "old.doc": (lambda path: path.write_text("Java"), "not a supported kind"),
    "empty.txt": (lambda path: path.touch(), "is empty"),
    "spaces.txt": (lambda path: path.write_text(" \n"), "has no text"),
    "latin.txt": (lambda path: path.write_text("café", encoding="cp1252"), "not plain UTF-8"),
    "wide.txt": (lambda path: path.write_text("Java", encoding="utf-16-le"), "not plain UTF-8"),
    "loop": (lambda path: path.symlink_to(path.parent), "not an ordinary file"),
    "dangling.txt": (lambda path: path.symlink_to("gone.txt"), "not an ordinary file"),
}


def test_every_faulty_file_is_named_in_one_quiet_error(tmp_path, capfd, caplog):
    for name, (write, _) in FAULTY.items():
        write(tmp_path / name)
    (tmp_path / "good.txt").write_text("Java")
    heading, *lines = fault_in(tmp_path).splitlines()
    assert heading == f'{len(FAULTY)} files in the folder "pool" cannot be read:'
    faults = dict(line.strip().split(": ", 1) for line in lines)
    for name, (_, reason) in FAULTY.items():
        assert reason in faults[name], name
    assert capfd.readouterr() == ("", "")
    assert not [record for record in caplog.records if record.name.startswith("pypdf")]


def test_the_size_limit_applies_after_unpacking(tmp_path):
    text = "Java " * 2000
    (tmp_path / "a.txt").write_text(text)
    write_docx(tmp_path / "b.docx", paragraph(text))
    write_pdf(tmp_path / "c.pdf", written(text))
    assert len(texts_in(tmp_path)) == 3
    with with_limits(unzipped=5000):
        assert fault_in(tmp_path).count("the limit is 5,000") == 3


def test_a_folder_must_exist_and_hold_documents(tmp_path):
    (tmp_path / ".DS_Store").touch()
    assert fault_in(tmp_path / "missing") == 'there is no folder "pool"'
    assert fault_in(tmp_path / ".DS_Store") == '"pool" is a file, not a folder'
    assert fault_in(tmp_path) == 'the folder "pool" has no documents'


def test_identical_texts_get_a_note(tmp_path):
    (tmp_path / "a.txt").write_text("Java  and\nSQL\n")
    (tmp_path / "b.txt").write_text("Java and Git")
    write_pdf(tmp_path / "c.pdf", written("Java and SQL"))
    texts, [note] = read_documents(tmp_path, "pool")
    assert len(texts) == 3
    assert (note.code, note.text) == ("identical_documents", "these documents have the same text: a.txt, c.pdf")


def test_the_example_pool_is_read_and_labelled():
    texts, notes = read_documents(EXAMPLE / "resumes", "resumes")
    with (EXAMPLE / "labels.csv").open() as labels:
        assert [row["resume"] for row in csv.DictReader(labels)] == list(texts)
    assert notes == []
    assert all(text.startswith("Synthetic candidate") for text in texts.values())
    assert count_mentions(list(texts.values()), ["Java"]).max() == 40


def test_the_fields_of_a_form_and_the_text_of_a_diagram_are_read(tmp_path):
    from pypdf import PdfWriter
    from pypdf.generic import NameObject, TextStringObject

    write_pdf(tmp_path / "form.pdf", written("Skills"))
    form = PdfWriter(clone_from=tmp_path / "form.pdf")
    field = {"/Subtype": "/Widget", "/Rect": [0, 0, 9, 9]}
    form.add_annotation(0, field).update({NameObject("/V"): TextStringObject("Java")})
    form.write(tmp_path / "form.pdf")
    write_docx(tmp_path / "chart.docx", paragraph("Skills"))
    with zipfile.ZipFile(tmp_path / "chart.docx", "a") as archive:
        archive.writestr("word/diagrams/data1.xml", "<model><p><t>SQL</t></p></model>")
    assert [sorted(text.split()) for text in texts_in(tmp_path).values()] == [["SQL", "Skills"], ["Java", "Skills"]]
