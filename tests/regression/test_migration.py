"""Release 0.1.0 wrote every file in `saved/`: the fits, what they predict for `new.csv`, and the JSON results."""

import json
from pathlib import Path

import numpy as np
import pytest

import fuzzydsl
from fuzzydsl.regression.migration import migrated
from tests.cli.commands import ROOT, command

SAVED = Path(__file__).parent / "saved"
PREDICTIONS = json.loads((SAVED / "predictions.json").read_text())
RESULTS = json.loads((SAVED / "results.json").read_text())


@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_fit_of_format_1_predicts_what_it_did(name):
    predicted = fuzzydsl.load_fit(SAVED / f"{name}.json").predict(SAVED / "new.csv")
    for number, then in zip(predicted, PREDICTIONS[name], strict=True):
        if isinstance(then, float):
            assert number == pytest.approx(then, rel=1e-9)
            continue
        assert number.points == pytest.approx(then["points"], rel=1e-9)
        assert (number.lower_points or ()) == pytest.approx(then.get("lower_points", ()), rel=1e-9)
        ends = np.array(then["points"])
        straight_sides = (ends[[0, -1]] + ends[[1, -2]]) / 2 if len(ends) > 2 else ends
        assert number.upper.cut(0.5).points == pytest.approx(straight_sides, rel=1e-9)


@pytest.mark.parametrize("name", PREDICTIONS)
def test_it_still_gives_every_value_that_it_showed(name):
    fit = fuzzydsl.load_fit(SAVED / f"{name}.json")
    assert list(json.loads(fit.to_json())["values"]) == json.loads((SAVED / f"{name}.json").read_text())["shown"]


def test_a_migrated_fit_is_a_file_of_format_2(tmp_path):
    content = migrated(json.loads((SAVED / "product_in_formula.json").read_text()))
    (tmp_path / "fit.json").write_text(json.dumps(content))
    predicted = fuzzydsl.load_fit(tmp_path / "fit.json").predict(SAVED / "new.csv")
    assert (content["format"], list(predicted)) == (2, pytest.approx(PREDICTIONS["product_in_formula"]))


@pytest.mark.parametrize(
    ("name", "value"), [("boscovich", "A"), ("it2_lad_crisp_slopes", "A"), ("it2_functions", "coefficients")]
)
@pytest.mark.parametrize("point", range(3))
def test_a_let_of_format_1_that_lacks_a_point_is_refused(name, value, point, tmp_path):
    content = json.loads((SAVED / f"{name}.json").read_text())
    cells = content["solves"][0]["values"][value]
    while "cells" in cells:
        cells = cells["cells"]
    for layer in cells["layers"]:
        del layer[point]
    (tmp_path / "fit.json").write_text(json.dumps(content))
    with pytest.raises(fuzzydsl.DataError, match=f"`{value}` lacks a point"):
        fuzzydsl.load_fit(tmp_path / "fit.json")


def assert_holds(now, then):
    """A later release may add keys, and reword a reason."""
    if isinstance(then, dict):
        for key, each in then.items():
            assert key in now
            if key not in ("undefined", "text"):
                assert_holds(now[key], each)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == (pytest.approx(then, rel=1e-4, abs=1e-6) if isinstance(then, float) else then)


@pytest.mark.parametrize("case", RESULTS, ids=lambda case: " ".join(case["command"][:2]))
def test_json_results_keep_every_key_of_format_1(case, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert_holds(command(*case["command"], "--json").json, case["result"])
