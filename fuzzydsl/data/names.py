"""What the name of a row, a column or a sheet says about it. Letter case and spacing never count."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence

EVERY = "\0"  # in a list of names, it stands for all
_AFTER = r" ?(?:\(.*\)|\[.*\])?[ :.%]*$"  # a unit, or punctuation
_TOTALS = "totals?|totale|totaal|totaux|sum|summe|suma|somme|gesamt|Σ|合计|合計|итого"
_STATISTICS = (
    r"average|avg\.?|mean|median|m(?:ax|in)(?:imum)?|rank(?:ing)?(?:[ _]order)?|std\.?(?: ?dev)?|stdev|overall"
)
_QUALIFIER = "(?:(?:grand|sub|column|row|overall|weighted|final|geometric|arithmetic)[- _]?)?"
_OF = "(?:[ _](?:score|rating|value)s?| of .*)?"
_IDEAL = "(?:(?:anti|positive|negative)[- ]?)?ideal(?: solution| best| worst)?"

# These are also matched by Arrow, so they keep to what Python and RE2 share.
TOTAL = rf"(?:{_QUALIFIER}(?:{_TOTALS}){_OF}|.* total){_AFTER}"
SUMMARY = rf"{TOTAL}|(?:{_QUALIFIER}(?:{_STATISTICS}){_OF}|{_IDEAL}|standard deviation|aggregated){_AFTER}"
# Such a label may be a name, as `Total Energies` is, so its row must add up too.
MAY_BE_TOTAL = rf"(?:.*[\W_])?(?:(?:sub)?(?:{_TOTALS})(?:[\W_]|$)|gesamt)|all "
NOTE = r"(?:(?:data )?sources?|(?:foot)?notes?|n\.?b\.?) ?:"
FOOTER = (
    rf"(?:s\.?[de]|sem|cv|n|count|all|range|var(?:iance)?|st(?:d|andard)?\.? ?(?:dev(?:iation)?|err(?:or)?)){_AFTER}"
)
BESIDE_SUMMARY = rf"{FOOTER}|(?:best|worst){_AFTER}"  # ordinary labels, unless they follow one or a footer is last
_WORKED_OUT = "summary|results?|aggregat(?:ed|ion)|normali[sz](?:ed|ation)|weighted|pooled|consensus"
DERIVED_SHEET = rf"{SUMMARY}|(?:.*[ _])?(?:{_WORKED_OUT})(?:[ _].*)?$|(?:combined|group|all|template){_AFTER}"
# What papers call the margins of a matrix.
SYMBOL = rf"(?:w_?[ij]?|importance|[afsv] ?\^?[-−+*⁺⁻]|f?[pn]is|best|worst|(?:max|min|cost|benefit) ?/.+){_AFTER}"
# These may also be real labels, so they are in doubt only where a default would hide the mistake.
MARGIN = (
    rf"(?:wts?|ω|priority(?: vector)?|is[ _]?(?:benefit|cost)|objective|optim(?:i[sz]ation|um|al)|sign"
    rf"|(?:best|worst|optimal) values?|sd|all|range|variance|(?:non-? ?)?beneficial|significance"
    rf"|gewicht(?:ung)?|poids|pesos?|waga|ağırlık|bobot|权重){_AFTER}"
)
# Such a label is an ordinary one in a series: of grades, of cases, of letters, of compass points or of states.
_CASES = "base(?:line)?|(?:most )?likely|expected|normal|nominal|typical|mid(?:dle)?|medium|good"
_SERIES = {
    "[af][-−+]": r"^(?:aa+|[bcdo]+|ab)[-−+]$",
    "best|worst": rf"^(?:{_CASES})(?: case)?$",
    "s[de]|cv": "^(?!s[de]|cv)[a-z]{2}$",
    "n": "^(?!n)[a-z]$",
    "n|se": "^(?:[ns]?w|ne)$",
    "priority": "^(?:standard|express|economy|regular)$",
    "w": r"^v\nw$|^w\nx$|\A(?=[\s\S]*^n$)(?=[\s\S]*^e$)[\s\S]*^s$",
}
_DIRECTION = "(?:min|max)(?:imi[sz]e)?|costs?|benefits?|(?:non-? ?)?beneficial|[-−+↑↓]"
DIRECTION = rf"(?:{_DIRECTION})(?:\W|$)|.* better$"
FLAGS = rf"(?:.*[ _])?(?:{_DIRECTION})(?:\W|_|$)"  # what a row of 0 and 1 for them may be called
DIRECTED = rf".*\S ?(?:[(\[](?:{_DIRECTION})[)\]]|[↑↓]) *$"
IN_MINUTES = r".*[(\[]min[)\]] *$"
SCORE = rf"{_QUALIFIER}(?:score|(?:relative[ _])?closeness(?:[ _](?:coefficient|index))?|cc_?i|place|position){_AFTER}"
REMARKS = rf"(?:remarks?|notes?|comments?|descriptions?){_AFTER}"
SCALE = "(?:(?:linguistic|fuzzy)[ _])?scales?$"
# Labels, one to a line, that may be the points of a number. Capital letters often stand for people.
_CASE = "optimistic.*|pessimistic.*|worst.*|best.*|conservative|aggressive"
_LOW, _HIGH = (
    "l|lo|low|lower.*|left|min|minimum|p(?:0?5|10|25)",
    "[uhr]|hi|high|upper.*|right|max|maximum|p(?:75|9[05])",
)
POINT_WORDS = rf"(?i:(?:{_LOW}|{_CASE})(?:\n.+){{1,2}}\n(?:{_HIGH}|{_CASE})|m\n(?:alpha\nbeta|α\nβ))"
LOW_END, HIGH_END = rf"(?:{_LOW}|{_CASE})$", rf"(?:{_HIGH}|{_CASE})$"
BESIDE_POINTS = "(?:[uh]|alpha|beta|α|β|estimate|best guess|nominal)$"
POINT_LETTERS = r"a\nb\nc(?:\nd)?|[ax]1\n[ax]2\n[ax]3(?:\n[ax]4)?"
SERIAL = r"(?:#|(?:s|sl|sr|serial)?[. ]*n[or]\.?|s/?n|serial|row|index|obs|observation)$"
_FROM, _TO = "from|origin|src", "to|destination|dst"
ENDPOINT = rf"(?:{_FROM}|{_TO})$"
_ENDS = f"{_FROM}|source|tail", f"{_TO}|dest|target|sink|head"  # the further words are ends only as a pair
IDENTIFIER = rf"{SERIAL}|{ENDPOINT}|(?:case|item|key|label|name|(?:.*[ _])?(?:id|code))$"
_THINGS = "alt|alternative|option|crit|criterion|criteria|product|supplier"
# What a column of labels is commonly called, where numbers in the rest of the header leave it in doubt.
LABELS = rf"{IDENTIFIER}|(?:{_THINGS}|level|alpha)s?$|.*[\\/]"
_COUNTED = "site|store|shop|plant|factory|warehouse|depot|branch|location|customer|client|node|job|task|project|sku"
# A column of whole numbers under such a name may be a key. A plural, as `stores`, is a count.
KEY = rf"{IDENTIFIER}|(?:(?-i:[ij])|{_THINGS}|{_COUNTED}|zip|year|.*[ _](?:n[or]\.?|#))$"
RATED = rf"(?:{_THINGS}|candidate|vendor|project)s?$"
TO_FROM = rf"(?:{_TO})(?: ?[\\/] ?(?:{_FROM}))?$"
CRITERION = rf"(?:(?:unit|total)[ _])?(?:costs?|price|quality|delivery|reliability|risk|safety|service){_AFTER}"
NUMBERED = r"(?:\w|.*\d)$"  # one of a series, as `x`, `x1` and `Plan 3` are
_PANELLISTS = "dm|decision[- _]?maker|expert|judge|rater|respondent|evaluator|assessor|appraiser|reviewer|panell?ist"
PANELLIST = rf"(?:{_PANELLISTS})s?[ _#.-]*\d*$"


def folded(name: str) -> str:
    """A name without its letter case and spacing. An underscore counts as a space."""
    return re.sub(r"[\s_\u200b\ufeff]+", "", unicodedata.normalize("NFKC", name)).casefold()


def matches(pattern: str, text: str) -> bool:
    return bool(re.match(pattern, text, re.IGNORECASE))


def is_among(name: str, names: Iterable[object]) -> bool:
    return not {folded(name), EVERY}.isdisjoint(folded(str(each)) for each in names)


def twins(words: Iterable[str | None]) -> tuple[int, int] | None:
    """The positions of the first two labels that spell one word, given the word of each, or None if it is exempt."""
    seen: dict[str | None, int] = {}
    return next(((seen[w], at) for at, w in enumerate(words) if w is not None and seen.setdefault(w, at) != at), None)


def spelt(name: str) -> str:
    """A pattern for a name in any spacing."""
    return r"[\s_]*".join(map(re.escape, re.sub(r"[\s_]+", "", name)))


def pattern_of(names: Iterable[str], sets: Iterable[str] = ()) -> str:
    """A pattern for what is named like a parameter, as `Criteria weights (%)` is like `weight[Crit]`."""
    stems = [name.removesuffix("s") if len(name) > 3 else name for name in names]
    plurals = [f"{stem[:-1]}ies" for stem in stems if len(stem) > 3 and stem.endswith("y")]
    choices = [spelt(stem) + "(?:e?s|age)?" * (len(stem) > 2) for stem in stems + plurals]
    named = f"(?:{'|'.join(choices)})"
    if whose := "|".join(f"{spelt(name)}[a-z]*" for name in sets if len(name) > 2):
        named = f"(?:(?:{whose})[ _])?{named}(?: of (?:the )?(?:{whose}))?"
    return f"(?:fuzzy[ _])?{named}{_AFTER}"


def resembles(header: str, set_name: str) -> bool:
    """As "criterion" resembles `Crit` and `Criteria`, and "product" `Products`, but "production" neither."""
    shorter, longer = sorted((folded(header), folded(set_name)), key=len)
    if shorter == longer or (matches(PANELLIST, shorter) and matches(PANELLIST, longer) and header[-1].isalpha()):
        return True
    if len({re.sub("ies$", "y", name).replace("criteria", "criterion") for name in (shorter, longer)}) == 1:
        return True
    is_derived = shorter == "product" and longer.startswith(("production", "productiv"))
    return len(shorter) >= 3 and longer.startswith(shorter) and not (is_derived or re.search(r"\d", header))


def names_set(headers: Iterable[str], set_name: str) -> bool:
    return any(resembles(header, set_name) for header in headers)


def ends_in(headers: Sequence[str]) -> list[str]:
    """The columns that are named for the ends of an arc, such as `from node` and `to node`, with its start first."""
    found = [[each for each in headers if matches(rf"(?:\w+[ _])?(?:{end})(?:[ _]\w+)?$", each)] for end in _ENDS]
    return [*found[0], *found[1]] if len(found[0]) == len(found[1]) == 1 and found[0] != found[1] else []


def is_bound_of(header: str, name: str) -> bool:
    """As `spread` or `price_ub` may be of `price`. A bare `ub` or `max` is more often the limit of a variable."""
    bare = "(?:left|right|(?:left|right)?[ _]?spreads?|(?:lower|upper)[ _]?bound|(?:pess|opt)imistic|±)"
    end = rf"(?:{bare}|{_LOW}|{_HIGH}|{_CASE}|[lu]b|minus|plus|sd|std|dev(?:iation)?|tol(?:erance)?|alpha|beta)"
    return matches(rf"{bare}$|{spelt(name)}[ _.(]+{end}\)?$|{end}[ _.]{spelt(name)}$", header)


def is_in_series(label: str, labels: Iterable[str]) -> bool:
    """Whether the other labels make an ordinary one of a symbol, as `V` before it does of `W`."""
    series = (others for own, others in _SERIES.items() if matches(f"(?:{own})$", label))
    return any(re.search(others, "\n".join(labels), re.IGNORECASE | re.MULTILINE) for others in series)
