"""The frame that joins the parts of the evaluator."""

from __future__ import annotations

from fuzzydsl.evaluate.formulas import formula
from fuzzydsl.evaluate.frame import Frame
from fuzzydsl.evaluate.operations.expressions import evaluate
from fuzzydsl.evaluate.statements import declarations, objectives, relations


class Evaluator(Frame):
    evaluate = staticmethod(evaluate)
    constrain = staticmethod(relations.constrain)
    work_out = declarations.value_of
    objective_positions = objectives.positions
    objectives = objectives.objectives_of
    derives = formula.gives
    derived = formula.supply_for
    advice_for = formula.advice_for

    @property
    def design(self) -> formula.Design | None:
        self.data.design = self.data.design or self._design()
        return self.data.design

    def _design(self) -> formula.Design | None:
        if self.fitting is not None:
            return formula.design(self, *self.fitting)
        if (statement := self.model.formula) is None:
            return None
        return formula.design(self, statement.formula, formula.table_named(self, statement.table))
