"""Lists of arcs, and other long tables whose keys are numbers."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl.errors import DataError
from fuzzydsl.fuzzy.scalar import tri

NETWORK = "set N\nset Arc within N * N\nparam cost[Arc]: real"
LANES = "set Plant, Depot\nset Arc within Plant * Depot\nparam cost[Arc]: real"
PRICES = "set Product, Size\nparam cost[Product, Size]: real"
COSTS = {(1, 2): 4, (2, 3): 5}


def costs(model, text, call='read("f.csv")'):
    Path("f.csv").write_text(text)
    return fuzzydsl.parse(f"{model} = {call}").solve()["cost"].to_dict()


def advised(model, text, message):
    """What each call that the error prints gives."""
    with pytest.raises(DataError, match=message) as caught:
        costs(model, text)
    return [costs(model, text, call) for call in re.findall(r"`(read\(.*?\))`", caught.value.help)]


@pytest.mark.parametrize("ends", ["from,to", "source,target", "tail,head", "from_node,to_node", "Node from,Node to"])
@pytest.mark.parametrize(
    "form", ["{},cost\n1,2,4\n2,3,5", ",{},cost\n0,1,2,4\n1,2,3,5", "arc,{},cost\na,1,2,4\nb,2,3,5"]
)
def test_the_ends_of_an_arc_are_its_keys(ends, form):
    assert costs(NETWORK, form.format(ends)) == COSTS


def test_an_arc_between_two_sets_may_have_a_number():
    assert costs(LANES, "id,from,to,cost\n1,a,x,4\n2,b,x,5") == {("a", "x"): 4, ("b", "x"): 5}


@pytest.mark.parametrize("model", [NETWORK, LANES])
def test_an_end_is_no_member(model):
    with pytest.raises(DataError, match=r"which column holds the values .* There are price, most"):
        costs(model, "from,to,price,most\n1,2,4,9\n2,3,5,9")


def test_a_matrix_may_have_a_source_and_a_sink():
    found = costs(NETWORK, ",source,a,sink\nsource,,1,2\na,,,3")
    assert found == {("source", "a"): 1, ("source", "sink"): 2, ("a", "sink"): 3}


@pytest.mark.parametrize("model", [NETWORK, LANES])
def test_to_before_from_needs_its_order(model):
    assert advised(model, "to,from,cost\n2,1,4\n3,2,5", "first index") == [COSTS, {(2, 1): 4, (3, 2): 5}]


def test_a_set_of_arcs_needs_that_order_too():
    with pytest.raises(DataError, match="first index"):
        fuzzydsl.parse(NETWORK).solve(Arc=pd.DataFrame({"to": [2], "from": [1]}), cost=1)["cost"]


def test_known_members_settle_the_order():
    model = 'set Depot = {"x"}\nset Plant = {"a"}\nparam cost[Depot, Plant]: real'
    assert costs(model, "from,to,cost\na,x,4") == {("x", "a"): 4}


def test_a_key_of_numbers_is_not_taken_for_a_member():
    long, wide = advised(PRICES, "product,diameter,cost\na,10,4", "keys and values")
    assert (long, wide) == ({("a", 10): 4}, {("a", "diameter"): 10, ("a", "cost"): 4})


def test_the_advice_names_both_keys():
    with pytest.raises(DataError) as caught:
        costs(NETWORK, "i,j,cost\n1,2,4\n2,3,5")
    assert 'read("f.csv", key = ["i", "j"])' in caught.value.help


@pytest.mark.parametrize("values", ["cost", "length"])
def test_a_frame_of_arcs_is_no_matrix(values):
    model = fuzzydsl.parse(NETWORK)
    assert (
        model.solve(cost=pd.DataFrame({"source": [1, 2], "target": [2, 3], values: [4, 5]}))["cost"].to_dict() == COSTS
    )
    with pytest.raises(DataError, match=r'each row is one entry, write `fuzzydsl.read\(frame, key = \["i", "j"\]'):
        model.solve(cost=pd.DataFrame({"i": [1, 2], "j": [2, 3], values: [4, 5]}))["cost"]


def test_a_list_fills_given_arcs_in_order():
    arcs = [(2, 3), (1, 2)]
    assert fuzzydsl.parse(NETWORK).solve(Arc=arcs, cost=[5, 4])["cost"].to_dict() == COSTS
    model = fuzzydsl.parse("set N\nset Arc within N * N\nparam cost[1..1, Arc]: triangular")
    found = model.solve(Arc=arcs, cost=np.array([[[1, 2, 3], [4, 5, 6]]]))["cost"]
    assert found.tolist() == [tri(1, 2, 3), tri(4, 5, 6)]


def test_limits_on_some_arcs_do_not_shrink_the_set():
    Path("f.csv").write_text("from,to,cost\n1,2,4\n2,3,5")
    model = fuzzydsl.parse(f'{NETWORK} = read("f.csv")\nparam most[Arc]: real = 9')
    result = model.solve(most={(2, 3): 1})
    assert (result["cost"].to_dict(), result["most"].to_dict()) == (COSTS, {(1, 2): 9, (2, 3): 1})


@pytest.mark.parametrize("call", ['read("f.csv")', 'read("f.csv", key = ["parent", "node"])'])
def test_two_keys_of_one_set_keep_their_order(call):
    model = "set Node\nset Arc within Node * Node\nparam cost[Arc]: real"
    assert costs(model, "parent,node,cost\na,b,4\nb,c,5", call) == {("a", "b"): 4, ("b", "c"): 5}


@pytest.mark.parametrize(("members", "values"), [("", "value"), (" = {101, 205}", "cost")])
def test_a_frame_does_not_go_by_position_past_its_keys(members, values):
    model = fuzzydsl.parse(f"set Plant{members}\nparam cost[Plant]: real")
    frame = pd.DataFrame({"site": [205, 101], values: [4, 5]})
    with pytest.raises(DataError, match="no column holds the labels"):
        model.solve(cost=frame)["cost"]
    assert model.solve(cost=fuzzydsl.read(frame, key="site"))["cost"].to_dict() == {205: 4, 101: 5}
    assert model.solve(cost=fuzzydsl.read(frame, key=[]))["cost"].tolist() == [4, 5]


def test_repeated_rows_may_have_a_key_of_numbers():
    assert advised(PRICES, "product,diameter,euros\na,10,4\na,12,5", "given twice") == [{("a", 10): 4, ("a", 12): 5}]


def test_one_file_of_arcs_fills_several_parameters():
    Path("f.csv").write_text("source,target,cost,most\n1,2,4,7\n2,3,5,8")
    result = fuzzydsl.parse(f"{NETWORK}\nparam most[Arc]: real").solve("f.csv")
    assert (result["cost"].to_dict(), result["most"].tolist()) == (COSTS, [7, 8])


def test_codes_are_not_taken_for_years():
    model = "set Store, Period\nparam cost[Store, Period]: real"
    assert costs(model, "id,1,2\n2001,4,5") == {(2001, 1): 4, (2001, 2): 5}


def test_keys_from_zero_are_not_renumbered():
    with pytest.raises(DataError, match="no column holds the labels"):
        fuzzydsl.parse("set S\nparam cost[S]: real").solve(cost=pd.DataFrame({"i": [0, 1], "value": [4, 5]}))["cost"]
