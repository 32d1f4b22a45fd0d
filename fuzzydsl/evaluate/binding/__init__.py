"""Data from files and callers to the values of sets, tables and parameters."""
