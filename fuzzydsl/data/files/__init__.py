"""Data files as sheets."""

from fuzzydsl.data.files.opening import read_sheets

__all__ = ["read_sheets"]
