"""kanlog explain"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from logic.cli import options, output

if TYPE_CHECKING:
    from logic.theory import Criteria


@click.command(epilog=options.FILES_HELP)
@options.files_argument
@click.argument("line", type=click.IntRange(min=1))
@options.collapse_option()
@options.criteria_options
@options.json_option
@options.reading_options
def command(
    files: tuple[str, ...],
    line: int,
    collapse: str,
    criteria: Criteria,
    as_json: bool,
    reading: options.Reading,
) -> None:
    """Say why the test example that starts on LINE is admissible, or why it is not."""
    from logic.cli.explanation import render

    with reading.study(files, keep_training=True) as study:
        explanation = study.explain(line, collapse, criteria)
    if as_json:
        output.print_json(explanation.to_json())
    else:
        click.echo(render(explanation))
