"""kanlog-qvr check: whether a .qvr file is sound, and which terms of a file are well formed.

A *term* is a tree, such as `S(S(Z))`, and the file's *signature* gives the types that it must have.
A term fails if it does not parse, breaks those types, or breaks a constraint of the user's --rules.
"""

from __future__ import annotations

from itertools import islice
from typing import Any

import click

from logic.console.app import CHECK_FAILED
from logic.console.output import echo, note, print_json
from logic.errors import KanlogError
from logic.gc_pause import collector_paused
from qvr_bridge.checking.faults import counted
from qvr_bridge.cli.options import TermOptions, term_options
from qvr_bridge.constraints import Constraints
from qvr_bridge.resolver.declarations import Declarations
from qvr_bridge.term_text import term_lines
from qvr_bridge.terms import Term

LINES_AT_ONCE = 5000


@click.command()
@click.argument("source", metavar="FILE.qvr")
@click.argument("terms_file", metavar="[TERMS]", required=False)
@term_options
@click.option("--json", "as_json", is_flag=True, help='Print a list of {"line", "ok", "error"}.')
def command(source: str, terms_file: str | None, as_json: bool, **options: Any) -> None:
    """Check a .qvr file, and the TERMS, one a line, against its signature.

    The exit status is 1 if a term fails or TERMS has no terms, and 2 if the .qvr file or a rule
    file is at fault.
    """
    term_spec = TermOptions.read(source, options)  # raises if the .qvr file is at fault
    constraints = Constraints(*term_spec.rules, limits=term_spec.limits)
    if term_spec.rules:
        constraints.check_names(term_spec.signature())  # refuses a name that the signature lacks
    if terms_file is None:
        echo("[]" if as_json else f"{source}: {_summary(term_spec.declarations)}")
        return

    verdicts = _verdicts(terms_file, term_spec, constraints)
    failures = [error for error in verdicts.values() if error]
    if as_json:
        print_json(
            [
                {"line": line, "ok": error is None, "error": error and str(error)}
                for line, error in verdicts.items()
            ]
        )
    elif verdicts:
        for error in failures:
            echo(str(error))
        echo(f"{len(verdicts) - len(failures):,} of {counted(len(verdicts), 'term')} well formed")
    if not verdicts:
        note(f"{terms_file} has no terms")
    if failures or not verdicts:
        raise SystemExit(CHECK_FAILED)


@collector_paused()  # terms hold no cycles, and looking for some in each new node is slow
def _verdicts(
    path: str, term_spec: TermOptions, constraints: Constraints
) -> dict[int, KanlogError | None]:
    """For each line that has a term, why it fails, or None if it passes."""
    signature = term_spec.signature()
    verdicts: dict[int, KanlogError | None] = {}
    lines = term_lines(path)  # (line number, its term or its parse error)
    while batch := dict(islice(lines, LINES_AT_ONCE)):
        terms = {line: term for line, term in batch.items() if isinstance(term, Term)}
        errors = constraints.errors(signature, terms.values(), term_spec.sort, term_spec.context)
        error_of = dict(zip(terms, errors, strict=True))
        for line, parsed in batch.items():
            error = verdicts[line] = parsed if isinstance(parsed, KanlogError) else error_of[line]
            if error:
                error.file, error.line = path, line
    return verdicts


def _summary(module: Declarations) -> str:
    counts = {
        "signature": len(module.signatures),
        "encoder": len(module.encoders),
        "decoder": len(module.decoders),
        "deduction": len(module.deductions),
        "program": len(module.programs),
        "loss": len(module.losses),
    }
    parts = [counted(count, noun) for noun, count in counts.items() if count]
    return f"ok, with {', '.join(parts) or 'no declarations'}"
