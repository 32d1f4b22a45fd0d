"""The built-in functions, a module for each family. Importing a module registers its functions."""

from fuzzydsl.evaluate.builtins import aggregates, clusters, files, kinds, order, pairs, parts, scalar
from fuzzydsl.evaluate.builtins.registry import BUILTINS, signatures

__all__ = ["BUILTINS", "aggregates", "clusters", "files", "kinds", "order", "pairs", "parts", "scalar", "signatures"]
