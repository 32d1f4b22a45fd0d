"""The built-in functions, a module for each family. Importing a module registers its functions."""

from fuzzydsl.builtins import (
    aggregates,
    clusters,
    duals,
    files,
    kinds,
    matrices,
    order,
    pairs,
    parts,
    payoffs,
    scalar,
)
from fuzzydsl.builtins.registry import BUILTINS, signatures

__all__ = [
    "BUILTINS",
    "aggregates",
    "clusters",
    "duals",
    "files",
    "kinds",
    "matrices",
    "order",
    "pairs",
    "parts",
    "payoffs",
    "scalar",
    "signatures",
]
