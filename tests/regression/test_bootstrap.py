import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from tests.cli.commands import command
from tests.regression.samples import TANAKA, TRIANGLES, WEIGHTED, line


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("extends least_squares", {"weights": "left"}),
        (WEIGHTED, {"weight": np.arange(15) + 1}),
        (WEIGHTED.replace("[Obs]: real = 1", "[i in Obs]: real = i"), {}),
        ("extends least_squares\nreplace minimize error: sum(i * (y[i] - fitted[i])^2 for i in Obs if i > 0)", {}),
    ],
)
def test_the_ranges_are_percentiles_over_weighted_resamples(text, given):
    rows = line(15).assign(left=np.arange(15) + 1)
    found = fuzzydsl.parse(text).fit(rows, "y ~ u", **given).bootstrap(20, seed=3, level=0.8)
    resamples = (rows.iloc[np.random.RandomState([3, k]).randint(15, size=15)] for k in range(20))
    lines = [np.polyfit(each["u"], each["y"], 1, w=np.sqrt(each["left"]))[::-1] for each in (rows, *resamples)]
    expected = np.column_stack([lines[0], *np.percentile(lines[1:], [10, 90], axis=0)])
    assert found.index.tolist() == [("A[intercept]", "value"), ("A[u]", "value")]
    assert found[["estimate", "low", "high"]].to_numpy() == pytest.approx(expected)


def test_each_point_has_a_range_that_the_seed_decides_in_any_number_of_processes():
    def outcome(*options):
        return command("fit", "tanaka", TANAKA, TRIANGLES, "--bootstrap", 8, *options)

    first, parallel, other = (outcome("--json", *more).json for more in ([], ["--jobs", 2], ["--seed", 1]))
    assert first["bootstrap"] == parallel["bootstrap"]
    assert first["bootstrap"]["ranges"] != other["bootstrap"]["ranges"]
    assert [each["point"] for each in first["bootstrap"]["ranges"]] == ["low", "center", "high"] * 2
    assert ["coefficient", "point", "estimate", "2.5%", "97.5%"] in outcome().rows
    assert "not confidence intervals" in outcome().out


def test_a_resample_that_lacks_a_level_is_counted_and_left_out():
    found = fuzzydsl.load("least_squares").fit(line(9).assign(kind=list("abbbbcccc")), "y ~ kind").bootstrap(20)
    levels = [{"abbbbcccc"[row] for row in np.random.RandomState([0, k]).randint(9, size=9)} for k in range(20)]
    assert found.attrs["failed"] == sum(len(each) < 3 for each in levels) > 0
    assert "lacks a level" in found.attrs["notes"][-1]


def test_inner_solves_over_the_rows_take_repeated_rows():
    found = fuzzydsl.load("tanaka_outliers").fit(line(8).set_axis(list("abcdefgh")), "y ~ u").bootstrap(3)
    assert (found.attrs["failed"], len(found)) == (0, 6)


def test_rows_that_are_picked_by_label_must_be_marked_in_a_parameter():
    rows = {"u": np.arange(12.0), "y": np.where(np.arange(12) == 2, 50, 1 + 2 * np.arange(12.0))}
    text = "extends least_squares\nset Odd = {3}\nparam odd[i in Obs]: bool = i in Odd\n"
    text += "replace minimize error: sum((y[i] - fitted[i])^2 for i in Obs if not TEST)"
    with pytest.raises(fuzzydsl.FuzzyError, match="picks rows by their labels"):
        fuzzydsl.parse(text.replace("TEST", "i in Odd")).fit(rows, "y ~ u").bootstrap(30)
    found = fuzzydsl.parse(text.replace("TEST", "odd[i]")).fit(rows, "y ~ u").bootstrap(30)
    assert found[["low", "high"]].to_numpy() == pytest.approx(np.array([[1, 1], [2, 2]]))


def test_a_resample_without_the_rows_of_a_rare_term_is_left_out():
    area = np.arange(25.0)
    rows = pd.DataFrame({"area": area, "pool": area < 2, "price": 3 * area + 50 * (area < 2)})
    ranges = fuzzydsl.load("least_squares").fit(rows, "price ~ area + pool").bootstrap(60)
    assert ranges.attrs["failed"] > 0
    assert ranges.iloc[-1].tolist() == pytest.approx([50, 50, 50])
