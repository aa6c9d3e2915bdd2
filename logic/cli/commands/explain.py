"""kanlog explain: why one test example gets its verdict.

The example is *admissible* if training has all its parts under the *collapse* of -c, which says
what counts as the same. `Study.explain` finds the reasons, and cli/explanation.py lays them out.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from logic.cli import options
from logic.console import output
from logic.console.options import json_option

if TYPE_CHECKING:
    from logic.theory.theory import Criteria


def _line(ctx: click.Context, param: click.Parameter, text: str) -> int:
    if not (text.isdecimal() and len(text) < 19):  # more digits may not fit in 64 bits
        raise click.UsageError(f"the last argument must be a line of the test file, not {text!r}")
    return int(text)


@click.command(epilog=options.FILES_HELP)
@options.files_argument
@click.argument("line", callback=_line)
@options.collapse_option()
@options.criteria_options
@json_option
@options.reading_options
def command(
    files: tuple[str, ...],
    line: int,
    collapse: str,
    criteria: Criteria,
    as_json: bool,
    reading: options.Reading,
) -> None:
    """Say why the test example that starts on LINE is admissible, or why it is not.

    It draws the example's tree, names each part that fails, and quotes the training examples that
    license the rest. Try it on the demo corpus: kanlog explain 7 -c last
    """
    from logic.cli.explanation import render

    with reading.study(files, keep_training=True) as study:
        explanation = study.explain(line, collapse, criteria)
    if as_json:
        output.print_json(explanation.to_json())
    else:
        click.echo(render(explanation))
