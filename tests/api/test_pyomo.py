"""`to_pyomo` and `solve_pyomo`. Expected values are worked out on paper, or by Pyomo's own interface to HiGHS."""

import io
import math
import pickle
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pyomo.environ as pyo
import pytest
from pyomo import gdp

import fuzzydsl
from fuzzydsl import ModelError, UsageError

WORKSHOP = fuzzydsl.parse("""
set Product = {"chair", "table"}
param hours[Product] = [3, 2]
param profit[Product] = [3, 5]
param wanted[Product] = [4, 6]
var make[Product]: real >= 0
var extra: real >= 0 <= 2
maximize income: sum(profit[p] * make[p] for p in Product)
constraint demand[p in Product]: make[p] <= wanted[p]
constraint time: sum(hours[p] * make[p] for p in Product) <= 16 + extra
""")
AWAY = fuzzydsl.parse("var x: real\nminimize distance: abs(x - 1)\nconstraint clear: abs(x) >= 3")
ROWS = pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [1, 2, 3, 4, 10]})


def add_row(m):
    m.fewer = pyo.Constraint(expr=m.make["table"] <= 3)


def add_range(m):
    m.mix = pyo.Constraint(expr=(-1, m.make["table"] - m.make["chair"], 1))


def add_variable(m):
    m.hired = pyo.Var(["a", "b"], bounds=(0, 1))
    m.time.set_value(m.time.body - sum(m.hired.values()) <= 16)


def add_block(m):
    m.part = pyo.Block()
    m.part.most = pyo.Param(initialize=1, mutable=True)
    m.part.rows = pyo.ConstraintList()
    m.part.rows.add(m.make["chair"] <= m.part.most)


def new_objective(m):
    m.income.deactivate()
    m.chairs = pyo.Objective(expr=m.make["chair"] - m.extra, sense=pyo.maximize)


def replace_row(m):
    m.del_component(m.time)
    m.time = pyo.Constraint(expr=m.make["chair"] <= 1)


def one_integer(m):
    m.extra.fix(1)
    m.make["chair"].domain = pyo.NonNegativeIntegers


def cap_objective(m):
    m.enough = pyo.Constraint(expr=m.income <= 20)


def reuse_objective(m):
    m.income.deactivate()
    m.loss = pyo.Objective(expr=-2 * m.income)


def move_to_block(m, name):
    m.part, component = pyo.Block(), m.component(name)
    m.del_component(name)
    m.part.add_component(name, component)


def carry_forward(m):
    level = m.extra
    for _ in range(2000):
        level = 0.5 * level + m.extra / 2
    m.spent = pyo.Constraint(expr=level <= 0)


EDITS = [
    (cap_objective, 20),
    (reuse_objective, -72),
    (carry_forward, 34),
    (lambda m: m.time.clear(), 42),
    (lambda m: m.demand.clear(), 45),
    (lambda m: move_to_block(m, "time"), 36),
    (lambda m: move_to_block(m, "demand"), 36),
    (lambda m: move_to_block(m, "income"), 36),
    (lambda m: None, 36),
    (lambda m: (len(m.make), m.pprint(io.StringIO())), 36),
    (add_row, 27),
    (add_range, 30.6),
    (add_variable, 38),
    (add_block, 33),
    (new_objective, 4),
    (replace_row, 33),
    (one_integer, 33.5),
    (lambda m: m.extra.fix(0), 34),
    (lambda m: m.extra.fix(5), 39),
    (lambda m: m.make["table"].setub(3), 27),
    (lambda m: m.extra.setub(8), 42),
    (lambda m: m.time.deactivate(), 42),
    (lambda m: m.demand.deactivate(), 45),
    (lambda m: m.demand["table"].deactivate(), 45),
    (lambda m: m.del_component("time"), 42),
    (lambda m: m.income.set_sense(pyo.minimize), 0),
    (lambda m: m.income.set_value(m.income.expr - 2 * m.extra + 1), 35),
]


@pytest.mark.parametrize("solver", [None, "glpk"])
@pytest.mark.parametrize("edit, expected", EDITS)
def test_an_edit_is_what_is_solved(edit, expected, solver):
    m = WORKSHOP.to_pyomo()
    edit(m)
    result = WORKSHOP.solve_pyomo(m, solver=solver)
    assert (result.status, result.objective) == ("optimal", pytest.approx([expected]))
    assert pyo.value(next(m.component_data_objects(pyo.Objective, active=True))) == pytest.approx(expected)
    assert result["make"].to_dict() == pytest.approx(m.make.extract_values())


def test_random_edits_agree_with_pyomos_own_solve():
    rng = random.Random(5)
    for _ in range(25):
        m = WORKSHOP.to_pyomo()
        variables = [*m.make.values(), m.extra]
        m.more = pyo.ConstraintList()
        m.more.add(sum(variables) <= 30)
        for _ in range(3):
            variable = rng.choice(variables)
            rng.choice(
                [
                    lambda: m.more.add(sum(rng.randint(1, 5) * each for each in variables) <= rng.randint(20, 40)),  # noqa: B023
                    lambda: variable.fix(1),  # noqa: B023
                    lambda: variable.setub(rng.randint(1, 9) + 0.5),  # noqa: B023
                    lambda: setattr(variable, "domain", pyo.Integers),  # noqa: B023
                    rng.choice([m.time, *m.demand.values()]).deactivate,
                ]
            )()
        ours = WORKSHOP.solve_pyomo(m.clone()).objective
        pyo.assert_optimal_termination(pyo.SolverFactory("glpk").solve(with_whole_bounds(m)))
        assert ours == pytest.approx([pyo.value(m.income)])


def with_whole_bounds(m):
    for variable in m.component_data_objects(pyo.Var):
        if variable.is_integer() and variable.ub is not None:
            variable.setub(math.floor(variable.ub))
    return m


def test_results_show_what_was_added_and_what_was_given_up():
    m = WORKSHOP.to_pyomo()
    add_variable(m)
    first = WORKSHOP.solve_pyomo(m, duals=True)
    assert first["hired"].to_dict() == {"a": 1, "b": 1} and "hired" in repr(first)
    assert [note.code for note in first.notes] == ["relaxed"] and "`time`" in first.notes[0].text
    assert first.duals.set_index("constraint").price["time"] == pytest.approx(1)
    new_objective(m)
    assert "chairs = 4" in repr(WORKSHOP.solve_pyomo(m))
    assert first["income"] == pytest.approx(38)


def test_a_conflict_names_an_added_row():
    m = WORKSHOP.to_pyomo()
    m.many = pyo.Constraint(expr=m.make["table"] >= 7)
    result = WORKSHOP.solve_pyomo(m)
    assert result.status == "infeasible"
    assert {(each.constraint, each.index) for each in result.conflict} == {("many", ()), ("demand", ("table",))}
    assert "many" in repr(result) and "many" in result.to_json()


@pytest.mark.parametrize(
    "relation, expected",
    [
        (lambda m: m.make["chair"] ** 2 + m.make["table"] ** 2 <= 8.5, 17),
        (lambda m: pyo.exp(m.make["table"]) <= 1, 12),
        (lambda m: pyo.sqrt(m.make["chair"]) >= 2, 27),
        (lambda m: abs(m.make["table"] - 5) >= 2, 27),
        (lambda m: m.make["table"] / 2 <= 1.5, 27),
    ],
)
def test_an_added_row_may_be_nonlinear(relation, expected):
    m = WORKSHOP.to_pyomo()
    m.curve = pyo.Constraint(rule=relation)
    result = WORKSHOP.solve_pyomo(m)
    assert (result.status, result.objective) == ("optimal", pytest.approx([expected], abs=1e-5))


def test_curvature_is_judged_after_the_edit():
    model = fuzzydsl.parse("var x, y: real >= 0 <= 4\nmaximize area: x * y\nconstraint fence: x + y <= 6")
    m = model.to_pyomo()
    m.x.fix(1)
    result = model.solve_pyomo(m, solver="highs")
    assert (result.status, result.objective, m.area_product.value) == ("optimal", [4], 4)
    model = fuzzydsl.parse("var x: real\nminimize cost: (x - 3)^2 + exp(-x)")
    m = model.to_pyomo()
    m.x.setub(0)
    result = model.solve_pyomo(m)
    assert (result.status, result.objective) == ("optimal", pytest.approx([10]))
    m.cost_exp.setlb(math.e)
    assert model.solve_pyomo(m).objective == pytest.approx([16 + math.e])


def test_later_levels_follow_the_first():
    model = fuzzydsl.parse("var x, y: real >= 0 <= 5\nmaximize z: lexicographic(x + y, y)\nconstraint c: x + y <= 6")
    m = model.to_pyomo()
    m.y.setub(4)
    assert model.solve_pyomo(m).objective == pytest.approx([6, 4])
    m.z_2.activate()
    with pytest.raises(UsageError, match="both active"):
        model.solve_pyomo(m)
    m.z.deactivate()
    assert model.solve_pyomo(m).objective == pytest.approx([4])


@pytest.mark.parametrize(
    "rest", ["minimize size: abs(x)", "minimize size: x\nconstraint c: necessity(tri(1, 2, 3) * x >= -4) >= 1"]
)
def test_a_wider_bound_is_refused_only_where_the_rows_rest_on_it(rest):
    model = fuzzydsl.parse(f"var x: real >= 1 <= 4\n{rest}")
    m = model.to_pyomo()
    m.x.bounds = (0.5, 9)
    assert model.solve_pyomo(m).objective == pytest.approx([0.5])
    m.x.setlb(-5)
    with pytest.raises(UsageError, match="only within the file's bounds on `x`"):
        model.solve_pyomo(m)


@pytest.mark.parametrize(
    "term, greatest", [("abs(x - 3)", 7), ("max(x, 4 - x, 3)", 10), ("high(tri(1, 2, 3) * (x - 3))", 21)]
)
def test_an_auxiliary_equals_its_term_whichever_way_it_is_pushed(term, greatest):
    model = fuzzydsl.parse(f"var x: real >= 0 <= 10\nminimize z: {term}")
    m = model.to_pyomo()
    m.z.sense = pyo.maximize
    assert model.solve_pyomo(m).objective == pytest.approx([greatest])
    m.z.sense = pyo.minimize
    m.large = pyo.Constraint(expr=m.z.expr >= 5)
    assert model.solve_pyomo(m)["z"] == pytest.approx(5)
    m.x.setub(4)
    assert model.solve_pyomo(m).status == "infeasible"


def test_a_disjunction_keeps_no_ceiling_from_the_old_bounds():
    model = fuzzydsl.parse("var x: real >= -2 <= 3\nmaximize z: abs(x)")
    m = model.to_pyomo()
    m.x.setlb(-8)
    assert model.solve_pyomo(m).objective == pytest.approx([8])


def test_an_edited_compromise_has_one_objective():
    model = fuzzydsl.parse(
        "var x, y >= 0 <= 10\nmaximize a: x\nmaximize b: y\nconstraint c: x + 2 * y <= 22\ncompromise s: min(grades())"
    )
    m = model.to_pyomo()
    m.x.setub(3)
    assert model.solve_pyomo(m).objective == pytest.approx([(3 - 2) / (10 - 2)])


@pytest.mark.parametrize("refit", [lambda fit: fit.cross_validate("loo"), lambda fit: fit.bootstrap(5)])
def test_an_edited_fit_is_not_refitted_without_its_edits(refit):
    model = fuzzydsl.load("least_squares")
    m = model.to_pyomo(ROWS, "y ~ x")
    m.A["x"].fix(0)
    with pytest.raises(UsageError, match="changes made in Pyomo"):
        refit(model.solve_pyomo(m))


@pytest.mark.parametrize("solver", [None, "glpk"])
def test_disjunctions_are_solved(solver):
    m = AWAY.to_pyomo()
    assert AWAY.solve_pyomo(m, solver=solver).objective == pytest.approx([2])
    m.pprint(io.StringIO())
    m.x.setub(2)
    assert AWAY.solve_pyomo(m, solver=solver).objective == pytest.approx([4])


@pytest.mark.parametrize("solver", ["highs", "appsi_highs", "scip_direct", "scip_persistent", "glpk", "cbc"])
def test_no_solver_drops_the_disjunctions_in_silence(solver):
    with pytest.raises((UsageError, ValueError, NotImplementedError), match=r"(?i)disjunct"):
        pyo.SolverFactory(solver).solve(AWAY.to_pyomo().clone())


@pytest.mark.parametrize("transformation", ["gdp.bigm", "gdp.hull"])
def test_transformed_disjunctions(transformation):
    model = fuzzydsl.parse("var x: real >= -9 <= 9\nminimize distance: abs(x - 1)\nconstraint clear: abs(x) >= 3")
    m = model.to_pyomo()
    pyo.TransformationFactory(transformation).apply_to(m)
    pyo.SolverFactory("highs").solve(m)
    assert [pyo.value(m.distance), *model.solve_pyomo(m).objective] == pytest.approx([2, 2])


def test_disjunctions_can_be_edited_and_added():
    m = AWAY.to_pyomo()
    m.clear_abs_choice[1].disjuncts[1].deactivate()
    assert AWAY.solve_pyomo(m).objective == pytest.approx([4])
    m = AWAY.to_pyomo()
    m.left = pyo.Constraint(expr=m.clear_abs_choice[1].disjuncts[0].binary_indicator_var == 1)
    assert AWAY.solve_pyomo(m).objective == pytest.approx([4])
    m = WORKSHOP.to_pyomo()
    m.one = gdp.Disjunction(expr=[[m.make["chair"] == 0], [m.make["table"] == 0]])
    assert WORKSHOP.solve_pyomo(m).objective == pytest.approx([30])
    m = WORKSHOP.to_pyomo()
    m.one = pyo.SOSConstraint(var=m.make, sos=1)
    assert WORKSHOP.solve_pyomo(m).objective == pytest.approx([30])


def test_sets_have_their_names_and_auxiliaries_their_labels():
    model = fuzzydsl.parse("""
        set Plant = {"north", "south"}
        set Day = 1..3
        param aim[Plant] = [4, 5]
        var x[Plant, Day]: real
        minimize off: sum(abs(x[p, d] - aim[p]) for p in Plant, d in Day if d != 2) + sum(exp(x[p, 2]) for p in Plant)
        constraint each[p in Plant]: x[p, 2] >= 0
    """)
    m = model.to_pyomo()
    assert isinstance(m.Plant, pyo.Set) and list(m.Plant) == ["north", "south"] and m.Day.last() == 3
    assert m.each.index_set() is m.Plant
    assert [each.name for each in m.x.index_set().subsets()] == ["Plant", "Day"]
    assert list(m.off_abs)[:3] == [("north", 1, "above"), ("north", 1, "below"), ("north", 3, "above")]
    assert list(m.off_exp) == list(m.off_exp_def) == ["north", "south"]
    m.capped = pyo.Constraint(m.Plant, rule=lambda m, p: m.x[p, 1] <= 3)
    assert model.solve_pyomo(m).objective == pytest.approx([5])


@pytest.mark.parametrize("copy", [lambda m: m.clone(), lambda m: pickle.loads(pickle.dumps(m))])
def test_copies_are_independent(copy):
    m = WORKSHOP.to_pyomo()
    add_row(twin := copy(m))
    assert (WORKSHOP.solve_pyomo(twin).objective, WORKSHOP.solve_pyomo(m).objective) == ([27], [36])
    assert AWAY.solve_pyomo(copy(AWAY.to_pyomo())).objective == [2]


def test_a_pickle_is_solved_in_another_process():
    m = fuzzydsl.load("least_absolute").to_pyomo(ROWS, "y ~ x")
    code = "import sys, pickle, fuzzydsl; m = pickle.load(sys.stdin.buffer); m.A['x', 'center'].fix(0)"
    code += "; print(fuzzydsl.load('least_absolute').solve_pyomo(m).objective[0])"
    done = subprocess.run([sys.executable, "-c", code], input=pickle.dumps(m), capture_output=True, check=True)
    assert float(done.stdout) == pytest.approx(11)


def test_a_regression_formula():
    model = fuzzydsl.load("least_absolute")
    m = model.to_pyomo(ROWS, "y ~ x")
    assert model.solve_pyomo(m).objective == pytest.approx([5])
    m.steep = pyo.Constraint(expr=m.A["x", "center"] >= 3)
    fit = model.solve_pyomo(m)
    assert fit.objective == pytest.approx([8])
    assert fit.predict(pd.DataFrame({"x": [6]}))[0].center == pytest.approx(13)
    with pytest.raises(UsageError, match="formula"):
        model.to_pyomo(ROWS)


def test_the_data_are_those_of_the_moment_it_was_built():
    profit = {"chair": 3, "table": 1}
    m = WORKSHOP.to_pyomo(profit=profit)
    profit["table"] = 100
    assert WORKSHOP.solve_pyomo(m).objective == [15]


@pytest.mark.parametrize(
    "edit, message",
    [
        (lambda m: m.del_component("extra"), "`extra` was removed"),
        (lambda m: m.make.clear(), "`make` was removed"),
        (lambda m: m.Product.remove("chair"), "removed from the set `Product`"),
        (lambda m: m.extra.fix(), "has no value"),
        (lambda m: m.add_component("w", pyo.Constraint(expr=pyo.sin(m.extra) <= 0)), "`sin`"),
        (lambda m: m.add_component("w", pyo.LogicalConstraint(expr=pyo.BooleanVar() | True)), "LogicalConstraint"),
    ],
)
def test_what_cannot_be_solved_is_refused(edit, message):
    m = WORKSHOP.to_pyomo()
    edit(m)
    with pytest.raises((UsageError, ModelError), match=message):
        WORKSHOP.solve_pyomo(m)


@pytest.mark.parametrize(
    "relation, message",
    [
        (lambda m, other: other.extra <= 1, "`extra` is not part of this Pyomo model"),
        (lambda m, other: m.unset * m.extra <= 1, "cannot evaluate `row`"),
        (lambda m, other: m.extra <= m.unset, "cannot evaluate `row`"),
        (lambda m, other: (m.extra, m.make["chair"], 3), "cannot evaluate `row`"),
        (lambda m, other: pyo.Expr_if(m.extra >= 1, m.extra, 0) <= 1, "`Expr_if` of a variable"),
    ],
)
def test_a_row_that_cannot_be_read_is_named(relation, message):
    other = WORKSHOP.to_pyomo()
    m = other.clone()
    m.unset = pyo.Param(mutable=True)
    m.row = pyo.Constraint(expr=relation(m, other))
    with pytest.raises(ModelError, match=message):
        WORKSHOP.solve_pyomo(m)


def test_wrong_calls():
    with pytest.raises(UsageError, match="another model"):
        AWAY.solve_pyomo(WORKSHOP.to_pyomo())
    with pytest.raises(UsageError, match="came from `to_pyomo`"):
        AWAY.solve_pyomo(pyo.ConcreteModel())
    with pytest.raises(UsageError, match="no option `profit`"):
        WORKSHOP.solve_pyomo(WORKSHOP.to_pyomo(), profit=[1, 2])


def test_columns_that_the_evaluator_adds():
    model = fuzzydsl.parse("""
        var x, y: real >= 0 <= 9
        maximize z: membership(trap(1, 1, 2, 6), x) + 2 * membership(trap(1, 1, 2, 6), y)
        constraint c: x + y >= 6
    """)
    m = model.to_pyomo()
    assert [*model.solve_pyomo(m).objective, pyo.value(m.z)] == pytest.approx([2.5, 2.5])
    m.x.setub(3)
    assert [*model.solve_pyomo(m).objective, pyo.value(m.z)] == pytest.approx([2.25, 2.25])


@pytest.mark.parametrize("start", ["", "with start = 2"])
@pytest.mark.parametrize("side", [-1, 1])
def test_the_values_held_are_the_start(start, side):
    model = fuzzydsl.parse(f"var x: real >= -3 <= 3 {start}\nconstraint c: x^2 == 4")
    m = model.to_pyomo()
    m.x.value = 1.9 * side
    assert model.solve_pyomo(m, solver="ipopt")["x"] == pytest.approx(2 * side)


def test_a_variable_named_like_an_auxiliary_stays_a_variable():
    model = fuzzydsl.parse("var x: real\nvar z_abs: real >= 2\nminimize z: abs(x - 3) + z_abs")
    m = model.to_pyomo()
    m.x.setub(1)
    assert model.solve_pyomo(m).objective == pytest.approx([4])


def test_relaxed_integers_break_no_constraint():
    model = fuzzydsl.parse("var n: integer >= 0\nmaximize z: n\nconstraint c: 2 * n <= 5")
    m = model.to_pyomo()
    pyo.TransformationFactory("core.relax_integer_vars").apply_to(m)
    result = model.solve_pyomo(m)
    assert result["n"] == 2.5 and "breaks" not in repr(result)


def test_an_entry_added_to_a_variable_is_in_the_result():
    m = WORKSHOP.to_pyomo()
    m.Product.add("stool")
    m.make["stool"].bounds = 0, 3
    m.income.expr += 2 * m.make["stool"]
    result = WORKSHOP.solve_pyomo(m)
    assert result.objective == [42] and result["make"].to_dict() == {"chair": 2, "table": 6, "stool": 3}
    assert '"stool": 3' in result.to_json() and "stool" in repr(result)


def test_an_entry_added_to_a_fuzzy_variable_has_a_name_of_its_own():
    model = fuzzydsl.parse('set P = {"a"}\nvar x[P]: triangular >= 0 <= 1\nmaximize z: sum(low(x))')
    m = model.to_pyomo()
    m.P.add("b")
    added = m.x["b", next(iter(m.x))[1]]
    added.bounds = 0, 3
    m.z.expr += added
    result = model.solve_pyomo(m)
    assert result.objective == [4] and result["x_added"].sum() == 3


def test_a_changed_model_has_the_prices_of_the_rows_that_stand():
    text = "var x, y: real\nmaximize z: x + y\nconstraint c: membership(tri(1, 4, 8), x) >= 0.5\n"
    model = fuzzydsl.parse(text + "constraint d: y <= 1\nshow dual(c), dual(d)")
    m = model.to_pyomo()
    m.z.expr += m.x
    assert model.solve_pyomo(m)["dual(c)"] == -8
    m.d.set_value(2 * m.y <= 1)
    with pytest.raises(ModelError, match="`d` has no price: its rows were changed"):
        model.solve_pyomo(m)


def with_a_variable_at_zero(term, is_fixed=True):
    model = fuzzydsl.parse("var x >= 1 <= 3\nminimize z: x")
    m = model.to_pyomo()
    m.q = pyo.Var(bounds=(0, 1 if is_fixed else 0))
    if is_fixed:
        m.q.fix(0)
    m.z.expr = m.x + term(m.q, m.x)
    m.more = pyo.Constraint(expr=m.x + term(m.q, m.x) >= 2)
    return model.solve_pyomo(m)


@pytest.mark.parametrize("is_fixed", [False, True])
@pytest.mark.parametrize(
    "term",
    [
        lambda q, x: q * pyo.log(q),
        lambda q, x: -pyo.log10(q) / 2 * (3 * q),
        lambda q, x: q * (pyo.log(q / 4) - 1 + x),
        lambda q, x: x * pyo.log(q) * q,
        lambda q, x: q * pyo.log(q / x),
    ],
)
def test_an_entropy_is_zero_at_zero(term, is_fixed):
    assert with_a_variable_at_zero(term, is_fixed).objective == pytest.approx([2])


@pytest.mark.parametrize(
    "term",
    [
        lambda q, x: pyo.log(q),
        lambda q, x: q + x * pyo.log(q),
        lambda q, x: q * pyo.log(q - 1),
        lambda q, x: q * pyo.exp(-pyo.log(q)),
    ],
)
def test_any_other_logarithm_of_zero_is_an_error(term):
    with pytest.raises(fuzzydsl.ModelError, match="logarithm of"):
        with_a_variable_at_zero(term)


@pytest.mark.parametrize(
    ("kind", "goal", "alternatives", "expected"),
    [
        ("real >= 0", "-x", lambda x: [[pyo.log(5 - x) >= 0], [x >= 7]], 10),
        ("real >= 0", "-x", lambda x: [[pyo.log(5 - x) >= 0], [x <= 1]], 4),
        ("real >= 6", "-x", lambda x: [[pyo.log(5 - x) >= 0], [x <= 7]], 7),
        ("real >= 10", "-x", lambda x: [[pyo.log(5 - x) >= 0], [1 / (x - 10) >= 0], [x >= 7]], 10),
        ("real >= 0", "x", lambda x: [[pyo.sqrt(x - 3) >= 1], [x == 0]], 0),
        ("real >= 0", "x", lambda x: [[x * pyo.log(x) >= 0], [x >= 3]], 0),
        ("integer >= 0", "x", lambda x: [[1 / x <= 0.5], [x == 0]], 0),
        ("integer >= 0", "x", lambda x: [[1 / x <= 0.4], [x == 5]], 3),
    ],
)
def test_a_term_in_a_disjunct_must_be_defined_only_if_that_is_chosen(kind, goal, alternatives, expected):
    model = fuzzydsl.parse(f"var x: {kind} <= 10\nminimize o: {goal}")
    m = model.to_pyomo()
    m.either = gdp.Disjunction(expr=alternatives(m.x))
    result = model.solve_pyomo(m)
    assert (result.status, result["x"]) == ("optimal", pytest.approx(expected, abs=1e-7))


@pytest.mark.parametrize("term", ["log(x - 5)", "abs(log(x - 5))", "max(sqrt(x - 5), x - 8)", "(x + 1) / x"])
@pytest.mark.parametrize(("goal", "expected"), [("x", 0), ("-x", 10)])
def test_a_row_of_the_file_takes_its_domain_along_into_a_disjunct(term, goal, expected):
    model = fuzzydsl.parse(f"var x >= 0 <= 10\nminimize o: {goal}\nconstraint c: {term} >= 1")
    m = model.to_pyomo()
    m.either = gdp.Disjunction(expr=[[m.c.expr], [m.x == 0]])
    m.c.deactivate()
    assert model.solve_pyomo(m)["x"] == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("term", ["log(x - 5)", "sqrt(x - 5)", "1 / x"])
def test_a_deactivated_row_may_be_undefined_at_the_answer(term):
    model = fuzzydsl.parse(f"var x >= 0 <= 10\nminimize o: x\nconstraint c: {term} >= 1\nconstraint d: x <= 9")
    m = model.to_pyomo()
    m.c.deactivate()
    result = model.solve_pyomo(m, duals=True)
    assert result.objective == [0] and "breaks `c`" in str(result)


def test_a_constraint_is_deactivated_by_its_name_though_its_level_needs_a_row():
    text = "var x >= 0 <= 10\nvar h >= 0 <= 5\nmaximize o: x + h\nconstraint a: possibility(x <= tri(1, 2, 3)) >= h"
    model = fuzzydsl.parse(text)
    m = model.to_pyomo()
    m.a.deactivate()
    assert model.solve_pyomo(m).objective == pytest.approx([11])
    m.a_order.deactivate()
    assert model.solve_pyomo(m).objective == pytest.approx([15])


@pytest.mark.parametrize(("term", "best"), [("log(x[i])", 0.69314718), ("1 / x[i]", 0.5), ("sqrt(x[i] - 1)", 1)])
def test_a_variable_may_be_fixed_where_only_a_deactivated_row_is_undefined(term, best):
    model = fuzzydsl.parse(f"var x[1..2], y: real >= 0 <= 5\nmaximize o: y\nconstraint c[i in 1..2]: y <= {term}")
    m = model.to_pyomo()
    m.x[1].fix(0)
    m.x[2].fix(2)
    with pytest.raises(fuzzydsl.ModelError, match=r"undefined|division by zero"):
        model.solve_pyomo(m)
    m.c[1].deactivate()
    assert model.solve_pyomo(m).objective == pytest.approx([best])


@pytest.mark.parametrize(
    "term", [lambda x: pyo.sqrt(1 - x**2), lambda x: pyo.log(3 - pyo.exp(x)), lambda x: pyo.log(x - 4) + pyo.log(3 - x)]
)
def test_a_disjunct_that_is_nowhere_defined_is_not_chosen(term):
    model = fuzzydsl.parse("var x: real >= 2 <= 5\nvar y: real >= 0 <= 10\nmaximize o: x + y")
    m = model.to_pyomo()
    m.either = gdp.Disjunction(expr=[[m.y <= term(m.x)], [m.y <= 3]])
    assert model.solve_pyomo(m).objective == pytest.approx([8])


@pytest.mark.parametrize("holder", [np.array, pd.Series, list])
def test_data_that_change_later_change_no_model_and_no_result(holder):
    text = "set I = 1..2\nparam d[I]: real\nvar x[i in I] >= d[i]\nminimize z: sum(x)\nlet w = sum(d * x)"
    model, d = fuzzydsl.parse(text), holder([3.0, 2.0])
    m, result = model.to_pyomo(d=d), model.solve({"d": d})
    d[0] = 100.0
    assert (model.solve_pyomo(m).objective, result["w"]) == ([5], 13)


def test_a_fit_keeps_the_rows_that_it_was_given():
    rows = pd.DataFrame({"x": [1.0, 2, 3], "y": [2.0, 4, 6]})
    fit = fuzzydsl.load("least_squares").fit(rows, "y ~ x")
    rows.loc[0, "y"] = 50.0
    assert fit.measures["R2"] == pytest.approx(1)


def test_a_wider_bound_widens_an_abs_in_a_model_that_is_not_convex():
    text = "var price >= 1 <= 12\nvar sold >= 0 <= 100\nmaximize profit: price * sold - 2 * abs(price - 10)\n"
    model = fuzzydsl.parse(text + "constraint demand: sold <= 100 - 2 * price")
    (m := model.to_pyomo()).price.setub(40)
    assert model.solve_pyomo(m).objective == pytest.approx([24.5 * 51 - 29])


def test_a_big_m_from_the_old_bounds_is_not_kept_under_wider_ones():
    model = fuzzydsl.parse("var x >= -3 <= 4\nmaximize z: abs(x)")
    (m := model.to_pyomo()).x.setub(9)
    pyo.TransformationFactory("gdp.bigm").apply_to(m)
    with pytest.raises(UsageError, match="only within the file's bounds"):
        model.solve_pyomo(m)


def test_other_rows_under_a_constraints_name_are_priced_as_they_stand():
    text = "var x >= 0\ndef r(a) = low(a) + 2 * center(a) + high(a)\nmaximize z: 3 * x\nlet p = dual(c)\n"
    model = fuzzydsl.parse(text + "constraint c: tri(1, 2, 3) * x <= tri(8, 10, 12) by r")
    (m := model.to_pyomo()).del_component("c")
    m.c = pyo.Constraint(expr=m.x <= 4)
    result = model.solve_pyomo(m, duals=True)
    assert result.duals[["price", "limit"]].to_numpy().tolist() == [[3, 4]]
    with pytest.raises(ModelError, match="its rows were changed"):
        result["p"]


def test_a_variable_exponent_in_a_disjunct_that_is_off_restricts_no_base():
    model = fuzzydsl.parse("var x >= -2 <= 2\nvar y >= 1 <= 2\nminimize z: x")
    m = model.to_pyomo()
    m.d = gdp.Disjunction(expr=[[m.x**m.y >= 1], [m.x <= -1]])
    assert model.solve_pyomo(m).objective == pytest.approx([-2])


def _add_total(m):
    m.total = pyo.Var(bounds=(0, 4))
    m.same = pyo.Constraint(expr=m.total == m.x)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.x.fix(math.nan), "has no value"),
        (lambda m: m.x.setub(math.nan), "is not a number"),
        (_add_total, "has the name of a value"),
    ],
)
def test_a_change_with_no_clear_meaning_is_refused(change, message):
    model = fuzzydsl.parse("var x >= 0 <= 5\nmaximize z: x\nlet total = 2 * x\nshow total")
    change(m := model.to_pyomo())
    with pytest.raises(UsageError, match=message):
        model.solve_pyomo(m)


def test_indicators_do_not_keep_the_choice_of_an_earlier_solve():
    model = fuzzydsl.parse("var x: real >= -3 <= 4\nmaximize z: abs(x)")
    m = model.to_pyomo()
    negative = m.z_abs_choice_disjuncts[1]
    m.forced = pyo.Constraint(expr=negative.binary_indicator_var >= 1)
    assert model.solve_pyomo(m)["x"] == -3 and negative.indicator_var.value
    m.forced.deactivate()
    assert model.solve_pyomo(m)["x"] == 4 and not negative.indicator_var.value
