"""Inheritance, names, arity and cycles, checked without data."""
