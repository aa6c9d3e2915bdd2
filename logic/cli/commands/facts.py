"""kanlog facts: the corpora and the rules as one program for stock clingo.

theory/export.py writes it, under the collapse of -c, which says what counts as the same. It is
printed as bytes, so that it is UTF-8 whatever the terminal's encoding.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from logic.cli import options

if TYPE_CHECKING:
    from logic.theory.theory import Criteria


@click.command(epilog=options.FILES_HELP)
@options.files_argument
@options.collapse_option()
@options.criteria_options
@click.option(
    "--plain",
    is_flag=True,
    help="Print the method's plain definition as the rules: short to read, but slow to run.",
)
@options.reading_options
def command(
    files: tuple[str, ...], collapse: str, criteria: Criteria, plain: bool, reading: options.Reading
) -> None:
    """Print the rules and facts from which clingo alone derives verdict(Line, Verdict).

    Use it to check kanlog's verdicts, or to build on them: kanlog facts -c last | python -m clingo
    """
    from logic.theory.export import standalone_program

    with reading.study(files) as study:
        program = standalone_program(study.theory(collapse, criteria), plain=plain)
    click.echo(program.encode(), nl=False)
