"""Data files as sheets."""

from fuzzydsl.data.files.opening import read_sheet

__all__ = ["read_sheet"]
