"""Regressions that are hard on solvers, fitted as a user would fit them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

import fuzzydsl
from fuzzydsl.solvers.solution import Settings
from fuzzydsl.solvers.solve import solve
from tests.solvers.programs import collinear_data, data

ROOT = Path(__file__).parents[2]


def table(x, y):
    return pd.DataFrame(x[:, 1:]).add_prefix("x").assign(y=y)


def test_400_near_collinear_fits_agree_with_ipopt():
    model = fuzzydsl.load("it2_regression")
    for seed in range(400):
        x, y = collinear_data(seed)
        ours = model.solve(x=x, y=y, uniqueness=False)
        ipopt = solve(ours.run.problem, Settings(solver="ipopt", uniqueness=False))
        assert (ours.status, ipopt.status) == ("optimal", "optimal"), seed
        assert ours.objective == pytest.approx(list(ipopt.objective), rel=1e-6, abs=0), seed


@pytest.mark.parametrize("seed", range(10))
def test_columns_in_wildly_different_units_give_the_same_centres(seed):
    x, y = data(seed, 30 * (1 + seed), 3)
    model = fuzzydsl.load("lee_tanaka")
    plain, scaled = (model.fit(table(x * units, y), "y ~ .", epsilon=0) for units in (1, [1, 1e7, 1e-4, 1]))
    assert scaled.objective == pytest.approx(plain.objective, rel=1e-9)
    assert scaled.frame("fitted")["center"].to_numpy() == pytest.approx(plain.frame("fitted")["center"], abs=1e-6)
    # The ridge on a spread of size 1e4 is no longer negligible, so only the optimum can be compared.
    ours, ipopt = (model.fit(table(x * [1, 1e7, 1e-4, 1], y), "y ~ .", solver=name) for name in ("highs", "ipopt"))
    assert ours.objective == pytest.approx(ipopt.objective, rel=1e-7)


def test_lee_tanaka_reaches_the_optimum_on_10000_rows():
    """At the optimum of a convex program, the gradient is a sum of the normals of tight rows, with weights over 0."""
    x, y = data(0, 10_000, 10)
    points = fuzzydsl.load("lee_tanaka").fit(table(x, y), "y ~ .").frame("A")
    center, spreads = points["center"].to_numpy(), np.diff(points.to_numpy()).T.ravel()
    plus, minus, size = np.maximum(x, 0), np.maximum(-x, 0), x.shape[1]
    normals = np.vstack([np.block([[x, minus, plus], [-x, plus, minus]]), np.eye(3 * size)[size:]])
    slack = normals @ np.append(center, spreads) - np.concatenate([y, -y, np.zeros(2 * size)])
    gradient = np.append(2 * x.T @ (x @ center - y), np.tile(np.abs(x).sum(axis=0), 2) + 2e-5 * spreads)
    assert slack.min() > -1e-9
    assert optimize.nnls(normals[slack < 1e-8].T, gradient)[1] < 1e-9 * np.linalg.norm(gradient)


@pytest.mark.parametrize("rows", [8, 30, 500])
@pytest.mark.parametrize("template", ["least_squares", "lee_tanaka"])
def test_a_column_that_repeats_others_up_to_rounding_is_noted(template, rows):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 3)), columns=["u", "v", "y"])
    fit = fuzzydsl.load(template).fit(frame.assign(w=frame["u"] + 2 * frame["v"]), "y ~ u + v + w")
    assert [note.code for note in fit.notes] == ["not_unique"]


def test_infeasibility_is_proved_where_the_columns_nearly_repeat():
    """A grade, its square and its exponential stall the simplex method."""
    houses = pd.read_csv(ROOT / "examples/houses/houses.csv")
    fit = fuzzydsl.load(ROOT / "examples/houses/clustered.fuzzy").fit(houses, "price ~ area")
    assert fit.status == "infeasible"
