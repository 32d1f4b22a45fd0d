import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import fuzzydsl
from fuzzydsl.sklearn import FuzzyRegressor
from tests.regression.samples import TANAKA, least_squares_estimates, line, points


def test_it_passes_the_checks_of_scikit_learn(monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    results = check_estimator(FuzzyRegressor("tanaka", h=0.25))
    assert {result["status"] for result in results} == {"passed"}


@pytest.mark.parametrize("as_numbers", [False, True])
def test_a_fuzzy_response_gives_the_published_fit(as_numbers):
    rows = pd.read_csv(TANAKA)
    y = rows[["low", "center", "high"]].to_numpy()
    y = [fuzzydsl.tri(*row) for row in y] if as_numbers else y
    estimator = FuzzyRegressor("tanaka").fit(rows[["x"]], y)
    new = pd.DataFrame({"x": [6]})
    assert estimator.predict(new) == pytest.approx([16.45])
    assert estimator.predict_fuzzy(new)[0].points == pytest.approx((12.6, 16.45, 20.3))
    assert estimator.fit_["A"].index.tolist() == ["intercept", "x"]
    errors = rows["center"] - (3.85 + 2.1 * rows["x"])
    assert estimator.score(rows[["x"]], y) == pytest.approx(1 - (errors**2).mean() / rows["center"].var(ddof=0))


def test_it_works_in_a_pipeline():
    rows, everyone = line(20), np.arange(20)
    pipeline = make_pipeline(StandardScaler(), FuzzyRegressor("least_squares")).fit(rows[["u", "v"]], rows["y"])
    expected = least_squares_estimates(rows[["u", "v"]], rows["y"], everyone, everyone)
    assert pipeline.predict(rows[["u", "v"]]) == pytest.approx(expected)


def test_a_grid_search_sets_the_parameters_of_the_template():
    def narrowness(estimator, X, y):
        return -np.mean([each.width for each in estimator.predict_fuzzy(X)])

    rows = line(20)
    search = GridSearchCV(FuzzyRegressor("tanaka"), {"h": [0.5, 0, 0.75]}, scoring=narrowness, cv=2)
    scores = search.fit(rows[["u"]], rows["y"]).cv_results_["mean_test_score"]
    assert search.best_params_ == {"h": 0}
    assert scores / scores[1] == pytest.approx([2, 1, 4])  # for a crisp response, the spreads go as 1 / (1 - h)


def test_a_model_of_ones_own_pickles_with_its_inner_solves():
    rows = line(20)
    estimator = FuzzyRegressor(fuzzydsl.parse("extends it2_functions(m = 1.6)")).fit(rows[["u"]], rows["y"])
    copy = pickle.loads(pickle.dumps(estimator))
    assert (points(copy.predict_fuzzy(rows[["u"]])) == points(estimator.predict_fuzzy(rows[["u"]]))).all()


@pytest.mark.parametrize(
    ("estimator", "message"),
    [(FuzzyRegressor(hh=1), "no parameter `hh`"), (FuzzyRegressor("it2_regression", tolerance=1e-4), "infeasible")],
)
def test_a_fit_that_fails_raises(estimator, message):
    with pytest.raises(fuzzydsl.FuzzyError, match=message):
        estimator.fit(line(9)[["u"]], line(9)["y"])


def test_without_scikit_learn_the_import_says_what_to_install():
    program = "import sys; sys.modules['sklearn'] = None; import fuzzydsl.sklearn"
    last = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr.splitlines()[-1]
    assert last.startswith("ImportError: `FuzzyRegressor` needs scikit-learn") and "[sklearn]" in last


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_weighted_least_squares_on_sparse_input_has_scikit_learns_coefficients(fit_intercept):
    rows = line(20)
    X, weights = (
        rows[["u", "v"]].clip(lower=0).to_numpy(),
        rows["left"].round() - (rows.index == 3) * rows["left"].round(),
    )
    theirs = LinearRegression(fit_intercept=fit_intercept).fit(X, rows["y"], weights)
    ours = FuzzyRegressor("least_squares", fit_intercept).fit(sparse.csc_array(X), rows["y"], sample_weight=weights)
    assert [ours.intercept_, *ours.coef_] == pytest.approx([theirs.intercept_, *theirs.coef_])
    assert ours.predict(sparse.coo_matrix(X)) == pytest.approx(theirs.predict(X))


def test_a_parameter_of_the_template_is_an_attribute():
    rows = pd.read_csv(TANAKA)
    estimator = FuzzyRegressor(h=0.25)
    assert estimator.h == 0.25
    estimator.h = 0.5
    fitted = clone(estimator).fit(rows[["x"]], rows[["low", "center", "high"]])
    assert (fitted.fit_.objective, fitted.intercept_) == (pytest.approx([27.833333]), pytest.approx(4.15))
    assert not hasattr(estimator, "coef_")
    assert not hasattr(FuzzyRegressor("fuzzy_functions").fit(line(12)[["u"]], line(12)["y"]), "coef_")


def test_a_feature_may_be_called_intercept():
    features = pd.DataFrame({"intercept": [1.0, 2, 4, 7]})
    fitted = FuzzyRegressor("least_squares").fit(features, 3 + 2 * features["intercept"])
    assert [fitted.intercept_, *fitted.coef_, *fitted.predict(features[:1])] == pytest.approx([3, 2, 5])


def test_a_feature_that_pandas_left_unnamed_is_kept():
    X = pd.DataFrame({"Unnamed: 0": [0, 1, 2, 3, 4], "b": [1, 0, 3, 1, 2]})
    fitted = FuzzyRegressor("least_squares").fit(X, 100 + X @ np.array([5, 2]))
    assert [fitted.intercept_, *fitted.coef_] == pytest.approx([100, 5, 2])
