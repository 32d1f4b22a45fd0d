import io

import numpy as np
import pandas as pd
import pyomo.environ as pyo
import pytest

import fuzzydsl
from fuzzydsl import tri

PLAN = """
set Product = {"chair", "table"}
param profit[Product]: triangular = [tri(20, 25, 28), tri(50, 60, 80)]
param wood = 40
var make[Product] >= 0 <= 10
maximize income by center: sum(profit * make)
constraint stock: 2 * make["chair"] + 7 * make["table"] <= wood
let both[p in Product, k in 1..2] = k * make[p]
"""


def test_indexed_values_are_series_under_their_labels():
    result = fuzzydsl.parse(PLAN).solve(wood=34)
    assert (result.status, result.objective) == ("optimal", [370])
    assert result["make"].to_dict() == {"chair": 10, "table": 2}
    assert result["both"]["table", 2] == 4
    assert result["income"] == tri(300, 370, 440)
    assert result.frame("profit").loc["table"].to_dict() == {"low": 50, "center": 60, "high": 80}


def test_one_model_solves_again_with_other_data():
    model = fuzzydsl.parse(PLAN)
    first, second = model.solve(wood=10), model.solve(wood=20)
    assert (first["make"]["chair"], second["make"]["chair"]) == (5, 10)


def test_a_parameter_may_have_the_name_of_an_option():
    assert fuzzydsl.parse("param margin = 1\nlet twice = 2 * margin").solve(margin=4)["twice"] == 8


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(fuzzydsl.UsageError, match="did you mean `wood`"):
        fuzzydsl.parse(PLAN).solve(wod=1)
    with pytest.raises(KeyError, match="did you mean `make`"):
        fuzzydsl.parse(PLAN).solve()["mak"]


def test_a_failed_solve_has_no_values():
    result = fuzzydsl.parse(PLAN).solve(wood=-1)
    assert result.status == "infeasible" and "make" not in result
    with pytest.raises(fuzzydsl.UsageError, match="ended as infeasible"):
        result["make"]


@pytest.mark.parametrize("number", [np.nan, np.inf])
def test_data_must_be_finite(number):
    with pytest.raises(fuzzydsl.FuzzyError, match="profit"):
        fuzzydsl.parse(PLAN).solve(profit=pd.Series({"chair": 1.0, "table": number}).to_dict())


@pytest.mark.parametrize("solver", ["highs", "glpk"])
def test_the_pyomo_model_has_the_files_names_and_takes_a_constraint(solver):
    model = fuzzydsl.parse(PLAN).to_pyomo(wood=34)
    model.pprint(printed := io.StringIO())
    assert all(name in printed.getvalue() for name in ("make[chair]", "income", "stock"))
    model.few_chairs = pyo.Constraint(expr=model.make["chair"] <= 3)
    pyo.SolverFactory(solver).solve(model)
    assert pyo.value(model.income) == pytest.approx(3 * 25 + 4 * 60)
