"""A modelling language for fuzzy optimisation, regression and decisions."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fuzzydsl.api.fit import CrossValidation, Fit, Predictor, load_fit
    from fuzzydsl.api.model import Model, compare, load, parse, read
    from fuzzydsl.api.result import Result
    from fuzzydsl.builtins.python import function
    from fuzzydsl.errors import DataError, FuzzyError, ModelError, Note, SolverError, UsageError
    from fuzzydsl.fuzzy.scalar import FuzzyNumber, from_cuts, gaussian, interval, it2, lr, trap, tri
    from fuzzydsl.limits import with_limits
    from fuzzydsl.values.compound import CompoundNumber

__all__ = [
    "CompoundNumber",
    "CrossValidation",
    "DataError",
    "Fit",
    "FuzzyError",
    "FuzzyNumber",
    "Model",
    "ModelError",
    "Note",
    "Predictor",
    "Result",
    "SolverError",
    "UsageError",
    "compare",
    "from_cuts",
    "function",
    "gaussian",
    "interval",
    "it2",
    "load",
    "load_fit",
    "lr",
    "parse",
    "read",
    "trap",
    "tri",
    "with_limits",
]
_HOMES = (
    "errors",
    "limits",
    "fuzzy.scalar",
    "values.compound",
    "builtins.python",
    "api.result",
    "api.model",
    "api.fit",
)


def __getattr__(name: str) -> object:
    """Import on first use, so that the command line is ready for Ctrl-C before NumPy starts to load."""
    for home in _HOMES if name in __all__ else ():
        if hasattr(module := import_module(f"fuzzydsl.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module 'fuzzydsl' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
