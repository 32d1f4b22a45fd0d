import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzydsl import resources
from fuzzydsl.errors import ModelError
from fuzzydsl.resolve.loader import load_model, load_recorded
from tests.resolve.loading import BASE, BUILTINS, load


@pytest.fixture
def project(tmp_path, monkeypatch):
    files = {
        "templates/base.fuzzy": BASE,
        "work/top.fuzzy": 'extends "parts/middle.fuzzy"(h = 0.5)\nsolve again = "parts/../parts/step.fuzzy"',
        "work/parts/middle.fuzzy": 'extends base\nsolve first = "step.fuzzy"',
        "work/parts/step.fuzzy": 'table t = read("t.csv")',
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(resources, "MODELS", tmp_path / "templates")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_paths_are_relative_to_the_file_that_holds_them(project):
    model = load_model("work/top.fuzzy", BUILTINS)
    assert (model.name, model.ancestors) == ("top", ("middle", "base"))
    assert model.targets["first"] is model.targets["again"]
    assert model.targets["first"].source.folder == Path("work/parts")


def test_a_template_is_parsed_once(project):
    first, second = load_model("base", BUILTINS), load_model("base", BUILTINS)
    assert first.name == "base"
    assert first.declarations["A"] is second.declarations["A"]


def test_an_unknown_template_or_file_gets_a_suggestion(project):
    with pytest.raises(ModelError, match="did you mean `base`"):
        load_model("bose", BUILTINS)
    Path("work/wrong.fuzzy").write_text('extends "tpo.fuzzy"')
    with pytest.raises(ModelError, match=r"(?s)no such model file.*wrong.fuzzy:1:9.*did you mean `top.fuzzy`"):
        load_model(Path("work/wrong.fuzzy"), BUILTINS)
    Path("work/wrong.fuzzy").write_text("extends top")
    with pytest.raises(ModelError, match=r'write `"top.fuzzy"`'):
        load_model("work/wrong.fuzzy", BUILTINS)


def test_a_file_that_reaches_itself_by_another_path_is_a_cycle(project):
    Path("work/parts/middle.fuzzy").write_text('extends "../top.fuzzy"')
    with pytest.raises(ModelError, match="top -> middle -> top"):
        load_model("work/top.fuzzy", BUILTINS)


def test_a_record_rebuilds_the_model_without_its_files(project):
    model = load_model("work/top.fuzzy", BUILTINS)
    record = json.loads(json.dumps(model.sources))
    shutil.rmtree(project / "work")
    shutil.rmtree(project / "templates")
    again = load_recorded(record, BUILTINS, Path("moved"))
    assert (again.name, again.ancestors, again.reads) == (model.name, model.ancestors, model.reads)
    assert again.sources == model.sources
    step = again.targets["first"].source
    assert (step.name, step.folder) == (model.targets["first"].source.name, Path("moved/parts"))


@pytest.mark.parametrize(
    "record", [{}, {"files": []}, {"files": [{"name": "m", "text": "extends a", "folder": ".", "references": []}]}]
)
def test_a_damaged_record_is_refused(record):
    with pytest.raises(ModelError, match="the saved model"):
        load_recorded(record, BUILTINS)


FORMS = [
    "extends {}", "drop {}", "show {} by {}", "set {} = 1..{}", "param {}: {} = {}", "var {} >= {}", "check {}({})",
    "let {}[{} in {}] = {}", "def {}({}) = {}({})", "replace let {} = {}", "replace minimize {} by {}: {}",
    "solve {} = {}", "let {} = {}.{}", "model {} {{ extends {} }}", "model {} {{ solve {} = {}({} = {}) }}",
    "model {} {{ let {} = {} }}", "formula {}: {} ~ {}", "param {}", "extends base",
]  # fmt: skip
statements = st.builds(
    lambda form, names: form.format(*names),
    st.sampled_from(FORMS),
    st.lists(st.sampled_from(["a", "b", "h", "base", "main", "center"]), min_size=5, max_size=5),
)


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.lists(statements, max_size=4).map("\n".join))
def test_any_statements_give_a_model_or_a_located_error(text):
    try:
        model = load(text)
    except ModelError as error:
        assert error.span is not None
    else:
        assert model.reads.keys() == model.declarations.keys() >= model.varying
