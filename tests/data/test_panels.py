"""A panel's opinions in each layout, and pairwise matrices of which one triangle is given."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import fuzzydsl
from tests.language import bare

RANKING = fuzzydsl.parse("""
set Expert, Alt, Crit
let ratings = {"P": tri(0, 1, 2), "F": tri(4, 5, 6), "G": tri(8, 9, 10)}
param rating[Alt, Crit]: triangular with scale = ratings, panel = Expert
param weight[Crit]: triangular = 1 with scale = {"L": 0.25, "H": 0.75}, panel = Expert, complete = true
param benefit[Crit]: bool = true with names = "type", scale = {"max": true, "min": false}
""")
PAIRWISE = fuzzydsl.parse("""
set Expert, Crit
def reverse(a) = tri(1 / high(a), 1 / center(a), 1 / low(a))
def geometric(a) = exp(mean(log(center(a[e])) for e in Expert))
param judgement[Crit, Crit]: triangular
  with scale = {"S": tri(4, 5, 8)}, diagonal = 1, mirror = reverse, panel = Expert, pool = geometric
""")
ANN, BOB = "alt,q,d\nAsh,G,F\nBirch,P,G", "alt,q,d\nAsh,F,F\nBirch,F,P"
MEANS = {("Ash", "q"): 7, ("Ash", "d"): 5, ("Birch", "q"): 3, ("Birch", "d"): 5}


def saved(content):
    """A CSV file from a text, or a workbook from a text for each sheet."""
    if isinstance(content, str):
        Path("f.csv").write_text(content)
        return Path("f.csv")
    book = openpyxl.Workbook()
    for title, text in content.items():
        sheet = book.create_sheet(title)
        for line in text.split("\n"):
            sheet.append([cell or None for cell in line.split(",")])
    book.save("f.xlsx")
    return Path("f.xlsx")


def centres(result, name):
    return {key: number.center for key, number in result[name].to_dict().items()}


@pytest.mark.parametrize(
    "content",
    [
        {"Ann": ANN, "Bob": BOB},
        {"Notes": "Panel,May\nChair,Ann", "Ann": "Ann's ratings\n\n" + ANN, "Bob": "Alt,D,Q\nbirch,p,f\nash,f,f"},
        {"Ann": ANN.replace("alt", ""), "Bob": BOB.replace("alt", "supplier")},
        "expert,alt,q,d\nE1,Ash,G,F\nE1,Birch,P,G\nE2,Ash,F,F\nE2,Birch,F,P",
        "who,firm,q,d\nAnn,Ash,G,F\n,Birch,P,G\nBob,Ash,F,F\n,Birch,F,P",
        "firm,who,q,d\nAsh,DM1,G,F\n,DM2,F,F\nBirch,DM1,P,G\n,DM2,F,P",
        "alt,crit,DM1,DM2\nAsh,q,G,F\nAsh,d,F,F\nBirch,q,P,F\nBirch,d,G,P",
        "Criteria,Alternatives,D1,D2\nq,Ash,G,F\n,Birch,P,F\nd,Ash,F,F\n,Birch,G,P",
        ",Ann,,Bob,\nalt,q,d,q,d\nAsh,G,F,F,F\nBirch,P,G,F,P",
        ",Ann,,Bob,\noption,q,d,q,d\nAsh,G,F,F,F\nBirch,P,G,F,P",
        "alt,Ann,Ann,Bob,Bob\n,q,d,q,d\nAsh,G,F,F,F\nBirch,P,G,F,P",
        ",q,,d,\nalt,E1,E2,E1,E2\nAsh,G,F,F,F\nBirch,P,F,G,P",
        "alt,DM1_q,DM1_d,DM2_q,DM2_d\nAsh,G,F,F,F\nBirch,P,G,F,P",
        "alt,q DM1,q DM2,d DM1,d DM2\nAsh,G,F,F,F\nBirch,P,F,G,P",
        ",DM1,,,,,,DM2,,,,,\n,q,,,d,,,q,,,d,,\nalt,l,m,u,l,m,u,l,m,u,l,m,u\nAsh,8,9,10,4,5,6,4,5,6,4,5,6\nBirch,0,1,2,8,9,10,4,5,6,0,1,2",
        "dm,alt,crit,rating\nA,Ash,q,G\nA,Ash,d,F\nA,Birch,q,P\nA,Birch,d,G\nB,Ash,q,F\nB,Ash,d,F\nB,Birch,q,F\nB,Birch,d,P",
        "supplier,q,d\nAsh,7,F\nBirch,3,F",
        "firm,aspect,score\nAsh,q,7\nAsh,d,F\nBirch,q,3\nBirch,d,F",
    ],
)
def test_a_panel_in_any_layout(content):
    assert centres(RANKING.solve(saved(content)), "rating") == MEANS
    assert centres(RANKING.solve(rating=saved(content)), "rating") == MEANS


@pytest.mark.parametrize(
    "content",
    [
        {"Ann": ANN + "\nweight,H,L\ntype,max,min", "Bob": BOB + "\n\nCriteria weights,L,L\nType,Max,Min"},
        {"Ann": ANN + "\nweight,0.5,L\ntype,max,min", "Bob": BOB},
        {"Ann": ANN, "Bob": BOB, "Criteria": "criterion,name,weight,type\nq,Quality,0.5,max\nd,Delay,L,min"},
        {"Ann": ANN, "Bob": BOB, "weights": "crit,Ann,Bob\nq,H,L\nd,L,L", "type": "q,d\nmax,min"},
        {"Ann": ANN, "Bob": BOB, "weights": ",q,d\nAnn,H,L\nBob,L,L", "other": ",q,d\ntype,max,min"},
        {
            "Ann": "criterion,type,weight,Ash,Birch\nq,max,H,G,P\nd,min,L,F,G",
            "Bob": "criterion,type,weight,Ash,Birch\nq,max,L,F,F\nd,min,L,F,P",
        },
        "expert,alt,q,d\nE1,Ash,G,F\nE1,Birch,P,G\nE1,weight,H,L\nE2,Ash,F,F\nE2,Birch,F,P\nE2,weight,L,L\n,type,max,min",
        ",Ann,,Bob,\nalt,q,d,q,d\nAsh,G,F,F,F\nBirch,P,G,F,P\nweight,H,L,L,L\ntype,max,min,max,min",
        ",q,,,d,,\nalt,l,m,u,l,m,u\nAsh,6,7,8,4,5,6\nBirch,2,3,4,4,5,6\nweight,0,0.5,1,0.25,,\ntype,max,,,min,min,min",
        "alt,crit,rating,weight,type\nAsh,q,7,0.5,max\nAsh,d,F,L,min\nBirch,q,3,0.5,max\nBirch,d,F,,",
    ],
)
def test_one_file_gives_ratings_weights_and_directions(content):
    file = saved(content)
    for result in (RANKING.solve(file), RANKING.solve(rating=file, weight=file, benefit=file)):
        assert centres(result, "rating") == MEANS
        assert centres(result, "weight") == {"q": 0.5, "d": 0.25}
        assert result["benefit"].to_dict() == {"q": True, "d": False}
    with pytest.raises(fuzzydsl.DataError, match="is not given it"):
        RANKING.solve(rating=file)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ({"Ann": ANN + "\ntype,max,min", "Bob": BOB + "\ntype,max,max"}, r"`benefit\[d\]` is given two different"),
        ({"Ann": ANN, "Bob": "alt,q,d\nAsh,F,F"}, r"`rating\[Birch, q\]` from Bob"),
        ({"Ann": ANN, "Bob": BOB.replace("P", "")}, r"from Bob\n.*cell C3"),
        ({"Ann": ANN, "Bob": BOB.replace("P", "X")}, r'"X" is not a word of the scale: P, F, G\n.*"Bob", cell C3'),
        ("alt,q,d,country\nAsh,G,F,Peru\nBirch,P,G,Chad", r'"Peru" is not a word(.|\n)*skip_columns'),
    ],
)
def test_a_fault_in_a_panel_is_named(content, said):
    with pytest.raises(fuzzydsl.DataError, match=said):
        RANKING.solve(saved(content))


def test_a_sheet_may_replace_a_scale():
    file = saved({"Ann": ANN, "Rating scale": "word,value\nP,1\nF,2\nG,3"})
    assert (
        centres(RANKING.solve(file), "rating")["Ash", "q"]
        == centres(RANKING.solve(rating=file), "rating")["Ash", "q"]
        == 3
    )


def test_python_data_have_a_panel_only_if_they_have_one_more_index():
    triangles = np.array([[[1, 2, 3], [2, 3, 4]]])
    assert centres(RANKING.solve(rating=triangles), "rating") == {(1, 1): 2, (1, 2): 3}
    assert centres(RANKING.solve(rating=np.array([triangles, triangles + 2])), "rating") == {(1, 1): 3, (1, 2): 4}
    words = {"Ann": {"Ash": {"q": "G"}}, "Bob": {"Ash": {"q": "F"}}}
    assert centres(RANKING.solve(rating=words, weight="H", benefit=["min"]), "rating") == {("Ash", "q"): 7}
    frames = pd.read_excel(saved({"Ann": ANN, "Bob": BOB}), sheet_name=["Ann", "Bob"])
    assert centres(RANKING.solve(rating=frames), "rating") == MEANS
    stacked = pd.concat({name: frame.set_index("alt") for name, frame in frames.items()}, axis=1)
    assert centres(RANKING.solve(rating=stacked), "rating") == MEANS
    assert centres(RANKING.solve(saved(stacked.to_csv())), "rating") == MEANS


def test_sheets_are_the_members_of_a_set_that_they_lack():
    model = fuzzydsl.parse("set Alt, Crit, Year\nparam score[Alt, Crit, Year]: real")
    result = model.solve(saved({"2024": "alt,q,d\nAsh,1,2", "2023": "alt,q,d\nAsh,3,4"}))
    assert list(result["Year"]) == [2023, 2024] and result["score"]["Ash", "d", 2023] == 4
    with pytest.raises(fuzzydsl.DataError, match='sheet = "2024"'):
        fuzzydsl.load("topsis").solve("f.xlsx")
    assert fuzzydsl.load("topsis").solve(fuzzydsl.read("f.xlsx", sheet="2023"))["rating"]["Ash", "d"].center == 4


@pytest.mark.parametrize(
    "text",
    [
        ',a,b,c\na,1,"(2, 4, 5)",S\nb,,1,1/2\nc,,,1',
        'crit,a,b,c\na,-,"(2,4,5)",S\nb,-,-,0.5\nc,-,-,-',
        ',b,c\na,"(2, 4, 5)",S\nb,,1/2',
        ',a,b,c\na,1\nb,"(1/5, 1/4, 1/2)",1\nc,1/S,2,1',
        ',a,b\nb,"1/(2, 4, 5)",\nc,1/S,2',
        'from,to,judgement\na,b,"(2, 4, 5)"\na,c,S\nb,c,0.5',
        "i,j,l,m,u\na,b,2,4,5\na,c,4,5,8\nb,c,0.5,0.5,0.5",
        ',a,b,c\na,1,"(2, 4, 5)",S\nb,"(1/5, 1/4, 1/2)",1,1/2\nc,"(1/8, 1/5, 1/4)",2,1',
    ],
)
def test_one_triangle_gives_a_pairwise_matrix(text):
    result = PAIRWISE.solve(saved(text))
    assert list(result["Crit"]) == ["a", "b", "c"]
    assert list(centres(result, "judgement").values()) == pytest.approx([1, 4, 5, 1 / 4, 1, 1 / 2, 1 / 5, 2, 1])
    assert bare(result["judgement"]["c", "a"]) == pytest.approx((1 / 8, 1 / 5, 1 / 4))


def test_each_experts_triangle_is_mirrored_before_they_are_pooled():
    result = PAIRWISE.solve(saved({"Ann": ",a,b\na,1,8\nb,,1", "Bob": ",a,b\na,1,\nb,2,1"}))
    assert list(centres(result, "judgement").values()) == pytest.approx([1, 2, 0.5, 1])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (",a,b,c\na,1,2,\nb,,1,3\nc,,,1", r"`judgement\[a, c\]`, nor for `judgement\[c, a\]`"),
        (",a,b\na,1,0\nb,,1", 'f.csv:2, column "b"'),
    ],
)
def test_a_fault_in_a_triangle_is_named(text, said):
    with pytest.raises(fuzzydsl.FuzzyError, match=said):
        PAIRWISE.solve(saved(text))
