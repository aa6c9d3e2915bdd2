"""kanlog-qvr repl: a prompt for checking terms, and for querying the rules that type them.

A *term* is a tree, such as `S(S(Z))`, whose types a .qvr file's *signature* gives. `Shell` runs
queries and rules, and makes each method `do_NAME` a command, with its docstring as the help. This
adds terms: the session numbers each one, and gives its nodes to clingo as facts.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import click

from logic.console import output
from logic.console.loop import converse
from logic.console.shell import Shell
from logic.solver.statement import Predicate
from qvr_bridge.checking.faults import brief, counted
from qvr_bridge.checking.session import TermSession
from qvr_bridge.cli.options import TermOptions, term_options
from qvr_bridge.errors import ParseError
from qvr_bridge.term_text import parse_term, read_terms
from qvr_bridge.terms import Term

MAX_NUMBER_DIGITS = 9  # a term's number must fit in clingo's 32 bits


class TermShell(Shell):
    session: TermSession
    examples = ("fault(Node, Rule), node(Term, Node)", "violation(N, far) :- de_bruijn(N, 3).")

    def prompt(self) -> str:
        return f"{self.session.signature.name}> "

    def banner(self) -> str:
        return (
            f"Signature {self.session.signature.name}, with "
            f"{counted(len(self.session.terms), 'term')}. Enter a term, why TERM, a query, or help."
        )

    def strings(self) -> Sequence[str]:
        """The quoted names that completion offers."""
        signature = self.session.signature
        words = (word for sort in signature.sorts.values() for word in sort.vocab or ())
        return [*signature.sorts, *signature.operations, *(w for w in words if isinstance(w, str))]

    def run(self, text: str) -> None:
        if self._as_term(text):
            self.do_term(text)
        else:
            super().run(text)

    def do_term(self, text: str) -> None:
        """term TERM: check a term and add its facts; the word `term` may be left out"""
        session, term = self.session, _parsed(text)
        number = session.number(term)  # adds the term, if it is new
        (error,) = session.signature.checker.errors([term], session.sort, session.context)
        broken = session.violations(number)  # the user's constraints that it breaks
        if error:
            verdict = str(error)
        elif broken:
            verdict = f"breaks {', '.join(broken)}"
        else:
            verdict = "well formed"
        output.echo(f"term {number}: {verdict}")

    def do_terms(self, text: str) -> None:
        """terms: list the terms"""
        terms = self.session.terms
        # A table: its header, its items, the cells of an item, and the noun for counting them.
        self.page(["number", "term"], list(terms), lambda n: [str(n), brief(terms[n])], "term")

    def do_why(self, text: str) -> None:
        """why TERM | N | ATOM: show a term's typing derivation, or prove the atom"""
        number = self._term_number(text)
        if number is None:
            super().do_why(text)
        else:
            self.print_proof(self.session.derivation(number), expected=True)

    def do_whynot(self, text: str) -> None:
        """whynot TERM | N | ATOM: show the premises that fail"""
        number = self._term_number(text)
        if number is None:
            super().do_whynot(text)
        else:
            self.print_proof(self.session.derivation(number, only_failures=True), expected=False)

    def _term_number(self, text: str) -> int | None:
        """The number of the term that the text spells or numbers. A new term is added."""
        if text.isdecimal() and len(text) <= MAX_NUMBER_DIGITS:
            return int(text)
        term = self._as_term(text)
        return self.session.number(term) if term else None

    def _as_term(self, text: str) -> Term | None:
        """The term that the text spells, unless it is rather a query or a command."""
        try:
            term = _parsed(text)
        except ParseError:
            head, bracket, _ = text.strip().partition("(")
            if bracket and head.isidentifier() and head[0].isupper():  # no query starts so
                raise
            return None
        if Predicate(term.op, len(term.args)) in self.session.predicates():
            return None
        if term.op in self.session.signature.operations:
            return term
        # A capital suggests a misspelt operation, which the checker will explain.
        is_command = term.op.lower() in self.commands()
        return term if term.op[0].isupper() and not is_command else None


def _parsed(text: str) -> Term:
    return parse_term(text.strip().removesuffix("."))


@click.command()
@click.argument("source", metavar="FILE.qvr")
@click.argument("terms", required=False)
@term_options
def command(source: str, terms: str | None, **options: Any) -> None:
    """Query the typing rules, and ask why a term is well formed or not.

    The TERMS of a file are numbered by their lines.
    """
    if terms == "-":
        raise click.UsageError("the REPL reads its commands from standard input; give a file")
    term_spec = TermOptions.read(source, options)
    numbered = dict(read_terms(terms)) if terms else {}
    session = TermSession(
        term_spec.signature(), numbered, term_spec.sort, term_spec.context, term_spec.limits
    )
    for path in term_spec.rules:
        session.load(path)
    converse(TermShell(session))  # reads and runs lines until the user leaves
