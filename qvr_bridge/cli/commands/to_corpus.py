"""kanlog-qvr to-corpus: turn terms, such as a decoder's output, back into a corpus's trees.

A *term* is a tree in QVR's notation, as in `Node("", "cat", End)`. This undoes from-corpus. If that
induced a constructor for each function, its constructors.json says what each one stands for.
"""

from __future__ import annotations

import json

import click

from logic.console.output import note
from logic.corpus import write_form
from logic.errors import KanlogError
from logic.files import writing
from qvr_bridge.checking.faults import counted
from qvr_bridge.corpus import term_tree
from qvr_bridge.induction import InducedSignature
from qvr_bridge.term_text import term_lines


@click.command()
@click.argument("terms")
@click.option("-o", "--output", metavar="FILE.jsonl", help="Write the trees to a file.")
@click.option(
    "--constructors",
    metavar="FILE.json",
    help="The constructors.json of from-corpus --induce, if the terms are of that signature.",
)
def command(terms: str, output: str | None, constructors: str | None) -> None:
    """Write terms of from-corpus's signature as JSON trees, one a line.

    A term that stands for no tree keeps its row, with a tree that has no word, so that the rows
    still match a test set's and `kanlog predict --against` counts it wrong.
    """
    tree_of = InducedSignature.read(constructors).tree if constructors else term_tree
    rows, faults = [], []
    for line, term in term_lines(terms):  # a line that does not parse gives its error
        try:
            if isinstance(term, KanlogError):
                raise term
            rows.append(write_form(tree_of(term).example()))  # one line of JSON
        except KanlogError as error:
            error.file, error.line = terms, line
            faults.append(error)
            rows.append(json.dumps({"tree": {"word": ""}}))
    if len(faults) == len(rows):  # no line gave a tree
        raise faults[0] if faults else KanlogError("this file has no terms", file=terms)
    if faults:
        first = faults[0]
        note(f"no tree for {counted(len(faults), 'term')}; on line {first.line}: {first.cause}")
    if output is None:
        click.echo("\n".join(rows))
    else:
        # Never over one of these inputs.
        with writing(output, [terms, *filter(None, [constructors])]) as out:
            out.writelines(f"{row}\n" for row in rows)
