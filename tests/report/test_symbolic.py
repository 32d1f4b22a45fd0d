"""The symbolic form. A crisp equivalent is an expression of the language, so the evaluator can check it."""

import re
from dataclasses import replace

import pandas as pd
import pytest
from latex2mathml.converter import convert

import fuzzydsl
from fuzzydsl.report.symbolic.crisp import Equivalents
from fuzzydsl.report.symbolic.document import symbolic_blocks
from fuzzydsl.report.symbolic.statements import Statements
from fuzzydsl.report.text import text_of
from fuzzydsl.resources import template_paths
from fuzzydsl.syntax import nodes

DATA = """
set S = {"a", "b"}
param w[S]: triangular = [tri(1, 2, 4), tri(-2, 3, 3.5)]
param t[S]: trapezoidal = [trap(1, 2, 3, 5), trap(-4, -3, 1, 2)]
param s: symmetric triangular = lr(1, 3, 3)
param u: it2 triangular = it2(lower = tri(1, 2, 3), upper = tri(-1, 2, 6))
param c[S]: real = [2, -3]
param h: real = 0.3
param i: real = 5
def mix(a, share = h) = share * a - sum(c[i] * w[i] for i in S)
"""
FUZZY = [
    "sum(c * w)",
    "sum(c[i] * t[i] - w[i] for i in S) + i",
    '-w["b"] / 2 - 3',
    '-2 * t["b"]',
    'c["b"] * s + s * c["a"]',
    'w["b"] * t["b"]',
    'w["b"] * w["a"]',
    'tri(1, 2, 3) * t["b"]',
    'straight(w["b"] * t["b"])',
    "tri(1, 2, 7) - trap(0, 1, 2, i) + interval(1, i) + lr(i, 1, 3)",
    'mean(w) if h < 0.5 else t["a"]',
    "sum(mix(t[i]) for i in S)",
    'lower(c["b"] * u + w["a"]) - upper(u)',
    'cut(w["a"] - t["a"], 0.25) + core(t["b"])',
    'exp(w["a"]) + w["b"] / t["a"]',
]
PARTS = ["low({})", "high({})", "low(cut({}, h))", "high(cut({}, 0.75))", "center({})", "left({})", "right({})"]
PARTS += ["width({})", "expected({})", "expected({}, optimism = h)", "expected({}, 1)"]


def symbolic(text, latex=False):
    return text_of(symbolic_blocks(fuzzydsl.parse(text).resolved, "model", latex))


def made_crisp(model):
    """The model with each statement replaced by what is printed as its crisp equivalent."""
    known, declarations = Statements(model.resolved), model.resolved.declarations
    equivalents = Equivalents(known)
    for name, node in list(declarations.items()):
        own = known.explicit(node)
        if isinstance(node, nodes.Constraint):
            with known.inside(own):
                declarations[name] = replace(own, relation=equivalents.relation(own.relation))
        elif isinstance(node, nodes.Objective):
            declarations[name] = replace(own, value=equivalents.ranked(own.value, own.by), by=None)
        elif name.startswith("part"):
            declarations[name] = replace(own, value=equivalents.value(own.value))
    return model


@pytest.mark.parametrize("value", FUZZY)
def test_each_part_passes_through_an_expression(value):
    names = [f"part{k}" for k in range(len(PARTS))]
    text = DATA + "".join(f"let {name} = {part.format(value)}\n" for name, part in zip(names, PARTS, strict=True))
    whole, taken_in = fuzzydsl.parse(text).solve(), made_crisp(fuzzydsl.parse(text)).solve()
    assert [taken_in[name] for name in names] == pytest.approx([whole[name] for name in names])


@pytest.mark.parametrize(
    "relation",
    [
        *(
            f"{measure}({event}) >= {level}"
            for measure in ("possibility", "necessity", "credibility")
            for event in ("used <= tri(20, 24, 30)", "tri(20, 24, 30) - x[1] >= used")
            for level in ("h", "0.8")
        ),
        "0.6 <= possibility(used == tri(20, 24, 30))",
        "used within interval(-9, 20) at h",
        "tri(-20, 1, 30) contains used",
        "used meets tri(5, 6, 9) at 0.5",
        "used <= tri(20, 24, 30) by expected",
        "used <= tri(20, 24, 30) by keys",
        "(fits(used) if h < 0.5 else x[1] <= 0) and all(necessity(w[k] * x[2] <= 9) >= h for k in S)",
        "membership(tri(1, 2, 6), x[1] + x[2]) >= 0.5",
        "spare + used == trap(-30, 10, 20, 40)",
        "necessity(stock[2] <= 30) >= h",
    ],
)
def test_the_crisp_equivalent_has_the_same_optimum(relation):
    text = f"""{DATA}
        var x[1..2]: real >= 0 <= 50
        var spare: trapezoidal
        let used = w["a"] * x[1] + t["b"] * x[2] + x[2]
        let stock[k in 1..2] = w["a"] * x[k] + (stock[k - 1] if k > 1 else 0)
        def keys(a) = lexicographic(center(a), high(a))
        def fits(a) = necessity(a <= 12) >= 0.9
        maximize z by expected: w["a"] * x[1] + w["b"] * x[2]
        constraint limit: {relation}
    """
    expected = fuzzydsl.parse(text).solve(uniqueness=False)
    assert expected.status == "optimal"
    assert made_crisp(fuzzydsl.parse(text)).solve(uniqueness=False).objective == pytest.approx(expected.objective)
    assert "crisp:" in symbolic(text).split("subject to")[1]


@pytest.mark.parametrize("name", ["tanaka", "lee_tanaka", "it2_regression", "fully_fuzzy", "diamond", "peters"])
def test_a_template_has_the_same_optimum(name):
    rows = pd.DataFrame({"x": [-2, -1, 1, 3, 4], "y": [8, 9.5, 11, 15.5, 16]})
    data = {"d0": 5, "p0": 20, "p": 1} if name == "peters" else {}
    own = fuzzydsl.parse(f"extends {name}")  # a loaded template is shared, and `made_crisp` changes its model
    fits = [each.fit(rows, "y ~ x", **data) for each in (fuzzydsl.load(name), made_crisp(own))]
    assert fits[1].objective == pytest.approx(fits[0].objective, abs=1e-5)


def test_a_chance_constraint_as_a_paper_has_it():
    text = symbolic("""
        set Product
        param wood[Product], profit[Product]: triangular
        var make[Product]: integer >= 0
        maximize income by expected: sum(profit * make)
        constraint stock: necessity(sum(wood[p] * make[p] for p in Product) <= tri(380, 400, 430)) >= 0.8
        constraint some[p in Product]: make[p] >= 1
    """)
    assert "make[p] >= 0    for all p in Product    (integer)" in text
    assert "crisp: maximize sum {p in Product} E[profit[p]] * make[p]" in text
    assert "crisp: sum {p in Product} wood[p]^U(0.2) * make[p] <= 384" in text  # 380 + 0.2 * (400 - 380)
    assert "make[p] >= 1    for all p in Product\n\n" in text


def test_brackets_keep_the_meaning():
    text = symbolic("""
        set S
        param a[S], b: real
        let v = (sum(a) + 1) * 2 - (b - 1) / (b * 2) + sum(a) * b + (-b)^2 + b * sum(a[s] + 1 for s in S)
    """)
    assert (
        "v = (sum {s in S} a[s] + 1) * 2 - (b - 1) / (b * 2) + (sum {s in S} a[s]) * b + (-b)^2"
        " + b * sum {s in S} (a[s] + 1)"
    ) in text


def test_tuple_sets_libraries_kinds_and_several_objectives():
    model = """
        import compromises
        kind pythagorean(mu, nu) where mu^2 + nu^2 <= 1
        def score(a: pythagorean) = a.mu^2 - a.nu^2
        set Plant, Depot, K
        set Arc within Plant * Depot
        param cost[K, Arc]: real
        param liking[Depot]: pythagorean
        var ship[Arc]: real >= 0
        minimize z[k in K]: sum(cost[k, p, d] * ship[p, d] for (p, d) in Arc)
        maximize liked: sum(score(liking[d]) * ship[p, d] for (p, d) in Arc)
        constraint out[p in Plant]: sum(ship[p, d] for (p, d) in Arc) <= 1
    """
    text = symbolic(model + "compromise satisfaction: torabi_hassini(grades(), [0.6, 0.4], 0.4)")
    assert "Arc within Plant x Depot" in text and "the kind pythagorean(" in text and "score(" in text
    assert "minimize sum {(p, d) in Arc} cost[k, p, d] * ship[p, d]    for all k in K" in text
    assert "sum {d: (p, d) in Arc} ship[p, d] <= 1    for all p in Plant" in text
    assert "torabi_hassini(grades, weight, gamma) = " in text and "werners" not in text and "payoff table" in text
    assert "ship[p, d] >= 0    for all (p, d) in Arc" in text
    assert "Pareto front" in symbolic(model)


def test_a_recurrence_gets_the_recurrence_of_its_cuts():
    text = symbolic("""
        param demand[1..3]: triangular
        var make[1..3]: real >= 0
        let stock[t in 1..3] = (0 if t == 1 else stock[t - 1]) + make[t] - demand[t]
        constraint enough[t in 1..3]: necessity(stock[t] >= 0) >= 0.9
    """)
    assert "stock[t]^L(0.1) >= 0" in text
    assert "stock[t]^L(alpha) = (0 if t = 1, else stock[t - 1]^L(alpha)) + make[t] - demand[t]^U(alpha)" in text


@pytest.mark.parametrize("name", sorted(template_paths()))
def test_every_template_is_well_formed_latex(name):
    text = text_of(symbolic_blocks(fuzzydsl.load(name).resolved, name, latex=True))
    for line in text.splitlines():
        plain = re.sub(r"\\[\\{}$]", "", line)
        assert plain.count("{") == plain.count("}") and plain.count("$") % 2 == 0
    assert all(map(convert, re.findall(r"\$\\displaystyle (.*?)(?<!\\)\$", text)))


def test_names_stay_text_in_latex():
    text = symbolic(
        'set S = {"50% & \\\\input{x}", "東"}\nvar `a_b $`[S]: real  ## costs #1\nminimize z: sum(`a_b $`)', True
    )
    assert r"50\% \& \textbackslash{}input\{x\}" in text and r"\textit{a\_b \$}" in text and r"costs \#1" in text
    assert r"\DeclareUnicodeCharacter{6771}" in text


def test_a_long_chain_of_definitions():
    lets = "".join(f"let a{k} = a{k + 1} + tri(0, 1, 2)\n" for k in range(300))
    text = symbolic(f"var x: real\n{lets}let a300 = x\nconstraint c: necessity(a0 <= 9) >= 1")
    assert "crisp: a6^U + 12 <= 9" in text


ARCS = """
set P = 1..2
set Q = 3..4
set Arc within (P | Q) * Q = {(1, 3), (2, 3), (2, 4)}
param c[(i, j) in Arc]: triangular = tri(1, 2, 3) * i
var x[Arc]: real >= 0 <= 1
def load(scale) = scale * sum(c[i, j] * x[i, j] for (i, j) in Arc)
maximize o: sum(x)
constraint whole[i in P]: necessity(load(2) <= 6 * i) >= 1
constraint into[j in Q]: sum(x[i, j] for (i, j) in Arc) <= 2
"""


def test_a_definition_that_is_written_out_selects_by_no_index_of_its_caller():
    """All arcs share the 3 units of the first row, and the cheapest takes them."""
    assert made_crisp(fuzzydsl.parse(ARCS)).solve().objective == pytest.approx([1])
    assert "sum {(i', j) in Arc}" in symbolic(ARCS)


def test_a_sum_over_some_tuples_says_which_index_runs():
    text = symbolic(ARCS)
    assert "sum {i: (i, j) in Arc} x[i, j] <= 2    for all j in Q" in text
    assert "within (P union Q) x Q" in text


@pytest.mark.parametrize(
    ("preamble", "row", "true", "false"),
    [
        ("param A: triangular", "necessity(x <= expected(tri(1, 2, 3)) * A) >= 1", "x <= 2 * A^L", "A^U"),
        ('terms T on interval(0, 4) = {"w": tri(1, 2, 3)}', 'x <= width(T["w"])', 'T["w"]', "x <= 0"),
        ("param b = 10", "x <= width(b)", "b", "x <= 0"),
        ("def expected(a: triangular) = center(a)", "tri(1, 1, 7) * x <= 12 by expected", "<= 12", "2.5"),
    ],
)
def test_no_false_equivalent_is_printed(preamble, row, true, false):
    model = fuzzydsl.parse(f"{preamble}\nvar x >= 0\nmaximize o: x\nconstraint c: {row}").resolved
    rows = text_of(symbolic_blocks(model, "m", False, ["b"])).partition("subject to")[2].partition("notation")[0]
    assert true in rows and false not in rows
