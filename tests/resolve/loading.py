"""Load models from texts, with a few built-ins and one template."""

import pytest

from fuzzydsl.errors import ModelError, Source
from fuzzydsl.resolve.loader import load_text
from fuzzydsl.resolve.model import Signature

BUILTINS = {
    **dict.fromkeys(("center", "width", "expected", "len", "prev", "read", "log"), Signature(("a",), 1)),
    **dict.fromkeys(("sum", "max"), Signature(("values",), 1, variadic=True)),
    "interval": Signature(("low", "high"), 2),
    "rank": Signature(("values", "descending", "ties"), 1),
}

BASE = '''"""A small regression."""
set Obs, Term
param x[Obs, Term]: real
param y[Obs]: triangular
param h: real = 0
check 0 <= h < 1
var A[Term]: symmetric triangular
def ranking(a) = center(a)
def predict(row[Term]) = sum(A[j] * row[j] for j in Term)
let fitted[i in Obs] = predict(x[i])
minimize vagueness by ranking: sum(width(fitted[i]) for i in Obs)
constraint cover[i in Obs]: fitted[i] contains y[i] at h
show A, h, vagueness
'''


def load(text, **templates):
    texts = {"base": BASE, "main": text, **templates}

    def fetch(reference, is_template, referrer):
        if reference not in texts:
            raise ModelError(f"no template `{reference}`")
        return Source(f"{reference}.fuzzy", texts[reference])

    return load_text(Source("main.fuzzy", text), BUILTINS, fetch)


def assert_refused(text, marked, words, **templates):
    with pytest.raises(ModelError) as raised:
        load(text, **templates)
    assert words in f"{raised.value.message} {raised.value.help}"
    assert raised.value.span.text == marked
