"""Labels in a joined column: slips are refused, and letter case and spacing are forgiven."""

import pytest

import fuzzydsl
from fuzzydsl.errors import FuzzyError
from tests.language import value

FILES = {
    "plants": "plant,size\nLeeds,1\nNew York,2\nHull,3\n",
    "lanes": "plant,market,load\nLeeds,A,1\nNew York,A,2\nPLANT,B,4\n",
    "caps": "plant,load\nNew York,2\nPLANT,5\n",
}
TABLES = """
table plants = read("plants.csv", key = "plant")
table lanes = read("lanes.csv", key = ["plant", "market"])
set Market = {"A", "B"}
"""
JOINS = [
    "sum(l.load for l in lanes if l.plant == p)",
    "sum(l.load for l in lanes if l.load > 0 and p == l.plant)",
    "sum(l.load for l in lanes if l.plant == p.plant)",
    "sum(l.load if l.plant == p else 0 for l in lanes)",
    "sum(l.load * (l.plant == p) for l in lanes)",
    "sum(l.load for l in lanes if l.plant in {q for q in plants if q == p})",
    "sum(lanes[p, m].load for m in Market if [p, m] in lanes)",
    "sum(lanes[p, m].load for m in Market if (p.plant, m) in lanes)",
    "sum(lanes[p, m].load if (p, m) in lanes else 0 for m in Market)",
    "sum(lanes[p, m].load for (p, m) in lanes)",
    "sum(lanes[q, m].load for (q, m) in lanes if q == p)",
    "sum(lanes[p, m].load for (p, m) in {(l.plant, l.market) for l in lanes})",
    "sum(l.load for l in lanes, m in Market if (l.plant, l.market) == (p, m))",
    "sum(l.load for l in lanes if p in {l.plant, l.plant})",
]
TOTALS = {"Leeds": 5, "New York": 2, "Hull": 0}


def totals(folder, join, spelling, tables=TABLES):
    for name, text in FILES.items():
        (folder / f"{name}.csv").write_text(text.replace("PLANT", spelling))
    (folder / "m.fuzzy").write_text(f"{tables}\nlet total[p in plants] = {join}\nshow total")
    return value(fuzzydsl.load(folder / "m.fuzzy").solve(), "total")


@pytest.mark.parametrize("join", JOINS)
def test_a_slip_names_its_cell_and_the_nearest_member(tmp_path, join):
    with pytest.raises(FuzzyError, match=r'(?s)"Leds" is not in.*lanes.csv:4, column "plant".*`Leeds`.*set Other'):
        totals(tmp_path, join, "Leds")


@pytest.mark.parametrize("join", JOINS)
def test_case_and_spacing_are_forgiven(tmp_path, join):
    assert totals(tmp_path, join, " LEEDS") == TOTALS


@pytest.mark.parametrize(
    "elsewhere",
    [
        'set Other = {"Leds"}',
        "set Sources = {l.plant for l in lanes}",
        'let lost = sum(l.load for l in lanes if l.plant == "Leds")',
        'table caps = read("caps.csv", key = "plant")',
        'table caps = read("caps.csv")',
    ],
)
@pytest.mark.parametrize("join", [JOINS[0], JOINS[6], JOINS[9]])
def test_a_label_that_is_known_elsewhere_is_meant(tmp_path, join, elsewhere):
    assert totals(tmp_path, join, "Leds", TABLES + elsewhere) == TOTALS | {"Leeds": 1}


@pytest.mark.parametrize("copy", ["set Arc = lanes", "set Arc = {(l.plant, l.market) for l in lanes}"])
def test_a_slip_does_not_excuse_itself(tmp_path, copy):
    with pytest.raises(FuzzyError, match="Leds"):
        totals(tmp_path, JOINS[0], "Leds", TABLES + copy)


def test_a_list_written_in_place_is_only_a_filter(tmp_path):
    assert totals(tmp_path, 'sum(l.load for l in lanes if l.plant in {"Leeds"})', "Leds")["Hull"] == 1


def test_a_table_with_no_key_is_joined_by_its_names(tmp_path):
    tables = 'table plants = read("plants.csv")\ntable lanes = read("lanes.csv")'
    rows = "Leeds,C,8\nPLANT"
    assert totals(tmp_path, JOINS[2], rows.replace("PLANT", "leeds"), tables) == {1: 13, 2: 2, 3: 0}
    with pytest.raises(FuzzyError, match="Leds"):
        totals(tmp_path, JOINS[2], rows.replace("PLANT", "Leds"), tables)


def test_a_table_with_one_key_is_checked_where_it_nearly_has_a_member(tmp_path):
    tables = 'table plants = read("plants.csv", key = "plant")\ntable caps = read("caps.csv", key = "plant")'
    join = "caps[p].load if p in caps else 0"
    assert totals(tmp_path, join, "leeds", tables) == TOTALS
    assert totals(tmp_path, join, "Oslo", tables) == TOTALS | {"Leeds": 0}
    with pytest.raises(FuzzyError, match=r"(?s)Leds.*caps.csv:3"):
        totals(tmp_path, join, "Leds", tables)


def test_two_spellings_of_one_key_are_refused(tmp_path):
    with pytest.raises(FuzzyError, match="given twice"):
        totals(tmp_path, JOINS[6], "leeds,A,8\nHull")


def test_a_parameter_of_labels_is_a_column_too(tmp_path):
    tables = TABLES + 'param source[lanes] = read("sources.csv", key = ["p", "m"])'
    (tmp_path / "sources.csv").write_text("p,m,source\nLeeds,A,hull\nNew York,A,Hul\nLeeds,B,Leeds\n")
    with pytest.raises(FuzzyError, match=r"(?s)Hul.*sources.csv:3.*`Hull`"):
        totals(tmp_path, "sum(l.load for l in lanes if source[l] == p)", "Leeds", tables)


@pytest.mark.parametrize("rows", ["h,n\n0.50,1\n1.0,2\n0.5,4\n", "h;n\n0,50;1\n1;2\n0,5;4\n"])
def test_numbers_are_joined_by_value(tmp_path, rows):
    (tmp_path / "levels.csv").write_text(rows)
    tables = TABLES + 'table levels = read("levels.csv")\nset Level = {0.5, 1}'
    join = "sum(h * r.n for h in Level, r in levels if r.h == h)"
    assert totals(tmp_path, join, "Leeds", tables)["Hull"] == 4.5


def test_a_subscript_forgives_a_cell(tmp_path):
    assert totals(tmp_path, "sum(plants[l.plant].size for l in lanes)", "new york")["Hull"] == 5


def test_labels_that_the_model_writes_apart_stay_apart(tmp_path):
    assert totals(tmp_path, JOINS[0], "LEEDS", TABLES + 'set Hub = {"LEEDS"}')["Leeds"] == 1


@pytest.mark.parametrize("join", ["c.plant == p.plant", "p.plant == c.plant"])
def test_of_two_columns_of_distinct_words_the_longer_names_the_rows(tmp_path, join):
    tables = 'table plants = read("plants.csv")\ntable caps = read("caps.csv")'
    total = f"sum(c.load for c in caps if {join})"
    assert list(totals(tmp_path, total, "leeds", tables).values()) == [5, 2, 0]
    with pytest.raises(FuzzyError, match=r'(?s)"Leds" is not in.*caps.csv:3.*`Leeds`'):
        totals(tmp_path, total, "Leds", tables)


def by_region(folder, regions, expression):
    rows = "".join(f"{region},{units}\n" for region, units in zip(regions, (9, 8, 6, 1), strict=True))
    (folder / "stock.csv").write_text("region,units\n" + rows)
    (folder / "orders.csv").write_text("region,count\nnorth,5\nnorth,7\nsouth,4\nwest,1\n")
    text = f'table stock = read("stock.csv")\ntable orders = read("orders.csv")\nlet total = {expression}\nshow total'
    (folder / "m.fuzzy").write_text(text)
    return value(fuzzydsl.load(folder / "m.fuzzy").solve(), "total")


PAIRED = "sum(k.units for r in orders, k in stock if k.region == r.region)"


@pytest.mark.parametrize(
    "expression, total",
    [
        ('sum(k.units for k in stock if k.region == "north")', 17),
        ('sum(k.units for k in stock if "NORTH" == k.region)', 17),
        ('sum(k.units for k in stock if k.region != "north")', 7),
        ('sum(k.units * ((k.region == "north") - (k.region == "North")) for k in stock)', -1),
    ],
)
def test_letter_case_is_forgiven_beside_a_quoted_label(tmp_path, expression, total):
    assert by_region(tmp_path, ["North", "north", "South ", "east"], expression) == total


@pytest.mark.parametrize("join", [PAIRED, "sum(k.units * (r.region == k.region) for r in orders, k in stock)"])
def test_letter_case_is_forgiven_between_two_columns(tmp_path, join):
    assert by_region(tmp_path, ["North", "North", "SOUTH", "east"], join) == 2 * 17 + 6


@pytest.mark.parametrize("slip", ["nroth", "noth"])
def test_a_slip_between_two_columns_that_name_no_rows(tmp_path, slip):
    with pytest.raises(FuzzyError, match=rf'(?s)"{slip}" is not in.*stock.csv:3.*`north`'):
        by_region(tmp_path, ["north", slip, "south", "south"], PAIRED)


PLANTS = 'set Plant = {"Leeds", "York"}\nset Market = {"A", "B"}\n'
OPEN_LANES = [
    (PLANTS, "{l for l in lanes if [l.plant, l.market] not in closed}"),
    (PLANTS, "{(p, m) for (p, m) in lanes if (p, m) not in closed}"),
    (PLANTS, "Plant * Market - closed"),
    (PLANTS, "lanes - (Plant * Market & closed)"),
    ("", "lanes - closed"),
]


def with_closed(folder, plant, text):
    (folder / "lanes.csv").write_text("plant,market,cost\nLeeds,A,1\nLeeds,B,2\nYork,A,3\nYork,B,4\n")
    (folder / "closed.csv").write_text(f"plant,market,days\n{plant},B,9\n")
    tables = "".join(f'table {name} = read("{name}.csv", key = ["plant", "market"])\n' for name in ("lanes", "closed"))
    (folder / "m.fuzzy").write_text(f"{tables}{text}\nshow count")
    return value(fuzzydsl.load(folder / "m.fuzzy").solve(), "count")


@pytest.mark.parametrize("sets, expression", OPEN_LANES)
def test_a_table_of_exceptions_forgives_case_and_refuses_a_slip(tmp_path, sets, expression):
    text = f"{sets}let count = len({expression})"
    assert with_closed(tmp_path, "leeds", text) == 3
    with pytest.raises(FuzzyError, match=r'(?s)"Leds" is not in.*closed.csv:2'):
        with_closed(tmp_path, "Leds", text)


def test_a_union_has_no_member_twice(tmp_path):
    assert with_closed(tmp_path, "LEEDS", "let count = len(lanes | closed)") == 4


@pytest.mark.parametrize("sets", ["set P = {r.plant for r in rows}", 'set P, M\nset A within P * M = read("rows.csv")'])
def test_a_gathered_set_has_no_label_in_two_spellings(tmp_path, sets):
    (tmp_path / "rows.csv").write_text("plant,market\nLeeds,A\nleeds,B\n")
    text = f'table rows = read("rows.csv")\n{sets}\nlet count = len(P)\n'
    with pytest.raises(FuzzyError, match='"leeds" is another spelling of "Leeds"'):
        with_closed(tmp_path, "York", text)
    assert with_closed(tmp_path, "York", text + 'set Apart = {"Leeds", "leeds"}') == 2
