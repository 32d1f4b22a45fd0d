"""Loops give the rows of Python's comprehensions, at a cost that follows the rows that exist."""

import itertools
import random

import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl.builtins import BUILTINS
from fuzzydsl.errors import ModelError
from tests.language import calculate, solve, value

ARCS = [(1, 2), (3, 1), (2, 3), (1, 4), (4, 4), (2, 1)]
DATA = f"set N = 1..4\nset T = 0..2\nset E within N * N = {set(ARCS)}\nlet near[i in N] = {{j for (i, j) in E}}"
CONDITIONS = [
    "i == j", "j == k", "k + 1 == i", "(i, j) in E", "(j, k) in E", "(k, v) in E", "(v, i) not in E", "j in near[i]",
    "i > 1", "k != 2", "v > 1", "t == j", "abs(i - k) <= 1", "(i == v or j == v)", "(k == i or (i, k) in E)",
    "t != 0 and 2 / t == i", "i < 4 and i + 1 in near[i + 1]", "j == v", "(v, 1) in E", "(2, k) in E",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(60))
def test_any_loops_match_python(seed):
    draw = random.Random(seed)
    binders = draw.sample(["i in N", "j in N", "k in N", "t in T"], 4)
    loops = f"for {' for '.join(binders)} if {' and '.join(draw.sample(CONDITIONS, draw.randint(1, 3)))}"
    known = {"N": range(1, 5), "T": range(3), "E": ARCS, "near": {i: {b for a, b in ARCS if a == i} for i in range(5)}}
    code = "1000 * i + 100 * j + 10 * k + t"
    expected = {v: eval(f"[{code} {loops}]", known | {"v": v}) for v in range(1, 5)}
    sums = calculate(f"[sum({code} {loops}) for v in N]", DATA)
    assert sums == {v: sum(codes) for v, codes in expected.items()}
    assert calculate(f"[{{{code} {loops}}} for v in N]", DATA) == expected


SIZE = 3000
RING = pd.DataFrame({"src": range(1, SIZE + 1), "dst": [*range(2, SIZE + 1), 1], "cap": 2.0})
NETWORK = f'set N = 1..{SIZE}\nset T = 1..3\ntable arcs = read("arcs.csv", key = ["src", "dst"])'


@pytest.mark.parametrize(
    ("total", "each"),
    [
        ("sum(sum(1 for w in N if [v, w] in arcs) for v in N)", 1),
        ("sum(sum(1 for w in N if w != v and (w, v) in arcs) for v in N)", 1),
        ("sum(sum(a.cap for a in arcs if a.cap > 0 and a.src == v) for v in N)", 2),
        ("sum(sum(a.cap for a in arcs if a.dst != v and a.src == v) for v in N)", 2),
        ("sum(sum(a.cap for a in arcs if a.src == v or a.dst == v) for v in N)", 4),
        ("sum(sum(1 for t in T, (v, w) in arcs) for v in N)", 3),
        ("sum(1 for v in N, w in N if [v, w] in arcs)", 1),
        ("sum(1 for v in N, w in N, u in N if [v, u] in arcs and [u, w] in arcs)", 1),
        ("sum(1 for v in N, w in N, a in arcs if a.dst == w and a.src == v)", 1),
        ("sum(1 for v in N, w in N, t in T if (v, w, t) in arcs * T)", 3),
        ("sum(1 for v in N, w in N if w in {v, v + 1} and w == v)", 1),
        ("sum(1 for v in N, w in N if w == 1)", 1),
        ("sum(sum(1 for w in N if w * t == 1) for v in N, t in T)", 1),
    ],
)
def test_no_product_is_built(total, each):
    with fuzzydsl.with_limits(rows=10 * SIZE):
        assert calculate(total, NETWORK, arcs=RING) == each * SIZE


def test_a_condition_does_not_start_a_solve_before_its_guard():
    text = """
    model part {
      param k: real
      var x >= 0 <= k
      maximize z: x
    }
    set K = {-1, 2}
    solve r[k in K] = part(k = k)
    """
    assert calculate("sum(k for j in 1..2, k in K if k >= j and r[k].objective > 0)", text) == 4


def test_an_unguarded_fault_is_still_reported():
    with pytest.raises(ModelError, match="division by zero"):
        calculate("sum(1 for i in 1..2, j in 0..1 if i > j and 1 / j > 0)")


@pytest.mark.parametrize(
    ("aggregate", "offers"),
    [
        ("sum(x[d] for d in D)", ["`T`", "`x[d, t]`", "`sum(x[d])`"]),
        ("sum([2 * abs(x[d]) for d in D])", ["`x[d, t]`"]),
        ("max(x[d] for d in D)", ["`max(x[d])`"]),
        ("mean(x for d in D)", ["`D` and `T`"]),
        ("all(x[d] > 0 for d in D)", ["`all(x[d] > 0)`"]),
        ("[sum(x[d] for d in D) for s in T]", ["`x[d, s]`"]),
        ("quantile([x[d] for d in D], 0.5)", ["`x[d, t]`"]),
    ],
)
def test_a_forgotten_subscript_is_refused(aggregate, offers):
    with pytest.raises(ModelError) as caught:
        calculate(aggregate, 'set D = {"a", "b"}\nset T = 1..2\nparam x[D, T] = 1')
    assert all(offer in str(caught.value) for offer in offers)


@pytest.mark.parametrize(
    "name", [name for name, each in BUILTINS.items() if {"Group", "Items"} & {p.kind for p in each.parameters}]
)
@pytest.mark.parametrize("overload", ["", "kind pair(a, b)\ndef {}(xs[D]: pair) = 0"])
def test_no_built_in_flattens_the_terms_of_a_generator(name, overload):
    call = f"{name}([x[d] for d in D]{', 0.5' * (name == 'quantile')})"
    with pytest.raises(ModelError, match="still indexed by `T`"):
        calculate(call, 'set D = {"a", "b"}\nset T = 1..2\nparam x[D, T] = 1\n' + overload.format(name))


def test_the_offered_forms_work():
    text = 'set D = {"a", "b"}\nset T = 1..2\nparam x[D, T] = 1\nlet y[d in D] = x[d]'
    assert calculate("[sum(sum(x[d]) for d in D), sum(x), sum(y)]", text) == {1: 4, 2: 4, 3: 4}


def test_a_filter_keeps_the_order_of_a_declaration():
    result = solve("let e[t in 1..2, i in 1..3, j in 1..3 if j == i + 1] = 100 * t + 10 * i + j\nshow e")
    cells = [100 * t + 10 * i + i + 1 for t, i in itertools.product((1, 2), (1, 2))]
    assert [cell for rows in value(result, "e").values() for row in rows.values() for cell in row.values()] == cells
