"""What holds for every shipped template."""

import json
import shlex

import pytest

from fuzzydsl.cli.main import run
from fuzzydsl.report.catalogue import LIBRARIES, catalogue
from fuzzydsl.resources import template_paths
from fuzzydsl.syntax import nodes
from tests.models.cases import ROOT, template

TEMPLATES = {each.name: each for each in catalogue()}
# Their local designs are nearly singular, and Pyomo's stock interface does not condition a QP.
ILL_CONDITIONED = {"it2_functions", "it2_forecast", "dynamic_ranking"}
# What stands for the answer where a template has no objective.
FAMILIES = ("Regression", "Forecasts and decisions", "Linear programs", "Rankings", "Weightings", LIBRARIES)
ANSWERS = ("fitted", "forecast", "overall", "score")

LINEAR_PROGRAM = "cost a limit relation goal x"
INTERFACES = {
    "tanaka": "x y A h",
    "tanaka_outliers": "x y A h fence Outlier",
    "peters": "x y A d0 p0 p",
    "lee_tanaka": "x y A h k1 k2 epsilon",
    **dict.fromkeys(["diamond", "least_absolute", "boscovich", "it2_lad_fuzzy_inputs"], "x y A"),
    "nasrabadi": "x y A omega",
    "it2_regression": "x y A tolerance e h xi",
    "it2_lad": "x y A upper_weight",
    "it2_lad_outliers": "x y A upper_weight mild extreme Outlier",
    **dict.fromkeys(["fully_fuzzy", "fully_fuzzy_chebyshev"], "x y A weight"),
    "fuzzy_functions": "x y clusters m",
    "it2_functions": "x y clusters m tolerance",
    "it2_forecast": "series lags clusters m horizon search forecast",
    "dynamic_madm": "rating weight benefit alpha overall place",
    "dynamic_ranking": "rating weight benefit alpha lags clusters m meaning forecast verdict overall place",
    **dict.fromkeys(["topsis", "hesitant_topsis"], "rating weight benefit closeness place"),
    **dict.fromkeys(["hflrm", "hflrm_published"], "rating output benefit residual place"),
    "rank_agreement": "reference other spearman r_w WS Z",
    **dict.fromkeys(["shortlist", "shortlist_published"], "body Skill tier merit cutoff"),
    **dict.fromkeys(["verdegay", "zimmermann", "werners", "tanaka_okuda_asai"], f"{LINEAR_PROGRAM} tolerance"),
    "general_lp": f"{LINEAR_PROGRAM} tolerance",
    **dict.fromkeys(["fuzzy_costs", "lexicographic_lp", "it2_lp"], LINEAR_PROGRAM),
}


def numbers(item):
    if isinstance(item, dict | list):
        return [number for part in (item.values() if isinstance(item, dict) else item) for number in numbers(part)]
    return [item]


@pytest.mark.parametrize("name", [name for name, each in TEMPLATES.items() if each.family != LIBRARIES])
def test_the_example_runs_and_pyomos_own_highs_agrees(name, capsys, monkeypatch):
    def answer(*options):
        assert run([*arguments, "--json", *options]) == 0
        result = json.loads(capsys.readouterr().out)
        return result["objective"] or numbers([result["values"].get(key, []) for key in ANSWERS])

    monkeypatch.chdir(ROOT)
    program, *arguments = shlex.split(TEMPLATES[name].example)
    assert program == "fuzzydsl"
    assert name in (arguments[1], *template(arguments[1]).resolved.ancestors)
    ours = answer()
    if ours and name not in ILL_CONDITIONED:
        assert answer("--solver", "pyomo:highs") == pytest.approx(ours, rel=1e-6, abs=1e-5)


@pytest.mark.parametrize("name", TEMPLATES)
def test_it_is_documented_and_fits_a_screen(name):
    declarations = template(name).resolved.declarations.values()
    assert TEMPLATES[name].family in FAMILIES
    assert TEMPLATES[name].source or name in ("least_squares", "linear_program") or TEMPLATES[name].definitions
    assert [node.name for node in declarations if isinstance(node, nodes.Param) and not node.help] == []
    assert [line for line in template_paths()[name].read_text("utf-8").splitlines() if len(line) > 120] == []


@pytest.mark.parametrize("name", INTERFACES)
def test_the_names_that_users_rely_on(name):
    assert set(INTERFACES[name].split()) <= template(name).resolved.declarations.keys()
