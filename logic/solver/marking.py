"""From a rule's syntax tree to a `Statement`, in which predicates can be renamed.

A statement keeps its rule as a *pattern*: its text, cut at the names of its predicates. Only the
syntax tree tells a predicate from a function, so `mark` wraps each predicate's name in a mark.
`marked` then prints the tree, and cuts the text at the marks. With <> for the mark:

    p(f(X)) :- q(X).
    <>p/1<>(f(X)) :- <>q/1<>(X).
    ("", Predicate("p", 1), "(f(X)) :- ", Predicate("q", 1), "(X).")
"""

from __future__ import annotations

import os
import re

from clingo.ast import AST, ASTType

from logic.errors import RuleError
from logic.solver.statement import CONSTRAINT, Predicate, RulePattern, Statement
from logic.solver.syntax_tree import atoms, is_positive_atom

#: Random, so that no user's text can hold it.
_MARK = f"<{os.urandom(8).hex()}>"
_MARKED_PREDICATE = re.compile(rf"{_MARK}([^/]+)/(\d+){_MARK}")


def statement_of(rule: AST, file: str, source: str, *, trusted: bool = False) -> Statement:
    """A rule as plain data. This marks the rule's atoms in place."""
    line = rule.location.begin.line
    reads: set[Predicate] = set()  # as positive atoms
    tests: set[Predicate] = set()  # under `not`, in an aggregate or in a condition
    try:
        normal = is_positive_atom(rule.head)
        if normal:
            heads = mark(rule.head)
        else:
            heads, conditions = _mark_open_head(rule.head)
            tests.update(conditions)
        for literal in rule.body:
            if is_positive_atom(literal):
                reads.update(mark(literal))
            else:
                tests.update(mark(literal))
    except RuleError as error:
        error.file, error.line = file, line
        raise
    return Statement(
        pattern=marked(rule),
        heads=frozenset(heads or [CONSTRAINT]),
        reads=frozenset(reads | tests),
        tests=frozenset(tests),
        normal=normal,
        file=file,
        line=line,
        source=source,
        trusted=trusted,
    )


def marked(node: AST) -> RulePattern:
    """The pattern of a node whose predicates `mark` has marked."""
    # The pieces are text, name, arity, text, name, arity, …, text.
    pieces = _MARKED_PREDICATE.split(str(node))
    pattern: list[str | Predicate] = [pieces[0]]
    for name, arity, text in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        pattern += [Predicate(name, int(arity)), text]
    return tuple(pattern)


def mark(literal: AST) -> list[Predicate]:
    """Mark the predicates in a head or body literal, in place, and list them."""
    predicates = []
    for function in atoms(literal):
        predicate = Predicate(function.name, len(function.arguments))
        function.name = f"{_MARK}{predicate}{_MARK}"
        predicates.append(predicate)
    return predicates


def _mark_open_head(head: AST) -> tuple[list[Predicate], list[Predicate]]:
    """What a choice, a disjunction or a constraint may derive, and what it only reads."""
    if head.ast_type in (ASTType.Literal, ASTType.TheoryAtom):  # as in `not p :- q.` or `:- q.`
        return [], mark(head)
    heads: list[Predicate] = []
    conditions: list[Predicate] = []
    for element in head.elements:
        if element.ast_type == ASTType.HeadAggregateElement:
            element = element.condition
        if is_positive_atom(element.literal):
            heads += mark(element.literal)
        else:
            conditions += mark(element.literal)
        conditions += [predicate for literal in element.condition for predicate in mark(literal)]
    return heads, conditions
