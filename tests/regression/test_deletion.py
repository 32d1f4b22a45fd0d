"""The quick route for leave-one-out, against fitting the other rows from nothing."""

import numpy as np
import pytest
from scipy.optimize import linprog

import fuzzydsl
from fuzzydsl.regression.deletion import Deletions
from fuzzydsl.run.running import reading
from fuzzydsl.values.plain import plain
from tests.regression.samples import line, points

FORMULA = "lr(y, left, right) ~ u + v"
WIDTHS = "replace minimize vagueness: sum({} * width(fitted[i]) for i in Obs)"


def deletions_of(fit):
    with reading():
        return Deletions.of(fit.run)


@pytest.mark.parametrize(
    "text",
    [
        "extends tanaka(h = 0.5)",
        "extends least_absolute",
        "extends it2_lad(upper_weight = 0.3)",
        'extends tanaka\nconstraint cap: center(A["u"]) <= 1.9',
        'extends least_absolute\nconstraint fixed: center(A["v"]) == -1',
        "extends tanaka\nreplace maximize vagueness: sum(-width(fitted[i]) for i in Obs)",
        "extends tanaka\nparam w[i in Obs]: real = center(y[i])^3\n" + WIDTHS.format("w[i]"),
        'extends tanaka\nreplace constraint cover[i in Obs if x[i, "v"] > -2]: fitted[i] contains y[i]',
        "extends tanaka\nreplace minimize vagueness: sum(width(fitted[i]) + hamming(fitted[i], y[i]) for i in Obs)",
    ],
)
def test_the_most_influential_rows_are_predicted_as_by_a_fresh_fit(text):
    model, rows = fuzzydsl.parse(text), line(150, seed=1)
    rows.loc[0, ["u", "y"]] = 400, 100  # its going moves the optimum far
    fit = model.fit(rows, FORMULA)
    deletions, residuals = deletions_of(fit), np.abs(rows["y"] - [each.center for each in fit["fitted"]])
    for row in [0, 1, *residuals.nlargest(4).index, *residuals.nsmallest(2).index]:
        fresh = model.fit(rows.drop(index=row), FORMULA)
        with reading():
            quick = plain(deletions.around(fit.run.hint).predicted(row, fit.run.frame.host))
        assert points(quick) == pytest.approx(points(fresh.predict(rows.loc[[row]])), abs=1e-6)


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("extends tanaka\nreplace minimize vagueness: max(width(fitted[i]) for i in Obs)", FORMULA),
        ("extends tanaka\nlet top = max(center(y))\n" + WIDTHS.format("top"), FORMULA),
        ("extends tanaka\nparam w[i in Obs]: real = center(y[i]) / mean(center(y))\n" + WIDTHS.format("w[i]"), FORMULA),
        ("extends tanaka\n" + WIDTHS.format("ord(i)"), FORMULA),
        ("extends tanaka\nconstraint c[i in Obs if ord(i) > 1]: low(fitted[i]) <= high(fitted[prev(i)]) + 99", FORMULA),
        ("extends tanaka\nconstraint total: sum(width(fitted[i]) for i in Obs) <= 1e6", FORMULA),
        ("extends tanaka\ncheck len(Obs) >= 20", FORMULA),
        ("extends tanaka_outliers", FORMULA),
        ("extends peters", "y ~ u"),
        ("extends diamond", FORMULA),
        ("extends tanaka", "y ~ abs(u - mean(u))"),
        ("extends tanaka", "y ~ u + kind"),
    ],
)
def test_a_model_whose_rows_depend_on_one_another_does_not_take_it(text, formula):
    rows = line(20).assign(kind=[*"ab" * 9, "a", "c"])
    assert deletions_of(fuzzydsl.parse(text).fit(rows, formula)) is None


@pytest.mark.parametrize("template", ["tanaka", "diamond"])
def test_leave_one_out_of_many_rows_equals_fresh_fits(template):
    model, rows = fuzzydsl.load(template), line(200, seed=2)
    fit = model.fit(rows, FORMULA)
    predicted = fit.cross_validate().predicted
    for row in np.abs(rows["y"] - [each.center for each in fit["fitted"]]).nlargest(4).index:
        fresh = model.fit(rows.drop(index=row), FORMULA).predict(rows.loc[[row]])
        assert points([predicted[row]]) == pytest.approx(points(fresh), abs=1e-6)


def test_a_held_out_row_has_no_say_among_the_tied_optima_of_its_fold():
    # Without one of its five rows, any value between a group's middle two is a median.
    rows = line(200).assign(group=[f"g{row % 40}" for row in range(200)])
    members, model = rows[rows["group"] == "g0"]["y"], fuzzydsl.load("least_absolute")
    estimates = []
    for extreme in (members.min() - 50, members.max() + 50):
        rows.loc[0, "y"] = extreme
        estimates.append(model.fit(rows, "y ~ group").cross_validate().predicted[0].center)
    assert estimates[0] == pytest.approx(estimates[1])


def test_a_row_that_is_held_out_takes_the_order_of_its_points_along():
    draw = np.random.default_rng(1)
    columns = np.column_stack([np.ones(200), draw.uniform(1, 10, 200)])
    y = columns @ [5, 2] + draw.normal(0, 1, 200) + 15 * (np.arange(200) == 3)
    folds = ((np.delete(columns, row, 0), np.delete(y, row)) for row in range(200))
    lines = np.array([linprog(rest.sum(axis=0), -rest, -own, bounds=(None, None)).x for rest, own in folds])
    model = "extends least_squares\nreplace minimize error: sum(width(interval(y[i], fitted[i])) for i in Obs)"
    fit = fuzzydsl.parse(model).fit({"u": columns[:, 1], "c": y}, "c ~ u")
    errors = (lines * columns).sum(axis=1) - y
    assert fit.cross_validate("loo").measures["RMSE"] == pytest.approx(np.sqrt(np.mean(errors**2)))
