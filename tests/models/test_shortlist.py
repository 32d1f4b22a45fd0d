import pytest

import fuzzydsl
from tests.models.cases import entries, near, points, template

SKILLS = ["Java", "SQL", "Docker", "Linux"]
COUNTS = [
    (6, 4, 3, 2),
    (3, 2, 0, 1),
    (2, 2, 1, 1),
    (40, 0, 0, 0),
    (1, 0, 0, 0),
    (0, 1, 1, 0),
    (0, 0, 0, 0),
    (4, 3, 2, 0),
]
LENGTHS = [400, 300, 150, 500, 350, 600, 250, 300]
VARIANTS = ["shortlist", "shortlist_kmeans", "shortlist_type1"]


def resume(counts, length):
    mentions = [skill for skill, count in zip(SKILLS, counts, strict=True) for _ in range(count)]
    return " ".join(mentions + ["work"] * (length - len(mentions)))


POOL = {row: resume(*each) for row, each in enumerate(zip(COUNTS, LENGTHS, strict=True), 1)}


def kept(result):
    return sorted(row for row, is_kept in result["kept"].items() if is_kept)


@pytest.mark.parametrize("order", [1, -1])
def test_the_worked_pool(order):
    result = template("shortlist").solve(body=dict(list(POOL.items())[::order]), Skill=SKILLS)
    grades = [0.9818, 0.8252, 0.9644, 0.0215, 0.0011, 0.1201, 0.0543, 0.9644]
    assert entries(result["centers"]) == near([0.2465, 0.0860, 0.8827, 0.6388], 2e-4)
    assert entries(result["grade"].sort_index()) == near(grades, 2e-4)
    assert points([result["merit"][1], result["cutoff"]]) == near([(0.6941, 0.7859), (0.4597, 0.5403)], 2e-4)
    assert result["place"].to_dict() == {3: 1, 1: 2, 8: 3, 2: 4}
    assert list(result["tier"].sort_index()) == ["first", "reserve", "first", "out", "out", "out", "out", "reserve"]


@pytest.mark.parametrize("name", VARIANTS)
def test_a_stuffed_resume_displaces_nobody(name):
    assert kept(template(name).solve(body=POOL, Skill=SKILLS)) == [1, 2, 3, 8]


def test_as_published_only_the_stuffed_resume_is_kept():
    assert kept(template("shortlist_published").solve(body=POOL, Skill=SKILLS)) == [4]


@pytest.mark.parametrize(
    ("blur", "recomputed", "printed"),
    [
        ("blur", [0.0785, 0.6104, 0.1573, 0.6412, 0.1982, 0.6863], [0.08, 0.62, 0.15, 0.64, 0.21, 0.68]),
        ("0", [0.2345, 0.2345, 0.2998, 0.2998, 0.3271, 0.3271], [0.23, 0.23, 0.29, 0.29, 0.34, 0.34]),
    ],
)
def test_the_fitted_terms_come_near_table_4(blur, recomputed, printed):
    text = f"""extends shortlist_published
    replace def about(c, blur, sd) = gaussian(interval(c - {blur}, c + {blur}), sd)
    let ends[r in {{0.26, 0.34, 0.38}}] = [low(judge(r, weight)), high(judge(r, weight))]"""
    ends = entries(fuzzydsl.parse(text).solve(body=POOL, Skill=SKILLS)["ends"])
    assert ends == near(recomputed, 2e-4)
    assert ends == near(printed, 0.015)


def test_type1_terms_give_one_number():
    assert template("shortlist_type1").solve(body=POOL, Skill=SKILLS)["cutoff"] == near(0.5)


def test_ties_stand_or_fall_together():
    result = template("shortlist").solve(body=[POOL[1], POOL[1], POOL[1], POOL[5], POOL[7]], Skill=SKILLS)
    assert list(result["tier"]) == ["first"] * 3 + ["out"] * 2


@pytest.mark.parametrize("name", [*VARIANTS, "shortlist_published"])
@pytest.mark.parametrize(
    ("body", "tiers"), [(["Java"], ["first"]), (["Java"] * 2, ["first"] * 2), (["I write Java", ""], ["first", "out"])]
)
def test_pools_too_small_to_cluster(name, body, tiers):
    assert list(template(name).solve(body=body, Skill=SKILLS)["tier"]) == tiers


def test_a_pool_without_any_skill_is_refused():
    with pytest.raises(fuzzydsl.DataError, match="no resume mentions any of the skills"):
        template("shortlist").solve(body=["nurse", "chef"], Skill=SKILLS)
