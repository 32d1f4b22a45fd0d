import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl.run.context import Context
from tests.regression.samples import HOUSES, TANAKA, TRIANGLES, line, points

SAVED = Path(__file__).parent / "saved"
NEW = pd.DataFrame({"u": [0.5, 4, 12], "v": [2, -1, 0], "kind": ["b", "a", "b"]})
FUZZY = "lr(y, left, right) ~ u + v"
OWN_MODELS = {
    "kernel": """
        set Obs, Term
        param x[Obs, Term], y[Obs]: real
        def nearness(row[Term], i) = exp(-sum((row[j] - x[i, j])^2 for j in Term) / 50)
        def predict(row[Term]) = sum(nearness(row, i) * y[i] for i in Obs) / sum(nearness(row, i) for i in Obs)
        let fitted[i in Obs] = predict(x[i])""",
    "in place": """
        set Obs, Term
        param x[Obs, Term], y[Obs]: real
        let top = max(y)
        model scaled {
          param power: real
          var b: real
          def at(u) = top * b * u^power
          minimize error: sum(abs(y[i] - at(x[i, "u"])) for i in Obs)
          constraint possible: power <= 1
        }
        set Power = {0.25, 0.5, 2}
        solve tried[p in Power] = scaled(power = p)
        let best = tried[argmin(tried[p].objective for p in Power if tried[p].status == "optimal")]
        def predict(row[Term]) = best.at(row["u"]) + sum(1 for p in Power if tried[p].status == "infeasible")
        let fitted[i in Obs] = predict(x[i])""",
    "rules": """
        extends least_squares
        terms Size on interval(0, 20) = {"small": gaussian(interval(0, 1), 4), "large": tri(2, 20, 20)}
        rules grown(u in Size) -> Size:
          if u is small then small
          if u is large then large
        replace def predict(row[Term]) = A["intercept"] + A["u"] * center(grown(row["u"])) + A["v"] * row["v"]""",
    "lookup": """
        extends least_squares
        table rates = read("rates.csv", key = "term")
        param limit[j in Term if j != "v"]: hesitant = hesitant(1, 2, 6)
        replace def predict(row[Term]) = sum(A[j] * rates[j].rate * row[j] for j in Term) + mean(limit["u"])""",
}


def training():
    return line(14).assign(kind=list("ab") * 7, owner=[f"secret {k}" for k in range(14)])


def reloaded(fit, folder, monkeypatch):
    fit.save(folder / "fit.json")
    monkeypatch.delattr(Context, "solve_problem")
    monkeypatch.delattr("fuzzydsl.resolve.sources.template_paths")
    return fuzzydsl.load_fit(folder / "fit.json")


@pytest.mark.parametrize(
    ("template", "formula"),
    [
        ("tanaka", "lr(y, left, right) ~ kind + (u - mean(u))^2 as bend"),
        ("least_squares", "y ~ . - owner - left - right"),
        ("fuzzy_functions", "y ~ u + v"),
        ("it2_functions", "y ~ u"),
        ("tanaka_outliers", FUZZY),
        ("it2_lad_outliers", FUZZY),
        ("nasrabadi", "lr(y, left, left) ~ lr(u, 0.1, 0.1) as u + v"),
        ("boscovich", FUZZY),
        ("peters", "y ~ u"),
        ("fully_fuzzy", "lr(y, left, right) ~ u"),
    ],
)
def test_a_saved_fit_predicts_the_same_with_no_solver_or_template(template, formula, tmp_path, monkeypatch):
    fit = fuzzydsl.load(template).fit(training(), formula)
    saved = reloaded(fit, tmp_path, monkeypatch)
    assert saved.predict(NEW).equals(fit.predict(NEW))
    assert (saved.status, saved.objective, saved.notes) == (fit.status, fit.objective, fit.notes)
    assert "secret" not in (tmp_path / "fit.json").read_text()


@pytest.mark.parametrize("name", OWN_MODELS)
def test_so_does_a_model_of_ones_own_after_its_files_are_gone(name, tmp_path, monkeypatch):
    (folder := tmp_path / "study").mkdir()
    (folder / "rates.csv").write_text("term;rate\nintercept;1,5\nu;0,25\nv;2\n")
    (folder / "parent.fuzzy").write_text(OWN_MODELS[name])
    own = 'extends "parent.fuzzy"\ntable t = read("rows.csv")\nlet middle = median(t.v)\n'
    (folder / "own.fuzzy").write_text(own + "formula t: y ~ u + (v - middle) as v")
    training().to_csv(folder / "rows.csv", index=False)
    fit = fuzzydsl.load(folder / "own.fuzzy").fit()
    expected = fit.predict(NEW)
    shutil.rmtree(folder)
    assert reloaded(fit, tmp_path, monkeypatch).predict(NEW).equals(expected)
    assert "secret" not in (tmp_path / "fit.json").read_text()


def test_a_loaded_fit_has_its_settings_and_invents_no_other_value(tmp_path, monkeypatch):
    fit = fuzzydsl.load("it2_regression").fit(HOUSES, "price ~ area", tolerance=0.9)
    saved = reloaded(fit, tmp_path, monkeypatch)
    assert saved["tolerance"] == 0.9
    assert saved["A"].equals(fit["A"])
    assert repr(saved).startswith("it2_regression: optimal")
    with pytest.raises(fuzzydsl.UsageError, match="does not hold `e`"):
        saved["e"]


def test_a_loaded_fit_shows_what_its_model_shows(tmp_path, monkeypatch):
    model = fuzzydsl.parse("extends tanaka\nlet order = -center(fitted)\nreplace show fitted by order")
    fit = model.fit(TANAKA, formula=TRIANGLES)
    assert repr(reloaded(fit, tmp_path, monkeypatch)).split("\n\n")[1] == repr(fit).split("\n\n")[1]


def test_a_fit_whose_predict_reads_a_file_is_not_saved(tmp_path):
    (tmp_path / "shift.csv").write_text("by\n2\n")
    text = 'extends least_squares\nreplace def predict(row[Term]) = A["u"] * row["u"] + sum(read("shift.csv").by)'
    with pytest.raises(fuzzydsl.UsageError, match="cannot be saved"):
        fuzzydsl.parse(text, folder=tmp_path).fit(line(5), "y ~ u").save(tmp_path / "fit.json")
    assert not (tmp_path / "fit.json").exists()


def test_files_of_format_1_still_predict_the_published_values():
    assert fuzzydsl.load_fit(SAVED / "tanaka.json").predict({"x": [6]})[1].points == pytest.approx((12.6, 16.45, 20.3))
    predicted = fuzzydsl.load_fit(SAVED / "it2_lad_outliers.json").predict({"x": [7.45]})[1]
    assert predicted.lower_points == pytest.approx((7.391, 8.319416, 8.783109, 9.415548), abs=1e-5)
    assert predicted.points == pytest.approx((6.871, 8.319416, 9.505523, 10.143846), abs=1e-5)


def test_a_file_of_format_1_with_inner_solves_and_an_encoding_predicts_as_a_fresh_fit():
    fresh = fuzzydsl.load("fuzzy_functions").fit(training(), "y ~ (u - mean(u)) as u + kind")
    saved = fuzzydsl.load_fit(SAVED / "fuzzy_functions.json")
    assert points(saved.predict(NEW)) == pytest.approx(points(fresh.predict(NEW)), rel=1e-5)


def points_of_a(content):
    return content["solves"][0]["values"]["A"]["cells"]["layers"][0]


def altered(change):
    content = json.loads((SAVED / "tanaka.json").read_text())
    change(content)
    return json.dumps(content)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not valid JSON"),
        ((SAVED / "tanaka.json").read_text()[:300], "not valid JSON"),
        ("[1, 2]", "is not a saved fit"),
        (fuzzydsl.load("tanaka").fit(TANAKA, TRIANGLES).to_json(), "is not a saved fit"),
        (altered(lambda c: c.update(format=3)), "has format 3"),
        (altered(lambda c: c.pop("formula")), "is damaged"),
        (altered(lambda c: c["sets"][0]["members"].pop()), "is damaged"),
        (altered(lambda c: c["solves"][0]["values"]["A"]["cells"]["layers"][0][1].pop()), "is damaged"),
        (altered(lambda c: c["solves"][0]["values"].pop("A")), "does not hold `A`"),
        (altered(lambda c: points_of_a(c).reverse()), "is damaged"),
        (altered(lambda c: points_of_a(c).pop(1)), "`A` is not symmetric triangular"),
        (altered(lambda c: points_of_a(c)[2].__setitem__(0, 9)), "`A` is not symmetric triangular"),
        (altered(lambda c: c["solves"][0]["values"]["A"].update(count=0)), "is damaged"),
        (altered(lambda c: c["solves"][0].update(status="infeasible")), "is damaged"),
    ],
    ids=lambda item: str(item)[:20],
)
def test_a_damaged_or_newer_file_is_refused(text, message, tmp_path):
    (tmp_path / "fit.json").write_text(text)
    with pytest.raises(fuzzydsl.FuzzyError, match=message):
        fuzzydsl.load_fit(tmp_path / "fit.json")


def edits_of(part):
    """Each change of one thing in JSON data, but for the text of a model. It is undone before the next."""
    keys = [key for key in part if key != "text"] if isinstance(part, dict) else list(range(len(part)))[:2]
    for key in keys:
        whole, old = part.copy(), part[key]
        shuffled = [old[::-1], old + old[:1]] if isinstance(old, list) else []
        for new in [..., None, -1, "nan", [], *shuffled]:
            part.pop(key) if new is ... else part.__setitem__(key, new)
            yield
            part.clear()
            (part.update if isinstance(part, dict) else part.extend)(whole)
        if isinstance(old, dict | list):
            yield from edits_of(old)


def test_an_edit_is_refused_with_a_message_or_leaves_sound_estimates(tmp_path):
    fit = fuzzydsl.load("boscovich").fit(training(), "lr(y, left, right) ~ kind + (u - mean(u))")
    fit.save(path := tmp_path / "fit.json")
    content, refused = json.loads(path.read_text()), 0
    for _ in edits_of(content):
        path.write_text(json.dumps(content))
        try:
            saved = fuzzydsl.load_fit(path)
            estimates, _, _ = saved.predict(NEW), saved.to_json(), repr(saved)
        except fuzzydsl.FuzzyError:
            refused += 1
        else:
            assert all(each.kind == "triangular" and each.low <= each.center <= each.high for each in estimates)
    assert refused > 300


@pytest.mark.parametrize(
    "shape",
    [
        "tri(1, 2, 3) * tri(-1, 2, 4)",
        "gaussian(1, 2)",
        "exp(gaussian(0, 1))",
        "lr(0, 1, 2, power = 2)",
        "abs(tri(-1, 2, 3))",
        "1 / trap(1, 2, 3, 4)",
        "from_cuts({0: interval(0, 9), 0.5: interval(1, 4), 1: interval(2, 3)})",
        "it2(lower = tri(1, 2, 3), upper = tri(0, 2, 4), height = 0.5)^2",
    ],
)
def test_points_that_are_not_those_of_their_curve_are_refused(shape, tmp_path):
    fit = fuzzydsl.parse(f"extends least_squares\nlet s = {shape}\nshow s").fit(line(5), "y ~ u")
    fit.save(path := tmp_path / "fit.json")
    assert fuzzydsl.load_fit(path)["s"].points == fit["s"].points
    content = json.loads(path.read_text())
    content["solves"][0]["values"]["s"]["layers"][0][1][0] -= 0.25
    path.write_text(json.dumps(content))
    with pytest.raises(fuzzydsl.DataError, match="is damaged"):
        fuzzydsl.load_fit(path)


def test_terms_that_have_changed_places_are_refused(tmp_path):
    (tmp_path / "fit.json").write_text(altered(lambda c: c["sets"][0]["members"].reverse()))
    with pytest.raises(fuzzydsl.DataError, match="damaged"):
        fuzzydsl.load_fit(tmp_path / "fit.json").predict({"x": [6]})


def test_a_prediction_that_sums_over_the_rows_keeps_their_weights(tmp_path, monkeypatch):
    model = fuzzydsl.parse("extends least_squares\nreplace def predict(row[Term]) = mean(y) + 0 * sum(A)")
    saved = reloaded(model.fit(rows := line(6), "y ~ u", weights="left"), tmp_path, monkeypatch)
    assert saved.predict(NEW)[0] == pytest.approx((rows["y"] * rows["left"]).sum() / rows["left"].sum())


def test_new_rows_do_not_change_which_names_are_columns(tmp_path):
    (tmp_path / "rows.csv").write_text("area,h,price\n1,0,10\n2,1,21\n3,0,30\n5,1,51\n")
    text = 'extends least_squares\nparam size: real = 10\nparam h: real = 7\ntable t = read("rows.csv")\n'
    fit = fuzzydsl.parse(text + "formula t: price ~ area / size + h", folder=tmp_path).fit()
    fit.save(tmp_path / "fit.json")
    for each in (fit, fuzzydsl.load_fit(tmp_path / "fit.json")):
        assert each.predict(pd.DataFrame({"area": [4], "h": [0], "Size": [2]})).tolist() == pytest.approx([40])
        with pytest.raises(fuzzydsl.FuzzyError, match="has no column `h`"):
            each.predict(pd.DataFrame({"area": [4]}))
