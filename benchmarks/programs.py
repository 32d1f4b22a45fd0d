"""One large sparse program, and many small ones."""

from __future__ import annotations

from collections.abc import Iterator

import highspy
import numpy as np
import pandas as pd

import fuzzydsl
from benchmarks.measuring import Bench, Row, at_most, faster, require_equal
from benchmarks.peers import by_hand, in_pyomo
from fuzzydsl.evaluate.evaluator import Evaluator
from fuzzydsl.run.context import Context
from fuzzydsl.run.running import crisp_problem
from fuzzydsl.solvers.arrays import matrix_of
from fuzzydsl.solvers.backends.highs.runner import pass_program
from fuzzydsl.solvers.lowering import lower
from fuzzydsl.solvers.solution import Settings

TRANSPORT = """
table lanes = read("lanes.csv")
table plants = read("plants.csv")
table shops = read("shops.csv")
def amount(r) = tri(r.least, r.usual, r.most)

var ship[lanes]: real >= 0
minimize cost by expected: sum(amount(l) * ship[l] for l in lanes)
constraint supply[p in plants]: necessity(sum(ship[l] for l in lanes if l.plant == p.plant) <= amount(p)) >= 0.8
constraint demand[s in shops]: possibility(sum(ship[l] for l in lanes if l.shop == s.shop) >= amount(s)) >= 0.9
"""
PLANS = """
set Case, Product, Resource
param profit[Case, Product]: real
param use[Resource, Product]: real
param stock[Case, Resource]: real

model plan {
  param case: Case
  var make[Product]: real >= 0
  maximize income: sum(profit[case, p] * make[p] for p in Product)
  constraint limit[r in Resource]: sum(use[r, p] * make[p] for p in Product) <= stock[case, r]
}
solve best[c in Case] = plan(case = c)
let total = sum(best[c].objective for c in Case)
show total
"""
_LANES_A_SHOP = 25


def network(count: int) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Lanes, plants and shops. Each shop is reached from 25 of the plants."""
    random = np.random.default_rng(0)

    def amounts(size: int, low: float, high: float, **keys: object) -> pd.DataFrame:
        usual = random.uniform(low, high, size)
        least, most = usual * random.uniform(0.7, 1, size), usual * random.uniform(1, 1.5, size)
        return pd.DataFrame({**keys, "least": least, "usual": usual, "most": most})

    shops = np.array([f"shop {number}" for number in range(-(-count // _LANES_A_SHOP))])
    plants = np.array([f"plant {number}" for number in range(max(_LANES_A_SHOP, len(shops) // 10))])
    sources = np.concatenate([random.choice(len(plants), _LANES_A_SHOP, replace=False) for _ in shops])
    lanes = amounts(count, 1, 20, plant=plants[sources[:count]], shop=shops.repeat(_LANES_A_SHOP)[:count])
    return lanes, amounts(len(plants), 200, 400, plant=plants), amounts(len(shops), 10, 30, shop=shops)


def compiled(lanes: pd.DataFrame, plants: pd.DataFrame, shops: pd.DataFrame) -> highspy.Highs:
    """Every step of `solve` up to the moment when HiGHS holds the LP."""
    frame = Evaluator(fuzzydsl.parse(TRANSPORT).resolved, {"lanes": lanes, "plants": plants, "shops": shops}, Context())
    matrix = matrix_of(lower(crisp_problem(frame), Settings()))
    highs = highspy.Highs()
    highs.silent()
    pass_program(highs, matrix)
    return highs


def transport(bench: Bench) -> Iterator[Row]:
    few, many = bench.size(50_000), bench.size(500_000)
    tables = network(many)
    ours, theirs = bench.time(compiled, *tables), bench.time(by_hand.transport, *tables)
    work = f"Compiling a fuzzy transport of {many:,} lanes"
    require_equal(by_hand.optimum(ours.answer), by_hand.optimum(theirs.answer), work)
    yield at_most(work, ours, "by hand", theirs, goal=3)
    yield at_most(work, ours, f"{few:,} lanes", bench.time(compiled, *network(few)), goal=12)


def cases(count: int) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Profits, uses and stocks, for ten products and five resources."""
    random = np.random.default_rng(0)
    products, resources = [f"product {n}" for n in range(10)], [f"resource {n}" for n in range(5)]
    return (
        pd.DataFrame(random.uniform(10, 50, (count, 10)), columns=products),
        pd.DataFrame(random.uniform(1, 9, (5, 10)), resources, products),
        pd.DataFrame(random.uniform(200, 400, (count, 5)), columns=resources),
    )


def plans(profit: pd.DataFrame, use: pd.DataFrame, stock: pd.DataFrame) -> float:
    return fuzzydsl.parse(PLANS).solve(profit=profit, use=use, stock=stock)["total"]


def small_programs(bench: Bench) -> Iterator[Row]:
    data = cases(count := bench.size(1_000))
    ours, theirs = bench.time(plans, *data), bench.time(in_pyomo.plans, *data)
    yield faster(f"{count:,} small LPs by an indexed `solve`", ours, "a loop of rule-based Pyomo", theirs, goal=3)
