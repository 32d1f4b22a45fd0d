"""A problem with atoms to a program that solvers take. Importing this does not import Pyomo."""

from fuzzydsl.solvers.lowering.passes import lower

__all__ = ["lower"]
