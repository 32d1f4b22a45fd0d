"""fuzzydsl beside other ways to do the same work. Run `python -m benchmarks --help`."""
