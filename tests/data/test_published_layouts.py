"""Tables as people publish them, from the command line. The numbers are made up, and `closeness` is NumPy's."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl.cli.main import run

THREE = {"Birch": 0.516129, "Cedar": 0.483871, "Ash": 0.443011}
POINTS = {"Birch": 1, "Cedar": 0.571429, "Ash": 0.428571}
WEIGHTED = {"Cedar": 1, "Ash": 0.645266, "Birch": 0}


@pytest.fixture(autouse=True)
def command(tmp_path, capsys):
    shutil.copytree(Path(__file__).parent / "cases", tmp_path, dirs_exist_ok=True)

    def solve(words, status=0):
        """The JSON of a run, or its error."""
        found = run([*shlex.split(words), "--json"])
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed.err if status else json.loads(printed.out) | {"stderr": printed.err}

    return solve


def closeness(ratings, labels):
    scaled = np.array(ratings) / np.max(ratings, axis=0)
    best, worst = (np.linalg.norm(scaled - end, axis=1) for end in (scaled.max(axis=0), scaled.min(axis=0)))
    return dict(zip(labels, worst / (best + worst), strict=True))


def advice(message):
    return re.findall(r"`(--data [^`]+)`", message)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("weight_rows.csv", WEIGHTED),
        ("rating=weight_rows.csv --data weight=weight_rows.csv --data benefit=weight_rows.csv", WEIGHTED),
        ("rating=weight_rows.csv --data weight_rows.csv", WEIGHTED),
        ("criteria_in_rows.csv", {"Cedar": 0.515152, "Ash": 0.491364, "Birch": 0.484848}),
        ("rating=cheap_and_dear.csv --data criteria.csv", {"cheap": 1, "dear": 0}),
        ("criteria.csv --data cheap_and_dear.csv", {"cheap": 1, "dear": 0}),
        ("rating=remarks.csv", THREE),
        ("rating=points_wide.csv", POINTS),
        ("rating=two_headers.csv", POINTS),
        ("rating=points_long.csv", POINTS),
        ("points_long.csv", POINTS),
    ],
)
def test_a_table_is_read_as_it_is(command, data, expected):
    assert command(f"solve topsis --data {data}")["values"]["closeness"] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("file", "named", "way", "expected"),
    [
        ("serial.csv", '"No"', 0, THREE),
        ("max_min.csv", '"Max"', 0, THREE),
        ("code_and_name.csv", '"Name"', 1, {"P": 1, "S": 0.696482, "Q": 0.303518, "R": 0.272727}),
        ("no_labels.csv", '"comfort"', 1, closeness([[3, 7, 5], [1, 5, 9], [2, 8, 3], [4, 6, 6]], "1234")),
        ("thousands.csv", '"1,200" is ambiguous', 0, closeness([[1200, 6], [2500, 7], [950, 5]], ["V1", "V2", "V3"])),
        ("thousands.csv", '"1,200" is ambiguous', 1, closeness([[1.2, 6], [2.5, 7], [950, 5]], ["V1", "V2", "V3"])),
        ("serial.csv", '"No"', 1, closeness([[1, 7, 5, 6], [2, 5, 9, 4], [3, 8, 3, 8]], ["Ash", "Birch", "Cedar"])),
    ],
)
@pytest.mark.parametrize("name", ["rating=", ""])
def test_an_error_names_the_doubt_and_its_advice_settles_it(command, name, file, named, way, expected):
    message = command(f"solve topsis --data {name}{file}", 2)
    assert named in message
    assert command(f"solve topsis {advice(message)[way]}")["values"]["closeness"] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("data", "said"),
    [
        ("rating=weight_rows.csv", "`--data weight=weight_rows.csv`"),
        ("rating=criteria_in_rows.csv", "`--data weight=criteria_in_rows.csv`"),
        ("rating=cheap_and_dear.csv --data weight=criteria.csv", "`--data benefit=criteria.csv`"),
        ("rating=expert_columns.csv", "pool them"),
        ("rating=expert_rows.csv", "pool them"),
        ("rating=words.csv", 'scale = {"VG"'),
        ("rating=remarks.csv --data tableau.csv", "no parameter is named or shaped like"),
        ("criteria.csv", "`rating` has no value"),
    ],
)
def test_nothing_is_left_unread(command, data, said):
    assert said in command(f"solve topsis --data {data}", 2)


def test_margins_are_found_wherever_the_labels_stand(command):
    Path("f.csv").write_text(
        "service,delay,quality,option\n1,−1,1,type\n6,5,7,Ash\n4,9,5,Birch\n8,3,8,Cedar\n0.2,0.3,0.5,weights"
    )
    assert command("solve topsis --data f.csv")["values"]["closeness"] == pytest.approx(WEIGHTED, abs=1e-6)
    Path("f.csv").write_text(Path("criteria_in_rows.csv").read_text().replace("criterion", ""))
    turned = command("""solve topsis --data 'read("f.csv", across = "Alt")'""")
    assert turned["values"]["closeness"]["Cedar"] == pytest.approx(0.515152, abs=1e-6)


@pytest.mark.parametrize("corner", ["", "factor"])
@pytest.mark.parametrize("margins", [["weight"], ["type"], ["weight", "type"]])
def test_criteria_in_unnamed_rows_are_not_ranked(command, corner, margins):
    table = pd.DataFrame({"weight": [0.5, 0.5], "type": "max", "Ash": [7, 5], "Birch": [5, 9]}, index=["q", "d"])
    table[[*margins, "Ash", "Birch"]].rename_axis(corner).to_csv("f.csv")
    turned = advice(command("solve topsis --data f.csv", 2))[0]
    expected = closeness([[7, 5], [5, 9]], ["Ash", "Birch"])
    assert command(f"solve topsis {turned}")["values"]["closeness"] == pytest.approx(expected)


def test_a_transposed_tableau_with_an_empty_corner(command):
    pd.read_csv("tableau.csv", index_col=0).T.to_csv("f.csv")
    turned = advice(command("solve tableau.fuzzy --data f.csv", 2))[0]
    assert command(f"solve tableau.fuzzy {turned}")["objective"] == [589]


def test_a_tableau_fills_a_whole_model(command):
    text = Path("tableau.fuzzy").read_text()
    Path("reads.fuzzy").write_text(re.sub(r"(param .*)", r'\1 = read("tableau.csv")', text))
    Path("variant.fuzzy").write_text('extends "tableau.fuzzy"(read("tableau.csv"))')
    Path("short.csv").write_text(Path("tableau.csv").read_text().replace("10,30", "10").replace("Demand", "\nDemand"))
    pd.read_csv("tableau.csv", index_col=0).T.rename_axis("shop").to_csv("turned.csv")
    for words in (
        "reads.fuzzy",
        "variant.fuzzy",
        *(f"tableau.fuzzy --data {f}.csv" for f in ("tableau", "short", "turned")),
    ):
        assert command(f"solve {words}")["objective"] == [589]
    model = fuzzydsl.load("tableau.fuzzy")
    for data in ("tableau.csv", pd.read_csv("tableau.csv"), pd.read_csv("tableau.csv", index_col=0)):
        assert model.solve(data).objective == pytest.approx([589])
    caller = fuzzydsl.parse('solve r = "tableau.fuzzy"(read("tableau.csv"))\nlet z = r.objective')
    assert caller.solve()["z"] == pytest.approx(589)
    assert '"Demand"' in command(
        "solve tableau.fuzzy --data cost=tableau.csv --data supply=tableau.csv --set demand=9", 2
    )


def test_rows_under_a_gap_are_not_more_foods(command):
    Path("foods.fuzzy").write_text('table foods = read("limits_below.csv")\nlet n = len(foods)\nshow n')
    message = command("solve foods.fuzzy", 2)
    assert "Least per day" in message
    for call, count in zip(re.findall(r"`(read.*?)`", message), (3, 5), strict=True):
        assert command(f"solve foods.fuzzy --data 'foods={call}'")["values"]["n"] == count


def test_experts_in_columns_or_rows():
    model = fuzzydsl.parse("set Expert, Alt, Crit\nparam rating[Expert, Alt, Crit]: real")
    assert model.solve("expert_columns.csv")["rating"]["DM3", "Ash", "d"] == 5
    assert model.solve("expert_rows.csv")["rating"]["E2", "Birch", "q"] == 6
    pooled = fuzzydsl.parse(
        "extends topsis\nset Expert\nreplace param rating[Alt, Crit]: it2 trapezoidal with panel = Expert"
    )
    assert pooled.solve("expert_rows.csv")["closeness"].to_dict() == pytest.approx(
        closeness([[7, 7], [5, 5]], ["Ash", "Birch"])
    )


def test_words_are_read_through_a_scale(command):
    Path("scale.csv").write_text("term,l,m,u\nP,0,1,2\nMP,2,3,4\nF,4,5,6\nG,7,8,9\nVG,8,9,10\nAverage,4,5,6")
    scale = {"P": 1, "MP": 3, "F": 5, "G": 8, "VG": 9}
    expected = pytest.approx(closeness([[9, 5], [8, 3], [1, 8]], ["Ash", "Birch", "Cedar"]))
    assert (
        command(f"""solve topsis --data 'read("words.csv", scale = {json.dumps(scale)})'""")["values"]["closeness"]
        == expected
    )
    model = fuzzydsl.load("topsis")
    assert model.solve(rating=fuzzydsl.read("words.csv", scale=scale))["closeness"].to_dict() == expected
    assert model.solve(fuzzydsl.read("words.csv", scale="scale.csv"))["rating"]["Ash", "quality"].center == 9
    assert (
        command("""solve topsis --data 'rating=read("words.csv", scale = read("scale.csv"))'""")["status"] == "solved"
    )
    with pytest.raises(fuzzydsl.DataError, match=r'"VG" is not a word.*P, MP, F, G\n.*words.csv:2'):
        model.solve(rating=fuzzydsl.read("words.csv", scale=dict(list(scale.items())[:4])))


def test_a_line_says_what_was_read(command):
    line = "rating: 3 Alt (Ash, Birch, Cedar) x 2 Crit (quality, service), triangular, from points_long.csv"
    result = command("solve topsis --data rating=points_long.csv --report page.html")
    assert (result["stderr"], result["data"]) == (line + "\n", [line])
    assert line in Path("page.html").read_text()


def test_a_column_called_weight_is_a_criterion_of_laptops(command):
    Path("f.csv").write_text("laptop,price,weight\nAsh,9,2\nBirch,7,1\n")
    assert command("solve topsis --data f.csv")["data"] == [
        "rating: 2 Alt (Ash, Birch) x 2 Crit (price, weight), real, from f.csv"
    ]
    Path("f.csv").write_text("laptop,price,weight\ntype,cost,min\nAsh,9,1\nBirch,7,2\nweight,1,0\n")
    assert command("solve topsis --data f.csv")["values"]["closeness"] == {"Ash": 0, "Birch": 1}


def test_a_weight_is_given_for_all_criteria_or_none(command):
    Path("w.csv").write_text("crit,weight\nprice,30\nquality,\n")
    message = command("solve topsis --data cheap_and_dear.csv --data w.csv", 2)
    assert "`weight[quality]`" in message and "all of its values or none" in message


def test_a_fit_takes_a_call_of_read(command):
    Path("f.csv").write_bytes("größe;y;Total\n1;3;4\n2;5;7\n4;9;13\nSum;17;24\n".encode("cp1252"))
    data = """'read("f.csv", encoding = "cp1252", skip_rows = "Sum")'"""
    assert '"Total"' in command(f"fit least_squares {data} 'y ~ .'", 2)
    fitted = command(f"fit least_squares {data} 'y ~ . - Total'")["values"]["fitted"]
    assert list(fitted.values()) == pytest.approx([3, 5, 9])
