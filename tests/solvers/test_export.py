import highspy
import pytest

from fuzzydsl.crisp.atoms import absolute
from fuzzydsl.errors import ModelError, UsageError
from fuzzydsl.solvers.export import write
from fuzzydsl.solvers.solution import Settings
from tests.solvers import catalogue as known
from tests.solvers.building import Builder, number, total


def solved_file(path):
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    assert highs.readModel(str(path)) != highspy.HighsStatus.kError
    highs.run()
    assert highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return highs.getObjectiveValue()


@pytest.mark.parametrize("suffix", ["lp", "mps"])
@pytest.mark.parametrize(
    "build",
    [
        known.two_products,
        known.empty_row_and_unused_variable,
        known.midrange,
        known.knapsack,
        known.projection,
        known.farthest_point,
        known.abs_of_an_integer_with_a_fractional_bound,
    ],
)
def test_the_file_has_the_same_optimum(build, suffix, tmp_path):
    m = Builder()
    objective, _, _ = build(m)
    assert write(m.problem, tmp_path / f"model.{suffix}", Settings()) == ()
    assert solved_file(tmp_path / f"model.{suffix}") == pytest.approx(objective[0], abs=1e-6)


@pytest.mark.parametrize("suffix", ["lp", "mps"])
def test_awkward_names_stay_distinct(suffix, tmp_path):
    m = Builder()
    x, free = m.var("x", 0, 1, labels=["a b", "a_b", "Café", "東", "西", "x\nend"]), m.var("free", 0, 1)
    m.row("end", total(x) + free, "<=", 9)
    m.maximize(total(x) + free)
    write(m.problem, path := tmp_path / f"model.{suffix}", Settings())
    assert solved_file(path) == pytest.approx(7) and "x(Cafe)" in path.read_text()


def test_ranked_inequalities_and_levels_are_noted(tmp_path):
    m = Builder()
    x, y = m.var("x", 0, 9), m.var("y", 0, 9)
    m.lexicographic("ranked", 3 - x, 1 - x, number(0))
    m.maximize(x, y)
    found = write(m.problem, path := tmp_path / "model.lp", Settings(margin=0.5))
    assert [note.code for note in found] == ["first_level_only", "binaries"]
    assert solved_file(path) == pytest.approx(2.5)


def test_a_missing_bound_names_the_variable_and_overwrites_nothing(tmp_path):
    m = Builder()
    m.row("away", absolute(m.var("wild", upper=4) + m.var("tame", 0, 1)), ">=", 1)
    (path := tmp_path / "model.lp").write_text("before")
    with pytest.raises(ModelError, match=r"bound to `wild`$"):
        write(m.problem, path, Settings())
    assert path.read_text() == "before" and list(tmp_path.iterdir()) == [path]


def test_nonlinear_terms_need_an_nl_file(tmp_path):
    m = Builder()
    known.exponential(m)
    with pytest.raises(ModelError, match=r"\.nl"):
        write(m.problem, tmp_path / "model.lp", Settings())
    write(m.problem, tmp_path / "model.nl", Settings())
    assert "#exp" in (tmp_path / "model.nl").read_text()
    assert "x" in (tmp_path / "model.col").read_text().split()


@pytest.mark.parametrize("name", ["model.txt", "missing/model.lp"])
def test_a_bad_path(name, tmp_path):
    m = Builder()
    known.two_products(m)
    with pytest.raises(UsageError):
        write(m.problem, tmp_path / name, Settings())
