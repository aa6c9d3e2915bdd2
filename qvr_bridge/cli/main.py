"""The kanlog-qvr command.

Each subcommand is the `command` of a module in commands/. `App` gets that module's name and a
summary, and imports the module only when it is needed, so that the list of commands prints without
torch.
"""

from __future__ import annotations

import click

from logic.console.app import App

_COMMANDS = {
    "check": "Check a .qvr file, and terms against its signature.",
    "enumerate": "List the well-formed terms of a sort, up to a depth.",
    "repl": "Query the typing rules, and see terms' derivations.",
    "from-corpus": "Write a corpus as a .qvr file and terms.",
    "to-corpus": "Write terms as a corpus in the JSON tree form.",
    "train": "Train a file's encoders and decoders on terms.",
    "encode": "Turn terms into codes.",
    "decode": "Turn codes into terms.",
    "sample": "Draw terms from a decoder.",
}

main: click.Group = App(
    "kanlog-qvr",
    "Signatures, encoders, decoders and losses in QVR, with terms checked by clingo.",
    {
        name: (f"qvr_bridge.cli.commands.{name.replace('-', '_')}", summary)
        for name, summary in _COMMANDS.items()
    },
)
