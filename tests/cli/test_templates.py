"""`templates`, `new` and `check`."""

import pytest

from fuzzydsl.resources import template_paths
from tests.cli.commands import PLAN, command, model_file


def test_every_template_has_one_line_under_its_family():
    lines = command("templates").out.splitlines()
    assert sorted(line.split()[0] for line in lines if line.startswith("  ")) == sorted(template_paths())
    assert {"Regression", "Linear programs"} <= set(lines)


@pytest.mark.parametrize(
    ("known_as", "name"),
    [
        ("PLR", "tanaka"),
        ("plrls", "lee_tanaka"),
        ("OPLR", "tanaka_outliers"),
        ("FLS", "diamond"),
        ("FLAR", "least_absolute"),
        ("MOFLR", "nasrabadi"),
        ("BFRL", "boscovich"),
        ("Lee-Tanaka", "lee_tanaka"),
    ],
)
def test_a_template_is_found_by_its_name_in_the_literature(known_as, name):
    assert [each["name"] for each in command("templates", known_as, "--json").json["templates"]] == [name]


def test_a_description_has_the_source_the_parameters_and_an_example():
    outcome = command("templates", "tanaka")
    assert "Source: Tanaka" in outcome.out and "  fuzzydsl fit tanaka " in outcome.out
    assert ["h", "real", "0", "alpha"] in [row[:4] for row in outcome.rows]


def test_inherited_parameters_have_their_help_and_new_defaults(tmp_path):
    (found,) = command("templates", model_file(tmp_path, "extends tanaka(h = 0.25)"), "--json").json["templates"]
    level = next(each for each in found["parameters"] if each["name"] == "h")
    assert (found["extends"], level["default"], level["help"][:5]) == (["tanaka"], "0.25", "alpha")


def test_an_unknown_template_gets_a_suggestion():
    assert "did you mean `tanaka`?" in command("templates", "tanka").err


def test_new_copies_a_template_and_never_overwrites(tmp_path):
    path = tmp_path / "mine.fuzzy"
    assert command("new", tmp_path / "mine", "--from", "tanaka").status == 0
    assert command("new", path, "--from", "peters").status == 2
    assert path.read_text() == template_paths()["tanaka"].read_text()


def test_a_new_model_with_no_template_solves(tmp_path):
    command("new", tmp_path / "mine")
    assert command("solve", tmp_path / "mine.fuzzy", "--json").json["status"] == "optimal"


def test_check_reads_no_data(tmp_path):
    path = model_file(tmp_path, 'table t = read("absent.csv")\nlet n = len(t)')
    assert command("check", path).out == f"{path}: ok\n"


def test_check_goes_on_after_a_fault(tmp_path):
    outcome = command("check", model_file(tmp_path, "let a = b"), PLAN)
    assert outcome.status == 2 and "model.fuzzy:1:9" in outcome.err and outcome.out == f"{PLAN}: ok\n"


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("fuzzy topsis", ["fuzzy_topsis"]),
        ("best worst", ["best_worst"]),
        ("Best-Worst Method", ["best_worst"]),
        ("bozanic", ["fuzzy_mabac"]),
        ("fuzzy VIKOR method", ["fuzzy_vikor"]),
        ("fuzzy extent analysis", ["extent_ahp"]),
        ("Chen’s TOPSIS", ["fuzzy_topsis"]),
        ("extent ahp chang", ["extent_ahp"]),
    ],
)
def test_a_search_gives_what_matches(words, names):
    assert [each["name"] for each in command("templates", words, "--json").json["templates"]] == names


@pytest.mark.parametrize("words", ["fuzzy cocoso", "fuzzy promethee", "electre", "模糊"])
def test_a_search_says_that_nothing_matches(words):
    message = command("templates", words).err
    assert "no template matches" in message and "did you mean" not in message
