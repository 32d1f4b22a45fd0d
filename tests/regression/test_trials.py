import pytest

import fuzzydsl
from fuzzydsl.builtins import BUILTINS
from tests.regression.samples import IT2, TANAKA, TRIANGLES, example1

CAPPED = """
param least: real = 0
param price: real = 1
set Item = {"a", "b"}
var make[Item]: real >= 0 <= 2
minimize cost: price * make["a"] + 3 * make["b"]
constraint enough: sum(make) >= least
"""


def test_a_parameter_goes_to_the_models_that_have_it():
    table = fuzzydsl.compare(TANAKA, TRIANGLES, ["tanaka", fuzzydsl.load("diamond")], h=0.5)
    assert table.index.tolist() == ["tanaka", "diamond"]
    assert table.loc["tanaka", "GOF"] == pytest.approx(27.171056)
    assert table.loc["diamond", "GOF"] == pytest.approx(
        fuzzydsl.load("diamond").fit(TANAKA, TRIANGLES).objective[0] / 5
    )


def test_a_model_that_cannot_take_the_response_is_a_row():
    table = fuzzydsl.compare(example1(2, 12), IT2, ["tanaka", "it2_lad", "topsis"], cv="loo")
    assert table["status"].tolist() == ["error", "optimal", "error"]
    assert table.loc["it2_lad", "cv_hamming"] == pytest.approx(0.945839, abs=1e-5)
    assert "is not a regression" in table.loc["topsis", "reason"]
    assert table["GOF"].dtype == float
    assert any("GOF, TEF, cv_GOF, cv_TEF are undefined" in note for note in table.attrs["notes"])


@pytest.mark.parametrize(
    ("formula", "models", "keywords", "message"),
    [
        (TRIANGLES, ["tanaka", "diamond"], {"hh": 1}, "none of these models has a parameter `hh`"),
        (TRIANGLES, ["tanaka", "tanaka"], {}, "given twice"),
        (TRIANGLES, "tanaka", {}, "a list of models"),
        ("center ~ z", ["tanaka", "diamond"], {}, "no column `z`"),
    ],
)
def test_a_fault_of_the_call_is_raised(formula, models, keywords, message):
    with pytest.raises(fuzzydsl.FuzzyError, match=message):
        fuzzydsl.compare(TANAKA, formula, models, **keywords)


def test_a_sweep_of_solves_has_a_row_for_each_combination():
    table = fuzzydsl.parse(CAPPED).sweep({"least": [1, 3, 5], "price": [1, 4]})
    assert table.index.tolist() == [(1, 1), (1, 4), (3, 1), (3, 4), (5, 1), (5, 4)]
    assert table["objective"][:4].tolist() == pytest.approx([1, 3, 5, 10])
    assert table.loc[(3, 4), ["make[a]", "make[b]"]].tolist() == pytest.approx([1, 2])
    assert table.loc[(5, 1), "status"] == "infeasible"
    assert "`enough`" in table.loc[(5, 1), "reason"]


def test_a_sweep_of_fits_has_measures_and_coefficients():
    table = fuzzydsl.load("tanaka").sweep({"h": [0, 0.5, 1]}, TANAKA, TRIANGLES)
    assert table["objective"][:2].tolist() == pytest.approx([19.25, 27.833333])
    assert table.loc[0.5, ["TEF", "A[intercept] center"]].tolist() == pytest.approx([7.980047, 4.15])
    assert table.loc[1, "status"] == "error"


def test_an_interrupted_sweep_keeps_its_finished_cells(request):
    request.addfinalizer(lambda: BUILTINS.pop("patient"))

    @fuzzydsl.function
    def patient(k):
        if k == 3:
            raise KeyboardInterrupt
        return 10 * k

    with pytest.warns(RuntimeWarning, match="after 2 of 4 cells"):
        table = fuzzydsl.parse("param k: real\nlet v = patient(k)\nshow v").sweep({"k": [1, 2, 3, 4]})
    assert table["v"].to_dict() == {1: 10, 2: 20}


@pytest.mark.parametrize("name", ["margin", "points", "jobs", "seed", "cv"])
def test_a_parameter_that_is_named_like_an_option_gets_its_value(name):
    text = f"param {name}: real = 1\nvar x: real <= {name}\nmaximize z: k * x\nparam k: real = "
    first, second = (fuzzydsl.parse(f"{text}{k}", f"m{k}") for k in (1, 2))
    assert fuzzydsl.compare([first, second], **{name: 3})["objective"].tolist() == [3, 6]
    assert first.sweep({"k": [1, 2]}, **{name: 3})["objective"].tolist() == [3, 6]


def test_a_swept_cell_sends_no_value_through_the_scale_twice():
    text = "set P\nparam score[P]: real with scale = {1: 2, 2: 4, 3: 8, 4: 16}\nlet total = sum(score)\nshow total"
    assert fuzzydsl.parse(text).sweep({"score[a]": [1, 2]}, score={"a": 1, "b": 2})["total"].tolist() == [6, 8]


def test_a_computed_default_follows_a_swept_cell_beside_one_of_its_own():
    text = 'set P = {"a", "b"}\nparam cost[P]: real = [10, 20]\nparam price[p in P]: real = 2 * cost[p]\n'
    model = fuzzydsl.parse(text + "let total = sum(price)\nshow total")
    assert model.sweep({"price[b]": [50], "cost[a]": [10, 15]})["total"].tolist() == [70, 80]
