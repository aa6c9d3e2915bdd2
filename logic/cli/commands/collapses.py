"""kanlog collapses: the shipped rule files that -c can name.

A *collapse* says which addresses or words count as the same. A *compound* file demands that
training has certain combinations of words, and a *control* is a collapse that is too coarse on
purpose.
"""

from __future__ import annotations

import click

from logic.console import output
from logic.console.options import json_option


@click.command()
@click.argument("name", required=False)
@json_option
def command(name: str | None, as_json: bool) -> None:
    """List the collapses that can be called by name, or print the rules of the one called NAME."""
    from logic.solver.library import rule_path
    from logic.theory import collapses

    if name and not as_json:
        click.echo("\n".join(part.text for part in collapses.find(name)), nl=False)
        return
    listed = [
        {
            "collapse": collapse,
            "control": collapse in collapses.CONTROLS,
            "summary": " ".join(part.summary for part in collapses.find(collapse)),
        }
        for collapse in ([name] if name else collapses.available())
    ]
    if as_json:
        output.print_json(listed)
        return
    rows = [(entry["collapse"], entry["summary"]) for entry in listed]
    output.print_table(["collapse", "what it identifies"], rows, left=2)
    output.echo()
    output.paragraph(
        "Join a collapse of addresses with one of words and any compounds, as in arg+tau+parent. "
        "To use a rule file of your own, pass it as -c my.lp, or put it into this folder "
        "to call it by name:"
    )
    output.echo(str(rule_path("collapses")))
