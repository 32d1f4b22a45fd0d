"""`fuzzydsl functions`."""

from fuzzydsl.builtins import BUILTINS
from tests.cli.commands import command


def test_every_function_is_listed_with_its_help():
    listed = command("functions", "--json").json["functions"]
    assert sorted(each["name"] for each in listed) == sorted(BUILTINS)
    assert [each["name"] for each in listed if not each["help"] and each["family"] != "Python"] == []


def test_a_name_or_words_find_a_function():
    assert "  round(x, [digits])" in command("functions", "round").out.splitlines()
    assert [each["name"] for each in command("functions", "standard deviation over", "--json").json["functions"]] == [
        "std"
    ]
    assert "did you mean `centroid`?" in command("functions", "centriod").err
