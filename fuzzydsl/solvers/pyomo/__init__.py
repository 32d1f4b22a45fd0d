"""The Pyomo model: building it, reading it back with whatever a user changed, and writing it to files."""
