"""One result as text, JSON and HTML, and in a file."""

import json
from html.parser import HTMLParser

import pytest

import fuzzydsl
from fuzzydsl.report.files import write_file
from fuzzydsl.report.tables import ReportTable
from fuzzydsl.report.text import text_of
from tests.language import solve

LABELS = ["<script>alert(1)</script>", "=1+1", "50%_a", "[bold]x[/bold]", "$\\frac{$", "x" * 300]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def labelled(labels):
    text = '"""<b>A title</b>"""\nset S\nparam p[S]: real\nwarn false else "<i>look</i>"\nshow p # </pre><script>'
    return solve(text, p=dict.fromkeys(labels, 1.0))


def test_labels_stay_whole_in_text():
    assert [line.split()[0] for line in repr(labelled(LABELS)).splitlines()[3:9]] == LABELS


def test_control_codes_are_spelt_out_in_text_and_kept_in_json():
    label = "a\x1b[2J\nb\u202ec"
    result = labelled([label])
    assert "a\\x1b[2J\\nb\\u202ec" in repr(result)
    assert json.loads(result.to_json())["values"]["p"] == {label: 1}


def test_wide_characters_keep_columns_in_line():
    assert text_of([ReportTable(("k", "v"), (["日本", "abcd"], [1, 2]))]).splitlines()[1:] == ["日本   1", "abcd   2"]


def test_a_long_table_is_shortened_only_on_request():
    table = ReportTable(("k", "v"), (range(1000), range(1000)))
    assert len(text_of([table]).splitlines()) == 1001
    short = text_of([table], 100).splitlines()
    assert (short[0], short[-1].split()) == ("(25 of 1,000 rows)", ["999", "999"])


def test_json_has_each_kind_of_value():
    text = """
    let two = it2(lower = tri(1, 2, 3), upper = tri(0, 2, 4))
    set S = {"a", 2}
    let nested[i in 1..2, s in S] = i > 1
    let zero = -0.0 * 1
    let h = hesitant(2, 1, 2)
    show two, S, nested, zero, h"""
    written = solve(text).to_json()
    assert "-0.0" not in written and json.loads(written)["solver"] is None
    assert json.loads(written)["values"] == {
        "two": {"lower": [1, 2, 3], "upper": [0, 2, 4]},
        "S": ["a", 2],
        "nested": {"1": {"a": False, "2": False}, "2": {"a": True, "2": True}},
        "zero": 0,
        "h": [1, 2, 2],
    }


def test_the_page_is_self_contained_and_users_text_stays_text(tmp_path):
    result = labelled(LABELS)
    result.report(tmp_path / "page.html")
    page, cell = Page((tmp_path / "page.html").read_text()), Page(result._repr_html_())
    for each in (page, cell):
        assert not each.tags & {"script", "b", "i"}
        assert {*LABELS, "note: <i>look</i>"} <= set(each.texts)
    assert page.links and all(link.startswith("data:image/png") for link in page.links)
    assert "param p[S]: real" in "".join(page.texts)


def test_ranges_and_duals_are_data_frames_once_asked_for():
    text = "var x, y: real >= 0\nmaximize o: 3 * (x + y)\nconstraint room: x + y <= 4"
    result = solve(text, ranges=True, duals=True)
    assert result.ranges[["variable", "least", "greatest"]].values.tolist() == [["x", 0, 4], ["y", 0, 4]]
    assert result.duals[["constraint", "price"]].values.tolist() == [["room", 3]]
    with pytest.raises(fuzzydsl.UsageError, match="duals=True"):
        _ = solve(text).duals


def test_a_rewritten_file_keeps_its_mode_and_its_links(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_text("old")
    target.chmod(0o600)
    link.symlink_to(target)
    write_file(link, "new")
    assert (target.read_text(), target.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o600, True)
    assert sorted(tmp_path.iterdir()) == [link, target]
