"""One adapter for each way to solve a Pyomo model."""
