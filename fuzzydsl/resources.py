"""Where the grammar and the templates are: inside an installed package, or beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

GRAMMAR = _ROOT / "grammar" / "fuzzy.lark"
MODELS = _ROOT / "models"


def template_paths() -> dict[str, Path]:
    """Each shipped template by its name."""
    return {path.stem: path for path in sorted(MODELS.glob("*.fuzzy"))}
