import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from fuzzydsl.crisp.atoms import absolute, exp, log, multiply, power
from fuzzydsl.solvers.arrays import matrix_of
from fuzzydsl.solvers.backends.ipopt.callbacks import Callbacks
from fuzzydsl.solvers.lowering import lower
from fuzzydsl.solvers.reductions.lifting import Lifted
from fuzzydsl.solvers.solution import Settings
from tests.solvers.building import Builder, dot, notes, number, total
from tests.solvers.catalogue import exponential, square
from tests.solvers.methods.solving import optimum


def differences(function, point):
    steps = 1e-6 * np.eye(len(point))
    return np.array([(function(point + step) - function(point - step)) / 2e-6 for step in steps]).T


def dense(structure, entries, shape):
    matrix = np.zeros(shape)
    np.add.at(matrix, structure, entries)
    return matrix


@np.errstate(all="ignore")
def test_derivatives_agree_with_finite_differences():
    m = Builder()
    x, y = m.var("x", count=2), m.var("y")
    m.row("mixed", multiply(exp(x * 0.5 - y), log(x + 2)) + power(x + y, np.array([1.5, -3])) - square(x), "<=", 4)
    m.minimize(total(square(x - y * 2)) + y * 3)
    program = lower(m.problem, Settings())
    lifted = Callbacks(Lifted(matrix_of(program), program.smooth), np.inf)
    random = np.random.default_rng(0)
    point = random.uniform(0.5, 1.5, len(lifted.linear.cost))
    multipliers = random.normal(size=len(lifted.constraints(point)))

    def jacobian(at):
        return dense(lifted.jacobianstructure(), lifted.jacobian(at), (len(multipliers), len(at)))

    assert lifted.gradient(point) == pytest.approx(differences(lifted.objective, point), abs=1e-6)
    assert jacobian(point) == pytest.approx(differences(lifted.constraints, point), abs=1e-6)
    hessian = dense(lifted.hessianstructure(), lifted.hessian(point, multipliers, 0.7), (len(point),) * 2)
    expected = differences(lambda at: 0.7 * lifted.gradient(at) + multipliers @ jacobian(at), point)
    assert hessian == pytest.approx(np.tril(expected), abs=1e-5)


def test_a_stationary_start_is_not_an_answer():
    m = Builder()
    m.maximize(square(m.var("x", -1, 2)))
    solution = m.solve()
    assert (solution.status, solution.objective) == ("optimal", pytest.approx([4]))


def test_a_saddle_is_not_an_answer():
    m = Builder()
    x, y = m.var("x"), m.var("y")
    m.row("circle", square(x) + square(y), "<=", 2)
    m.minimize(multiply(x, y))
    assert m.solve().objective == pytest.approx([-1])


@pytest.mark.parametrize("gain", [square, log, exp, lambda x: power(x, number(0.5)), lambda x: x - exp(-x)])
def test_unbounded(gain):
    m = Builder()
    m.maximize(gain(m.var("x", 1)) + m.var("y", 0, 1))
    solution = m.solve()
    assert solution.status == "unbounded"
    assert "holds back `x`;" in notes(solution)["unbounded"]


def test_a_pole_is_unbounded():
    m = Builder()
    m.minimize(log(m.var("x", 0, 1)))
    assert m.solve().status == "unbounded"


def test_a_distant_optimum_is_reached():
    m = Builder()
    x = m.var("x")
    m.maximize(log(x) - x * 1e-12)
    assert m.solve().objective == pytest.approx([np.log(1e12) - 1])


def test_a_huge_optimum_is_not_called_unbounded():
    m = Builder()
    x = m.var("x")
    m.row("cap", x, "<=", 1e25)
    m.maximize(log(x))
    assert m.solve().objective == pytest.approx([np.log(1e25)])


def test_unbounded_through_a_row():
    m = Builder()
    x, gain = m.var("x"), m.var("gain")
    m.row("yield", gain - log(x), "<=")
    m.maximize(gain)
    assert m.solve().status == "unbounded"


def test_entropy_with_a_weight_that_must_be_zero():
    m = Builder()
    p = m.var("p", 0, 1, count=3)
    m.row("whole", dot([[1, 1, 1], [1, 1, 0]], p), "==", 1)
    m.minimize(total(multiply(p, log(p))))
    assert m.solve().objective == pytest.approx([-np.log(2)], abs=1e-6)


def test_a_tiny_objective_is_still_optimised():
    m = Builder()
    x = m.var("x")
    m.minimize((exp(x) - x * 2) * 1e-10)
    assert x.at(m.solve().values) == pytest.approx(np.log(2), abs=1e-6)


def test_a_value_that_is_only_approached():
    m = Builder()
    m.minimize(power(m.var("x", 1), number(-1)))
    solution = m.solve()
    assert solution.objective == pytest.approx([0], abs=1e-8) and "not_attained" in notes(solution)


def test_a_root_at_the_edge_of_its_domain():
    m = Builder()
    x = m.var("x")
    m.minimize(power(x - 2, number(0.5)) + x)
    assert m.solve().objective == pytest.approx([2], abs=1e-6)


def test_a_domain_keeps_an_inner_abs_exact():
    m = Builder()
    x = m.var("x")
    m.minimize(power(absolute(x) - 1, number(1.5)) + square(x - 0.25))
    assert x.at(m.solve().values) == pytest.approx(1, abs=1e-6)


def test_more_nonlinear_equalities_than_variables():
    m = Builder()
    x = m.var("x")
    m.row("square", square(x), "==", 4)
    m.row("cube", power(x, number(3)), "==", -8)
    assert x.at(m.solve().values) == pytest.approx(-2)


def test_an_exponential_curve_is_recovered():
    times = np.linspace(0, 500, 30)
    m = Builder()
    size, rate = m.var("size"), m.var("rate")
    m.minimize(total(square(multiply(size, exp(rate * times)) - 300 * np.exp(-0.01 * times))))
    solution = m.solve()
    assert solution.values[:2] == pytest.approx([300, -0.01])


def near_collinear(seed):
    """Least squares with a band that covers every point, on columns of very different sizes."""
    random = np.random.default_rng(seed)
    share = random.uniform(0.3, 1, 25)
    x = np.column_stack([share**0, share, np.exp(share), share**2, random.normal(size=25)])
    y = (x @ random.normal(size=5) + random.normal(size=25) * 0.1) * 10 ** random.uniform(-4, 4)
    x = x * 10 ** random.uniform(-4, 4, 5)
    m = Builder()
    errors, spreads = dot(x, m.var("center", count=5)) - y, dot(np.abs(x), m.var("spread", 0, count=5))
    m.row("above", errors - spreads, "<=")
    m.row("below", errors + spreads, ">=")
    m.minimize(total(square(errors)) + total(square(spreads)) if seed % 2 else total(spreads))
    return m, errors, spreads


@pytest.mark.parametrize("seed", range(20))
def test_agrees_with_highs_on_near_collinear_data(seed):
    m, errors, spreads = near_collinear(seed)
    solution = m.solve("ipopt", uniqueness=False)
    assert solution.objective == pytest.approx(m.solve("highs", uniqueness=False).objective, rel=1e-6, abs=0)
    assert (np.abs(errors.at(solution.values)) <= spreads.at(solution.values) + 1e-7).all()


def test_is_silent_and_reads_no_option_file(tmp_path, monkeypatch, capfd):
    (tmp_path / "ipopt.opt").write_text("max_iter 0\nprint_level 5\n")
    monkeypatch.chdir(tmp_path)
    m = Builder()
    exponential(m)
    assert m.solve().status == "optimal"
    assert capfd.readouterr() == ("", "")


def test_runs_on_one_thread_and_gives_the_others_back(monkeypatch):
    def threads():
        return {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}

    seen = []
    monkeypatch.setattr(Callbacks, "intermediate", lambda *_: seen.append(threads()) or True)
    m = Builder()
    exponential(m)
    with threadpool_limits(2):
        before = threads()
        m.solve()
        assert 1 in seen[0].values() and threads().items() >= before.items()


def test_the_users_iteration_limit_is_a_limit():
    m = Builder()
    exponential(m)
    assert m.solve(options={"max_iter": 1, "tol": "1e-9"}).status == "limit"


def test_an_interrupt_ends_the_solve(monkeypatch):
    calls = []

    def interrupted(self, point):
        calls.append(point)
        raise KeyboardInterrupt

    monkeypatch.setattr(Callbacks, "objective", interrupted)
    m = Builder()
    exponential(m)
    with pytest.raises(KeyboardInterrupt):
        m.solve()
    assert len(calls) < 5


@pytest.mark.parametrize("centre", [1e5, 1e9])
def test_a_small_ellipse_far_from_the_origin_is_reached(centre):
    ellipse = f"constraint c: (x - {centre})^2 + 4 * (y - {centre})^2 <= 1"
    assert optimum(f"var x, y: real >= 0; maximize o: x + y - {2 * centre}; {ellipse}") == pytest.approx(1.25**0.5)
