"""A solve that ends `limit` or `local` says so in everything that rests on it."""

import time

import pandas as pd
import pytest

import fuzzydsl
from tests.cli.commands import command, model_file

AWAY = """
param far: real = 1
var x[1..6]: real >= -9 <= 9
minimize distance: sum(abs(x[i] - i / 10) for i in 1..6)
constraint clear[i in 1..6]: abs(x[i]) >= far
"""
FILTERED = f"""
model away {{ {AWAY} }}
solve r[far in {{0, 1}}] = away(far = far)
let best[far in {{0, 1}} if r[far].status == "optimal"] = r[far].objective
let shown = 1
"""
WAVY = "var x: real >= -3 <= 3\nminimize z: x^4 - 3 * x^2 + x\n"


def test_a_filter_on_the_status_does_not_hide_a_limit():
    model = fuzzydsl.parse(FILTERED + "show best")
    assert model.solve().status == "solved"
    stopped = model.solve(node_limit=1)
    assert (stopped.status, [note.code for note in stopped.notes]) == ("limit", ["inner_limit"])


def test_a_value_that_is_read_later_brings_its_status():
    result = fuzzydsl.parse(FILTERED + "show shown").solve(node_limit=1)
    with pytest.warns(RuntimeWarning, match="`best` rests on a solve that ended as limit"):
        result["best"]
    assert result.status == "limit"


def test_a_value_that_is_read_later_has_the_time_limit_to_itself():
    result = fuzzydsl.parse(FILTERED + "show shown").solve(time_limit=60)
    result.run.frame.host.started = time.monotonic() - 100
    assert result["best"].tolist() == pytest.approx([0, 6 - 2.1])


def test_an_inner_solve_on_local_data_is_local(tmp_path):
    text = f"model wavy {{ {WAVY} }}\nmodel copy {{\nparam c: real\nvar q: real >= c\nminimize w: q\n}}\n"
    path = model_file(tmp_path, text + "solve a = wavy()\nsolve b = copy(c = a.objective)")
    assert command("solve", path, "--inner", "b", "--solver", "ipopt", "--json").json["status"] == "local"


def test_written_tables_say_that_they_are_local(tmp_path):
    path, out = (
        model_file(tmp_path, WAVY + "param k: real = 1\nlet y[i in 1..2] = k * i * x\nshow y"),
        tmp_path / "o.csv",
    )
    command("solve", path, "--solver", "ipopt", "--out", out)
    assert "local" in out.read_text()
    command("sweep", path, "--over", "k=1,2", "--solver", "ipopt", "--columns", "objective", "--out", out)
    assert pd.read_csv(out)["status"].tolist() == ["local", "local"]


def test_a_limit_does_not_replace_a_file(tmp_path):
    (out := tmp_path / "best.csv").write_text("kept")
    command("solve", model_file(tmp_path, FILTERED + "show best"), "--node-limit", 1, "--out", out)
    assert out.read_text() == "kept"
    assert "limit" in (tmp_path / "best.partial.csv").read_text()


def test_refits_and_predictions_say_that_they_are_local(tmp_path):
    text = "set Obs, Term\nparam x[Obs, Term], y[Obs]: real\nvar a: real >= -3 <= 3\n"
    text += 'def predict(row[Term]) = (a^3 - a) * row["x"]\nlet fitted[i in Obs] = predict(x[i])\n'
    rows = pd.DataFrame({"x": [1, 2, 3, 4], "y": [2, 4, 7, 8]})
    fit = fuzzydsl.parse(text + "minimize e: sum((y - fitted)^2)").fit(rows, "y ~ x - 1", solver="ipopt")
    assert fit.cross_validate("loo").local == 4
    assert any("in 2 resamples, the optimum" in note for note in fit.bootstrap(2).attrs["notes"])
    fit.save(tmp_path / "fit.json")
    rows.to_csv(tmp_path / "rows.csv", index=False)
    assert "ended as local" in command("predict", tmp_path / "fit.json", tmp_path / "rows.csv").err
