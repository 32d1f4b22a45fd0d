"""Loops and their conditions to a scope, by joins."""
