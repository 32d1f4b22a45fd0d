import numpy as np
import pandas as pd
import pytest

import fuzzydsl
from fuzzydsl.report.plots.canvas import figure_of
from fuzzydsl.report.plots.curves import curve_pictures
from fuzzydsl.report.tables import ReportTable
from tests.language import solve


def line(axes, label):
    return next(each for each in axes.lines if each.get_label() == label).get_xydata()


def test_a_fit_is_drawn_against_its_one_input_and_names_its_outlier():
    x = np.array([5.0, 1, 4, 2, 3, 6, 7, 8, 9])
    data = pd.DataFrame({"x": x, "y": x**2 + 50 * (x == 4)})
    band, residuals, *_ = fuzzydsl.load("least_absolute").fit(data, "y ~ x + x^2").plot().axes
    assert band.get_xlabel() == "x"
    grid, curve = line(band, "fitted centre").T
    assert (grid, curve) == (pytest.approx(np.linspace(1, 9, 201)), pytest.approx(grid**2, abs=1e-6))
    assert line(band, "observed")[3].tolist() == [4, 66]
    assert line(residuals, "outlier by hamming") == pytest.approx(np.array([[16, 50]]))
    assert [text.get_text() for text in residuals.texts] == ["2"]


def test_each_level_has_its_curve_and_each_coefficient_its_axis():
    x, kind = np.tile([1.0, 2, 4], 2), np.repeat(["a", "b"], 3)
    data = pd.DataFrame({"x": x, "kind": kind, "y": 5000 + np.log(x) * np.where(kind == "a", 1, -2)})
    band, _, *coefficients = fuzzydsl.load("least_squares").fit(data, "y ~ kind:log(x)").plot().axes
    grid, curve = line(band, "kind = b").T
    assert curve == pytest.approx(5000 - 2 * np.log(grid))
    assert [axes.lines[-1].get_xdata()[0] for axes in coefficients] == pytest.approx([5000, 1, -2])
    assert coefficients[1].get_xlim()[1] < 2


def test_a_fit_with_several_inputs_is_drawn_in_order_of_its_estimates():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 3)), columns=["a", "b", "y"])
    fit = fuzzydsl.load("tanaka").fit(data, "y ~ a + b")
    assert line(fit.plot().axes[0], "fitted centre")[:, 1] == pytest.approx(np.sort(fit.frame("fitted")["center"]))


def test_a_ranking_draws_the_score_in_the_order_of_the_key():
    text = 'let score = {"a": 0.2, "b": 0.9, "c": 0.5}\nlet place = rank(score, descending = true)\n'
    (axes,) = solve(text + "show place, score by place").plot().axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["b", "c", "a"]
    assert [bar.get_width() for bar in axes.patches] == [0.9, 0.5, 0.2]


def test_a_type_2_number_has_a_footprint():
    (axes,) = solve("let a = it2(lower = tri(1, 2, 3), upper = tri(0, 2, 4))\nshow a").plot().axes
    assert [np.interp(1.5, *each.get_data()) for each in axes.lines] == pytest.approx([0.75, 0.5])
    assert len(axes.collections) == 1


def test_terms_share_an_axis_over_their_domain():
    text = 'terms T on interval(0, 9) = {"_low": tri(0, 0, 4), "high": gaussian(interval(7, 8), 1)}'
    (axes,) = solve(text).plot().axes
    assert axes.get_xlim() == (0, 9)
    assert [each.get_text().strip() for each in axes.get_legend().texts] == ["_low", "high"]


@pytest.mark.parametrize("steps", [1, 2])
def test_a_forecast_goes_on_from_the_series(steps):
    text = f"set T\nparam sales[T]: real\nlet forecast[k in 1..{steps}] = lr(7 + k, 1, 1)\nshow forecast"
    (axes,) = solve(text, sales=[5, 6, 7]).plot().axes
    assert line(axes, "observed").tolist() == [[0, 5], [1, 6], [2, 7]]
    assert line(axes, "forecast centre").tolist() == [[3, 8], [4, 9]][:steps]


def test_a_sweep_has_a_line_for_each_other_setting_and_marks_its_gaps():
    table = ReportTable(("m", "h", "cost"), ([1, 1, 1, 2, 2, 2], [0, 0.5, 1] * 2, [1, 2, None, 3, 4, 5]), keys=2)
    (axes,) = figure_of(curve_pictures(table, ["cost"])).axes
    assert line(axes, "m = 2").tolist() == [[0, 3], [0.5, 4], [1, 5]]
    assert line(axes, "no value")[:, 0].tolist() == [1]


def test_dollars_in_a_label_are_not_mathematics(tmp_path):
    solve("set S\nparam p[S]: real\nshow p", p={"$\\oops{$": 1, "<script>": 2}).plot(tmp_path / "a.svg")
    drawn = (tmp_path / "a.svg").read_text()
    assert "oops" in drawn and "<script>" not in drawn


def test_a_result_with_no_numbers_has_nothing_to_draw():
    with pytest.raises(fuzzydsl.UsageError, match="nothing to draw"):
        solve('let word = "a"\nshow word').plot()
