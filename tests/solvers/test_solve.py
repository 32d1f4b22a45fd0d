import shutil

import pytest

from tests.solvers.building import Builder
from tests.solvers.catalogue import CASES

CLASSES = {
    "highs": {"LP", "MILP", "QP"},
    "ipopt": {"LP", "QP", "NLP"},
    "pyomo:highs": {"LP", "MILP", "QP"},
    "glpk": {"LP", "MILP"},
}
needs_glpk = pytest.mark.skipif(not shutil.which("glpsol"), reason="GLPK is not installed")
RUNS = [
    pytest.param(solver, kind, build, id=f"{build.__name__}-{solver}", marks=[needs_glpk] * (solver == "glpk"))
    for kind, build in CASES
    for solver, classes in CLASSES.items()
    if kind in classes
]


@pytest.mark.parametrize(("solver", "kind", "build"), RUNS)
def test_catalogue(solver, kind, build):
    m = Builder()
    objective, variable, optimum = build(m)
    solution = m.solve(solver)
    assert (solution.status, solution.problem_class, solution.solver) == ("optimal", kind, solver)
    assert solution.objective == pytest.approx(objective, abs=1e-6)
    assert variable.at(solution.values) == pytest.approx(optimum, abs=1e-4)
