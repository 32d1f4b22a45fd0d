"""Fuzzy TOPSIS by pyDecision. It takes its ideals from the data, so its scores are not those of Chen's method."""

import json
import sys
import timeit

from pyDecision.algorithm import fuzzy_topsis_method

if __name__ == "__main__":
    data = json.load(sys.stdin)
    goals = ["max" if benefit else "min" for benefit in data["benefit"]]

    def rank():
        return fuzzy_topsis_method(data["rating"], [data["weight"]], goals, graph=False, verbose=False)

    print(json.dumps([min(timeit.repeat(rank, number=1, repeat=2)), None]))
