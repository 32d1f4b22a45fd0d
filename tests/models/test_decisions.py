"""The fuzzy rankings and weightings: published examples, pyfdm, and awkward matrices."""

import numpy as np
import pandas as pd
import pytest
from pyfdm import methods
from pyfdm.weights.subjective import fAHP
from scipy.optimize import linprog

import fuzzydsl
from tests.models.cases import EXAMPLES, near, notes, points, template

DATA = EXAMPLES / "decisions"
RANKINGS = [
    f"fuzzy_{name}"
    for name in ["saw", "topsis", "vikor", "edas", "marcos", "waspas", "copras", "aras", "moora", "codas", "mabac"]
]


def ranked(name, study):
    criteria = pd.read_csv(DATA / f"{study}_criteria.csv", index_col="crit")
    weight = {label: tuple(row) for label, row in criteria[["low", "center", "high"]].iterrows()}
    return template(name).solve(rating=DATA / f"{study}_ratings.csv", weight=weight, benefit=criteria.benefit)


def random_case(seed, alternatives=6, criteria=4):
    rng = np.random.default_rng(seed)
    weight = np.sort(rng.uniform(0.1, 1, (criteria, 3)))
    rating = np.sort(rng.uniform(1, 10, (alternatives, criteria, 3)))
    return {"rating": rating, "weight": weight, "benefit": np.arange(criteria) % 2 == 0}


def random_judgements(seed, count):
    rng = np.random.default_rng(seed)
    upper = np.exp(rng.normal(0, 0.8, (count, count, 1))) * np.array([0.7, 1, 1.5])
    rows, columns = np.indices((count, count))[..., None]
    return np.where(rows < columns, upper, np.where(rows == columns, 1, 1 / upper.swapaxes(0, 1)[..., ::-1]))


# From a separate calculation in NumPy. docs/decisions.md sets them beside the printed figures.
@pytest.mark.parametrize(
    ("name", "study", "scores"),
    [
        ("topsis", "chen2000", [0.63979, 0.76568, 0.70706]),
        ("vikor", "opricovic2007", [0.25393, 0.20043, 0.09464, 0.08102, 0.00349, 0.14816]),
        ("edas", "yilmaz2021", [0.22826, 0.84516, 0.68411]),
        ("marcos", "stankovic2020", [0.18081, 0.08352, 0.08301]),
        ("waspas", "turskis2015", [0.75739, 0.77156, 0.80484, 0.73262]),
        ("mabac", "bozanic2018", [-0.07129, 0.03298, 0.11332]),
        ("moora", "karande2012", [0.06870, 0.10216, 0.01380, 0.11044]),
        ("marcos", "yilmaz2021", [0.64496, 0.72721, 0.72135]),
        ("waspas", "yilmaz2021", [0.37413, 0.51456, 0.50689]),
        ("copras", "yilmaz2021", [0.94496, 1, 0.99364]),
        ("aras", "yilmaz2021", [0.90929, 0.96617, 0.96005]),
        ("moora", "yilmaz2021", [2.55023, 2.81472, 2.78432]),
        ("codas", "yilmaz2021", [-2.99301, 1.69552, 1.29749]),
    ],
)
def test_published_rankings(name, study, scores):
    result = ranked(f"fuzzy_{name}", study)
    assert result["score"].to_numpy()[: len(scores)] == near(scores)
    assert result["place"].tolist() == result["score"].rank(ascending=name == "vikor").tolist()


def test_vikors_regrets_and_compromise():
    result = ranked("fuzzy_vikor", "opricovic2007")
    assert [result["S"]["A1"], result["R"]["A1"]] == near([7.54153, 1.75625])
    assert result["compromise"][result["compromise"]].index.tolist() == ["A5"]


def test_a_first_that_is_best_in_neither_regret_shares_the_compromise():
    """The first has the least total regret and the second the least worst one, but Q favours the third."""
    rating = [[10, 0, 10], [4.5, 4.5, 4.5], [4, 7, 8.5], [0, 10, 0]]
    result = template("fuzzy_vikor").solve(rating=rating, v=0.5)
    assert (result["place"].idxmin(), result["S"].idxmin(), result["R"].idxmin()) == (3, 1, 2)
    assert result["compromise"].sum() == 2


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["topsis", "vikor", "mabac", "edas"])
def test_pyfdm_agrees(name, seed):
    data, own = random_case(seed), {"v": 0.4} if name == "vikor" else {}
    theirs = getattr(methods, f"f{name.upper()}")()(data["rating"], data["weight"], data["benefit"] * 2 - 1, **own)
    assert template(f"fuzzy_{name}").solve(data | own)["score"].to_numpy() == near(theirs[2] if own else theirs, 1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_pyfdm_agrees_on_ahp(seed):
    judgement = random_judgements(seed, 5)
    assert points(template("fuzzy_ahp").solve(judgement=judgement)["weight"]) == near(fAHP()(judgement), 1e-9)


def test_fuzzy_topsis_tells_a_narrow_rating_from_a_wide_one():
    result = template("fuzzy_topsis").solve(rating=[[(4, 5, 5.1)], [(0, 5, 10)]], weight=[(1, 2, 4)])
    assert result["place"].tolist() == [2, 1]
    assert "divided" in notes(result)


@pytest.mark.parametrize("name", RANKINGS)
def test_awkward_matrices(name):
    data, solve = random_case(7), template(name).solve
    assert solve(data | {"rating": data["rating"][:1]})["place"].tolist() == [1]
    assert solve(data | {"rating": data["rating"][[0, 0, 0]]})["place"].tolist() == [2, 2, 2]
    twins = solve(data | {"rating": data["rating"][[0, 1, 2, 0]]})["place"]
    assert twins[1] == twins[4]
    for constant in (0, 3):
        rating = data["rating"].copy()
        rating[:, 0] = constant
        result = solve(data | {"rating": rating})
        assert result["place"].nunique() == len(rating)
        assert "tells no alternatives apart" in notes(result)


@pytest.mark.parametrize("name", RANKINGS)
def test_an_alternative_that_is_better_throughout_is_first(name):
    rating = [[(1, 2, 3), (7, 8, 9)], [(7, 8, 9), (1, 2, 3)], [(3, 4, 5), (4, 5, 6)]]
    assert template(name).solve(rating=rating, benefit=[True, False])["place"].tolist() == [3, 1, 2]


@pytest.mark.parametrize("name", RANKINGS)
def test_negative_ratings_and_free_costs(name):
    def outcome(cell):
        rating = {"a": {"gain": 1, "cost": 2}, "b": {"gain": 2, "cost": cell}}
        try:
            return template(name).solve(rating=rating, benefit=[True, False])["place"].tolist()
        except fuzzydsl.FuzzyError as error:
            return "b" if "i = b" in str(error) else str(error)

    assert outcome((-1, 0, 1)) == ([2, 1] if name in ("fuzzy_vikor", "fuzzy_mabac") else "b")
    assert outcome((0, 1, 2)) == ("b" if name[6:] in ("saw", "topsis", "marcos", "waspas", "aras") else [2, 1])


def test_mabacs_border_does_not_underflow():
    data = random_case(1, alternatives=3000, criteria=2)
    result = template("fuzzy_mabac").solve(data | {"weight": [0.01, 0.01]})
    assert all(0.01 < border.center < 0.02 for border in result["border"])


def test_buckleys_ahp():
    result = template("fuzzy_ahp").solve(judgement=DATA / "sun2010.csv")
    assert result["crisp_weight"].to_numpy() == near([0.20617, 0.25839, 0.18931, 0.16717, 0.08260, 0.09636])
    assert [result["consistency"], *result["weight"]["C1"].points] == near([0.02611, 0.14760, 0.20817, 0.28597])


def test_extent_analysis_names_what_it_ignores():
    result = template("extent_ahp").solve(judgement=DATA / "sun2010.csv")
    assert result["weight"].to_numpy() == near([0.24035, 0.37271, 0.21423, 0.17270, 0, 0])
    assert "C5, C6" in notes(result)


@pytest.mark.parametrize(
    ("study", "weights", "grade"),
    [
        ("mikhailov2004", [0.53752, 0.16998, 0.29250], 0.83772),
        ("sun2010", [0.18621, 0.27099, 0.19366, 0.16194, 0.08315, 0.10405], -0.88744),
    ],
)
def test_preference_programming(study, weights, grade):
    result = template("preference_programming").solve(judgement=DATA / f"{study}.csv")
    assert (result.status, "below 0" in notes(result)) == ("optimal", grade < 0)
    assert [*result["weight"], result["lambda"]] == near([*weights, grade])


@pytest.mark.parametrize(("seed", "count"), [(0, 4), (1, 7), (2, 10)])
def test_no_weights_fit_at_a_higher_grade(seed, count):
    a, unit = random_judgements(seed, count), np.eye(count)

    def fits(grade):
        ends = a[..., [0, 2]] + grade * (a[..., [1]] - a[..., [0, 2]])
        pairs = list(zip(*np.triu_indices(count, 1), strict=True))
        rows = [sign * (ends[i, j, k] * unit[j] - unit[i]) for i, j in pairs for k, sign in enumerate((1, -1))]
        return linprog(np.zeros(count), rows, np.zeros(len(rows)), [np.ones(count)], [1]).success

    result = template("preference_programming").solve(judgement=a)
    assert (result.status, fits(result["lambda"] - 1e-4), fits(result["lambda"] + 1e-4)) == ("optimal", True, False)


def test_best_worst():
    result = template("best_worst").solve(best_over=DATA / "guo2017.csv", over_worst=DATA / "guo2017.csv")
    assert result.status == "optimal"
    assert [*result["crisp_weight"], result["xi"]] == near([0.14296, 0.34930, 0.50774, 0.44949])


def test_consistent_judgements_give_their_weights_back():
    weight = np.array([4, 8, 1, 2]) / 15
    pairwise = {"judgement": weight[:, None] / weight}
    comparisons = {"best_over": weight.max() / weight, "over_worst": weight / weight.min()}
    for name, data in [("fuzzy_ahp", pairwise), ("preference_programming", pairwise), ("best_worst", comparisons)]:
        assert template(name).solve(data)["crisp_weight"].to_numpy() == near(weight, 1e-7)


def test_dematel():
    result = template("fuzzy_dematel").solve(influence=DATA / "influence.csv")
    assert result["weight"].to_numpy() == near([0.24392, 0.25560, 0.25404, 0.24644])
    assert [result["prominence"]["C1"], result["relation"]["C1"]] == near([7.95784, 0.85929])


def test_swara():
    result = template("fuzzy_swara").solve(step=DATA / "steps.csv")
    assert result["crisp_weight"].to_numpy() == near([0.33514, 0.25672, 0.25672, 0.15141])


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("fuzzy_topsis", {"rating": [[1, 2]], "weight": [0, 0]}, "all 0"),
        ("fuzzy_marcos", {"rating": [[(0, 1, 2)], [3]]}, "anti-ideal"),
        ("fuzzy_aras", {"rating": [[(0, 1, 2)], [(0, 0, 1)]]}, "column's sum"),
        ("fuzzy_copras", {"rating": [[1, 0], [2, 3]], "benefit": [True, False]}, "cannot all be 0"),
        ("fuzzy_ahp", {"judgement": [[2, 1], [1, 1]]}, "as much as itself"),
        ("fuzzy_ahp", {"judgement": [[1, (0, 1, 2)], [1, 1]]}, "above 0"),
        ("fuzzy_dematel", {"influence": [[0, 1], [1, 0]]}, "never die out"),
        ("fuzzy_swara", {"step": [1, 1]}, "its step is 0"),
        ("best_worst", {"best_over": [2, 3], "over_worst": [3, 1]}, "no criterion is the best"),
    ],
)
def test_refusals(name, data, words):
    with pytest.raises(fuzzydsl.FuzzyError, match=words):
        template(name).solve(data)


@pytest.mark.parametrize("name", RANKINGS)
def test_alternatives_that_only_swap_their_ratings_tie(name):
    for seed in range(12):
        row = np.random.default_rng(seed).integers(1, 10, 4) / 7
        rating = [np.roll(row, shift) for shift in range(4)]
        assert template(name).solve(rating=np.array(rating)[..., None] * [0.9, 1, 1.3])["place"].tolist() == [2.5] * 4


def test_moora_ties_those_whose_gains_equal_their_costs():
    rating = [[0.1, 0.3], [0.7, 2.1], [1.1, 3.3]]
    assert template("fuzzy_moora").solve(rating=rating, benefit=[True, False])["place"].tolist() == [2, 2, 2]


def test_a_gap_of_exactly_the_threshold_counts_in_codas():
    """Both distances are 0.2 * (10 - 9) / 10 = 0.02."""
    assert template("fuzzy_codas").solve(rating=[[10], [9]], weight=[0.2])["score"].tolist() == near([0.04, -0.04])


def test_an_expert_without_a_share_does_not_widen_the_envelope():
    rating = {name: {"a": {"c": cell}} for name, cell in {"Ann": (3, 4, 5), "Bob": (4, 6, 7), "Cy": (0, 1, 9)}.items()}
    result = template("decision_matrix").solve(rating=rating, share=[0.5, 0.5, 0], pooling="envelope")
    assert result["rating"].tolist() == [fuzzydsl.tri(3, 5, 7)]


def test_opinions_that_cannot_be_pooled_are_named():
    rating = {"Ann": {"a": {"c": 1}, "b": {"c": 2}}, "Bob": {"a": {"c": 1}, "b": {"c": -2}}}
    with pytest.raises(fuzzydsl.FuzzyError, match=r"(?s)no negative opinions.*`rating\[b, c\]`"):
        template("fuzzy_vikor").solve(rating=rating, pooling="geometric")


def test_steps_in_different_orders_are_not_pooled():
    solve, ann = template("fuzzy_swara").solve, {"a": 0, "b": 0.5, "c": 1}
    result = solve(step={"Ann": ann, "Bob": {"a": 0, "b": 1.5, "c": 1}})
    assert result["crisp_weight"].tolist() == near([4 / 7, 2 / 7, 1 / 7])
    steps = {"Ann": ann, "Bob": {"a": 0, "c": 0.5, "b": 1}}
    sheets = {name: pd.DataFrame(own.items(), columns=["criterion", "step"]) for name, own in steps.items()}
    long = pd.concat([sheet.assign(expert=name) for name, sheet in sheets.items()], ignore_index=True)
    for step in (steps, sheets, long):
        with pytest.raises(fuzzydsl.DataError, match="in place 2, Ann has b and Bob has c"):
            solve(step=step)


@pytest.mark.parametrize(
    ("weight", "kind"), [("Importance", "Max/Min,min,max"), ("w_j", "Type,C,B"), ("Weighting", "Benefit/Cost,-1,1")]
)
def test_margins_by_their_other_names(tmp_path, weight, kind):
    (path := tmp_path / "m.csv").write_text(f"car,price,speed\na,2,4\nb,4,8\n{weight},0.8,0.2\n{kind}\n")
    assert template("fuzzy_saw").solve(path)["score"].to_dict() == pytest.approx({"a": 0.9, "b": 0.6})


@pytest.mark.parametrize(("heading", "again"), [("DM", True), ("expert", False)])
def test_a_panels_matrices_one_under_another_keep_their_margins(tmp_path, heading, again):
    blocks = {"Ann": ["a,1,3", "b,4,8", "weight,0.9,0.1"], "Bob": ["a,3,5", "b,4,8", "weight,0.7,0.3"]}
    rows = [
        f"{name * (again or row[0] == 'a')},{row}"
        for name, own in blocks.items()
        for row in [*own, "type,cost,benefit"]
    ]
    (path := tmp_path / "m.csv").write_text("\n".join([f"{heading},car,price,speed", *rows]))
    assert template("fuzzy_saw").solve(path)["score"].to_dict() == pytest.approx({"a": 0.9, "b": 0.6})


def test_weights_meet_ratings_from_a_file_in_another_letter_case(tmp_path):
    (tmp_path / "steps.csv").write_text("criterion,step\nTop Speed,0\nPrice,3\n")
    (tmp_path / "cars.csv").write_text("car,price,top speed\na,2,4\nb,1,8\n")
    text = 'solve w = fuzzy_swara(read("steps.csv"))\nextends fuzzy_saw(read("cars.csv"), weight = w.weight)'
    (path := tmp_path / "m.fuzzy").write_text(text)
    assert fuzzydsl.load(path).solve()["score"].tolist() == near([0.6, 0.9])


BY_ANY_KIND = ["weighted_average", "weighted_geometric", "distance_topsis"]


@pytest.mark.parametrize("name", [*BY_ANY_KIND, "topsis", "hesitant_topsis", "fuzzy_vikor"])
@pytest.mark.parametrize("row", ["type,-1,1", "direction,cost,benefit", "sense,min,max", "impact,-,+"])
def test_a_row_of_directions_is_no_alternative(tmp_path, name, row):
    (path := tmp_path / "offers.csv").write_text(f"alt,price,quality\nA,3,8\nB,9,8\nC,9,2\n{row}\n")
    assert template(name).solve(path)["place"].to_dict() == {"A": 1, "B": 2, "C": 3}


@pytest.mark.parametrize("name", BY_ANY_KIND)
def test_a_blank_weight_takes_no_default(tmp_path, name):
    (path := tmp_path / "offers.csv").write_text("alt,price,quality\nA,3,8\nB,9,7\nweight,30,\n")
    with pytest.raises(fuzzydsl.FuzzyError, match="quality"):
        template(name).solve(path)


def test_preference_programming_does_not_escape_a_conflict_by_weights_of_0():
    strong, weak = fuzzydsl.tri(4, 5, 6), fuzzydsl.tri(1, 2, 3)
    judgement = dict.fromkeys(["ab", "bc", "ac"], strong) | dict.fromkeys(["ad", "bd", "cd"], weak)
    result = template("preference_programming").solve(judgement={tuple(k): each for k, each in judgement.items()})
    assert result["lambda"] == pytest.approx((41**0.5 - 9) / 2)  # where (4 + lambda)^2 = 6 - lambda
