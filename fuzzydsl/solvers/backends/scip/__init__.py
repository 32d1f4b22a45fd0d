"""SCIP, from the `pyscipopt` wheel, through Pyomo's direct interface."""
