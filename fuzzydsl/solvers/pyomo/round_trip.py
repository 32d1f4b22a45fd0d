"""From a crisp problem to its Pyomo model, and from that model, as it then stands, to the program that is solved."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from fuzzydsl.crisp.problem import Problem
from fuzzydsl.crisp.sparse import Floats
from fuzzydsl.solvers.big_m import with_ceilings
from fuzzydsl.solvers.lowering import lower
from fuzzydsl.solvers.program import Program
from fuzzydsl.solvers.pyomo.changes import changes_in
from fuzzydsl.solvers.pyomo.model import PyomoModel
from fuzzydsl.solvers.pyomo.reading import EditedProblem
from fuzzydsl.solvers.solution import Settings
from fuzzydsl.timings import stage


@dataclass(frozen=True)
class Reading:
    """What a Pyomo model says. `edited` is None if that is what it said when it was built."""

    problem: Problem
    program: Program
    edited: EditedProblem | None = None
    held: Mapping[str, Floats] = field(default_factory=dict)  # the values in its variables, by name, if any


class RoundTrip:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.margin = settings.margin
        with stage("lower"):
            self.unedited = Reading(problem, lower(problem, settings))
        with stage("pyomo"):
            # The ceilings follow from the variables' bounds, and Pyomo's transformations of disjunctions need them.
            self.built = PyomoModel(with_ceilings(self.unedited.program), problem.sets)
            self.built.add_points()
            self.built.add_disjunctions()

    def read(self, settings: Settings) -> Reading:
        with stage("pyomo"):
            if not (changes := changes_in(self.built)).has_any:
                values, variables = changes.columns.values, self.unedited.program.variables
                held = {} if np.isnan(values).all() else {v.origin.name: values[v.start : v.stop] for v in variables}
                return replace(self.unedited, held=held)
            edited = EditedProblem(self.built, changes)
        with stage("lower"):
            return Reading(edited.problem, lower(edited.problem, replace(settings, margin=self.margin)), edited)
