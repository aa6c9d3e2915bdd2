"""The `kanlog` command."""

from logic.cli.app import App

_COMMANDS = {
    "coverage": "Which test examples does training license, under each collapse?",
    "collapses": "List the collapses that can be called by name.",
    "facts": "Print a program from which stock clingo derives the verdicts.",
}

main = App(
    "kanlog",
    "Find out, without training a model, which test examples a training set licenses, under "
    "which identification, and why the rest fail. Try: kanlog coverage",
    {name: (f"logic.cli.commands.{name}", summary) for name, summary in _COMMANDS.items()},
)
