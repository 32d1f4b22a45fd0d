import pytest

from tests.cli.commands import command, model_file
from tests.solvers.export.readers import by_highs

LEVELS = """
model plan {
  param h: real = 0
  param name: text = "any"
  var x: real >= 0
  maximize output: 2 * x
  constraint room: possibility(x <= tri(3, 4, 8)) >= h
}
model study {
  param top: real
  solve first = plan(h = top)
  let found = first.objective
}
set Level = {0.25, 0.5}
set Site = {"St. Ives", "Leeds"}
solve at_level[h in Level, s in Site] = plan(h = h, name = s)
solve whole = study(top = 1)
let best[h in Level] = at_level[h, "Leeds"].objective
show best
"""


@pytest.mark.parametrize(
    "name, most", [("at_level[0.5, Leeds]", 6), ('at_level[.250,"St. Ives"]', 7), ("whole.first", 4)]
)
def test_each_command_reaches_it(name, most, tmp_path):
    path, written = model_file(tmp_path, LEVELS), tmp_path / "inner.lp"
    assert f"x <= {most}" in command("explain", path, "--inner", name).out
    found = command("solve", path, "--inner", name, "--duals", "--write", written, "--json").json
    assert found["objective"] == [2 * most] == [by_highs(written)]
    assert [(each["constraint"], each["price"]) for each in found["duals"]] == [("room", 2)]


def test_the_symbolic_form_needs_no_indices(tmp_path):
    path = model_file(tmp_path, LEVELS)
    assert "at_level[h, s] solves plan(h = h, name = s)" in command("explain", path, "--symbolic").out
    text = command("explain", path, "--symbolic", "--inner", "at_level").out
    assert "crisp: x <= 8 - 4 * h" in text and "h = 0" not in text


@pytest.mark.parametrize(
    "name, message",
    [
        ("at_level", "`at_level[0.25, St. Ives]`"),
        ("at_level[0.7, Leeds]", "there is no `at_level[0.7, Leeds]`"),
        ("at_levl", "did you mean `at_level`?"),
        ("whole.first.more", "it has no `solve`"),
        ("whole[", "not the name of a solve"),
    ],
)
def test_a_wrong_name(name, message, tmp_path):
    outcome = command("solve", model_file(tmp_path, LEVELS), "--inner", name)
    assert outcome.status == 2 and message in outcome.err


def test_the_outer_model_points_to_it(tmp_path):
    path = model_file(tmp_path, LEVELS)
    assert "--inner" in command("solve", path, "--duals").err
    assert "--inner" in command("solve", path, "--write", tmp_path / "outer.lp").err
