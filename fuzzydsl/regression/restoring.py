"""A saved fit, read back. It opens no other file and solves nothing."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from fuzzydsl import limits
from fuzzydsl.builtins import signatures
from fuzzydsl.data.source import TableSource
from fuzzydsl.errors import DataError, FuzzyError, Note, Source, UsageError, listing
from fuzzydsl.evaluate.evaluator import Evaluator
from fuzzydsl.evaluate.formulas.formula import Encoding, summary_calls
from fuzzydsl.evaluate.frame import Frame, ModelData, Solved
from fuzzydsl.evaluate.scope import Scope
from fuzzydsl.regression.fitting import lacking_for_regression
from fuzzydsl.regression.integrity import check_values
from fuzzydsl.regression.migration import migrated
from fuzzydsl.regression.shapes import check_shapes
from fuzzydsl.regression.stored_values import CorruptFit, Json, Reader, item, require
from fuzzydsl.resolve.loader import load_recorded
from fuzzydsl.resolve.model import ResolvedModel
from fuzzydsl.resolve.names import check_formula
from fuzzydsl.run.execution import SUCCESSES, Run
from fuzzydsl.run.instances import Instance, shown_names
from fuzzydsl.run.running import settled
from fuzzydsl.syntax import nodes
from fuzzydsl.syntax.parser import parse_formula
from fuzzydsl.values.value import Value

KIND, FORMAT = "fuzzydsl fit", 2
_STATUSES = (*SUCCESSES, "limit", "infeasible", "unbounded")
_AGAIN = "make it again with `fuzzydsl fit ... --save FILE`"


class _SavedFitHost:
    """The host of a saved fit."""

    is_command = False

    def __init__(self) -> None:
        self.readings: dict[tuple[str, str], str] = {}

    def sheets(self, file: TableSource) -> NoReturn:
        self.documents(file.origin)

    def documents(self, path: Path) -> NoReturn:
        raise UsageError(f"a saved fit opens no file, but a function of this one reads {path}")

    def payoff(self, frame: Frame) -> NoReturn:
        raise UsageError("a saved fit solves nothing, but this one needs the payoff table")

    def solve(self, statement: nodes.Solve, instances: Scope, names: Sequence[str]) -> NoReturn:
        raise UsageError(f"a saved fit solves nothing, but this one needs `{statement.name}`")


class _SavedFrame(Evaluator):
    """A value that was not saved is never worked out, since defaults would stand in for the data that are gone."""

    def value(self, name: str) -> Value:
        if name in self.model.declarations and name not in self.values:
            raise UsageError(f"the saved fit does not hold `{name}`", help=f"it has {listing(self.values, 20)}")
        return super().value(name)


def read_fit(path: Path) -> tuple[Run, Encoding]:
    try:
        limits.enforce("unzipped", path.stat().st_size, "this file has {} bytes", place=str(path))
        content = json.loads(path.read_bytes())
    except OSError as failure:
        raise DataError(f"cannot read the saved fit {path}: {failure.strerror}") from None
    except (ValueError, RecursionError):
        raise DataError(f"{path} is not a saved fit, or is damaged: it is not valid JSON", help=_AGAIN) from None
    return restored(content, str(path))


def restored(content: Any, name: str) -> tuple[Run, Encoding]:
    if not isinstance(content, dict) or not {"kind", "solves"} & content.keys():
        raise DataError(f"{name} is not a saved fit", help="`--save FILE` writes one; `--json` only prints a result")
    if isinstance(version := content.get("format"), int) and version > FORMAT:
        message = f"{name} has format {version}, and this version of fuzzydsl reads formats up to {FORMAT}"
        raise DataError(message, help="install a newer fuzzydsl")
    try:
        require(content["kind"] == KIND and version in (1, FORMAT))
        return _restored(migrated(content) if version == 1 else content, has_kinds=version != 1)
    except FuzzyError as error:
        error.trail.append(f"in the model saved in {name}")
        raise
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, AssertionError, RecursionError) as e:
        fault = (isinstance(e, CorruptFit) and str(e)) or "a part is missing or altered"
        raise DataError(f"the saved fit {name} is damaged: {fault}", help=_AGAIN) from None


def family_of(model: ResolvedModel) -> dict[tuple[str, ...], ResolvedModel]:
    """A model and all that it solves at any depth, each by the names of the `solve` statements that lead to it."""
    found: list[tuple[tuple[str, ...], ResolvedModel]] = [((), model)]
    for path, member in found:
        for name, target in member.targets.items():
            if all(target is not known for _, known in found):
                found.append(((*path, name), target))
    return dict(found)


def _restored(content: Json, has_kinds: bool) -> tuple[Run, Encoding]:
    model, entries = load_recorded(content["model"], signatures()), content["solves"]
    family, frames = family_of(model), list[Frame]()
    for entry in entries:
        outer = None if entry["outer"] is None else item(frames, entry["outer"])
        data = ModelData("exact" if entry.get("keys") == "exact" else "forgiving")
        solved = Solved(slack=float(entry["slack"]))
        frames.append(
            _SavedFrame(family[tuple(entry["model"])], {}, _SavedFitHost(), outer, data=data, variables=solved)
        )
    reader = Reader(content["sets"], [_instance(*each, model) for each in zip(frames, entries, strict=True)])
    for frame, entry in zip(frames, entries, strict=True):
        require(frame.model.outer is (frame.outer and frame.outer.model))
        for name, value in entry["values"].items():
            frame.keep(name, reader.value(value))
        require(0 <= frame.slack < 1 and all(type(each) in (int, float) for each in entry.get("objective", ())))
        require(entry.get("status", "solved") in _STATUSES and isinstance(entry.get("name", ""), str))
        check_values(frame)
        if not has_kinds:
            check_shapes(frame)
    top, notes = frames[0], tuple(Note(**note) for note in content["notes"])
    require(top.model is model and not lacking_for_regression(model) and entries[0]["status"] in (*SUCCESSES, "limit"))
    require(all(isinstance(text, str) for note in notes for text in (note.code, note.text)))
    require(
        {*content["shown"]} >= {*shown_names(model), *model.variables} - {"fitted"}, "it lacks a value that it shows"
    )
    values = {name: settled(top, name) for name in content["shown"]}
    run = Run(top, entries[0]["status"], objective=tuple(entries[0]["objective"]), notes=notes, values=values)
    return run, _encoding(top, content["formula"], reader)


def _instance(frame: Frame, entry: Json, top: ResolvedModel) -> Instance | None:
    if "name" not in entry:
        return None
    *path, statement = entry["model"]
    run = Run(frame, entry["status"], objective=tuple(entry["objective"]))
    instance = Instance(entry["name"], family_of(top)[tuple(path)].declarations[statement].span, frame, run)
    instance.status = entry["status"]
    return instance


def _encoding(frame: Frame, entry: Mapping[str, Any], reader: Reader) -> Encoding:
    statement = frame.model.formula
    if entry["text"] is None and statement is not None:
        formula = statement.formula
    else:
        formula = parse_formula(Source("formula", entry["text"].rstrip()))
        check_formula(formula, frame.model, signatures())
    summaries = [None if each is None else reader.value(each) for each in entry["summaries"]]
    for call, summary in zip(summary_calls(frame, formula), summaries, strict=True):
        if summary is not None:
            require(len(summary) == 1)
            frame.data.constants[call] = summary
    words = {label: list(map(str, each)) for label, each in entry["words"].items()}
    require(all(0 < len(each) == len({*each}) for each in words.values()))
    constants = None if entry.get("constants") is None else list(map(str, entry["constants"]))
    crossed = list(map(str, entry["crossed"])) if "crossed" in entry else None
    ties = [{term: float(weight) for term, weight in tie.items()} for tie in entry.get("ties", ())]
    require(all(tie and all(map(math.isfinite, tie.values())) for tie in ties))
    return Encoding(formula, list(map(str, entry["others"])), words, summaries, constants, ties, crossed)
