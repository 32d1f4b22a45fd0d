"""The contract that every reduction keeps."""

from __future__ import annotations

from abc import ABC, abstractmethod

from fuzzydsl.solvers.matrix import Answer, MatrixProgram


class Reduction(ABC):
    """A rewriting of one program. The function that makes it returns None for a program that it does not apply to.

    A restored answer is only a claim: whoever applies a reduction proves the verdict on the original program.
    """

    @abstractmethod
    def apply(self, program: MatrixProgram) -> object:
        """What to solve instead: another `MatrixProgram`, or a form that has a method of its own."""

    @abstractmethod
    def restore(self, answer: Answer) -> Answer:
        """An answer to the reduced program, in the rows, columns and units of the original."""
