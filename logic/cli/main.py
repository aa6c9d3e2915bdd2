"""The `kanlog` command.

Each subcommand is the `command` of its module in commands/, which is imported only when it runs. So
the summaries for `kanlog --help` stand here. A solver is a clingo process, and is started before
that import, so that the two overlap.
"""

from logic.console.app import App

_COMMANDS = {
    "coverage": "Which test examples does training license, under each collapse?",
    "show": "Draw the first rows' trees, to check how a file is read.",
    "explain": "Why is one test example admissible, or why not?",
    "compare": "Put several splits side by side: their divergence and coverage.",
    "report": "Write one page with a heat map, explained examples and an audit.",
    "repl": "Query the rules, ask why and why not, and try other collapses.",
    "query": "Answer one query, for scripts.",
    "predict": "Which test examples will a model get wrong? Compare with its outputs.",
    "fit": "Which collapse did a model learn?",
    "discover": "Which merges of classes admit the most test examples?",
    "repair": "Which few rows, added to training, make the test set admissible?",
    "split": "Make a test set that fails under one collapse and passes under another.",
    "augment": "Make new training rows by swapping words and grafting subtrees.",
    "closure": "Which sentences follow by recombining the words of some examples?",
    "collapses": "List the collapses that can be called by name.",
    "facts": "Print a program from which stock clingo derives the verdicts.",
}

#: How many solvers are started ahead for these commands. Every other command gets one.
_SOLVERS = {"coverage": 2, "fit": 2, "collapses": 0, "show": 0}

main = App(
    "kanlog",
    "Find out, without training a model, which test examples a training set licenses, and why the "
    "rest fail. Try: kanlog coverage\n\n"
    "An example is licensed, or admissible, if training has all its parts. That depends on the "
    "collapse, which sorts the places in a tree, and the words, into classes whose members count "
    "as the same.",
    {name: (f"logic.cli.commands.{name}", summary) for name, summary in _COMMANDS.items()},
    solvers=lambda command: _SOLVERS.get(command, 1),
)
