"""Pictures. Importing any module here needs matplotlib."""

from importlib.util import find_spec

from fuzzydsl.errors import missing_extra

if find_spec("matplotlib") is None:
    raise missing_extra("a picture", "matplotlib", "plot")
