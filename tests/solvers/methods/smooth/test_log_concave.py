import numpy as np
import pytest

from fuzzydsl.solvers.methods.smooth import spatial
from tests.solvers.methods.solving import optimum


def test_a_nash_product_of_twelve_shares_the_surplus_by_its_weights():
    weights = np.arange(1, 13) / 10
    names = [f"x{k}" for k in range(12)]
    product = " * ".join(f"({name} - 2)^{weight}" for name, weight in zip(names, weights, strict=True))
    text = f"var {', '.join(names)}: real >= 2; constraint c: {' + '.join(names)} <= 54; maximize o: 3 * {product}"
    assert optimum(text) == pytest.approx(3 * np.prod((30 * weights / weights.sum()) ** weights), rel=1e-6)


@pytest.mark.parametrize(("lower", "is_proved"), [(0, True), (-9, False)])
def test_a_peak_is_proved_only_if_no_two_factors_can_be_negative(monkeypatch, lower, is_proved):
    """With both at -9 the product is 81, which beats the peak of 1 that the tangent would confirm."""
    verdicts, prove = [], spatial.prove_log_concave

    def at_the_peak(search):
        fresh = spatial.LocalSearch(search.program, search.task)
        fresh.offer(np.ones(len(search.program.cost)), polish=False)
        verdicts.append(prove(fresh))
        return False

    monkeypatch.setattr(spatial, "prove_log_concave", at_the_peak)
    monkeypatch.setattr(spatial, "solve_geometric", lambda *_: None)
    found = optimum(f"var x, y: real >= {lower}; constraint c: x + y <= 2; maximize o: x * y")
    assert found == pytest.approx(1 if is_proved else 81)
    assert set(verdicts) == {is_proved}
