import io

import numpy as np
import pyomo.environ as pyo
import pytest

from fuzzydsl.crisp.affine import Affine
from fuzzydsl.solvers.lowering import lower
from fuzzydsl.solvers.pyomo.components import untouched
from fuzzydsl.solvers.pyomo.model import PyomoModel
from fuzzydsl.solvers.pyomo.round_trip import RoundTrip
from fuzzydsl.solvers.solution import Settings
from tests.solvers import catalogue
from tests.solvers.building import Builder, dot, origin, total
from tests.solvers.test_solve import needs_glpk


def workshop():
    m = Builder()
    make, extra = m.var("make", 0, labels=["chair", "dining table"]), m.var("extra", 0, 2)
    m.problem.add_rows(origin("demand", labels=["chair", "dining table"]), make - np.array([4.0, 6]), "<=")
    m.row("hours", dot([3, 2], make) - extra, "<=", 16)
    m.maximize(dot([3, 5], make))
    return m.problem


def to_pyomo(problem):
    return RoundTrip(problem, Settings()).built.model


def expanded(problem):
    built = RoundTrip(problem, Settings()).built
    built.expand()
    return built.model


def optimum(model, solver="highs"):
    pyo.assert_optimal_termination(pyo.SolverFactory(solver).solve(model))
    return pyo.value(next(model.component_data_objects(pyo.Objective, active=True)))


def test_reading_the_arrays_builds_nothing():
    trip = RoundTrip(workshop(), Settings())
    assert trip.read(Settings()).edited is None
    model = trip.built.model
    assert all(map(untouched, [model.make, model.demand, model.hours, model.goal]))
    assert len(model.make) == 2 and not untouched(model.make) and untouched(model.demand)


@pytest.mark.parametrize("build", [to_pyomo, expanded])
def test_prints_with_the_files_names(build):
    text = io.StringIO()
    build(workshop()).pprint(text)
    assert "3.0*make[chair] + 2.0*make[dining table] - extra" in text.getvalue()


@pytest.mark.parametrize("build", [to_pyomo, expanded])
@pytest.mark.parametrize("solver", ["highs", pytest.param("glpk", marks=needs_glpk)])
def test_takes_an_added_constraint(build, solver):
    assert optimum(build(workshop()), solver) == pytest.approx(36)
    model = build(workshop())
    model.fewer = pyo.Constraint(expr=model.make["dining table"] <= 3)
    assert optimum(model, solver) == pytest.approx(27)
    model.demand["chair"].deactivate()
    model.fewer.set_value(model.make["dining table"] <= 0)
    assert optimum(model, solver) == pytest.approx(18)


@pytest.mark.parametrize("suffix", ["lp", "mps", "nl"])
def test_writers_see_no_difference(suffix, tmp_path):
    for build in (to_pyomo, expanded):
        build(workshop()).write(str(tmp_path / f"{build.__name__}.{suffix}"))
    assert (tmp_path / f"to_pyomo.{suffix}").read_text() == (tmp_path / f"expanded.{suffix}").read_text()


def test_a_clone_is_independent():
    model = to_pyomo(workshop())
    clone = model.clone()
    clone.extra.fix(0)
    assert (optimum(clone), optimum(model)) == pytest.approx((34, 36))


@pytest.mark.parametrize("name", ["name", "index", "load", "write", "active", "doc", "solutions", "dual", "_data"])
def test_names_that_pyomo_reserves(name):
    m = Builder()
    x = m.var(name)
    m.row("display", x, "<=", 3)
    m.maximize(x)
    model = to_pyomo(m.problem)
    assert optimum(model) == pytest.approx(3) == model.component(f"{name}_").value


def test_a_fuzzy_variable_has_parts_and_points():
    m = Builder()
    lower_bounds, upper_bounds = np.array([-np.inf, 0] * 2), np.array([5.0, 1] * 2)
    place = origin("A", labels=["a", "b"])
    variable = m.problem.add_variable(place, ("center", "spread"), lower_bounds, upper_bounds, False)
    center, spread = (Affine.columns(m.problem, np.array([0, 2]) + part) for part in (0, 1))
    variable.points.update(low=center - spread, center=center, high=center + spread)
    m.maximize(total(center + spread))
    model = to_pyomo(m.problem)
    optimum(model)
    assert (model.A["b", "spread"].value, pyo.value(model.A_points["b", "low"])) == pytest.approx((1, 4))


def test_each_level_is_an_objective():
    m = Builder()
    catalogue.priority_levels(m)
    objectives = to_pyomo(m.problem).component_objects(pyo.Objective)
    assert [(each.name, each.active) for each in objectives] == [("goal", True), ("goal_2", False), ("goal_3", False)]


@pytest.mark.parametrize("count", [1, 2])
def test_choices_are_disjunctions(count):
    m = Builder()
    m.maximize(total(catalogue.absolute(m.var("x", -5, 3, count=count))))
    model = to_pyomo(m.problem)
    pyo.TransformationFactory("gdp.bigm").apply_to(model)
    assert optimum(model) == pytest.approx(5 * count)


@pytest.mark.parametrize("build", [build for kind, build in catalogue.CASES if kind == "NLP"])
def test_smooth_atoms_are_pyomos_own_expressions(build):
    m = Builder()
    objective, _, _ = build(m)
    program = lower(m.problem, Settings())
    point = np.zeros(len(program.lower))
    for variable in program.variables:
        point[variable.start : variable.stop] = m.solve().values[variable.start : variable.stop]
    built = PyomoModel(program)
    for column, value in zip(built.columns, program.completed(point), strict=True):
        column.set_value(value, skip_validation=True)
    assert pyo.value(built.model.goal) == pytest.approx(objective[0])
    assert all(row.slack() > -1e-7 for row in built.model.component_data_objects(pyo.Constraint))
