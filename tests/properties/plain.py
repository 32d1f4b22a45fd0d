"""A slow, plain evaluator: one number at a time, sharing no code with the package.

A fuzzy number is its four corners. An expression is a tree of tuples, which `text` also writes as model text.
"""

from hypothesis import strategies as st

MEMBERS = ("a", "b", "c")
small = st.integers(-4, 4)
trapezoids = st.lists(small, min_size=4, max_size=4).map(lambda points: tuple(sorted(points)))
triangles = st.lists(small, min_size=3, max_size=3).map(sorted).map(lambda p: (p[0], p[1], p[1], p[2]))
fuzzy_numbers = trapezoids | triangles | small.map(lambda number: (number,) * 4)


def written(number):
    a, b, c, d = number
    return f"({a})" if a == d else f"tri({a}, {b}, {d})" if b == c else f"trap({a}, {b}, {c}, {d})"


def plus(p, q):
    return tuple(a + b for a, b in zip(p, q, strict=True))


def times(p, q):
    support = [a * b for a in (p[0], p[3]) for b in (q[0], q[3])]
    core = [a * b for a in p[1:3] for b in q[1:3]]
    return min(support), min(core), max(core), max(support)


def crisp(number):
    return (number,) * 4


PARTS = {
    "low": lambda p: p[0],
    "high": lambda p: p[3],
    "center": lambda p: (p[1] + p[2]) / 2,
    "width": lambda p: p[3] - p[0],
    "left": lambda p: p[1] - p[0],
    "right": lambda p: p[3] - p[2],
    "expected": lambda p: sum(p) / 4,
}


@st.composite
def expressions(draw, indices=(), depth=3, variables=False):
    """Over the data `p[S]` (crisp), `f[S]` (fuzzy) and `m[S, S]` (crisp), and perhaps the variables `x[S]`."""

    def inner(names=indices, variables=variables):
        return draw(expressions(names, depth - 1, variables))

    def index():
        return draw(st.sampled_from([*indices, *indices, *(f'"{member}"' for member in MEMBERS)]))

    def condition(names):
        sides = [("part", "expected", draw(expressions(names, 0))) for _ in range(2)]
        return draw(st.sampled_from(["<", "<=", "==", "!="])), *sides

    leaves = ["number", "p", "f", "m", *["x"] * (3 * variables)]
    branches = ["+", "-", "*", "part", "abs", "max", "min", "if", "sum", "sum", "greatest"]
    match kind := draw(st.sampled_from(branches + leaves[:1] if depth else leaves)):
        case "number":
            return kind, draw(fuzzy_numbers)
        case "p" | "f" | "x":
            return "entry", kind, (index(),)
        case "m":
            return "entry", kind, (index(), index())
        case "+" | "-":
            return kind, inner(), inner()
        case "*":
            return kind, inner(variables=False), inner()
        case "part":
            return kind, draw(st.sampled_from(list(PARTS))), inner()
        case "abs":
            return kind, ("part", "center", inner())
        case "max" | "min":
            return kind, ("part", "high", inner()), ("part", "low", inner())
        case "if":
            return kind, condition(indices), inner(), inner()
        case "greatest":
            name = draw(st.sampled_from("ijk"))
            return kind, name, ("part", "expected", inner((*indices, name)))
    name = draw(st.sampled_from("ijk"))
    return kind, name, condition((*indices, name)), inner((*indices, name))


def text(tree):
    match tree:
        case "number", number:
            return written(number)
        case "entry", name, indices:
            return f"{name}[{', '.join(indices)}]"
        case "part", name, operand:
            return f"{name}({text(operand)})"
        case (("abs" | "max" | "min") as name, *operands):
            return f"{name}({', '.join(map(text, operands))})"
        case "if", condition, then, otherwise:
            return f"({text(then)} if {text(condition)} else {text(otherwise)})"
        case "sum", name, condition, item:
            return f"sum({text(item)} for {name} in S if {text(condition)})"
        case "greatest", name, item:
            return f"max({text(item)} for {name} in S)"
        case symbol, left, right:
            return f"({text(left)} {symbol} {text(right)})"


def evaluate(tree, data, at):
    """`data` maps a name and its labels to a number's corners; `at` gives the member that each index stands for."""

    def of(operand, **more):
        return evaluate(operand, data, at | more)

    match tree:
        case "number", number:
            return number
        case "entry", name, indices:
            return data[name, *(at.get(index, index.strip('"')) for index in indices)]
        case "part", name, operand:
            return crisp(PARTS[name](of(operand)))
        case "abs", operand:
            return crisp(abs(of(operand)[0]))
        case "max", left, right:
            return max(of(left), of(right))
        case "min", left, right:
            return min(of(left), of(right))
        case "if", condition, then, otherwise:
            return of(then if of(condition) else otherwise)
        case "sum", name, condition, item:
            total = crisp(0)
            for member in MEMBERS:
                if of(condition, **{name: member}):
                    total = plus(total, of(item, **{name: member}))
            return total
        case "greatest", name, item:
            return max(of(item, **{name: member}) for member in MEMBERS)
        case "+", left, right:
            return plus(of(left), of(right))
        case "-", left, right:
            return plus(of(left), times(crisp(-1), of(right)))
        case "*", left, right:
            return times(of(left), of(right))
        case symbol, left, right:
            a, b = of(left)[0], of(right)[0]
            return {"<": a < b, "<=": a <= b, "==": a == b, "!=": a != b}[symbol]


data_sets = st.fixed_dictionaries(
    {("p", i): small.map(crisp) for i in MEMBERS}
    | {("f", i): fuzzy_numbers for i in MEMBERS}
    | {("m", i, j): small.map(crisp) for i in MEMBERS for j in MEMBERS}
)


def declarations(data):
    def listed(*key):
        return f"[{', '.join(written(data[*key, member]) for member in MEMBERS)}]"

    return (
        f"set S = {{{', '.join(map(repr, MEMBERS))}}}\n"
        f"param p[S]: real = {listed('p')}\n"
        f"param f[S]: trapezoidal = {listed('f')}\n"
        f"param m[S, S]: real = [{', '.join(listed('m', member) for member in MEMBERS)}]\n"
    )
