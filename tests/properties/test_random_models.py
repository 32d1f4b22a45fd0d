from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.language import close, solve, value
from tests.properties.plain import MEMBERS, PARTS, crisp, data_sets, declarations, evaluate, expressions, text

CORNERS = "[low({0}), low(core({0})), high(core({0})), high({0})]"


@settings(max_examples=200)
@given(data_sets, expressions(("i", "j")))
def test_an_expression_has_the_plain_evaluators_value(data, tree):
    model = f"let e[i in S, j in S] = {text(tree)}\nlet corners[i in S, j in S] = {CORNERS.format('e[i, j]')}"
    found = value(solve(declarations(data) + model), "corners")
    for i, j in product(MEMBERS, repeat=2):
        assert tuple(found[i][j].values()) == close(evaluate(tree, data, {"i": i, "j": j}))


@settings(max_examples=120)
@given(
    data_sets,
    expressions(variables=True),
    expressions(("i",), depth=2, variables=True),
    st.sampled_from(list(PARTS)),
    st.sampled_from(["minimize", "maximize"]),
    st.integers(-2, 8),
)
def test_an_integer_program_has_the_best_value_of_all_its_points(data, objective, row, ranking, sense, limit):
    values = []
    for point in product(range(-2, 3), repeat=len(MEMBERS)):
        known = data | {("x", member): crisp(number) for member, number in zip(MEMBERS, point, strict=True)}
        if all(evaluate(row, known, {"i": member})[3] <= limit for member in MEMBERS):
            values.append(PARTS[ranking](evaluate(objective, known, {})))

    result = solve(
        f"{declarations(data)}var x[S]: integer >= -2 <= 2\n{sense} o by {ranking}: {text(objective)}\n"
        f"constraint c[i in S]: necessity({text(row)} <= {limit}) >= 1"
    )
    if values:
        assert result.status == "optimal"
        assert result.objective == close([min(values) if sense == "minimize" else max(values)], 1e-6)
    else:
        assert result.status == "infeasible"
