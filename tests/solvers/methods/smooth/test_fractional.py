"""Ratios of a mean and a risk. The best mix of some assets is proportional to `S^-1 mean`, if that is positive."""

from itertools import combinations

import numpy as np
import pytest

from tests.solvers.methods.solving import optimum, outcome

VARIANCE = "sum(S[i, j] * x[i] * x[j] for i in I, j in I)"


def market(seed, count=7, days=250):
    random = np.random.default_rng(seed)
    loads = random.normal(size=(count, count + 2)) * 0.06
    return random.uniform(0.02, 0.15, count) / days, (loads @ loads.T + 0.002 * np.eye(count)) / days


def best_sharpe_ratio(mean, covariance, most):
    held = (list(each) for size in range(1, most + 1) for each in combinations(range(len(mean)), size))
    mixes = ((own, np.linalg.solve(covariance[np.ix_(own, own)], mean[own])) for own in held)
    return max((mix @ mean[own]) ** 0.5 for own, mix in mixes if (mix > 0).all())


def portfolio(mean, covariance, objective, wealth=1, most=None):
    text = f"set I = 1..{len(mean)}; param gain[I] = {mean.tolist()}; param S[I, I] = {covariance.tolist()}; "
    text += f"var x[I]: real >= 0; {objective}; constraint all: sum(x) == {wealth}"
    limit = f"; var z[I]: binary; constraint on[i in I]: x[i] <= {wealth} * z[i]; constraint few: sum(z) <= {most}"
    return text + limit * bool(most)


@pytest.mark.parametrize(("wealth", "most"), [(1, None), (1e6, None), (1, 2), (1e6, 2)])
@pytest.mark.parametrize("power", [1, -1])
def test_a_sharpe_ratio_and_its_inverse(wealth, most, power):
    mean, covariance = market(3)
    top, bottom = ["sum(gain * x)", f"sqrt({VARIANCE})"][::power]
    text = portfolio(mean, covariance, f"{'maximize' if power > 0 else 'minimize'} o: {top} / {bottom}", wealth, most)
    assert optimum(text) == pytest.approx(best_sharpe_ratio(mean, covariance, most or 7) ** power, rel=1e-7)


def test_the_mean_less_its_best_multiple_of_the_risk_is_0():
    mean, covariance = market(5)
    objective = f"maximize o: sum(gain * x) - {best_sharpe_ratio(mean, covariance, 3)} * sqrt({VARIANCE})"
    assert optimum(portfolio(mean, covariance, objective, 1e6, 3)) == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("most", [None, 1])
def test_a_variance_over_a_mean(most):
    mean, covariance = market(1, 2)
    shares = np.linspace(0, 1, 2 if most else 200_001)
    mixes = np.array([shares, 1 - shares])
    least = ((mixes * (covariance @ mixes)).sum(axis=0) / (mean @ mixes)).min()
    text = portfolio(mean, covariance, f"minimize o: {VARIANCE} / sum(gain * x)", most=most)
    assert optimum(text) == pytest.approx(least, rel=1e-8)


def test_a_ratio_whose_steps_are_not_convex_is_searched_globally():
    text = "var x, y: real >= 0; constraint c: x + y == 1; maximize o: (-2 * x - y) / sqrt(9 * x^2 + y^2)"
    assert optimum(text) == pytest.approx(-2 / 3)


def test_the_shadow_price_of_a_curved_ratio():
    # The least value at x = b is (b^2 + 4) / b, whose slope is 1 - 4 / b^2.
    result = outcome("var x: real >= 1 <= 9; constraint c: x >= 4; minimize o: (x^2 + 4) / x", duals=True)
    assert result.objective[0] == pytest.approx(5)
    assert result.duals["price"].tolist() == pytest.approx([0.75])


def test_whole_budgets_for_s_shaped_responses():
    gain, half, price = np.array([[9, 21, 14, 5, 27, 11, 17], [4, 22, 9, 2, 26, 7, 15], [3, 7, 5, 2, 9, 4, 6]])
    best = np.zeros(91)  # by the budget
    for a, b, c in zip(gain, half, price, strict=True):
        best = [max(best[k - c * n] + a * n**2 / (n**2 + b) for n in range(min(k // c, 10) + 1)) for k in range(91)]
    text = f"param a[1..7] = {gain.tolist()}; param b[1..7] = {half.tolist()}; param c[1..7] = {price.tolist()}; "
    text += "var n[1..7]: integer >= 0 <= 10; maximize o: sum(a * n^2 / (n^2 + b)); constraint all: sum(c * n) <= 90"
    assert optimum(text) == pytest.approx(best[90])


def test_a_badly_scaled_ratio_of_integers_is_tried_at_every_point():
    def squares(weights, centre):
        return " + ".join(
            f"{w} * (x[{k}] - {10000 + c})^2" for k, (w, c) in enumerate(zip(weights, centre, strict=True), 1)
        )

    top = [1.64, 2.22, 1.29, 2.19], [20.96, 15.18, 21.57, 18.97]
    bottom = [0.634, 2.26, 1.17, 1.9], [9.37, 18.24, 21.55, -1.16]
    steps = np.indices((23,) * 4).reshape(4, -1).T
    least = (1e5 * ((steps - top[1]) ** 2 @ top[0]) / np.sqrt((steps - bottom[1]) ** 2 @ bottom[0])).min()
    text = f"var x[1..4]: integer >= 10000 <= 10022; minimize o: 1e5 * ({squares(*top)}) / sqrt({squares(*bottom)})"
    assert optimum(text) == pytest.approx(least)
