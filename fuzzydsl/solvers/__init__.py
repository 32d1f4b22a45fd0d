"""A crisp problem to a Pyomo model, and that to a solution."""
