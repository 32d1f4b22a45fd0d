"""Data for a declared kind: cells, columns named for its fields, and Python objects."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl.errors import DataError, ModelError
from tests.language import solve

KINDS = """kind pair(mu, nu) where mu + nu <= 1
kind three(t, i, f)
kind z(value: triangular, trust: trapezoidal)
kind li(value: triangular, w, v)
kind four(a, b, c, d)
kind both(first: pair, second: pair)
"""
PAIRS = {"a": [0.5, 0.25], "b": [0.1, 0.7]}


def rows(kind, data, sets="S"):
    frame = solve(f"{KINDS}set S, T\nparam p[{sets}]: {kind}", p=data).frame("p")
    return dict(zip(frame.index, frame.to_numpy().tolist(), strict=True))


def saved(tmp_path, text):
    (path := tmp_path / "p.csv").write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("kind", "cell", "expected"),
    [
        *(
            ("pair", cell, [0.5, 0.25])
            for cell in (
                "(0.5, 0.25)", "<0.5,0.25>", "⟨0.5, 0.25⟩", "P(0.5, 0.25)", "pair(.5, .25)", "[0.5 0.25]",
                "(0,5; 0,25)", "<0,5, 0,25>", "0.5; 0.25", "（0.5，0.25）",
            )
        ),
        ("pair", "(0,1)", [0, 1]),
        ("three", "(0.8, 0.1, 0.3)", [0.8, 0.1, 0.3]),
        ("z", "(2,4,5; 1,4,5,6)", [2, 4, 5, 1, 4, 5, 6]),
        ("z", "((2, 4, 5), (1, 4, 6))", [2, 4, 5, 1, 4, 4, 6]),
        ("z", "(2, 4, 5)(1, 4, 6)", [2, 4, 5, 1, 4, 4, 6]),
        ("z", "z(tri(2, 4, 5), 1)", [2, 4, 5, 1, 1, 1, 1]),
        ("li", "<(-1, 2, 3); 0.6, 0.2>", [-1, 2, 3, 0.6, 0.2]),
        ("four", "([0.3, 0.4], [0.1, 0.2])", [0.3, 0.4, 0.1, 0.2]),
        ("both", "((0.3, 0.4), (0.1, 0.2))", [0.3, 0.4, 0.1, 0.2]),
    ],
)  # fmt: skip
def test_a_cell_fills_the_fields_in_order(tmp_path, kind, cell, expected):
    assert rows(kind, saved(tmp_path, f'S,p\na,"{cell}"\nb,"{cell}"\n')) == {"a": expected, "b": expected}


@pytest.mark.parametrize(
    ("kind", "cell", "words"),
    [
        ("pair", "(0.9, 0.9)", "is not a valid `pair`"),
        ("pair", "(0.5, 0.2, 0.3)", "write its 2 numbers as `(mu, nu)`"),
        ("pair", "0.5", "is not a number of the kind `pair`"),
        ("pair", "(0.5, 0.2", "is not a number of the kind"),
        ("pair", "(50%, 20%)", "is not a number of the kind"),
        ("pair", "(0.5,, 0.2)", "is not a number of the kind"),
        ("pair", "(-1e999, 0)", "finite"),
        ("pair", "n/a", "missing"),
        ("three", "(0.1, 0.2, 0.3)LR", "is not a number of the kind"),
        ("three", "tri(0.1, 0.2, 0.3)", "is not a number of the kind"),
        ("z", "(1, 2, 3, 4; 5, 6, 7)", "is not a number of the kind"),
        ("z", "(3, 2, 1; 4, 5, 6)", "out of order"),
        ("z", "<(1, 2, 3); 0.6, 0.2>", "out of order"),
        ("both", "((0.3, 0.4), (0.9, 0.2))", "is not a valid `pair`"),
    ],
)
def test_a_wrong_cell_is_named(tmp_path, kind, cell, words):
    good = {"pair": "(0, 0)", "three": "(0, 0, 0)", "z": "(1; 1)", "both": "(0, 0; 0, 0)"}[kind]
    with pytest.raises(DataError, match=re.escape(words)) as raised:
        rows(kind, saved(tmp_path, f'S,p\na,"{good}"\nb,"{cell}"\nc,"{good}"\n'))
    assert "p.csv:3" in raised.value.place


@pytest.mark.parametrize(
    "text",
    [
        "S,mu,nu\na,0.5,0.25\nb,0.1,0.7\n",
        "S,NU,Mu\na,0.25,0.5\nb,0.7,0.1\n",
        "S;p_mu;p_nu\na;0,5;0,25\nb;0,1;0,7\n",
        'Ratings\n\nS;p\na;"(0,5; 0,25)"\nb;"(0,1; 0,7)"\n',
    ],
)
def test_columns_and_layouts(tmp_path, text):
    assert rows("pair", saved(tmp_path, text)) == PAIRS


@pytest.mark.parametrize(
    "text",
    [
        'S,u,v\na,"<0.5, 0.25>","<0.1, 0.7>"\n',
        'S,u,v\na,"P(0.5, 0.25)","P(0.1, 0.7)"\n',
        'S,T,p\na,u,"P(0.5, 0.25)"\na,v,"P(0.1, 0.7)"\n',
        "S,T,mu,nu\na,u,0.5,0.25\na,v,0.1,0.7\n",
        "S,u_mu,u_nu,v_mu,v_nu\na,0.5,0.25,0.1,0.7\n",
    ],
)
def test_a_matrix(tmp_path, text):
    assert rows("pair", saved(tmp_path, text), "S, T") == {("a", "u"): PAIRS["a"], ("a", "v"): PAIRS["b"]}


@pytest.mark.parametrize(
    "data",
    [
        PAIRS,
        {"a": (0.5, 0.25), "b": "<0.1, 0.7>"},
        {"a": {"nu": 0.25, "mu": 0.5}, "b": {"mu": 0.1, "nu": 0.7}},
        pd.Series({key: tuple(pair) for key, pair in PAIRS.items()}),
        pd.DataFrame({"nu": [0.25, 0.7], "mu": [0.5, 0.1]}, ["a", "b"]),
    ],
)
def test_python_objects(data):
    assert rows("pair", data) == PAIRS


def test_arrays_and_their_faults():
    assert rows("three", np.array([[[0.9, 0.1, 0.5]]]), "S, T") == {(1, 1): [0.9, 0.1, 0.5]}
    with pytest.raises(DataError, match=re.escape("in `p[1, 2]`, (0.9, 0.9) is not a valid `pair`")):
        rows("pair", np.array([[[0.1, 0.1], [0.9, 0.9]]]), "S, T")
    with pytest.raises(DataError, match="write its 2 numbers"):
        rows("pair", np.zeros((4, 3)))
    with pytest.raises(DataError, match="three"):
        rows("three", {"a": fuzzydsl.tri(0.1, 0.2, 0.3)})
    with pytest.raises(DataError, match="pair"):
        rows("pair", {"a": fuzzydsl.CompoundNumber("other", {"mu": 0.1, "nu": 0.2})})


@pytest.mark.parametrize("kind", ["pair", "z"])
def test_a_result_can_be_given_back(tmp_path, kind):
    data = PAIRS if kind == "pair" else {"a": (fuzzydsl.tri(1, 2, 3), 1), "b": "(1, 2, 3; 4, 5, 6, 7)"}
    result, expected = solve(f"{KINDS}set S\nparam p[S]: {kind}\nshow p", p=data), rows(kind, data)
    for form in (result["p"], result.frame("p"), json.loads(result.to_json())["values"]["p"]):
        assert rows(kind, form) == expected
    for form in (result["p"], result.frame("p")):
        assert rows(kind, saved(tmp_path, form.to_csv())) == expected


def test_a_tables_cell_takes_the_kind_of_the_only_definition(tmp_path):
    path = saved(tmp_path, "S;p\na;<0.1, 0.2, 0.4>\nb;(0.1, 0.2, 0.6)\n")
    text = f'table t = read("{path}")\nlet total = sum(score(r.p) for r in t)\nshow total\nimport picture\n'
    assert solve(text)["total"] == pytest.approx(-0.8)
    with pytest.raises(ModelError, match="put the cells in a `param` of their kind"):
        solve(text + "import neutrosophic")


def test_a_regression_in_a_declared_kind(tmp_path):
    text = """import triangular_intuitionistic
    set Obs, Term
    param x[Obs, Term]: real
    param y[Obs]: triangular_intuitionistic
    var A[Term]: triangular_intuitionistic
    def predict(row[Term]) = sum(A[j] * row[j] for j in Term)
    let fitted[i in Obs] = predict(x[i])
    minimize error: sum(sum((points(fitted[i].mu) - points(y[i].mu))^2) for i in Obs)
      + sum(sum((points(fitted[i].nu) - points(y[i].nu))^2) for i in Obs)"""
    cells = [f"({2 * u}, {3 * u}, {4 * u}; {u}, {3 * u}, {6 * u})" for u in (1, 2, 3, 4)]
    fit = fuzzydsl.parse(text).fit({"u": [1, 2, 3, 4], "y": cells}, "y ~ u - 1")
    assert fit.measures["RMSE"] == pytest.approx(0, abs=1e-6)
    assert fit.cross_validate(2).measures["RMSE"] == pytest.approx(0, abs=1e-6)
    assert "measured_by" in [note.code for note in fit.notes]
    fit.save(tmp_path / "fit.json")
    (found,) = fuzzydsl.load_fit(tmp_path / "fit.json").predict({"u": [10]})
    assert [*found.mu, *found.nu] == pytest.approx([20, 30, 40, 10, 30, 60])
