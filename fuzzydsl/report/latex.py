"""Users' text in LaTeX, where it must stay text."""

from __future__ import annotations

from fuzzydsl.report.text import visible

_GREEK = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "varepsilon", "ζ": "zeta", "η": "eta", "θ": "theta",
    "ι": "iota", "κ": "kappa", "λ": "lambda", "μ": "mu", "ν": "nu", "ξ": "xi", "π": "pi", "ρ": "rho", "σ": "sigma",
    "τ": "tau", "υ": "upsilon", "φ": "varphi", "χ": "chi", "ψ": "psi", "ω": "omega", "Γ": "Gamma", "Δ": "Delta",
    "Θ": "Theta", "Λ": "Lambda", "Ξ": "Xi", "Π": "Pi", "Σ": "Sigma", "Φ": "Phi", "Ψ": "Psi", "Ω": "Omega",
}  # fmt: skip
_NAMED = {
    "\\": "backslash", "^": "asciicircum", "~": "asciitilde", "<": "less", ">": "greater", "|": "bar", "`": "asciigrave"
}  # fmt: skip
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{character: f"{{{character}}}" for character in "[]*"},  # after `\\`, each would start an argument
        **{character: rf"\text{name}{{}}" for character, name in _NAMED.items()},
        **{letter: rf"\ensuremath{{\{name}}}" for letter, name in _GREEK.items()},
        '"': r'\texttt{"}',
    }
)


def escaped(text: str) -> str:
    return visible(text).translate(_ESCAPES).replace("--", "-{}-")
