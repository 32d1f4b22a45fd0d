"""Where the grammar and the templates are: inside an installed package, or beside it in a checkout."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

GRAMMAR = _ROOT / "grammar" / "fuzzy.lark"
MODELS = _ROOT / "models"


def template_paths() -> Mapping[str, Path]:
    """Each shipped template and library by its name, which leaves out its folder."""
    return _paths_under(MODELS)


@cache
def _paths_under(folder: Path) -> Mapping[str, Path]:
    return {path.stem: path for path in sorted(folder.rglob("*.fuzzy"), key=lambda path: path.stem)}


def library_names() -> list[str]:
    """The shipped files that are meant for `import`."""
    return [name for name, path in template_paths().items() if path.parent.name == "library"]
