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
        names = ", ".join(session.violations(number))  # the user's constraints that it breaks
        output.echo(f"term {number}: {error or (f'breaks {names}' if names else 'well formed')}")

    def do_terms(self, text: str) -> None:
        """terms: list the terms"""
        terms = self.session.terms
        # A table: its header, its items, the cells of an item, and the noun for counting them.
        self.page(["number", "term"], list(terms), lambda n: [str(n), brief(terms[n])], "term")

    def do_why(self, text: str) -> None:
        """why TERM | N | ATOM: show a term's typing derivation, or prove the atom"""
        if not self._derive(text):
            super().do_why(text)

    def do_whynot(self, text: str) -> None:
        """whynot TERM | N | ATOM: show the premises that fail"""
        if not self._derive(text):
            super().do_whynot(text)

    def _derive(self, text: str) -> bool:
        """Print a derivation, if the text is a term or the number of one."""
        if text.isdecimal() and len(text) < 10:
            number = int(text)
        elif term := self._as_term(text):
            number = self.session.number(term)
        else:
            return False
        derivation = self.session.derivation(number)
        self.print_proof(derivation, expected=bool(derivation.holds))
        return True

    def _as_term(self, text: str) -> Term | None:
        """The term that the text spells, unless it is rather a query or a command."""
        head, bracket, _ = text.strip().partition("(")
        try:
            term = _parsed(text)
        except ParseError:
            if bracket and head.isidentifier() and head[0].isupper():  # no query starts so
                raise
            return None
        if term.op.lower() in self.commands() and term.op not in self.session.signature.operations:
            return None
        if Predicate(term.op, len(term.args)) in self.session.predicates():
            return None
        return (
            term if term.op in self.session.signature.operations or term.op[0].isupper() else None
        )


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
