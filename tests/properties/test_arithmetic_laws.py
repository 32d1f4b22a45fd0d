import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fuzzydsl import it2, trap
from tests.language import close

reals = st.integers(-40, 40).map(lambda quarters: quarters / 4)
type1 = st.lists(reals, min_size=4, max_size=4).map(lambda points: trap(*sorted(points)))
positive = type1.map(lambda a: a + 11)
type2 = st.lists(reals, min_size=8, max_size=8).map(sorted)
type2 = type2.map(lambda p: it2(lower=trap(p[1], p[3], p[4], p[6]), upper=trap(p[0], p[2], p[5], p[7])))
numbers = type1 | type2


def points(a):
    return [*a.upper, *a.lower]


def covers(a, b):
    return a.low <= b.low and b.high <= a.high and a.core.low <= b.core.low and b.core.high <= a.core.high


@given(numbers, numbers)
def test_sums_and_products_commute(a, b):
    assert a + b == b + a
    assert a * b == b * a


@given(numbers, numbers, numbers)
def test_sums_and_products_associate(a, b, c):
    assert (a + b) + c == a + (b + c)
    assert (a * b) * c == a * (b * c)


@given(numbers, numbers, reals)
def test_a_crisp_factor_distributes(a, b, factor):
    assert factor * (a + b) == factor * a + factor * b


@given(type1, type1, type1)
def test_a_fuzzy_factor_only_subdistributes(a, b, c):
    assert covers(a * b + a * c, a * (b + c))


@given(numbers, numbers)
def test_widths_add_even_in_a_difference(a, b):
    assert (a + b).width == (a - b).width == a.width + b.width


@given(numbers, numbers, reals)
def test_the_expected_value_is_linear(a, b, factor):
    assert (factor * a + b).expected == close(factor * a.expected + b.expected)


@given(numbers, numbers)
def test_points_stay_in_order_and_layers_nested(a, b):
    for result in (a + b, a - b, a * b, -a, a**2, a**3):
        assert list(result.upper) == sorted(result.upper) and list(result.lower) == sorted(result.lower)
        assert covers(result.upper, result.lower)


@given(type1, positive, st.sampled_from([np.add, np.subtract, np.multiply, np.divide]), st.sampled_from([-1, 1]))
def test_the_support_and_the_core_are_the_images_of_the_operands(a, b, operation, sign):
    b = sign * b
    result = {np.add: a + b, np.subtract: a - b, np.multiply: a * b, np.divide: a / b}[operation]
    for level in (0, 1):
        image = operation.outer(np.linspace(*a.cut(level), 9), np.linspace(*b.cut(level), 9))
        assert list(result.cut(level)) == close([image.min(), image.max()])


@given(numbers)
def test_negation_undoes_itself(a):
    assert points(-1 * -a) == points(a)
