"""The templates and examples with several objectives, ratios or fuzzy efficiencies, each against a SciPy model."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog, minimize

from tests.language import calculate, close
from tests.models.cases import EXAMPLES, example, near, template


def triangles(cells):
    """The points of cells such as "(1, 2, 4)", on a last axis."""
    return np.array([cell.strip("()").split(",") for cell in np.ravel(cells)], float).reshape(*np.shape(cells), 3)


def halves(a):
    """The ends of the expected interval."""
    return (a[..., 0] + a[..., 1]) / 2, (a[..., 1] + a[..., 2]) / 2


def test_zimmermanns_front_and_compromise():
    assert example("objectives/front").front.to_numpy() == near([[21, -3], [19, 8], [14, 13], [7, 14]])
    result = example("objectives/max_min")
    assert [*result.objective, *result["x"]] == near([23 / 31, 156 / 31, 227 / 31], 1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_a_compromise_of_three_fuzzy_objectives(seed):
    rng = np.random.default_rng(seed)
    cost, a, limit = np.sort(rng.uniform(-2, 9, (3, 5, 3))), rng.uniform(1, 5, (4, 5)), rng.uniform(20, 40, 4)
    gains, weight = cost @ [0.25, 0.5, 0.25] * [[1], [1], [-1]], np.array([0.5, 0.3, 0.2])
    table = []
    for first in range(3):
        rows, limits = a, limit
        for k in [first, *(k for k in range(3) if k != first)]:
            found = linprog(-gains[k], rows, limits)
            rows, limits = np.vstack([rows, -gains[k]]), [*limits, found.fun + 1e-10]
        table.append(gains @ found.x)
    worst, spread = np.min(table, axis=0), np.ptp(table, axis=0)
    slopes, offsets = gains / spread[:, None], -worst / spread
    rows = np.block([[a, np.zeros((4, 1))], [-slopes, np.ones((3, 1))]])
    found = linprog([*-0.6 * weight @ slopes, -0.4], rows, [*limit, *offsets])
    data = {"cost": cost, "a": a, "limit": limit, "goal": ["max", "max", "min"], "weight": weight, "gamma": 0.4}
    assert template("compromise_lp").solve(data).objective == near([0.6 * weight @ offsets - found.fun], 1e-6)


@pytest.mark.parametrize("gamma", [0, 1])
def test_fuzzy_goals(gamma):
    """The columns are bread, cake, three grades and the least of them."""
    rows = [[3, 2, 0, 0, 0, 0], [1, 3, 0, 0, 0, 0], [-5, -8, 50, 0, 0, 0], [2, 2, 0, 12, 0, 0]]
    rows += [[0, 1, 0, 0, 5, 0], [0, -1, 0, 0, 5, 0], *np.hstack([np.zeros((3, 2)), -np.eye(3), np.ones((3, 1))])]
    cost = [0, 0, *[(gamma - 1) / 3] * 3, -gamma]
    found = linprog(cost, rows, [72, 52, -150, 62, 15, -5, 0, 0, 0], bounds=[(0, None)] * 2 + [(0, 1)] * 4)
    assert example("objectives/goals", gamma=gamma).objective == near([-found.fun], 1e-8)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("expected_interval(trap(0, 2, 4, 10))", (1, 7)),
        ("expected_interval(tri(0, 1, 2)^2)", (1 / 3, 7 / 3)),
        ("feasibility(tri(2, 4, 6), tri(3, 5, 7))", 0.25),
        ("[feasibility(3, 2), feasibility(2, 2), feasibility(1, 2)]", {1: 1, 2: 1, 3: 0}),
        ("liou_wang(tri(0, 2, 8), 0.25)", 2),
        ("adamo_index(tri(0, 2, 8))", 5),
        ("possibilistic_mean(trap(0, 2, 4, 12))", 4),
        ("magnitude(tri(0, 2, 10))", 2.5),
        ("hurwicz(tri(0, 2, 8), 0.75)", 6),
    ],
)
def test_the_library_of_rankings(expression, expected):
    assert calculate(expression, "import rankings") == close(expected, 1e-7)


@pytest.mark.parametrize("alpha", [0.2, 0.5, 0.9])
def test_a_constraint_holds_to_exactly_its_degree(alpha):
    model = "import rankings\nvar x: real >= 0\nmaximize z: x\n"
    model += f"constraint c: at_most(tri(1, 2, 4) * x, tri(8, 9, 12), {alpha})"
    assert calculate("feasibility(tri(8, 9, 12), tri(1, 2, 4) * x)", model) == close(alpha)


@pytest.mark.parametrize("alpha", [0.2, 0.5, 0.6])
def test_transport_from_the_tableau(alpha):
    cells = pd.read_csv(path := EXAMPLES / "transport/tableau.csv", index_col=0).to_numpy()
    cost, supply, demand = (halves(triangles(part)) for part in (cells[:3, :4], cells[:3, 4], cells[3, :4]))
    supply, demand = alpha * supply[0] + (1 - alpha) * supply[1], (1 - alpha) * demand[0] + alpha * demand[1]
    sources, destinations = np.kron(np.eye(3), np.ones(4)), np.kron(np.ones(3), np.eye(4))
    found = linprog(np.mean(cost, axis=0).ravel(), sources, supply, destinations, demand)
    assert template("fuzzy_transport").solve(path, alpha=alpha).objective == near([found.fun], 1e-7)


@pytest.mark.parametrize("returns", ["constant", "variable"])
def test_fuzzy_efficiencies_against_the_envelopment_form(returns):
    clinics = triangles(pd.read_csv(EXAMPLES / "dea/clinics.csv", index_col=0).to_numpy())

    def efficiency(unit, alpha, at_best):
        ends = clinics[..., [0, 2]] * (1 - alpha) + clinics[..., [1]] * alpha
        kind = ((np.arange(6) == unit) == at_best)[:, None]
        used, made = np.where(kind, ends[:, :2, 0], ends[:, :2, 1]), np.where(kind, ends[:, 2:, 1], ends[:, 2:, 0])
        rows = np.block([[-used[unit, :, None], used.T], [np.zeros((2, 1)), -made.T]])
        convex = {"A_eq": [[0] + [1] * 6], "b_eq": [1]} if returns == "variable" else {}
        return linprog(np.eye(7)[0], rows, [0, 0, *-made[unit]], **convex).fun

    found = example("dea/ranking", returns=returns, Alpha=[0, 0.4, 1])["efficiency"]
    for (unit, number), alpha in product(enumerate(found), (0, 0.4, 1)):
        assert number.cut(alpha).points == near([efficiency(unit, alpha, best) for best in (False, True)], 1e-7)


def test_a_linear_fractional_program_by_charnes_and_cooper():
    profit, cost = np.array([24.5, 62.5, 13]), np.array([19, 52.5, 8.5])
    rows = [[2.4, 8.6, 3.16, -384], [3, 4, 1, -420]]
    found = linprog([*-profit, 0], rows, [0, 0], [[*cost, 1050]], [1])
    result = example("production/return_on_cost")
    assert (result.status, result.objective) == ("optimal", near([-found.fun], 1e-6))


def test_a_portfolio_of_few_assets_by_enumeration():
    funds = pd.read_csv(EXAMPLES / "portfolio/funds.csv")
    gain = triangles(funds.gain.to_numpy())
    means = gain @ [1 / 6, 4 / 6, 1 / 6]
    covariance = 16 * np.outer(funds.beta, funds.beta) + np.diag((gain[:, 2] - gain[:, 0]) ** 2 / 24)

    def least(held):
        own, rows = covariance[np.ix_(held, held)], [{"type": "ineq", "fun": lambda x: means[held] @ x - 6}]
        rows.append({"type": "eq", "fun": lambda x: x.sum() - 1})
        start, bounds = np.full(len(held), 1 / len(held)), [(0.1, 1)] * len(held)
        found = minimize(lambda x: x @ own @ x, start, bounds=bounds, constraints=rows, tol=1e-12)
        return found.fun if found.success else np.inf

    expected = min(least(list(held)) for size in (1, 2, 3) for held in combinations(range(len(funds)), size))
    result = example("portfolio/few_assets")
    assert (result.status, result.objective) == ("optimal", near([expected], 1e-5))
