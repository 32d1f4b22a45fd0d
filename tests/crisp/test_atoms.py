import numpy as np
import pytest

from fuzzydsl.crisp import atoms, powers
from fuzzydsl.crisp.affine import Affine, joined, select, simplified, summed
from fuzzydsl.errors import ModelError
from tests.solvers.building import Builder, number

LOWER, UPPER = np.array([-2.0, 0.5, -3, -1]), np.array([2.0, 3, -0.5, 4])
FACTORS = np.array([2.0, 0, -1, 0.5])
ALTERNATE = np.array([True, False, True, False])

FORMULAS = [
    lambda x, y: (FACTORS - x) / 4 + y * FACTORS - 1,
    lambda x, y: select(ALTERNATE, x, y * FACTORS) + select(ALTERNATE, FACTORS, x + y),
    lambda x, y: select(ALTERNATE, x, x * 2) + select(np.array([True]), y, x),
    lambda x, y: summed(joined([x, FACTORS, y]), np.array([0, 0, 5, 9])),
    lambda x, y: atoms.multiply(x * FACTORS + 1, y - x),
    lambda x, y: atoms.multiply(x + y, y + x),
    lambda x, y: atoms.multiply(y, x),
    lambda x, y: atoms.divide(x, y + 5),
    lambda x, y: atoms.power(x, np.array([2.0, 0.5, -1, 3])),
    lambda x, y: atoms.power(x * FACTORS + 7, np.array([0.0, 2, 1, 2])),
    lambda x, y: powers.power(y + 5, x),
    lambda x, y: atoms.log(atoms.exp(x * FACTORS) + 1),
    lambda x, y: atoms.absolute(x * FACTORS) - atoms.absolute(x + y),
    lambda x, y: atoms.positive_part(x) + atoms.positive_part(x * FACTORS) + atoms.positive_part(1 - x * 3 + y),
    lambda x, y: atoms.maximum([x, y, number(0.4)]) + atoms.minimum([x, FACTORS]),
    lambda x, y: atoms.group_maximum(x, np.array([0, 1, 3, 4])),
]


@pytest.mark.parametrize("formula", FORMULAS)
def test_variables_give_what_numbers_give_and_stay_within_their_bounds(formula):
    m = Builder()
    symbolic = formula(m.var("x", LOWER, UPPER, count=4), m.var("y", -1, 1))
    random = np.random.default_rng(0)
    for _ in range(20):
        values = np.zeros(m.problem.column_count)
        values[:5] = random.uniform(m.problem.lower[:5], m.problem.upper[:5])
        for atom in m.problem.atoms:
            values[atom.start : atom.start + atom.count] = atoms.value_of(atom, values)
        assert symbolic.at(values) == pytest.approx(formula(values[:4], values[4:5]))
        assert (m.problem.lower <= values).all() and (values <= m.problem.upper).all()


def test_multiples_of_an_expression_share_one_positive_part():
    m = Builder()
    value = m.var("x") * 0.1 + m.var("y") * 0.7 - 0.3
    atoms.positive_part(value * np.array([3, -7, 1e-3]))
    atoms.positive_part(-value)
    assert sum(atom.count for atom in m.problem.atoms) == 1


def test_known_signs_need_no_atom():
    m = Builder()
    x = m.var("x", 1, 2)
    results = [atoms.absolute(-x), atoms.positive_part(x), atoms.maximum([x, x - 5])]
    assert not m.problem.atoms and [each.at(number(1.5))[0] for each in results] == [1.5] * 3


def test_variables_that_cancel_leave_numbers():
    x = Builder().var("x")
    assert not isinstance(simplified(x + 2 - x), Affine)


@pytest.mark.parametrize(
    "undefined",
    [atoms.log, lambda v: atoms.divide(number(1), v), lambda v: atoms.power(v - 1, number(0.5))],
)
def test_an_undefined_number_names_its_entry(undefined):
    with pytest.raises(ModelError) as caught:
        undefined(np.array([1.0, 0]))
    assert caught.value.row == 1


@pytest.mark.parametrize("undefined", [atoms.log, lambda v: atoms.power(v - 1, number(0.5))])
def test_an_undefined_number_among_variables_names_its_entry(undefined):
    with pytest.raises(ModelError) as caught:
        undefined(Builder().var("x") * np.array([1.0, 0]))
    assert caught.value.row == 1


def test_a_coefficient_that_is_not_finite_is_refused():
    m = Builder()
    with pytest.raises(ModelError, match="too large"), np.errstate(all="ignore"):
        m.row("huge", m.var("x") * 1e200 * 1e200, "<=")
