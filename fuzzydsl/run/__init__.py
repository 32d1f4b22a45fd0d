"""Bind data, evaluate, solve and verify."""
