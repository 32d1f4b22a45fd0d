"""Run the example of every template with the installed package, from a folder that holds `examples`."""

import io
import json
import shlex
import sys
from contextlib import redirect_stderr, redirect_stdout

from fuzzydsl.cli.main import run
from fuzzydsl.report.catalogue import catalogue

examples = [template.example for template in catalogue() if template.example]
failed = 0
for example in examples:
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = run([*shlex.split(example)[1:], "--json"])
    # A document that cannot be read is only a note, but none of the examples' is damaged.
    notes = [] if status else [note["text"] for note in json.loads(out.getvalue()).get("notes", [])]
    if status or any("damaged" in text for text in notes):
        failed += 1
        print(f"$ {example}\n{err.getvalue()}", *notes, sep="\n")
print(f"{len(examples) - failed} of {len(examples)} examples ran at the lowest versions")
sys.exit(bool(failed))
