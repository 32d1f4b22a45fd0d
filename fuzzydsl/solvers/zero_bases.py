"""Whether a base that was kept above 0, under an exponent that holds variables, needs a case for 0 after all."""

from __future__ import annotations

import numpy as np

from fuzzydsl.crisp.forms import columns_behind, operations_of
from fuzzydsl.crisp.problem import Problem
from fuzzydsl.solvers.arrays import matrix_of
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.lowering import lower
from fuzzydsl.solvers.methods.smooth.held import is_held_at_a_pole
from fuzzydsl.solvers.reductions.lifting import Lifted
from fuzzydsl.solvers.solution import Settings

_FEW = 16  # bases. A binary for each row of a fit would cost it its answer.


@np.errstate(all="ignore")
def may_be_held_at_zero(problem: Problem) -> bool:
    """Otherwise each point with a base of 0 is a limit of others, and so is its objective."""
    bases, read = columns_behind(problem, problem.positive_bases), columns_behind(problem, problem.stated)
    if not np.isin(bases, read).any():
        return False
    operations = operations_of(problem, read)
    if problem.are_integers(read).any() or problem.disjunctions or operations & {"max", "positive"}:
        return True
    if sum(map(len, problem.positive_bases)) > _FEW:
        return False
    if operations or not problem.are_variables(bases).all():
        return True
    program = lower(problem, Settings())
    return is_held_at_a_pole(Lifted(matrix_of(program).relaxed(), program.smooth), Controls.of(None))
