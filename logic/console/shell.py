"""The REPL's commands over any session. A subclass adds commands as `do_NAME` methods.

A `Session` holds clingo rules and answers questions about them. `Shell.run` takes one entry, which
is a command if it starts with a command's name, a rule to add if it has `:-`, and else a query. The
shell only prints: loop.py reads the entries.
"""

from __future__ import annotations

import inspect
import os
import re
from collections.abc import Callable, Iterable, Sequence

import click

from logic.console import output
from logic.errors import KanlogError, RuleError, did_you_mean
from logic.presentation import visible
from logic.solver.interactive.proof_tree import ProofTree
from logic.solver.interactive.session import TYPED, Session
from logic.solver.source_text import bare
from logic.solver.statement import Help, Predicate, Statement, render
from logic.solver.terms import term

#: The answers that are shown at once.
PAGE = 20
_SYNONYMS = {"exit": "quit", "assert": "add"}
#: What may be a command, such as `why p(1)`, `:help` or `quit.`, but not the atom `why (1)`.
_COMMAND = re.compile(
    r"\s*:?(?P<word>[a-z]+)(?:\s+(?![\s(])(?P<rest>.*)|\s*\.?\s*)", re.DOTALL | re.IGNORECASE
)
_LEADING_COMMENTS = re.compile(r"\A(?:\s*%.*)+")


class Shell:
    """Runs what the user enters. Each command's docstring is its help: `usage: meaning`."""

    #: A query and a rule to show in the help.
    examples = ("p(X), not q(X)", "r(X) :- p(X).")

    def __init__(self, session: Session) -> None:
        self.session = session
        #: Prints so many more rows of the last answer, or all for None. Unset if no rows are left.
        self._next_page: Callable[[int | None], None] | None = None

    def prompt(self) -> str:
        return "?- "

    def banner(self) -> str:
        """What is said once, before the first prompt."""
        return "Type a query, or help."

    def strings(self) -> Sequence[str]:
        """What to offer as completions inside double quotes."""
        return ()

    def choices(self, command: str) -> Iterable[str]:
        """What to offer as completions after a command."""
        return self.commands() if command == "help" else ()

    def commands(self) -> dict[str, Callable[[str], None]]:
        """Each command's method, in the order in which they are written, and this class's first."""
        classes = reversed(type(self).__mro__)
        names = (name for class_ in classes for name in vars(class_) if name.startswith("do_"))
        return {name.removeprefix("do_"): getattr(self, name) for name in names}

    def is_complete(self, text: str) -> bool:
        """Whether to run this text now, or wait for another line."""
        code = bare(text).rstrip()  # without its strings and comments
        if code.count("(") + code.count("{") > code.count(")") + code.count("}"):
            return False
        if ":-" in code:  # a rule
            return code.endswith(".")
        return not code.endswith((",", ";"))

    def run(self, text: str) -> None:
        """Run a command, add a rule, or answer a query."""
        text = _LEADING_COMMENTS.sub("", text).strip()
        first_word, argument = _split_command(text)
        commands = self.commands()
        command = commands.get(_SYNONYMS.get(first_word, first_word))
        # `why :- p.` is a rule whose head happens to be a command's name.
        if command and not argument.startswith(":-"):
            command(argument)
        elif ":-" in bare(text):
            self.do_add(text)
        elif text:
            try:
                self._answer(text)
            except RuleError:
                if hint := did_you_mean(first_word, commands):
                    raise KanlogError(f"no command is called {first_word}", hint=hint) from None
                raise

    def changed(self) -> None:
        """Called after the rules have changed."""

    def page(
        self,
        header: Sequence[str],
        rows: Sequence[object],
        cells: Callable[..., Sequence[str]],
        noun: str,
    ) -> None:
        """Print the first rows with their total, and keep the rest for `more`.

        `cells` gives a row's text, and `noun` is what a row is called, such as "answer".
        """
        shown = 0

        def next_page(size: int | None) -> None:
            nonlocal shown
            start = shown
            shown = len(rows) if size is None else min(start + size, len(rows))
            if rows:
                output.print_table(header, map(cells, rows[start:shown]), left=len(header))
            total = f"{len(rows):,} {noun}{'s' * (len(rows) != 1)}"
            if shown < len(rows):
                total = f"{start + 1:,} to {shown:,} of {total}; `more` shows the next"
            output.echo(total)
            self._next_page = next_page if shown < len(rows) else None

        next_page(PAGE)

    def _answer(self, text: str) -> None:
        answers = self.session.query(text)
        if answers.variables:
            self.page(answers.variables, answers.rows, lambda row: list(map(term, row)), "answer")
        else:
            output.echo("yes" if answers else "no")
        if not answers:
            for doubt in self.session.doubts(text):
                output.note(doubt)

    def do_more(self, text: str) -> None:
        """more [N | all]: show the next answers"""
        if self._next_page is None:
            raise KanlogError("there are no more answers")
        if text not in ("", "all") and not text.isdecimal():
            raise KanlogError("more takes a number, or all")
        self._next_page(None if text == "all" else int(text or PAGE))

    def do_why(self, text: str) -> None:
        """why [all] ATOM: prove the atom, down to facts; `all` shows the inner steps too"""
        self.print_proof(self._proof(text), expected=True)

    def do_whynot(self, text: str) -> None:
        """whynot [all] ATOM: show the premises that fail"""
        self.print_proof(self._proof(text), expected=False)

    def _proof(self, text: str) -> ProofTree:
        """The proof or refutation of the atom in `[all] [not] ATOM`."""
        atom, all_steps = re.subn(r"^all\s+(?=\w)", "", text)
        return self.session.why(re.sub(r"^not\s+", "", atom), all_steps=bool(all_steps))

    def print_proof(self, proof: ProofTree, *, expected: bool) -> None:
        """`expected` is whether the user took the atom to hold. If that is wrong, say so first."""
        if proof.holds != expected:
            output.echo("It does hold:" if proof.holds else "It does not hold:")
        for lead, node in proof.walk():
            # `holds` is None for a premise that could not be tried.
            colour = {True: None, False: "red", None: "yellow"}[node.holds]
            text = click.style(visible(node.mark + node.text), fg=colour)
            source = click.style(f"  {visible(node.source)}", dim=True) if node.source else ""
            click.echo(lead + text + source)

    def do_add(self, text: str) -> None:
        """add FACT: add a fact; a rule needs no `add`"""
        self._list("added", self.session.add(text))
        self.changed()

    def do_retract(self, text: str) -> None:
        """retract N | RULE: take back a rule or a fact"""
        self._list("retracted", self.session.retract(text))
        self.changed()

    def do_rules(self, text: str) -> None:
        """rules: list what can be retracted"""
        statements = self.session.retractable()
        if statements:
            self._list("", statements)
        else:
            output.echo("nothing was added")

    def do_load(self, text: str) -> None:
        """load FILE: add the rules of a file"""
        self.session.load(file_name(text))
        output.echo(f"loaded {file_name(text)}")
        self.changed()

    def do_reload(self, text: str) -> None:
        """reload: read the files again"""
        self.session.reload()
        output.echo("reloaded")
        self.changed()

    def do_predicates(self, text: str) -> None:
        """predicates [all | TEXT]: list the main predicates, all, or those that mention a text"""
        rows = []
        for predicate, help in self.session.predicates().items():
            row = usage(predicate, help), help.text if help else ""
            if text:
                is_wanted = text == "all" or text.casefold() in " ".join(row).casefold()
            else:  # an inner predicate is a step of the rules that users seldom ask about
                is_wanted = not (help and help.inner)
            if is_wanted:
                rows.append(row)
        output.print_table(["predicate", "meaning"], rows, left=2)
        if not text:
            output.echo("`predicates all` lists the rest")

    def do_help(self, text: str) -> None:
        """help [PREDICATE]: show this list, or what a predicate means and its rules"""
        commands = {name: inspect.getdoc(method) or "" for name, method in self.commands().items()}
        if not text:
            query, rule = self.examples
            rows = [[query, "ask a query, in clingo's syntax"], [rule, "add a rule"]]
            rows += [docstring.split(": ", 1) for docstring in commands.values()]
            output.print_table(["enter", "to"], rows, left=2)
            return
        name = re.split(r"[(/.]", text)[0].strip()  # `seen`, `seen/2` and `seen(A, W)` all do
        predicates = self.session.predicates()
        matching = [predicate for predicate in predicates if predicate.name == name]
        if name in commands:
            output.paragraph(commands[name])
        elif not matching:
            hint = did_you_mean(name, [*commands, *(predicate.name for predicate in predicates)])
            raise KanlogError(f"no predicate or command is called {name}", hint=hint)
        for predicate in matching:
            self._describe(predicate, predicates[predicate])

    def _describe(self, predicate: Predicate, help: Help | None) -> None:
        output.paragraph(f"{usage(predicate, help)}: {help.text}" if help else str(predicate))
        rules = [rule for rule in self.session.definition(predicate) if rule.source]
        # A rule such as `p(1; 2).` is several statements, which have one source.
        for text in dict.fromkeys(
            f"% {rule.file}:{rule.line}\n{rule.source}" for rule in rules[:PAGE]
        ):
            output.echo(f"\n{text}")

    def do_quit(self, text: str) -> None:
        """quit: leave, as Ctrl-D does"""
        raise EOFError

    def _list(self, verb: str, statements: Iterable[Statement]) -> None:
        """Print rules with their places: a file and a line, or the number of one that was typed."""
        for statement in statements:
            if statement.file == TYPED:
                place = f"[{statement.line}]"
            else:
                place = f"{statement.file}:{statement.line}"
            output.echo(f"{verb} {place} {render(statement.pattern)}".lstrip())


def _split_command(text: str) -> tuple[str, str]:
    """An entry's first word and the rest, if it has the form of a command.

    >>> _split_command(":Why p(1)"), _split_command("p(1), q")
    (('why', 'p(1)'), ('', ''))
    """
    match = _COMMAND.fullmatch(text)
    if not match:
        return "", ""
    return match["word"].lower(), (match["rest"] or "").strip()


def file_name(text: str) -> str:
    """A file's name as typed after a command, with or without quotes."""
    if not text or "\0" in text:
        raise KanlogError("give a file name")
    return os.path.expanduser(text.strip("\"'"))


def usage(predicate: Predicate, help: Help | None) -> str:
    """`seen(Address, Word)`, or `seen/2` for a predicate that has no comment."""
    if help is None:
        return str(predicate)
    return f"{predicate.name}({', '.join(help.parameters)})" if help.parameters else predicate.name
