import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.special import expit, logit

import fuzzydsl
from tests.regression.samples import line


def shares():
    rows = line(15)
    return rows.assign(p=expit((rows["y"] - 30) / 4), gap=0.002 * rows["left"])


@pytest.mark.parametrize("h", [0, 0.5])
def test_it_is_the_least_vague_cover_of_the_log_odds_and_predicts_shares(h):
    rows = shares()
    fit = fuzzydsl.load("fuzzy_logistic").fit(rows, "lr(p, gap, gap) ~ u", h=h)
    x = np.column_stack([np.ones(15), rows["u"]])
    low, high = (logit(rows["p"] + side * (1 - h) * rows["gap"]) for side in (-1, 1))
    cover = np.block([[x, -(1 - h) * x], [-x, -(1 - h) * x]])
    best = linprog([0, 0, *x.sum(axis=0)], cover, [*low, *-high], bounds=[(None, None)] * 2 + [(0, None)] * 2)
    center, spread = best.x.reshape(2, 2) @ [1, 4]
    near, far = fit.predict({"u": [4, -1e5]})
    assert fit.objective == pytest.approx([best.fun])
    assert near.cut(0.3).points == pytest.approx(expit([center - 0.7 * spread, center + 0.7 * spread]))
    assert 0 <= far.low <= far.high <= 1


def test_a_response_of_0_or_1_has_no_log_odds():
    with pytest.raises(fuzzydsl.FuzzyError, match="above 0 and below 1"):
        fuzzydsl.load("fuzzy_logistic").fit(shares(), "(p > 0.5) ~ u")
