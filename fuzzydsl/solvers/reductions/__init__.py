"""Rewritings of a program as an easier one, each with the way back from its answer."""
