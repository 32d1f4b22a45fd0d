"""The examples that are not from a paper, each against a calculation in SciPy or NumPy."""

from ast import literal_eval
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog, minimize_scalar

from tests.models.cases import EXAMPLES, entries, example, near, points, spreads, template, with_intercept

EXPECTED = np.array([0.25, 0.5, 0.25])


def table(name):
    return pd.read_csv(EXAMPLES / f"{name}.csv")


def triangles(column):
    return np.array([literal_eval(cell) for cell in column], dtype=float)


def cut(triangles, h):
    low, center, high = np.moveaxis(triangles, -1, 0)
    return low + h * (center - low), high - h * (high - center)


def test_production_against_all_whole_plans():
    wood, hours = np.array([2.4, 8.6]), np.array([2.8, 4.6])  # the high ends at 0.2, and the low ends at 0.6
    plans = np.array(list(product(range(200), range(50))))
    plans = plans[(plans @ wood <= 384 + 1e-9) & (plans @ hours <= 420 + 1e-9)]
    income = plans @ [24.5, 62.5]
    result = example("production/plan")
    assert [*result.objective, *result["make"]] == near([income.max(), *plans[income.argmax()]])
    assert result.objective == near([3767])


@pytest.mark.parametrize("certainty", [0.8, 0.3])
def test_transport(certainty):
    plants, markets, lanes = (table(f"transport/{name}") for name in ("plants", "markets", "lanes"))
    leaves, arrives = (
        np.equal.outer(plants.plant.values, lanes.plant.values),
        np.equal.outer(markets.market.values, lanes.market.values),
    )
    capacity, demand = (
        cut(triangles(plants.capacity), 1 - certainty)[0],
        cut(triangles(markets.demand), 1 - certainty)[1],
    )
    rows, limits = np.vstack([1.0 * leaves, -1.0 * arrives]), np.r_[capacity, -demand]
    best = linprog(triangles(lanes.cost) @ EXPECTED, rows, limits, bounds=[(0, most) for most in lanes.most])
    result = example("transport/ship", certainty=certainty)
    assert result.objective == near([best.fun])
    assert result["ship"].to_dict() == pytest.approx(
        dict(zip(zip(lanes.plant, lanes.market, strict=True), best.x, strict=True))
    )


@pytest.mark.parametrize("solver", ["highs", "ipopt"])
def test_portfolio_against_every_pattern_of_signs(solver):
    low, center, high = triangles(table("portfolio/assets").gain).T
    mean, widths = (low + 4 * center + high) / 6, []
    for signs in product([1, -1], repeat=5):
        bounds = [(0, 0.6) if sign > 0 else (-0.3, 0) for sign in signs]
        least = linprog((high - low) * signs, [-mean], [-6], [np.ones(5)], [1], bounds)
        widths += [least.fun] if least.success else []
    result = example("portfolio/mean_variance", solver=solver)
    assert result.objective == near([min(widths) ** 2 / 24])
    assert result["share"]["retail"] == near(-0.3)


def test_data_envelopment_against_the_dual_programs():
    clinics = table("dea/clinics")
    data = np.stack([triangles(clinics[name]) for name in ("doctors", "nurses", "visits", "treatments")])

    def efficiency(unit, h, at_best):
        (low, high), favoured = cut(data, h), (np.arange(6) == unit) == at_best
        inputs, outputs = np.where(favoured, low, high)[:2], np.where(favoured, high, low)[2:]
        rows = np.block([[-inputs[:, [unit]], inputs], [np.zeros((2, 1)), -outputs]])
        return linprog(np.eye(7)[0], rows, np.r_[0, 0, -outputs[:, unit]]).fun

    expected = [[efficiency(unit, h, end) for end in (False, True)] for unit in range(6) for h in (0, 0.5, 1)]
    assert points(example("dea/efficiency")["efficiency"]) == near(expected)


def test_the_saturation_curve_against_a_search_over_its_one_nonlinear_unknown():
    rows = table("saturation/yields")
    harvest = triangles(rows.harvest)

    def fit(half):
        return np.linalg.lstsq((rows.dose / (half + rows.dose)).to_numpy()[:, None], harvest)

    best = minimize_scalar(lambda half: fit(half)[1].sum(), bounds=(1, 500), options={"xatol": 1e-9})
    result = example("saturation/curve")
    assert result.status == "optimal"
    assert [*result.objective, result["half_dose"], *result["ceiling"]] == near(
        [best.fun, best.x, *fit(best.x)[0][0]], 1e-4
    )


def test_the_rule_base_sets_the_levels_of_the_staffing_plan():
    grid = np.linspace(0, 1, 20_001)
    shapes = [
        np.interp(grid, [0, 0.2, 0.5], [0, 1, 0]),
        np.interp(grid, [0.3, 0.55, 0.8], [0, 1, 0]),
        np.interp(grid, [0.6, 1], [0, 1]),
    ]

    def caution(rain, bookings):
        dry, wet, few, many = np.clip([1 - rain / 70, (rain - 30) / 70, 1 - bookings / 40, (bookings - 20) / 40], 0, 1)
        firing = [min(wet, few), max(min(wet, many), min(dry, few)), min(dry, many)]
        return np.average(grid, weights=np.minimum(np.c_[firing], shapes).max(0))

    certainty = np.array([caution(80, 12), caution(45, 30), caution(10, 55)])
    guests = cut(np.array([(40, 60, 90), (80, 110, 160), (130, 170, 240)]), 1 - certainty)[1]
    waiters = np.ceil(guests / (20 - 4 * certainty))
    result = example("staffing/rota")
    assert entries(result["certainty"]) == near(certainty, 2e-4)
    assert [*result["waiters"], *result.objective] == near([*waiters, 105 * waiters.sum()])


def test_the_stock_that_service_costs():
    so_far = np.cumsum([(80, 100, 130), (110, 140, 160), (150, 180, 230)], axis=0)

    def held(service):
        needed, made = cut(so_far, 2 - 2 * service)[1] - 20, np.tril(np.ones((3, 3)))
        best = linprog(made.sum(0), -made, -needed, bounds=(0, 160))
        return best.fun + 3 * 20 - (so_far @ EXPECTED).sum() if best.success else None

    assert held(1) is None
    assert example("inventory/service")["held"].to_dict() == pytest.approx({0.5: held(0.5), 0.75: held(0.75)})


def test_the_risk_of_january_against_every_switch_point():
    grid = np.linspace(0, 1, 201)

    def term(first, last):
        far, close = np.maximum(abs(grid - first), abs(grid - last)), abs(grid - np.clip(grid, first, last))
        return np.exp(-0.5 * (np.array([far, close]) / 0.2) ** 2)

    light, heavy = 1 - 100 / 120, (140 - 60) / 90  # of January's demand, and of February's
    least, most = np.maximum(np.minimum(min(light, 1 - heavy), term(0, 0.1)), np.minimum(heavy, term(0.9, 1)))
    ends = np.r_[0.5, np.ones(199), 0.5]
    means = [
        np.average(grid, weights=ends * np.where(grid < switch, *pair))
        for switch in grid
        for pair in ((most, least), (least, most))
    ]
    assert example("inventory/service")["january"].points == near([min(means), max(means)])


def test_the_variant_of_tanaka():
    rows = table("houses/houses")
    x = with_intercept(rows.area, np.log(rows.age))
    none = np.zeros((len(x), 1))
    bigger_costs_more = np.array([[0, -1, 0, 0, 1, 0, 0]])
    matrix = np.block([[-x, -x / 2, none], [x, -x / 2, none], [0 * x, 2 * x, none - 1], [bigger_costs_more]])
    limits = np.r_[-rows.price - rows.above / 2, rows.price - rows.below / 2, none.ravel(), 0]
    best = linprog(np.eye(7)[6], matrix, limits, bounds=[(None, None)] * 3 + [(0, None)] * 4)
    assert example("houses/variant").objective == near([best.fun])


def test_the_method_that_is_written_out_gives_the_papers_forecast():
    series = table("promotion/history").query("employee == 'E1'").C1.to_numpy()
    x = with_intercept(*(series[5 - k : -k] for k in range(1, 6)))
    fitted = template(EXAMPLES / "houses/clustered.fuzzy").solve(x=x, y=series[5:], m=1.6)["fitted"]
    assert np.sqrt(np.mean((spreads(fitted)[:, 0] - series[5:]) ** 2)) == near(0.2038, 1e-3)
