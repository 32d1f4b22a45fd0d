"""Which adapter solves a program, and why one cannot."""

from __future__ import annotations

from importlib.util import find_spec

from fuzzydsl.errors import ModelError, SolverError, Span
from fuzzydsl.solvers.adapters.base import Adapter, Deadline
from fuzzydsl.solvers.program import Program
from fuzzydsl.solvers.solution import Settings

_OURS = ("highs", "ipopt")


def check_solver(name: str | None) -> None:
    """Refuse a solver that is unknown or not installed."""
    if name == "ipopt":
        _require_ipopt("`--solver ipopt`", None)
    elif name is not None and name not in _OURS:
        from fuzzydsl.solvers.adapters.stock import require

        require(name)


def adapter_for(program: Program, settings: Settings) -> Adapter:
    kind = program.problem_class
    name = settings.solver or ("ipopt" if program.smooth else "highs")
    arguments = name, settings.options, Deadline(settings.time_limit), settings.duals
    if name not in _OURS:
        from fuzzydsl.solvers.adapters.stock import Stock, require, takes

        require(name)
        if takes(name, kind):
            return Stock(*arguments)
    _check_class(program, name)
    if name == "highs":
        from fuzzydsl.solvers.adapters.highs import Highs

        return Highs(*arguments)
    _require_ipopt("this nonlinear term" if program.smooth else "`--solver ipopt`", _nonlinear_term(program))
    from fuzzydsl.solvers.adapters.ipopt import Ipopt

    return Ipopt(*arguments)


def _check_class(program: Program, name: str) -> None:
    kind, term = program.problem_class, _nonlinear_term(program)
    integer = next((each.origin for each in program.variables if each.integer and each.count), None)
    terms = "nonlinear terms" if program.smooth else "squared terms"
    if integer and term:
        raise ModelError(
            f"the integer variable `{integer.name}` cannot be combined with {terms}",
            term,
            help=f"use `abs` or `max` in their place, make `{integer.name}` real, "
            f"or name an installed Pyomo solver for {kind}, as in `--solver scip`",
        )
    if name.endswith("ipopt") and integer:
        message = f"Ipopt cannot keep `{integer.name}` a whole number"
        raise SolverError(message, integer.span, help="use `--solver highs`, or leave the solver out")
    if name != "ipopt" and (program.smooth or name not in _OURS):
        message = f"`{name}` cannot solve a model with {terms}"
        better = "ipopt" if program.smooth else "highs"
        raise SolverError(message, term, help=f"use `--solver {better}`, or leave the solver out")


def _nonlinear_term(program: Program) -> Span | None:
    origins = [atom.origin for atom in program.smooth]
    origins += [level.origin for level in program.levels if level.squares is not None]
    return origins[0].span if origins else None


def _require_ipopt(what: str, span: Span | None) -> None:
    if find_spec("cyipopt") is None:
        raise SolverError(
            f"{what} needs Ipopt, which is not installed",
            span,
            help="run `conda install -c conda-forge cyipopt`, or install Ipopt's library and `pip install cyipopt`",
        )
