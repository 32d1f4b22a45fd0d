"""Nonlinear models with too many branches to solve one by one."""

from itertools import permutations, product

import numpy as np
import pytest

from fuzzydsl.solvers import disjunctions
from fuzzydsl.solvers.backends import nonlinear
from fuzzydsl.solvers.disjunction_table import DisjunctionTable
from fuzzydsl.solvers.lowering import lower
from fuzzydsl.solvers.solution import Settings
from tests.solvers.building import Builder
from tests.solvers.methods.solving import optimum, outcome

FEW_NODES = {"node_limit": 300}
APART = "constraint apart[i in I, j in I if i < j]: min(s[i] + {0} - s[j], s[j] + {1} - s[i]) <= 0"


def data(**columns):
    count = len(next(iter(columns.values())))
    return f"set I = 1..{count}; " + "".join(f"param {name}[I] = {list(each)}; " for name, each in columns.items())


@pytest.fixture
def at_once(monkeypatch):
    monkeypatch.setattr(disjunctions, "_SCOUTINGS", ((0, 3.0),))
    monkeypatch.setattr(disjunctions, "_FEW_LEAVES", 0)


def test_prices_under_fuzzy_demand():
    a, c = [72, 26, 63, 49, 25, 61, 23, 55], [39, 20, 58, 12, 13, 24, 17, 16]
    profit = "sum((p[i] - c[i]) * membership(trap(0, 0, 0, a[i]), p[i]) for i in I)"
    text = data(a=a, c=c) + f"var p[I]: real >= 0 <= 100; maximize z: {profit}"
    assert optimum(text, **FEW_NODES) == pytest.approx(sum((x - y) ** 2 / (4 * x) for x, y in zip(a, c, strict=True)))


def test_discounts_on_twelve_orders():
    full, fee = np.arange(2, 14), np.array([5, 9, 4, 8, 7, 3, 9, 6, 2, 8, 5, 7])
    cost = "sum(min(a[i] * x[i], f[i] + a[i] * x[i] / 4) + x[i]^2 for i in I)"
    text = data(a=full.tolist(), f=fee.tolist()) + f"var x[I]: real >= -50 <= 50; minimize z: {cost}"
    # With its tariffs chosen, each order stands where its marginal cost is the same.
    chosen = np.array(list(product([0, 1], repeat=12)))
    prices = full * (1 - 0.75 * chosen)
    x = 3 + (prices.mean(axis=1, keepdims=True) - prices) / 2
    least = (prices * x + x**2 + fee * chosen).sum(axis=1).min()
    assert optimum(f"{text}; constraint all: sum(x) == 36", **FEW_NODES) == pytest.approx(least)


@pytest.mark.parametrize("settings", [{}, {"solver": "ipopt"}])
def test_a_cycle_of_jobs_is_infeasible_at_any_speed(settings):
    work, weight, price = [3, 5, 4], [4, 6, 8], [7, 6, 3]
    cost = "sum(w[i] * (s[i] + p[i] / u[i]) + c[i] * u[i] for i in I)"
    text = data(p=work, w=weight, c=price) + f"var s[I]: real >= 0; var u[I]: real >= 0.01; minimize z: {cost}; "
    least = min(
        sum(2 * (work[j] * price[j] * sum(weight[k] for k in order[place:])) ** 0.5 for place, j in enumerate(order))
        for order in permutations(range(3))
    )
    assert optimum(text + APART.format("p[i] / u[i]", "p[j] / u[j]"), **settings) == pytest.approx(least)


@pytest.mark.parametrize("clock", [0, 2_700_000])
def test_tardiness_does_not_depend_on_where_the_clock_starts(clock):
    work, due, weight = np.array([79.43, 523.4, 293.2]), np.array([500.8, 458.3, 524.5]), np.array([5.6, 8.2, 5.0])
    text = data(p=work.tolist(), d=(due + clock).tolist(), w=weight.tolist()) + f"var s[I]: real >= {clock}; "
    text += "minimize z: sum(w[i] * max(0, s[i] + p[i] - d[i])^1.5 for i in I); " + APART.format("p[i]", "p[j]")
    orders = map(list, permutations(range(3)))
    least = min(weight[each] @ np.maximum(work[each].cumsum() - due[each], 0) ** 1.5 for each in orders)
    assert optimum(text) == pytest.approx(least)


def test_an_optimum_that_presolving_cuts_off_is_kept(at_once):
    gain = "3.6 * x * membership(trap(0.3, 2, 3, 4.7), y) - 2.7 * exp(-30 * (y - 2.4)^2) * x"
    text = f"var x, y: real >= 0 <= 8; maximize o: {gain}; constraint a: x + y == 5.4; constraint b: abs(x - y) >= 2.5"
    assert optimum(text) == pytest.approx(3.6 * 3.95 * 1.15 / 1.7)


def test_an_endless_fall_in_another_branch_is_not_overlooked(at_once):
    loss = "y * membership(trap(0.8, 2, 3, 6.3), x) - 1.9 * abs(y - x) + (n - 1.7)^2"
    text = f"var x: real >= 0; var y: real >= 0 <= 8; var n: integer >= 0 <= 8; minimize o: {loss}"
    assert outcome(f"{text}; constraint b: abs(x - y) >= 2.7").status == "unbounded"


def test_a_later_priority_chooses_among_branches_that_tie(at_once):
    first, second = "abs(abs(x) - 2) + abs(abs(y) - 3)", "x * y + exp(x / 9)"
    result = outcome(f"var x, y: real >= -5 <= 5; minimize o: lexicographic({first}, {second})")
    assert result.objective == pytest.approx([0, -6 + np.exp(-2 / 9)], abs=1e-7)


def test_two_depots_on_a_map_in_metres():
    east, north = np.array([84, 25, 16, 87, 10, 73]) * 1e5, np.array([78, 5, 37, 38, 25, 41]) * 1e5
    places, weights = np.column_stack([east, north]), np.array([8331, 7126, 2277, 7377, 2110, 5940])

    def spread(served):
        own = weights * served
        return own @ ((places - own @ places / (own.sum() or 1)) ** 2).sum(axis=1)

    least = min(spread(each) + spread(1 - each) for each in np.array(list(product([0, 1], repeat=6))))
    text = data(a=east.tolist(), b=north.tolist(), w=weights.tolist()) + "var x[1..2], y[1..2]: real; "
    text += "minimize z: sum(w[i] * min((x[j] - a[i])^2 + (y[j] - b[i])^2 for j in 1..2) for i in I)"
    assert optimum(text) == pytest.approx(least)


def test_a_later_priority_is_best_among_128_branches_that_tie():
    first, second = "sum(x[i]^2 - 2 * abs(x[i]) for i in 1..7)", "sum((-1)^(i + 1) * i * x[i] for i in 1..7)"
    result = outcome(f"var x[1..7]: real >= -5 <= 5; minimize o: lexicographic({first}, {second})")
    assert result.objective == pytest.approx([-7, -28])


def test_a_node_without_a_proof_is_split():
    work, due = np.array([14390, 6347, 5999, 10630, 13120]), np.array([17840, 20560, 29080, 22960, 27030])
    weight = np.array([5539, 4651, 3644, 3762, 5216])
    text = data(p=work.tolist(), d=due.tolist(), w=weight.tolist()) + "var s[I]: real >= 0; "
    text += "minimize z: sum(w[i] * max(0, s[i] + p[i] - d[i])^2 for i in I); "
    text += "constraint c[i in I, j in I if i < j]: max(s[j] - s[i] - p[i], s[i] - s[j] - p[j]) >= 0"
    orders = map(list, permutations(range(5)))
    least = min(weight[each] @ np.maximum(work[each].cumsum() - due[each], 0) ** 2 for each in orders)
    assert optimum(text) == pytest.approx(least)


KINKS = data(a=[0.1, 0.23, 0.36, 0.49, 0.62, 0.75, 0.88]) + "var x[I]: real >= -5 <= 5; "
VALLEYS = "minimize o: sum((x[i] - a[i])^2 - 2 * abs(x[i]) for i in I)"


def test_a_narrow_bell_that_scip_overlooks_is_found(at_once):
    bell = "- 10 * membership(gaussian(300, 0.01), z) + 1e-4 * z^2"
    result = outcome(f"{KINKS}var z: real; {VALLEYS} {bell}", node_limit=1)
    assert result.objective == pytest.approx([-7 - 2 * 3.43 - 10 + 9])  # each valley is least at a + 1, with -1 - 2 a


@pytest.mark.parametrize("fall", ["0.999 * z^2 - max(0, z - 100)^2", "min(z, 50 + log(z))"])
def test_one_unbounded_branch_ends_the_search(fall):
    assert outcome(f"{KINKS}var z: real >= 0; {VALLEYS} + {fall}", node_limit=40).status == "unbounded"


def test_a_point_on_a_kink_lies_in_the_leaves_on_both_sides():
    m = Builder()
    x = m.var("x")
    m.either("side", x, -x)
    table = DisjunctionTable(lower(m.problem, Settings()), 1e-9)
    assert table.across_kinks(np.zeros(1)) == [{0: 0}, {0: 1}]
    assert table.across_kinks(np.ones(1)) == []


@pytest.fixture
def briefly(monkeypatch):
    monkeypatch.setattr(disjunctions, "_SCOUTINGS", ((0, 0.1),))
    monkeypatch.setattr(nonlinear, "_BRIEF", 0.0)


def test_a_budget_over_twelve_thresholds(briefly):
    random = np.random.default_rng(2)
    rates, thresholds = random.uniform(1, 5, 12).round(1), random.uniform(0, 4, 12).round(1)
    amounts, best = np.arange(801) / 20, np.zeros(801)
    for rate, threshold in zip(rates, thresholds, strict=True):
        gains = rate * np.maximum(amounts - threshold, 0) * np.exp(-amounts / 4)
        best = np.array([(best[: k + 1] + gains[k::-1]).max() for k in range(801)])
    text = data(a=rates.tolist(), b=thresholds.tolist()) + "var x[I]: real >= 0 <= 20; constraint c: sum(x) <= 40; "
    result = outcome(text + "maximize o: sum(a[i] * max(0, x[i] - b[i]) * exp(-x[i] / 4) for i in I)", node_limit=1)
    assert best[-1] <= result.objective[0] <= best[-1] + 1e-3  # the grid's step costs a little


def test_a_search_that_can_prove_nothing_ends_local(briefly, monkeypatch):
    monkeypatch.setattr(disjunctions, "_FRUITLESS", 3)
    gain = "sum(max(0, x[i] - 1) * exp(-x[i] / 4) for i in 1..12)"
    result = outcome(f"var x[1..12]: real >= 0 <= 20; constraint c: sum(x) <= 30; maximize o: {gain}")
    most = max((30 - count) * np.exp(-30 / count / 4) for count in range(2, 13))  # so many share the budget equally
    assert (result.status, result.objective[0]) == ("local", pytest.approx(most))
    assert result.bound > most
