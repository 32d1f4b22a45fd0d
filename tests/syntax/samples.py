"""Valid model texts, and a way to compare trees without their spans."""

from dataclasses import fields

from fuzzydsl.errors import Source
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.parser import parse_file

EVERY_STATEMENT = '''# A comment may come first.

"""Every statement, once."""
extends base(level = 0.5)
drop spare
set Shop, Day
set Week = 1..n
table routes = read('routes.csv', key = ["from", "to"])
param demand[Shop, d in Day]: it2 triangular = 1_000  ## units a day
var send[r in routes if r.open and True]: integer >= 0 <= 1.5e3
replace let `stock left`[d in Day] = (0 if ord(d) == 1 else `stock left`[prev(d)]) - .5 * 2^-d
def größe(a, row[Shop]) = sum(a * row[s] for s in Shop, d in Day if s not in {"x"} or not false)
constraint meet[s in Shop]: a contains b at 0.2 else "{s} is short by {gap[s] / 2}"
constraint order: a <= b by expected
maximize income by expected: [1, 2][1] + {"a": 1}["a"]
check 0 <= h < 1
warn h != 0 else "h is zero"
model step {
  """Inner."""
  optimize(goal) value: {k: 1 for k in Shop}[k]
}
model tiny { minimize cost: 1 }
solve runs[w in Week] = "other.fuzzy"(week = w)
formula routes: log(cost) ~ . - id + a * b as both - 1
terms Load on interval(0, 1) = {"light": tri(0, 0, 1)}
rules risk(now in Load, soon in Load) -> Load with conjunction = product, points = 401:
  if now is light and soon is not light or soon is "very light" then `very light`
  if now is light then light
show send, income by income
import ranks(q = 3)
kind z(value: triangular, trust) where trust <= 1 else "{trust} is too high"
def *(k: real, a: z) where k >= 0 = z(k * a.value, a.trust)
compromise both: min(grades())
'''

TYPESET = "check\u00a0a × b · c − 1e−3 ≤ d ≥ e ≠ “x” else ‘no’\nformula t: y ~ a × b − 1\n"
PLAIN = 'check a * b * c - 1e-3 <= d >= e != "x" else "no"\nformula t: y ~ a * b - 1\n'


def parse(text):
    return parse_file(Source("model.fuzzy", text))


def shape(value):
    if isinstance(value, nodes.Node):
        return (type(value).__name__, *(shape(getattr(value, field.name)) for field in fields(value)[1:]))
    return tuple(map(shape, value)) if isinstance(value, tuple) else value
