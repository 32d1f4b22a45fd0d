"""One silent run of SCIP. Nothing that it returns has been checked."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from time import monotonic, process_time
from typing import Any

import numpy as np
import pyscipopt
from pyomo.contrib.solver.solvers.scip.scip_direct import ScipDirect

from fuzzydsl.crisp.problem import Atom
from fuzzydsl.crisp.sparse import Floats, Ints
from fuzzydsl.errors import UsageError, suggestion
from fuzzydsl.solvers.backends.scip.formulation import Formulation
from fuzzydsl.solvers.backends.scip.isolation import isolated
from fuzzydsl.solvers.matrix import Answer, MatrixProgram

_GAP = 1e-7  # a nonlinear gap never quite reaches 0
_DEFAULTS = {
    "display/verblevel": 0,
    "timing/statistictiming": False,  # reading the clock for each step can take longer than the steps
    "numerics/feastol": 1e-8,
    "constraints/nonlinear/tightenlpfeastol": False,  # its LP solver cannot go much below the tolerance above
    "constraints/linear/rangedrowpropagation": False,  # on weights near 1e9 it runs past any time limit
    "heuristics/mpec/freq": -1,  # this and the next two take most of the time on small models, for little
    "heuristics/multistart/freq": -1,
    "separating/aggregation/freq": -1,
}
_NONLINEAR = {"limits/gap": _GAP, "limits/absgap": 1e-9}
_TRUTHS = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}
_LEAST_RESUMED = 0.05  # seconds
_CPU_CLOCK, _NEVER = 1, 1e20


def run_scip(
    program: MatrixProgram,
    seconds: float,
    atoms: Sequence[Atom] = (),
    *,
    options: Mapping[str, object] = {},
    work: float = math.inf,
    patience: float = math.inf,
    longest: float = 0.0,
    objective_unit: float = 1.0,
    units: Floats | None = None,
    exclusive: Ints | None = None,
) -> Answer | None:
    """What SCIP claims, or None if it gave up. `unbounded` may also mean infeasible.

    It stops after `seconds` on the clock, after `work` seconds of the processor, or after `patience` seconds of the
    processor with no finite bound. While twice the work halves the gap, it may go on to `longest`. A busy machine then
    changes no answer that a user's time limit does not.
    """
    empty = program.rows.counts == 0
    if (program.row_lower[empty] > 1e-9).any() or (program.row_upper[empty] < -1e-9).any():
        return Answer("infeasible")
    chosen = _DEFAULTS | (_NONLINEAR if atoms or program.squares else {}) | checked_options(options)
    solver = _Direct(monotonic() + min(seconds, chosen.pop("limits/time", math.inf)), work, patience, longest)
    formulation = Formulation(program, atoms, objective_unit, units)
    if exclusive is not None:
        formulation.exclude(exclusive)

    def run() -> Answer | None:
        try:
            results = solver.solve(
                formulation.model,
                load_solutions=False,
                raise_exception_on_nonoptimal_result=False,
                solver_options=chosen,
            )
        except Exception:  # pyscipopt raises no narrower type when SCIP meets numerical trouble
            return None
        if solver.status == "userinterrupt":
            raise KeyboardInterrupt
        if solver.status == "infeasible":
            return Answer("infeasible")
        values = None
        if results.solution_loader.get_number_of_solutions():
            found = results.solution_loader.get_vars()
            values = np.array([found.get(column, 0.0) for column in formulation.columns]) * formulation.units
            values = np.where(program.integer, _whole(program, values), np.clip(values, program.lower, program.upper))
        if solver.status in ("unbounded", "inforunbd"):
            return Answer("unbounded", values)
        bound = results.objective_bound * objective_unit
        closed = solver.status == "optimal" or (
            solver.status == "gaplimit" and not any("gap" in key for key in options)
        )
        return Answer("optimal" if closed else "limit", values, bound=bound if math.isfinite(bound) else None)

    return isolated(run, seconds) if atoms else run()


def _whole(program: MatrixProgram, values: Floats) -> Floats:
    return np.clip(values.round(), np.ceil(program.lower - 1e-9), np.floor(program.upper + 1e-9)) + 0.0


def checked_options(options: Mapping[str, object]) -> dict[str, Any]:
    """The user's options, in the types that SCIP wants."""
    if not options:
        return {}
    from pyomo.common.tee import capture_output

    scip = pyscipopt.Model()
    known, checked = scip.getParams(), {}
    for name, value in options.items():
        if name not in known:
            advice = suggestion(name, known) or "its options have names such as `limits/gap`"
            raise UsageError(f"SCIP has no option `{name}`", help=advice)
        try:
            kind = type(known[name])
            checked[name] = _TRUTHS[str(value).lower()] if kind is bool else kind(str(value))
            with capture_output(capture_fd=True):
                scip.setParam(name, checked[name])
        except (KeyError, ValueError, OverflowError, TypeError):
            raise UsageError(f"the SCIP option `{name}` cannot be `{value}`", help="check its type and range") from None
    return checked


class _Direct(ScipDirect):
    """Pyomo's interface, with a SCIP model that is solved by the rules of `_Limited`."""

    def __init__(self, *limits: float) -> None:
        super().__init__()
        self._limits = limits

    def _create_solver_model(self, model: Any, config: Any) -> tuple[Any, ...]:
        self._scip, *rest = super()._create_solver_model(model, config)
        return _Limited(self._scip, *self._limits), *rest

    @property
    def status(self) -> str:
        """SCIP's own word, which tells more than Pyomo's."""
        return str(self._scip.getStatus())


class _Limited:
    def __init__(self, scip: Any, deadline: float, work: float, patience: float, longest: float) -> None:
        self._scip, self._deadline, self._work, self._patience = scip, deadline, work, patience
        self._stages = [longest / 2**k for k in range(4)] if longest > work else []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._scip, name)

    def optimize(self) -> None:
        scip = self._scip
        if self._deadline == math.inf:
            scip.setParam("timing/clocktype", _CPU_CLOCK)
        began, gap = process_time(), math.inf
        for work in sorted({min(self._patience, self._work), self._work, *self._stages}):
            # Under a time limit SCIP reads the wall clock, so on a busy machine it is resumed until the work is done.
            while True:
                left = min(self._deadline - monotonic(), began + work - process_time())
                scip.setParam("limits/time", min(scip.getSolvingTime() + max(left, 0.0), _NEVER))
                # Pyomo drains SCIP's output in a thread, which must be free to run.
                scip.optimizeNogil()
                if scip.getStatus() != "timelimit" or left < _LEAST_RESUMED:
                    break
            is_open = scip.isInfinity(abs(scip.getDualbound())) and work >= min(self._patience, self._work)
            if scip.getStatus() != "timelimit" or is_open:
                break
            if work in self._stages:
                gap, before = abs(scip.getPrimalbound() - scip.getDualbound()), gap
                if work >= self._work and gap > before / 2:
                    break
