"""The REPL's commands for a study.

A *study* is a training set and a test set. A *collapse* says which addresses and words count as the
same, and under it each test example has a *verdict*: admissible, or the gate (G1 to G4) that stops
it. The rules write a collapse as `sigma`, for addresses, and `tau`, for words. The kind of
*signature* says how gate G2 compares the shapes of trees.

As in `Shell`, each `do_NAME` method is a command, and its docstring is that command's help.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, get_args

import click

from logic.console import output
from logic.console.shell import Shell, file_name
from logic.errors import CorpusError, KanlogError
from logic.presentation import share
from logic.theory import collapses
from logic.theory.session import Change, StudySession
from logic.theory.theory import SignatureKind
from logic.theory.verdicts import VERDICTS


class StudyShell(Shell):
    """The shell of `kanlog repl`. It adds the commands about collapses and verdicts."""

    session: StudySession
    examples = ("verdict(Line, g2), type(Line, Type)", 'sigma(A, mod) :- last(A, "nmod_in").')

    def __init__(self, session: StudySession) -> None:
        super().__init__(session)
        #: The verdicts that the last change moved.
        self._changes: list[Change] = []
        #: The files that this session has saved, which it may replace without asking.
        self._saved: set[str] = set()

    def prompt(self) -> str:
        return f"{os.path.basename(self.session.theory.collapse.name)}> "

    def banner(self) -> str:
        corpora = self.session.corpora
        return (
            f"{corpora.train.examples:,} training and {len(corpora.test.examples):,} test "
            f"examples, under {self._in_force()}. Try verdict(Line, g3), explain 1, or help."
        )

    def strings(self) -> Sequence[str]:
        return self._strings

    def choices(self, command: str) -> Iterable[str]:
        offered = {"collapse": collapses.available(), "signature": get_args(SignatureKind)}
        return offered.get(command) or super().choices(command)

    def changed(self) -> None:
        """Say how many verdicts the change has moved."""
        self._changes = changes = self.session.changes()
        if changes:
            moves = Counter(f"{change.before} → {change.after}" for change in changes)
            listed = ", ".join(f"{count:,} {move}" for move, count in moves.most_common())
            output.paragraph(f"{len(changes):,} changed verdict: {listed}. `changes` lists them.")
        else:
            output.echo("no verdict changed")

    def do_explain(self, text: str) -> None:
        """explain LINE: say in words why an example gets its verdict"""
        from logic.analysis.explain.explain import explain
        from logic.cli.explanation import render

        number = text.rstrip(".")
        if not number.isdecimal():
            raise KanlogError("explain takes the line of a test example, such as: explain 1")
        click.echo(render(explain(self.session.corpora, self.session.theory, int(number))))

    def do_collapse(self, text: str) -> None:
        """collapse [NAME]: show the collapse, or switch to a name, a file or x+y"""
        if text:
            self.session.use_collapse(file_name(text))
        output.echo(self._in_force())
        if text:
            self.changed()

    def do_signature(self, text: str) -> None:
        """signature set | multiset | local: switch the kind of signature"""
        kind: Any = text.lower().rstrip(".")
        self.session.use_criteria(replace(self.session.theory.criteria, signature=kind))
        output.echo(self._in_force())
        self.changed()

    def do_coverage(self, text: str) -> None:
        """coverage: count the verdicts"""
        examples = self.session.corpora.test.examples
        if not examples:
            raise CorpusError("the test set has no example")
        # Typed rules may leave an example without a verdict, or give one to any other line.
        verdict_of_line = self.session.verdicts()
        counts = Counter(verdict_of_line.get(example.line) for example in examples)
        tally = [counts[verdict] for verdict in VERDICTS]
        coverage = share(counts["admissible"] / len(examples))
        header = ["under", "coverage", *VERDICTS]
        output.print_table(header, [[self._in_force(), coverage, *tally]])

    def do_changes(self, text: str) -> None:
        """changes: list the examples whose verdict the last change moved"""
        examples = {example.line: example for example in self.session.corpora.test.examples}

        def cells(change: Change) -> list[str]:
            example = examples.get(change.line)
            about = [example.type, example.sentence] if example else ["", ""]
            return [str(change.line), change.before, change.after, *about]

        self.page(["line", "before", "after", "type", "sentence"], self._changes, cells, "change")

    def do_save(self, text: str) -> None:
        """save [!] FILE: write the collapse with the rules typed over it; `!` replaces a file"""
        force = text.startswith("!")
        path = file_name(text.removeprefix("!").strip())
        if os.path.exists(path) and path not in self._saved and not force:
            raise KanlogError("the file exists", file=path, hint=f"to replace it: save ! {path}")
        left_out = self.session.save(path)
        self._saved.add(path)
        output.echo(f"saved {path}; use it with -c {path}")
        if left_out:  # a typed rule's `line` is the number by which the REPL knows it
            numbers = ", ".join(dict.fromkeys(f"[{rule.line}]" for rule in left_out))
            output.paragraph(f"Not saved, since sigma and tau do not depend on them: {numbers}")

    def _in_force(self) -> str:
        """The collapse and the criteria in force, such as "last with set signatures"."""
        theory = self.session.theory
        control = " (a control)" if self.session.workspace.collapse.control else ""
        return f"{theory.collapse.name}{control} with {theory.criteria}"

    @cached_property
    def _strings(self) -> list[str]:
        """Every address, type and word, in the order in which completion offers them."""
        corpora = self.session.corpora
        types = sorted(self.session.types)
        words = sorted({word for _, word in (*corpora.train.pairs, *corpora.test.inventory.pairs)})
        return list(dict.fromkeys([*sorted(corpora.encoding.paths, key=len), *types, *words]))
