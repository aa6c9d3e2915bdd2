"""kanlog query: one question to the rules, as the REPL would answer it.

The query is the body of a clingo rule. It is asked of the corpora's facts and all that the rules
derive from them under the collapse of -c. If it has no answer, constants that seem misspelt are
noted.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from logic.cli import options
from logic.console import output
from logic.console.options import json_option

if TYPE_CHECKING:
    from logic.theory.theory import Criteria


@click.command(epilog=options.FILES_HELP)
@options.files_argument
@click.argument("query")
@options.collapse_option()
@click.option(
    "--rules", multiple=True, metavar="FILE", help="Load this rule file before the query is asked."
)
@options.criteria_options
@json_option
@options.reading_options
def command(
    files: tuple[str, ...],
    query: str,
    collapse: str,
    rules: tuple[str, ...],
    criteria: Criteria,
    as_json: bool,
    reading: options.Reading,
) -> None:
    """Answer one QUERY in clingo's syntax, such as 'verdict(Line, g2)'.

    An answer gives a value to each variable. In `kanlog repl`, the command `predicates` lists what
    a query can ask about.
    """
    with reading.study(files) as study:
        session = study.session(collapse, criteria)
        for path in rules:
            session.load(path)
        answers = session.query(query)
        if not answers:
            for doubt in session.doubts(query):
                output.note(doubt)
    if as_json:
        output.print_json(answers.to_json())
    elif answers.variables:
        table = answers.table()
        output.print_table(table.header, table.rows, left=table.left)
        output.echo(table.title)
    else:
        output.echo("yes" if answers else "no")
