"""Branches that tie on a first priority, though their solves round differently."""

from fractions import Fraction
from itertools import combinations, permutations

import pytest

from tests.solvers.methods.solving import outcome


@pytest.mark.parametrize("unit", [0.1, 1, 7, 20, 300])
@pytest.mark.parametrize("weights", [(3, 2), (2, 3)])
def test_mirrored_optima_leave_the_choice_to_the_next_priority(unit, weights):
    first = f"(x - {5 * unit})^2 + (y - {5 * unit})^2 + (z + {2 * unit})^2"
    text = f"var x, y, z: real >= 0 <= {20 * unit}; constraint apart: abs(x - y) >= {8 * unit}; "
    result = outcome(text + "minimize o: lexicographic({}, {} * x + {} * y)".format(first, *weights))
    assert result.objective == pytest.approx([36 * unit**2, (3 * 1 + 2 * 9) * unit])


@pytest.mark.parametrize(
    ("work", "due", "weight", "power"),
    [
        ([30, 50, 40], [120, 120, 30], ["9", "8", "6"], 1),
        ([480, 360, 120, 480], [1440, 1200, 1440, 300], ["3.49", "5.37", "7.47", "69.4"], 2),
    ],
)
def test_a_job_that_ends_just_on_time_is_not_late(work, due, weight, power):
    def losses(order):
        ends = {job: sum(work[each] for each in order[: place + 1]) for place, job in enumerate(order)}
        late = sum(max(0, end - due[job]) ** 2 for job, end in ends.items())
        return late, sum(Fraction(weight[job]) * end**power for job, end in ends.items())

    jobs = range(len(work))
    late = " + ".join(f"max(0, x{j} - {due[j]})^2" for j in jobs)
    lines = [f"var x{j}: real >= {work[j]} <= 3600" for j in jobs]
    lines += [f"minimize o: lexicographic({late}, {' + '.join(f'{weight[j]} * x{j}^{power}' for j in jobs)})"]
    lines += [
        f"constraint c{i}{j}: max(x{i} - {work[i]} - x{j}, x{j} - {work[j]} - x{i}) >= 0"
        for j, i in combinations(jobs, 2)
    ]
    assert outcome("\n".join(lines)).objective == pytest.approx(list(map(float, min(map(losses, permutations(jobs))))))
