"""Programs with smooth atoms, and integer programs that go to SCIP: every point is checked, whoever found it."""
