"""The solvers themselves. Each back end declares the classes of program that it solves."""
