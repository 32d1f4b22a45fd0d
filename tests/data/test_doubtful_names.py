"""Rows, columns, sheets and numbers that look like data of a ranking or a weighting, and where the advice leads."""

import re
from pathlib import Path

import openpyxl
import pytest

import fuzzydsl
from fuzzydsl.errors import DataError
from fuzzydsl.fuzzy.scalar import tri
from tests.models.cases import EXAMPLES

PAIRS = "criterion,a,b,c\na,1,3,5\nb,1/3,1,2\nc,1/5,1/2,1"
MATRIX = "alt,price,quality\nAsh,250,7\nBirch,200,5\n"


def solved(template, data='"f.csv"', text=None):
    if text is not None:
        Path("f.csv").write_text(text)
    call = data if data.startswith("read") else f"read({data})"
    return fuzzydsl.parse(f"extends {template}({call})").solve()


def advised(template, message, data='"f.csv"', text=None):
    """The calls that the error prints."""
    with pytest.raises(DataError, match=message) as caught:
        solved(template, data, text)
    return re.findall(r"`(read\(.*?\))`", caught.value.help)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, text in sheets.items():
        sheet = book.create_sheet(title)
        for line in text.splitlines():
            sheet.append(line.split(","))
    book.save("f.xlsx")
    return '"f.xlsx"'


@pytest.mark.parametrize(
    ("text", "stray"),
    [
        ("criterion,a,b,Weight\na,1,3,0.75\nb,1/3,1,0.25", 'column "Weight"'),
        (",a,b,Priority vector\na,1,3,0.75\nb,,1,0.25", 'column "Priority vector"'),
        (",Eigenvector,a,b\na,0.75,1,3\nb,0.25,1/3,1", 'column "Eigenvector"'),
        (",a,b\na,1,3\nb,1/3,1\nWeight,0.75,0.25", 'row "Weight"'),
    ],
)
def test_a_pairwise_matrix_gains_no_member_from_its_margin(text, stray):
    skipped, _ = advised("fuzzy_ahp", stray, text=text)
    assert solved("fuzzy_ahp", skipped)["crisp_weight"].to_dict() == pytest.approx({"a": 0.75, "b": 0.25})


@pytest.mark.parametrize("text", [",b,c\na,3,5\nb,,2", ",a,b\nb,1/3,\nc,1/5,1/2"])
def test_a_bare_triangle_is_the_whole_matrix(text):
    whole = solved("fuzzy_ahp", text=PAIRS)["crisp_weight"].to_dict()
    assert solved("fuzzy_ahp", text=text)["crisp_weight"].to_dict() == pytest.approx(whole)


def test_a_nameless_file_does_not_replace_what_the_model_computes():
    model, panel = fuzzydsl.load(EXAMPLES / "decisions/ahp_vikor.fuzzy"), EXAMPLES / "decisions/panel.xlsx"
    result, own = model.solve(panel), model.solve()["weight"].tolist()
    assert result["weight"].tolist() == own != fuzzydsl.load("fuzzy_vikor").solve(panel)["weight"].tolist()
    assert "weight: ahp.weight, as the model says, and not from" in result.to_json()
    assert model.solve(panel, weight=[1, 2, 3, 4])["weight"].tolist() != own


def test_a_nameless_file_replaces_data_that_are_written_in_the_model():
    Path("f.csv").write_text(MATRIX + "weight,3,1")
    model = fuzzydsl.parse("extends topsis(weight = 1 / len(Crit))")
    assert model.solve("f.csv")["weight"].tolist() == [3, 1]


@pytest.mark.parametrize(
    ("text", "k"),
    [(",a,b\na,1,0.2\nb,,1", 5), (",a,b\na,1,1/5\nb,5,1", 5), (",b\na,0.3333333", 3), (";a;b\na;1;0,25\nb;4,0;1", 4)],
)
def test_a_reciprocal_that_is_stored_as_a_number(text, k):
    judgement = solved("fuzzy_ahp", '"f.csv", scale = fuzzy_saaty', text)["judgement"]
    found = judgement.to_numpy().ravel()[1]
    assert (found.low, found.center, found.high) == pytest.approx((1 / (k + 1), 1 / k, 1 / (k - 1)))


@pytest.mark.parametrize("cell", ["0.33", "2.5", "1/2.5", "12"])
def test_a_number_off_the_scale_does_not_stay_crisp(cell):
    with pytest.raises(DataError, match=rf"{cell} would stay crisp.*\n.*f.csv:2"):
        solved("fuzzy_ahp", '"f.csv", scale = fuzzy_saaty', f",a,b\na,1,{cell}\nb,,1")


def test_a_scale_of_numbers_leaves_a_row_that_has_none_of_them():
    result = solved("fuzzy_topsis", '"f.csv", scale = fuzzy_saaty', "alt,p,q\nAsh,2,7\nBirch,3,5\nweight,0.6,0.4")
    assert [each.center for each in result["weight"]] == [0.6, 0.4]


def test_a_scale_of_numbers_reads_python_data():
    model = fuzzydsl.parse("import scales\nset S\nparam p[S]: triangular with scale = fuzzy_saaty")
    for data in ([3, 5], ["3", "5.00"]):
        assert model.solve(p=data)["p"].tolist() == [tri(2, 3, 4), tri(4, 5, 6)]
    for data in ([3, 2.5], ["3", "2.5"]):
        with pytest.raises(DataError, match="would stay crisp"):
            model.solve(p=data)


@pytest.mark.parametrize(
    "text",
    [
        "alt,q_left,q_mid,q_right\nAsh,4,5,6",
        "alt,q_left,q,q_right\nAsh,4,5,6",
        "alt,crit,left,center,right\nAsh,q,4,5,6",
        ",q,,\nalt,Left,Mid,Right\nAsh,4,5,6",
    ],
)
def test_left_mid_right_may_be_points_or_spreads(text):
    calls = advised("decision_matrix", "three points, or a centre", text=text)
    found = [solved("decision_matrix", call)["rating"].to_numpy().item() for call in calls]
    assert found == [tri(4, 5, 6), tri(1, 5, 11)]


@pytest.mark.parametrize("title", ["Total", "Mean", "Summary", "Results", "Aggregated matrix", "Normalized"])
def test_a_worked_out_sheet_is_no_expert(title):
    data = workbook(Ann=MATRIX, Bob=MATRIX, **{title: MATRIX}, weights="crit,weight\nprice,0.9\nquality,0.1")
    skipped, kept = (solved("decision_matrix", call) for call in advised("decision_matrix", title, data))
    assert (list(skipped["Expert"]), list(kept["Expert"])) == (["Ann", "Bob"], ["Ann", "Bob", title])
    assert [each.center for each in skipped["weight"]] == pytest.approx([0.9, 0.1])


def test_an_unlabelled_row_of_directions_is_to_be_named():
    with pytest.raises(DataError, match=r"help: if it is for a parameter \(.*`benefit`\), write that name"):
        solved("fuzzy_topsis", text="alt,price,quality\n,min,max\nAsh,250,7\nBirch,200,5")


@pytest.mark.parametrize("header", ["evaluator", "Assessor", "reviewer", "panelist", "Panellist"])
def test_names_for_a_panellist(header):
    result = solved(
        "decision_matrix", text=f"supplier,{header},p,q\nAsh,Ann,3,7\nAsh,Bob,5,5\nElm,Ann,5,9\nElm,Bob,7,3"
    )
    assert (list(result["Alt"]), list(result["Expert"])) == (["Ash", "Elm"], ["Ann", "Bob"])


@pytest.mark.parametrize(
    "label", ["All", "SD", "Range", "Best value", "Wt", "Priority", "is_benefit", "Objective", "Optimization"]
)
def test_a_margin_is_no_alternative(label):
    skipped, kept = advised("fuzzy_topsis", f'row "{label}"', text=f"{MATRIX}{label},1,1")
    assert [list(solved("fuzzy_topsis", call)["Alt"])[-1] for call in (skipped, kept)] == ["Birch", label]


@pytest.mark.parametrize("label", ["Rank order", "Avg. score", "All", "Closeness coefficient", "Relative closeness"])
def test_a_margin_is_no_criterion(label):
    skipped, _ = advised("fuzzy_topsis", f'column "{label}"', text=f"alt,p,q,{label}\nAsh,3,7,2\nElm,5,9,1")
    assert list(solved("fuzzy_topsis", skipped)["Crit"]) == ["p", "q"]


@pytest.mark.parametrize("labels", [["ND", "SD"], ["Express", "Priority"]])
def test_such_labels_may_be_real(labels):
    result = solved("fuzzy_topsis", text="alt,Range,Priority,Min order\n{},3,7,5\n{},5,9,4".format(*labels))
    assert (list(result["Alt"]), list(result["Crit"])) == (labels, ["Range", "Priority", "Min order"])


@pytest.mark.parametrize(
    "points",
    ["{0} pessimistic,{0} most likely,{0} optimistic", "{0} worst case,{0} base case,{0} best case", "{0},{0}.1,{0}.2"],
)
def test_advice_names_every_point(points):
    text = f"alt,{points.format('C1')},{points.format('C2')}\nAsh,1,2,3,4,5,6\nElm,2,3,4,6,7,8"
    as_points, _ = advised("decision_matrix", "may be the points", text=text)
    assert solved("decision_matrix", as_points)["rating"].to_numpy().ravel()[:2].tolist() == [
        tri(1, 2, 3),
        tri(4, 5, 6),
    ]


@pytest.mark.parametrize("template", ["topsis", "fuzzy_topsis"])
@pytest.mark.parametrize("header", ["price (min),quality (max)", "price [cost],quality", "price (-),quality (+)"])
def test_directions_in_headers_are_not_ignored(template, header):
    text = MATRIX.replace("price,quality", header).replace("Birch,200,5", "Birch,200,7")
    (kept,) = advised(template, "may give values for `benefit", text=text)
    assert solved(template, kept)["place"]["Ash"] == 1
    assert solved(template, text=text + "type,cost,benefit\n")["place"]["Birch"] == 1


def test_a_unit_in_a_header_is_no_direction():
    assert solved("topsis", text=MATRIX.replace("price", "uptime (min)"))["place"]["Ash"] == 1


def slope(labels, footer="", **reading):
    rows = "".join(f"{label},{x},{y}\n" for label, x, y in zip(labels, (1, 2, 3), (2, 4, 9), strict=True))
    Path("f.csv").write_text(f"site,x,y\n{rows}{footer}")
    return fuzzydsl.load("least_squares").fit(fuzzydsl.read("f.csv", **reading), "y ~ x")["A"]["x"]


@pytest.mark.parametrize("labels", [["Ash", "Elm", "Oak"], [1, 2, 3]])
@pytest.mark.parametrize(
    "footer",
    [["SD"], ["S.D."], ["St. Dev."], ["SE"], ["Std. Error"], ["CV (%)"], ["N"], ["Variance"], ["var"], ["SD", "n"]],
)
def test_a_statistic_under_the_rows_is_no_observation(labels, footer):
    text = "".join(f"{label},1,3.6\n" for label in footer)
    with pytest.raises(DataError, match="may sum up") as caught:
        slope(labels, text)
    assert caught.value.place == "f.csv:5"
    assert slope(labels, text, skip_rows=footer) == pytest.approx(3.5)


@pytest.mark.parametrize(
    "labels", [["MN", "ND", "SD"], ["DK", "NO", "SE"], ["P", "K", "N"], ["N", "W", "SE"], ["SD", "Elm", "Oak"]]
)
def test_a_code_among_codes_is_an_observation(labels):
    assert slope(labels) == pytest.approx(3.5)


def test_a_sheet_of_criteria_with_an_unknown_column_is_named():
    criteria = "criterion,weight,{}\nprice,H,cost\nquality,M,benefit"
    with pytest.raises(DataError, match=r'"Criteria" is laid out unlike "Ann".*benefit\[Crit\]'):
        solved("fuzzy_topsis", workbook(Ann=MATRIX, Bob=MATRIX, Criteria=criteria.format("kind")))
    result = solved("fuzzy_topsis", workbook(Ann=MATRIX, Bob=MATRIX, Criteria=criteria.format("benefit")))
    assert result["benefit"].tolist() == [False, True]


@pytest.mark.parametrize(
    "header", ["pessimistic,price,optimistic", "lower bound,price,upper bound", "price_lb,price,price_ub"]
)
def test_a_fuzzy_parameter_does_not_lose_its_ends(header):
    Path("f.csv").write_text(f"item,{header}\na,8,10,13")
    model = "set Item\nparam price[Item]: triangular = "
    with pytest.raises(DataError, match="may belong to") as caught:
        fuzzydsl.parse(model + 'read("f.csv")').solve()["price"]
    calls = re.findall(r"`(read\(.*?\))`", caught.value.help)
    assert [fuzzydsl.parse(model + call).solve()["price"]["a"] for call in calls] == [tri(8, 10, 13), tri(10, 10, 10)]


@pytest.mark.parametrize("header", ["spread", "price_sd", "price (max)"])
def test_a_fuzzy_parameter_does_not_lose_its_spread(header):
    Path("f.csv").write_text(f"item,price,{header}\na,10,12")
    with pytest.raises(DataError, match="may belong to"):
        fuzzydsl.parse('set Item\nparam price[Item]: triangular = read("f.csv")').solve()["price"]


def test_a_row_of_optima_is_no_alternative():
    advised("topsis", "may be weights, directions", text=MATRIX + "Optimum,-1,1")


def test_a_row_of_directions_under_another_name_is_to_be_renamed():
    with pytest.raises(DataError) as caught:
        solved("topsis", text="alt,price,quality\nMax/Min,min,max\nAsh,250,7\nBirch,200,5")
    assert caught.value.help.startswith("if it is for a parameter (`weight`, `benefit`)")


@pytest.mark.parametrize("header", ["alt,a_mu,a_nu,b_mu,b_nu", ",a,,b,\nalt,mu,nu,mu,nu", "alt,a,,b,\n,μ,ν,μ,ν"])
def test_weights_stand_under_the_fields_of_a_kind(header):
    Path("f.csv").write_text(
        f"{header}\nAsh,0.6,0.3,0.4,0.5\nBirch,0.1,0.2,0.1,0.2\nweight,0.4,,0.6,", encoding="utf-8"
    )
    model = 'extends weighted_average(read("f.csv"))\nimport intuitionistic\n'
    model += "replace param rating[Alt, Crit]: intuitionistic"
    merit = 1 - 0.4**0.4 * 0.6**0.6 - 0.3**0.4 * 0.5**0.6
    assert fuzzydsl.parse(model).solve()["merit"]["Ash"] == pytest.approx(merit)
