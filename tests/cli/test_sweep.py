import os
import signal

import pandas as pd
import pytest

import fuzzydsl
from tests.cli.commands import Terminal, command, model_file
from tests.regression.samples import EXAMPLES, TANAKA, TRIANGLES
from tests.run.test_gaps import KNAPSACK, reachable

BOUNDED = """
param least: real
param price: real = 2
var v: real <= 3
minimize cost: price * v
constraint enough: v >= least
"""


def test_a_range_of_fits_has_both_ends_and_the_published_objectives():
    rows = command("sweep", "tanaka", TANAKA, TRIANGLES, "--over", "h=0:0.9:0.1", "--json").json["rows"]
    assert [row["settings"]["h"] for row in rows] == [k / 10 for k in range(10)]
    assert [rows[0]["objective"], rows[5]["objective"]] == [[pytest.approx(19.25)], [pytest.approx(27.833333)]]
    assert rows[5]["measures"]["GOF"] == pytest.approx(27.171056)


def test_an_infeasible_cell_is_a_row(tmp_path):
    outcome = command("sweep", model_file(tmp_path, BOUNDED), "--over", "least=1,4", "--over", "price=1:2")
    assert outcome.status == 0
    assert outcome.rows[:5] == [
        ["least", "price", "status", "objective", "v"],
        ["1", "1", "optimal", "1", "1"],
        ["1", "2", "optimal", "2", "1"],
        ["4", "1", "infeasible"],
        ["4", "2", "infeasible"],
    ]


def test_a_sweep_with_no_answer_replaces_no_file(tmp_path):
    (out := tmp_path / "t.csv").write_text("earlier")
    outcome = command("sweep", model_file(tmp_path, BOUNDED), "--over", "least=4,5", "--out", out)
    assert (outcome.status, out.read_text()) == (1, "earlier")


@pytest.mark.parametrize(("verb", "has_measures"), [([], True), (["fit"], True), (["solve"], False)])
def test_a_model_with_a_formula_is_fitted_unless_told_otherwise(verb, has_measures):
    rows = command("sweep", *verb, EXAMPLES / "houses" / "variant.fuzzy", "--over", "h=0,0.5", "--json").json["rows"]
    assert ("measures" in rows[0]) == has_measures


def test_it_draws_the_trade_off(tmp_path):
    command("sweep", "tanaka", TANAKA, TRIANGLES, "--over", "h=0,0.5", "--columns", "TEF", "--plot", tmp_path / "h.svg")
    assert "TEF against h" in (tmp_path / "h.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--over", "lest=1,2"], "did you mean `least`?"),
        (["--over", "least=1,2", "--set", "least=1"], "both swept and given"),
        (["--over", "price=1,2"], "`least` has no value"),
        (["--over", "least=1,2", "--cv", "loo"], "for a sweep of fits"),
    ],
)
def test_a_slip_is_a_fault_of_the_call(arguments, message, tmp_path):
    outcome = command("sweep", model_file(tmp_path, BOUNDED), *arguments)
    assert outcome.status == 2
    assert message in outcome.err


@pytest.mark.parametrize(("jobs", "stop"), [(1, signal.SIGINT), (2, signal.SIGINT), (1, signal.SIGTERM)])
def test_ctrl_c_or_sigterm_keeps_the_finished_cells_beside_an_earlier_file(jobs, stop, tmp_path):
    (out := tmp_path / "t.csv").write_text("earlier")
    arguments = ["--over", "price=1:3000", "--set", "least=1", "--jobs", jobs, "--out", out, "--json"]
    with Terminal("sweep", model_file(tmp_path, BOUNDED), *arguments) as terminal:
        terminal.wait_for("cells")
        os.kill(terminal.process.pid, stop)
        outcome = terminal.outcome()
    kept = pd.read_csv(tmp_path / "t.partial.csv")
    assert (outcome.status, outcome.json["interrupted"], out.read_text()) == (128 + stop, True, "earlier")
    assert 1 < len(kept) == len(outcome.json["rows"]) < 3000
    assert kept["objective"].tolist() == pytest.approx(kept["price"].tolist())


SCORED = """
set Alt = {"cheap", "good"}
set Crit = {"price", "build quality"}
param rating[Alt, Crit]: real = [[1, 0], [0, 1]]
param weight[Crit]: real = [0.2, 0.6]
let score[i in Alt] = sum(weight[j] * rating[i, j] for j in Crit)
let place = rank(score, descending = true)
show score by place
"""


def test_one_cell_varies_and_the_places_are_one_chart(tmp_path):
    given = ["--set", "weight=[9, 0.45]", "--plot", tmp_path / "p.svg", "--json"]
    rows = command("sweep", model_file(tmp_path, SCORED), "--over", "weight[Price]=0:1:0.1", *given).json["rows"]
    assert [row["values"]["score"] for row in rows] == [{"cheap": k / 10, "good": 0.45} for k in range(11)]
    assert [row["values"]["place"]["cheap"] for row in rows] == [2] * 5 + [1] * 6
    drawn = (tmp_path / "p.svg").read_text()
    assert "places by weight[Price]" in drawn and drawn.count('id="axes_') == 1


def test_two_cells_of_one_parameter_make_a_grid(tmp_path):
    over = ["--over", 'rating[cheap, "build quality"]=0,1', "--over", "rating[good, price]=2"]
    rows = command("sweep", model_file(tmp_path, SCORED), *over, "--json").json["rows"]
    assert [list(row["values"]["score"].values()) for row in rows] == [[0.2, 1], [0.8, 1]]


@pytest.mark.parametrize(
    ("over", "message"), [("weight[prise]=0,1", "did you mean `price`?"), ("rating[cheap]=0,1", "`rating[Alt, Crit]`")]
)
def test_a_cell_that_does_not_exist_is_refused(over, message, tmp_path):
    outcome = command("sweep", model_file(tmp_path, SCORED), "--over", over)
    assert outcome.status == 2
    assert message in outcome.err


def test_a_cell_takes_the_words_of_its_scale(tmp_path):
    text = SCORED.replace("[0.2, 0.6]", '[0.2, 0.6] with scale = {"low": 0.1, "very high": 0.9}')
    rows = command("sweep", model_file(tmp_path, text), "--over", "weight[price]=low,very high", "--json").json["rows"]
    assert [row["values"]["score"]["cheap"] for row in rows] == [0.1, 0.9]


def test_each_row_has_the_cuts_of_its_curved_values_and_fields(tmp_path):
    text = """
    param k: real
    kind pair(a: triangular, b)
    def *(x: pair, y: pair) = pair(x.a * y.a, 1)
    let f = k * tri(1, 2, 3)^2
    let p = pair(k * tri(1, 2, 3), 1) * pair(tri(1, 2, 3), 1)
    show f, p
    """
    (tmp_path / "m.fuzzy").write_text(text)
    cuts = command("sweep", tmp_path / "m.fuzzy", "--over", "k=1,4", "--json").json["rows"][1]["cuts"]
    assert cuts["f"][5] == cuts["p"]["a"][5] == pytest.approx({"level": 0.5, "low": 9, "high": 25})


@pytest.mark.parametrize("template", ["fuzzy_topsis", "topsis"])
def test_a_cell_of_a_matrix_that_came_from_a_nameless_file(template, tmp_path):
    (path := tmp_path / "r.csv").write_text("alt,a,b\nX,0.1,0.9\nY,0.6,0.5")
    # Y is 0.5 ahead on a, of 0.6, and 0.4 behind on b, of 0.9, until X draws level on a.
    assert fuzzydsl.load(template).sweep({"rating[X,a]": [0.1, 0.6]}, path)["place[X]"].tolist() == [2, 1]


def test_the_mirror_image_of_a_cell_follows_it(tmp_path):
    (path := tmp_path / "j.csv").write_text(",a,b\na,1,3\nb,,1")
    rows = fuzzydsl.load("fuzzy_ahp").sweep({"judgement[a,b]": [3, 9]}, path)
    assert rows["crisp_weight[a]"].tolist() == pytest.approx([3 / 4, 9 / 10])


def test_a_cell_goes_through_the_scale_of_its_file(tmp_path):
    (path := tmp_path / "j.csv").write_text(",a,b\na,1,3\nb,,1")
    data = f'read("{path}", scale = fuzzy_saaty)'
    rows = command("sweep", "pairwise_matrix", "--data", data, "--over", "judgement[a,b]=3,7", "--json").json["rows"]
    assert [row["values"]["judgement"]["a"]["b"] for row in rows] == [[2, 3, 4], [6, 7, 8]]


def test_a_word_of_a_scale_may_be_the_name_of_its_parameter(tmp_path):
    (path := tmp_path / "r.csv").write_text("alt,price\nX,1\nY,2")
    rows = command("sweep", "topsis", "--data", path, "--over", "benefit[price]=cost,benefit", "--json").json["rows"]
    assert [row["values"]["place"]["X"] for row in rows] == [1, 2]


def test_a_cell_that_stops_at_a_gap_has_its_bound(tmp_path):
    line = ("sweep", model_file(tmp_path, KNAPSACK), "--over", "least=0,1", "--option", "mip_rel_gap=0.1")
    for row in command(*line, "--json").json["rows"]:
        assert row["status"] == "limit" and row["objective"][0] <= reachable()[-1, 0] <= row["bound"]
        assert row["gap"] == pytest.approx(row["bound"] / row["objective"][0] - 1)
    assert command(*line).rows[0][:5] == ["least", "status", "objective", "bound", "gap"]


def test_a_sweep_of_a_compromise_gives_each_objective():
    model = fuzzydsl.load("compromise_lp")
    data = {"cost": [[-1, 2], [2, 1]], "a": [[-1, 3], [1, 3], [4, 3], [3, 1]], "limit": [21, 27, 45, 30]}
    rows = model.sweep({"gamma": [0, 1]}, weight=[0.8, 0.2], **data)
    assert rows[["value[1] center", "value[2] center"]].to_numpy().ravel() == pytest.approx(
        [13, 14, 298 / 31, 539 / 31]
    )
    rows = fuzzydsl.parse(
        "param w: real\nvar x >= 0 <= 4\nmaximize gain: 3 * x\nminimize loss: x + 1\n"
        "compromise c: w * grade(gain) + grade(loss)\nshow x"
    ).sweep({"w": [0.5, 2]})
    assert rows[["gain", "loss"]].to_numpy().ravel() == pytest.approx([0, 1, 12, 5])
