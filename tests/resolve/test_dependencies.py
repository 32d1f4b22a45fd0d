import pytest

from tests.resolve.loading import BASE, assert_refused, load


def test_reads_go_through_functions_but_not_through_values():
    model = load(BASE + "param pick: Obs")
    assert model.reads["fitted"] == {"Obs", "Term", "x", "A"}
    assert model.reads["cover"] == {"Obs", "fitted", "y", "h"}
    assert (model.reads["pick"], model.reads["Obs"]) == ({"Obs"}, set())
    assert model.varying == {"A", "fitted", "vagueness", "cover"}


def test_a_recurrence_may_go_through_a_def():
    model = load("set T\nvar v\ndef before(t) = stock[prev(t)]\nlet stock[t in T] = before(t) + v")
    assert model.reads["stock"] == {"T", "stock", "v"}
    assert "stock" in model.varying


def test_a_solve_reads_what_its_model_reads_outside():
    model = load("""
param a, b, c, hidden
var v
def f(k) = k * b
model first {
  param hidden = a
  var v >= hidden
  model deep { let d = f(1) }
  solve inner = deep
  solve beside = second
}
model second { check c > 0 }
solve r = first
""")
    first = model.targets["r"]
    assert model.reads["r"] == {"a", "b", "c"}
    assert (model.varying, first.varying, first.reads["v"]) == ({"v"}, {"v"}, {"hidden"})
    assert (first.outer, first.targets["inner"].outer, first.targets["beside"].outer) == (model, first, model)


def test_advice_is_no_read_and_reports_may_use_variables():
    model = load("""
var v[1..2]
solve least = base
constraint c: v[1] <= 1 else "try {least.objective}"
warn v[1] > 0 else "{v}"
let used[i in 1..2 if v[i] > 0] = i
""")
    assert model.reads["c"] == {"v"}
    assert model.varying == {"v", "c", "used"}


def test_a_long_chain_does_not_overflow():
    lets = "".join(f"let a{k + 1} = a{k}\n" for k in reversed(range(2000)))
    assert len(load(lets + "var a0").varying) == 2001
    assert_refused(lets + "let a0 = a2000", "a1999", "a2000 -> a1999 -> a1998 -> a1997 -> a1996 -> a1995 -> ... -> a4")


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [
        ("let a = a + 1", "a", "a -> a"),
        ("let a = f(1)\ndef f(k) = b\nlet b = a", "f", "a -> f() -> b -> a"),
        ("set S\nlet a[i in S] = b[i]\nlet b[i in S] = a[i]", "b", "a -> b -> a"),
        ("let a[i in 1..len(a)] = 1", "a", "a -> a"),
        ("set S\nparam p[i in S] = p[prev(i)]", "p", "p -> p"),
        ("extends base(h = h)", "h", "read inside the new model"),
        ("def f(a) = g(a)\ndef g(a) = f(a)", "g", "f() -> g() -> f()"),
        ("def center(a) = center(a) + 1", "center", "hides the built-in `center`"),
        ("extends main", "main", "main -> main"),
        ("solve r = other", "main", "main -> other -> main"),
        ("model m { solve s = m }", "m", "the model `m` reaches itself"),
        ("model m { extends m }", "m", "m -> m"),
        ("model m { extends main }", "m", "m -> m"),
        ("model m { let a = r.status }\nsolve r = m", "m", "cannot read the `solve` that runs it"),
    ],
)
def test_a_cycle_is_refused_with_its_chain(text, marked, words):
    assert_refused(text, marked, words, other="solve back = main")


@pytest.mark.parametrize(
    ("statement", "subject"),
    [
        ("set S = 1..e", "a set"),
        ("table t = read(e)", "a table"),
        ("param p = e", "a parameter"),
        ("terms T on e = {}", "terms"),
        ("var w <= e", "a bound"),
        ("var w[i in 1..3 if e > i]", "indices and their filter"),
        ("constraint c[i in 1..3 if e > i]: v >= 0", "indices and their filter"),
        ('constraint c: v >= 0 else "{e}"', "the advice of a constraint"),
        ("optimize(e) o: v", "the direction of an objective"),
        ("solve r = base(h = e)", "a value given to `solve`"),
        ("check e > 0", "a `check`"),
        ("solve r = m\nmodel m { let a = e }", "the model `m`"),
    ],
)
def test_data_cannot_depend_on_a_variable(statement, subject):
    text = f"var v\ndef f(a) = a * v\nlet e = f(2)\n{statement}"
    assert_refused(text, "e", f"{subject} cannot depend on the variable `v`: e -> f() -> v")
