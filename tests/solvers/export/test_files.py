import re

import pyscipopt
import pytest

import fuzzydsl
from fuzzydsl.crisp.atoms import absolute
from fuzzydsl.errors import ModelError, UsageError
from fuzzydsl.evaluate.evaluator import Evaluator
from fuzzydsl.run.context import Context
from fuzzydsl.run.running import crisp_problem
from fuzzydsl.solvers.export.files import write
from fuzzydsl.solvers.solution import Settings
from tests.cli.commands import command, model_file
from tests.solvers import catalogue as known
from tests.solvers.building import Builder, number, total
from tests.solvers.export.readers import READERS, by_highs


def optima(path):
    return {name: read(path) for name, read in READERS.items()}


def written(text, path):
    frame = Evaluator(fuzzydsl.parse(text).resolved, {}, Context())
    return [note.code for note in write(crisp_problem(frame), path, Settings())]


LONG = "a" * 300
LINEAR = {
    "a constant": ("var x, y: real >= 0\nmaximize z: 3*x + y + 5\nconstraint c: x + y <= 4", 17),
    "integers without bounds": (
        "var x: integer\nvar y: integer >= 0\nvar w: integer <= -2\nvar b: binary\nminimize z: x - y - w - b + 7\n"
        "constraint c: x >= -4.5\nconstraint d: y <= 8.5",
        -4,
    ),
    "awkward bounds": (
        "var x: integer >= -2.5 <= 3.5\nvar u: real <= -1\nvar f: real >= 2 <= 2\nvar idle: real\n"
        "maximize z: x + u + f\nconstraint e: 0*x <= 1",
        4,
    ),
    "no objective": ("var x: real >= 1\nconstraint c: x <= 3", 0),
    "no rows": ("var x: real >= 1\nminimize z: x", 1),
    "long names": (f'set S = {{"{LONG}", "{LONG}b"}}\nvar x[S]: real >= 0 <= 1\nmaximize z: sum(x)', 2),
    "keywords": (
        "var RHS, e, bounds, MARKER, E1, constant: real >= 0 <= 1\n"
        "maximize obj: RHS + e + bounds + MARKER + E1 + constant\nconstraint RANGES: RHS + e <= 1.5",
        5.5,
    ),
    "many digits": (
        "var x: real >= 0\nminimize z: -x\nconstraint c: 0.000123456789012345*x <= 0.123456789012345",
        -1000,
    ),
    "a disjunction": ("var x: real >= -9 <= 9\nminimize d: abs(x - 1)\nconstraint c: abs(x) >= 3", 2),
}


@pytest.mark.parametrize("suffix", ["lp", "mps"])
@pytest.mark.parametrize("case", LINEAR)
def test_every_solver_reads_the_same_model(case, suffix, tmp_path):
    text, optimum = LINEAR[case]
    notes = written(text, path := tmp_path / f"model.{suffix}")
    assert notes == ["negated"] * (suffix == "mps" and "maximize" in text)
    assert optima(path) == pytest.approx(dict.fromkeys(READERS, -optimum if notes else optimum))


EXTREME = {
    "tiny": ("minimize z: -x\nconstraint c: 1e-10 * x + 3e-10 * y <= 5e-10", -5),
    "at the threshold": ("minimize z: -x\nconstraint c: 1e-9 * x + y <= 1", -1e9),
    "tiny beside 1": ("minimize z: y\nconstraint c: 1e-10 * x + y >= 3\nconstraint d: x <= 1e10", 2),
    "under every threshold": ("minimize z: x\nconstraint c: 1e-40 * x - 1e-40 * y == 7e-40", 7),
    "huge": ("minimize z: -x\nconstraint c: 1e15 * x + 1e16 * y <= 4e15", -4),
    "beyond infinity": ("minimize z: -x\nconstraint c: 1e30 * x + 1e31 * y <= 4e30", -4),
    "a huge limit": ("minimize z: -x\nconstraint c: 1e14 * x + 1e14 * y <= 1e21", -1e7),
}


@pytest.mark.parametrize("suffix", ["lp", "mps"])
@pytest.mark.parametrize("case", EXTREME)
def test_a_row_of_extreme_numbers_is_scaled(case, suffix, tmp_path):
    text, optimum = EXTREME[case]
    assert written(f"var x, y >= 0\n{text}", path := tmp_path / f"model.{suffix}") == ["scaled"]
    assert optima(path) == pytest.approx(dict.fromkeys(READERS, optimum))


@pytest.mark.parametrize("suffix", ["lp", "mps"])
@pytest.mark.parametrize("unit", [1e-10, 1e-30, 1e20, 1e30])
@pytest.mark.parametrize("objective, optimum", [("7 - x - 2 * y", -1), ("(x - 3)^2 + (y - 5)^2", 8)])
def test_an_objective_of_extreme_numbers_is_scaled(objective, optimum, unit, suffix, tmp_path):
    text = f"var x, y >= 0\nminimize z: {unit} * ({objective})\nconstraint c: x + y <= 4"
    frame = Evaluator(fuzzydsl.parse(text).resolved, {}, Context())
    (note,) = write(crisp_problem(frame), path := tmp_path / f"model.{suffix}", Settings())
    factor = 2.0 ** int(re.search(r"`z` times 2\^(-?\d+)", note.text)[1])
    found = [each / factor / unit for each in optima(path).values() if each is not None]
    assert len(found) >= 2 and found == pytest.approx([optimum] * len(found), rel=1e-5)


@pytest.mark.parametrize(
    "text, optimum",
    [
        ("var x, y >= 0 <= 9\nminimize z: -x + 1e-60 * y\nconstraint c: x + 1e-60 * y <= 2", -2),
        ("var x, y\nminimize z: sum((x + t * y - 1)^2 for t in [0.1, 0.2, -0.3]) + 2", 2),
    ],
)
def test_what_cannot_matter_is_left_out(text, optimum, tmp_path):
    assert not written(text, path := tmp_path / "model.lp")
    assert "e-" not in path.read_text() and by_highs(path) == pytest.approx(optimum)


@pytest.mark.parametrize(
    "text, message",
    [
        ("var w <= 1e20", "bound of `w` as infinite"),
        ("var w[i in 1..2] >= -1e15^i", r"bound of `w\(2\)` as infinite"),
        ("constraint c: x + y <= 1e25", r"`c` run from 1 to 1e\+25"),
        ("constraint c: x + 1e-30 * y >= 1", "`c` run from 1e-30 to 1,"),
        ("minimize z: x + 1e30 * y", r"`z` run from 1 to 1e\+30"),
    ],
)
def test_numbers_that_no_scaling_saves_are_refused(text, message, tmp_path):
    with pytest.raises(ModelError, match=message) as raised:
        written(f"var x, y >= 0\nconstraint fine: x <= 5\n{text}", tmp_path / "model.mps")
    assert raised.value.span.line == 3 and not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", ["lp", "mps"])
@pytest.mark.parametrize("rest", [">= 1\nconstraint c: 0*x >= 3", ">= 1 <= 0"])
def test_an_infeasible_model_is_read_and_has_no_optimum(rest, suffix, tmp_path):
    written(f"minimize z: x\nvar x: real {rest}", path := tmp_path / f"model.{suffix}")
    assert all(isinstance(ending, str) for ending in optima(path).values())


@pytest.mark.parametrize("suffix", ["lp", "mps"])
@pytest.mark.parametrize(
    "objective, optimum",
    [
        ("minimize z: (x - 1)^2 + (x + y - 4)^2 + 2", 4),
        ("maximize z: 9 - (x - 1)^2 - (x + y - 4)^2", 7),
        ("minimize z: x^2 + y^2", 2),
    ],
)
def test_squares_are_read_or_refused_but_never_misread(objective, optimum, suffix, tmp_path):
    notes = written(
        f"var x, y: real\n{objective}\nconstraint c: y <= 1\nconstraint d: x + y >= 2", path := tmp_path / f"m.{suffix}"
    )
    expected = pytest.approx(-optimum if notes else optimum, abs=1e-5)
    assert optima(path) == {
        "HiGHS": expected,
        "SCIP": expected,
        "GLPK": None,
        "CBC": expected if suffix == "mps" else None,
    }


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
    sign = -1 if write(m.problem, path := tmp_path / f"model.{suffix}", Settings()) else 1
    assert by_highs(path) == pytest.approx(sign * objective[0], abs=1e-6)


@pytest.mark.parametrize("suffix", ["lp", "mps"])
def test_awkward_names_stay_distinct(suffix, tmp_path):
    m = Builder()
    x, free = m.var("x", 0, 1, labels=["a b", "a_b", "Café", "東", "西", "x\nend"]), m.var("free", 0, 1)
    m.row("end", total(x) + free, "<=", 9)
    m.minimize(-total(x) - free)
    write(m.problem, path := tmp_path / f"model.{suffix}", Settings())
    assert optima(path) == pytest.approx(dict.fromkeys(READERS, -7)) and "x(Cafe)" in path.read_text()


def test_ranked_inequalities_and_levels_are_noted(tmp_path):
    m = Builder()
    x, y = m.var("x", 0, 9), m.var("y", 0, 9)
    m.lexicographic("ranked", 3 - x, 1 - x, number(0))
    m.maximize(x, y)
    found = write(m.problem, path := tmp_path / "model.lp", Settings(margin=0.5))
    assert [note.code for note in found] == ["first_level_only", "binaries"]
    assert by_highs(path) == pytest.approx(2.5)


def test_a_missing_bound_names_the_variable_and_overwrites_nothing(tmp_path):
    m = Builder()
    m.row("away", absolute(m.var("wild", upper=4) + m.var("tame", 0, 1)), ">=", 1)
    (path := tmp_path / "model.lp").write_text("before")
    with pytest.raises(ModelError, match=r"both bounds to `wild`$"):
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


@pytest.mark.parametrize("suffix", [".lp", ".mps"])
def test_a_row_of_tiny_coefficients_still_binds(suffix, tmp_path):
    written("var x: real >= 0\nminimize z: x\nconstraint c: 1e-8 * x >= 5e-8", path := tmp_path / f"m{suffix}")
    assert optima(path) == pytest.approx(dict.fromkeys(READERS, 5))


@pytest.mark.parametrize(("bound", "codes"), [(100, []), (1e7, ["binaries"])])
def test_a_big_m_that_a_tolerance_can_cancel_is_noted(bound, codes, tmp_path):
    text = f"var s, t: real >= 0 <= {bound}\nminimize z: s + t\nconstraint c: abs(s - t) >= 3"
    assert written(text, tmp_path / "m.lp") == codes


def test_scip_keeps_the_tiny_coefficients_of_an_nl_file(tmp_path):
    text = "var x >= 0 <= 10\nvar y >= 0 <= 10\nmaximize o: x + log(1 + y)\nconstraint c: 1e-10 * (x + y) <= 4e-10"
    assert command("solve", model_file(tmp_path, text), "--write", tmp_path / "m.nl").status == 0
    peer = pyscipopt.Model()
    peer.hideOutput()
    peer.readProblem(str(tmp_path / "m.nl"))
    peer.optimize()
    assert peer.getObjVal() == pytest.approx(4, abs=1e-4)
