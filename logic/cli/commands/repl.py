"""kanlog repl: an interactive session with the rules.

This opens the corpora under the collapse of -c, which says what counts as the same. The commands
are in cli/study_shell.py and console/shell.py, and the loop is in console/loop.py.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from logic.cli import options
from logic.console.status import hide_status

if TYPE_CHECKING:
    from logic.theory.theory import Criteria


@click.command(epilog=options.FILES_HELP)
@options.files_argument
@options.collapse_option()
@options.criteria_options
@options.reading_options
def command(
    files: tuple[str, ...], collapse: str, criteria: Criteria, reading: options.Reading
) -> None:
    """Query the rules, ask why and why not, and change the collapse as you go.

    At the prompt, `help` lists the commands, and `predicates` lists what a query can ask about.
    """
    from logic.cli.study_shell import StudyShell
    from logic.console.loop import converse

    if "-" in files:
        raise click.UsageError("the REPL reads its commands from standard input; give files")
    with reading.study(files) as study:
        shell = StudyShell(study.session(collapse, criteria))
        hide_status()
        converse(shell)
