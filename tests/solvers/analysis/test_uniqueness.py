from dataclasses import replace

import numpy as np
import pytest

import fuzzydsl
from fuzzydsl.crisp.sparse import SparseRows
from fuzzydsl.solvers.analysis.uniqueness import can_move, optimal_ranges
from fuzzydsl.solvers.backends.highs.options import Controls
from fuzzydsl.solvers.methods.dispatch import solve_matrix
from tests.solvers.programs import INF, by_scipy, data, in_other_units, program, random_program, rows_of, tanaka

KINDS = pytest.mark.parametrize("kind", [{}, {"integer": True}, {"squares": True}], ids=["LP", "MILP", "QP"])


def columns(solved):
    return SparseRows.units(np.arange(len(solved.cost)))


def moves(solved):
    return can_move(solved, solve_matrix(solved), columns(solved), Controls())


def ranges_by_scipy(solved, optimum):
    """Two programs for each column, with the linear cost and every squared term held at the optimum."""
    face = solved.with_rows(rows_of([solved.cost]), np.array([-INF]), np.array([solved.cost @ optimum + 1e-10]))
    if solved.squares:
        held = solved.squares.terms.dot(optimum)
        face = face.with_rows(solved.squares.terms, held, held)

    def least(cost):
        status, value = by_scipy(replace(face, cost=cost))
        return {"optimal": value, "unbounded": -INF}[status]

    return np.array([[sign * least(sign * unit) for unit in np.eye(len(optimum))] for sign in (1, -1)])


@KINDS
def test_ranges_and_moving_columns_agree_with_scipy(kind):
    outcomes = set()
    for seed in range(50):
        solved = random_program(seed, **kind)
        if (solution := solve_matrix(solved)).status != "optimal":
            continue
        expected = ranges_by_scipy(solved, solution.values)
        assert optimal_ranges(solved, solution, columns(solved), Controls()) == pytest.approx(expected, abs=1e-4), seed
        moving = expected[1] - expected[0] > 1e-4
        assert moves(solved).tolist() == moving.tolist(), seed
        changed, _ = in_other_units(solved, seed, decades=4)
        assert moves(changed).tolist() == moving.tolist(), seed
        outcomes.add(bool(moving.any()))
    assert outcomes == {True, False}


def test_a_repeated_input_is_found_among_many_rows():
    x, y = data(0, 2000, 3)
    for design, expected in ((x, []), (np.column_stack([x, x[:, 2]]), [2, 4])):
        assert np.flatnonzero(moves(tanaka(design, y))[: design.shape[1]]).tolist() == expected


@pytest.mark.parametrize("integer", [False, True])
@pytest.mark.parametrize("tied", [False, True])
def test_one_tie_in_a_large_assignment(integer, tied):
    size = 20
    cost = np.random.default_rng(0).uniform(1, 9, (size, size)) * (1 - np.eye(size))
    cost[[3, 7], [7, 3]] = 0 if tied else 1e-4
    matrix = np.vstack([np.kron(np.eye(size), np.ones(size)), np.kron(np.ones(size), np.eye(size))])
    assignment = program(cost.ravel(), matrix, 1, 1, integer=integer)
    moving = moves(assignment).reshape(size, size)
    assert np.argwhere(moving).tolist() == [[3, 3], [3, 7], [7, 3], [7, 7]] * tied


def test_the_note_names_no_column_of_a_recurrence():
    text = """var x[1..300] >= 0 <= 1
    let stock[t in 1..300] = x[t] + (stock[t - 1] if t > 1 else 0)
    maximize z: stock[300]
    constraint room[t in 1..300]: stock[t] <= 100"""
    assert "other values of `x` are" in fuzzydsl.parse(text).solve().notes[0].text


@pytest.mark.parametrize(("dearer", "least"), [(1.01, 80), (1, 0)])
@pytest.mark.parametrize(
    "text",
    [
        "var a, b, short >= 0\nconstraint need: a + b + short >= 100 and a + b <= 90\nminimize z: 1e9 * short",
        "var a, b, short: integer >= 0\nconstraint need: a + b >= 90 and short >= 50000\nminimize z: 1e6 * short",
    ],
)
def test_a_large_penalty_neither_makes_nor_hides_a_tie(text, dearer, least):
    result = fuzzydsl.parse(f"{text} + a + {dearer} * b\nconstraint room: a <= 80").solve(ranges=True)
    assert result.ranges.loc[0, ["least", "greatest"]].tolist() == pytest.approx([least, 80])
    assert [note.code for note in result.notes] == ["not_unique"] * (least < 80)
