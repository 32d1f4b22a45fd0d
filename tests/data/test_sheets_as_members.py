"""Which set the sheets of a workbook are, where a parameter has another set twice."""

import pytest

from fuzzydsl import DataError, read
from tests.language import solve

OPEN, KNOWN = "set City, Mode", 'set City = {"Hull", "York"}\nset Mode'
LAST, FIRST = "City, City, Mode", "Mode, City, City"
# From Hull to York it is 1 by road and 5 by rail, and the way back is 1 longer.
EXPECTED = {"road": 12, "rail": 56}


def matrices(corner):
    return {m: [[corner, "Hull", "York"], ["Hull", 0, k], ["York", k + 1, 0]] for m, k in (("road", 1), ("rail", 5))}


def lists(*header):
    return {m: [header, ["Hull", "York", k], ["York", "Hull", k + 1]] for m, k in (("road", 1), ("rail", 5))}


def origins(corner):
    return {"Hull": [[corner, "road", "rail"], ["York", 1, 5]], "York": [[corner, "road", "rail"], ["Hull", 2, 6]]}


def trips(sets, indices, data):
    there, back = (
        indices.replace("City, City", way).replace("Mode", "m") for way in ('"Hull", "York"', '"York", "Hull"')
    )
    model = f"{sets}\nparam d[{indices}]: real = 0\nlet z[m in Mode] = 10 * d[{there}] + d[{back}]"
    return solve(model, d=data)["z"].to_dict()


@pytest.mark.parametrize("sets", [OPEN, KNOWN])
@pytest.mark.parametrize("indices", [LAST, FIRST])
@pytest.mark.parametrize(
    "book",
    [matrices(None), matrices("from"), lists("from", "to", "km"), lists("city1", "city2", "d"), origins("City")],
)
def test_the_labels_show_where_the_cities_are(saved, sets, indices, book):
    assert trips(sets, indices, saved(book)) == EXPECTED


def test_a_sheet_for_each_origin(saved):
    path = saved(origins(None))
    assert trips(OPEN, LAST, path) == trips(KNOWN, FIRST, path) == EXPECTED
    with pytest.raises(DataError, match='across = "Mode"'):
        trips(OPEN, FIRST, path)
    assert trips(OPEN, FIRST, read(path, across="Mode")) == EXPECTED


def test_numbered_nodes(saved):
    path = saved({"road": [[None, 1, 2], [1, 0, 3], [2, 4, 0]], "rail": [[None, 1, 2], [1, 0, 7], [2, 8, 0]]})
    assert solve('set N, Mode\nparam d[N, N, Mode]: real\nlet z = d[2, 1, "rail"]', d=path)["z"] == 8


def test_sheets_are_no_members_of_a_known_set_that_lacks_them(saved):
    path = saved({"road": [[None, "York"], ["Hull", 1]], "rail": [[None, "York"], ["Hull", 5]]})
    model = 'set A = {"Hull"}\nset B = {"York"}\nset Mode\nparam d[A, B, Mode]: real\nlet z = d["Hull", "York", "rail"]'
    assert solve(model, d=path)["z"] == 5
