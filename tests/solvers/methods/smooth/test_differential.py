"""Seeded models against optima that are known by formula or by enumeration."""

import numpy as np
import pytest

import fuzzydsl
from tests.solvers.methods.smooth import closed_forms


def assert_solved(text, best):
    result = fuzzydsl.parse(text).solve()
    assert (result.status, result.objective[0]) == ("optimal", pytest.approx(best, rel=1e-6, abs=1e-12)), text
    return result


@pytest.mark.parametrize("family", closed_forms.CONVEX)
def test_convex_models_over_ten_decades(family, ipopt_or_not):
    for seed in range(1, 4):
        assert_solved(*family(np.random.default_rng(seed), 10))


@pytest.mark.parametrize("family", [closed_forms.ratio, *closed_forms.MIXED])
def test_ratios_and_integers_over_eight_decades(family):
    for seed in range(4):
        assert_solved(*family(np.random.default_rng(seed), 8))


@pytest.mark.parametrize("family", closed_forms.NOT_CONVEX)
def test_global_optima(family, ipopt_or_not):
    assert_solved(*family(np.random.default_rng(1), 2))


def test_a_portfolio_with_a_limit_on_its_assets():
    result = assert_solved(*closed_forms.portfolio(np.random.default_rng(0), 10, 3))
    assert (result["w"] > 1e-9).sum() <= 3 and result.gap == 0


def test_a_level_that_multiplies_weights_is_held_while_squares_break_the_tie(ipopt_or_not):
    assert_solved(*closed_forms.priorities(np.random.default_rng(0), 6))
