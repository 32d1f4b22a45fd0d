"""A modelling language for fuzzy optimisation, regression and decisions."""

from fuzzydsl.api.fit import Fit
from fuzzydsl.api.model import Model, load, parse
from fuzzydsl.api.result import Result
from fuzzydsl.errors import DataError, FuzzyError, ModelError, Note, SolverError, UsageError
from fuzzydsl.evaluate.builtins.python import function
from fuzzydsl.fuzzy.scalar import FuzzyNumber, interval, it2, lr, trap, tri
from fuzzydsl.limits import with_limits

__all__ = [
    "DataError",
    "Fit",
    "FuzzyError",
    "FuzzyNumber",
    "Model",
    "ModelError",
    "Note",
    "Result",
    "SolverError",
    "UsageError",
    "function",
    "interval",
    "it2",
    "load",
    "lr",
    "parse",
    "trap",
    "tri",
    "with_limits",
]
