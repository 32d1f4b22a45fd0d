"""HiGHS, for LP, MILP and convex QP. Only this package imports highspy."""
