"""The words of the language."""

STATEMENTS = (
    "set", "table", "param", "var", "let", "def", "constraint", "minimize", "maximize", "optimize", "check", "warn",
    "model", "solve", "extends", "replace", "drop", "formula", "terms", "rules", "show",
)  # fmt: skip

# Never a name, unless in backticks.
RESERVED = ("in", "for", "if", "else", "and", "or", "not")
TRUTHS = ("true", "false", "True", "False")

# A keyword between two operands, and a name anywhere else.
CONNECTIVES = ("as", "at", "by", "contains", "is", "meets", "on", "then", "with", "within")

VARIABLE_KINDS = (
    "real", "integer", "binary", "interval", "triangular", "symmetric triangular", "trapezoidal",
    "it2 triangular", "it2 trapezoidal",
)  # fmt: skip
KINDS = (*VARIABLE_KINDS, "bool", "text", "hesitant")
