"""The words of the language."""

# Keywords that came after the first release. Older models may have them as names, even at the start of a line,
# so each starts a statement only if a name or a text follows it.
LATER_STATEMENTS = ("import", "kind", "compromise")
STATEMENTS = (
    "set", "table", "param", "var", "let", "def", "constraint", "minimize", "maximize", "optimize", "check", "warn",
    "model", "solve", "extends", "replace", "drop", "formula", "terms", "rules", "show", *LATER_STATEMENTS,
)  # fmt: skip

# Never a name, unless in backticks.
RESERVED = ("in", "for", "if", "else", "and", "or", "not")
TRUTHS = ("true", "false", "True", "False")

# A keyword between two operands, and a name anywhere else.
CONNECTIVES = ("against", "as", "at", "by", "contains", "is", "meets", "on", "then", "where", "with", "within")
