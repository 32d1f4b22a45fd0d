"""Which back end solves a program, and why one cannot."""

from __future__ import annotations

from importlib.util import find_spec

from fuzzydsl.errors import SolverError, Span
from fuzzydsl.solvers.backends.base import Backend, Deadline
from fuzzydsl.solvers.program import Program
from fuzzydsl.solvers.solution import Settings

_OURS = ("highs", "ipopt", "scip")


def has_ipopt() -> bool:
    return find_spec("cyipopt") is not None


def check_solver(name: str | None) -> None:
    """Refuse a solver that is unknown or not installed."""
    if name == "ipopt" and not has_ipopt():
        raise SolverError(
            "`--solver ipopt` needs Ipopt, which is not installed",
            help="run `conda install -c conda-forge cyipopt`, or leave the solver out",
        )
    if name is not None and name not in _OURS:
        from fuzzydsl.solvers.backends.pyomo_solvers import require

        require(name)


def backend_for(program: Program, settings: Settings) -> Backend:
    check_solver(settings.solver)
    kind, name = program.problem_class, settings.solver or _default(program)
    arguments = name, settings.options, Deadline(settings.time_limit), settings.duals, settings.solver is not None
    backend: Backend
    if name not in _OURS:
        from fuzzydsl.solvers.backends.pyomo_solvers import PyomoSolver

        backend = PyomoSolver(*arguments)
    elif name == "highs":
        from fuzzydsl.solvers.backends.highs.backend import Highs

        backend = Highs(*arguments)
    else:
        from fuzzydsl.solvers.backends.nonlinear import Ipopt, Scip

        backend = (Ipopt if name == "ipopt" else Scip)(*arguments)
    if not backend.solves(kind):
        raise _refusal(program, name)
    return backend


def _default(program: Program) -> str:
    if program.problem_class in ("LP", "MILP", "QP"):
        return "highs"
    return "ipopt" if program.problem_class == "NLP" and has_ipopt() else "scip"


def _refusal(program: Program, name: str) -> SolverError:
    advice = f"use `--solver {_default(program)}`, or leave the solver out"
    integer = next((each.origin for each in program.variables if each.integer and each.count), None)
    if name.endswith("ipopt") and integer:
        return SolverError(f"Ipopt cannot keep `{integer.name}` a whole number", integer.span, help=advice)
    terms = "nonlinear terms" if program.smooth else "squared terms and integers" if integer else "squared terms"
    return SolverError(f"`{name}` cannot solve a model with {terms}", _nonlinear_term(program), help=advice)


def _nonlinear_term(program: Program) -> Span | None:
    origins = [atom.origin for atom in program.smooth]
    origins += [priority.origin for priority in program.priorities if priority.squares is not None]
    return origins[0].span if origins else None
