"""Rules that judge many terms in one grounding, and each as if it were the only one.

A *term* is a tree, given to clingo as facts about its nodes. A rule's `pattern` is its text in
pieces: strings, with a `Predicate` in place of each predicate's name. So `p(X) :- q.` is
about `(p/1, "(X) :- ", q/0, ".")`.

Whatever depends on a term's nodes gets that term's number as a new first argument. So no rule can
count or miss the nodes of another term, however it is written. For example,

    violation(N, many) :- term(_, N), #count { M : op(M, "Fun") } > 2.

becomes, with T for the term's number,

    violation(T, N, many) :- term(T, _, N), #count { M : op(T, M, "Fun") } > 2.
"""

from __future__ import annotations

from collections.abc import Mapping

from logic.solver.program import Program
from logic.solver.source_text import bare
from logic.solver.statement import Predicate, Statement, render

TERM = Predicate("term", 2)  # term(Number, Root)
_NUMBER = "Term'of'rule"  # the variable T above, under a name that no user would choose


def per_term(predicate: Predicate) -> Predicate:
    """The predicate that has a term's number first."""
    return Predicate(predicate.name, predicate.arity + 1, "term")


def isolated(rules: Program, seeds: frozenset[Predicate]) -> Program:
    """The rules, with a term's number put first in the seeds and in all that depends on one.

    The `seeds` are the predicates that speak of one term's nodes.
    """
    local = {
        predicate: per_term(predicate)
        for predicate in (*seeds, *rules.definitions)
        if rules.needs(predicate) & seeds  # it is a seed, or is derived from one
    }
    return Program(_rewritten(statement, local) for statement in rules.statements)


def _rewritten(rule: Statement, local: Mapping[Predicate, Predicate]) -> Statement:
    """One rule, with each predicate in `local` replaced by its numbered version."""
    if rule.heads.isdisjoint(local):
        return rule
    # `tests` are read under negation or in aggregates, where they give a variable no value.
    binds_the_number = not (rule.reads - rule.tests).isdisjoint(local)
    if not binds_the_number:
        rule = _for_each_term(rule)
    pieces = list(rule.pattern)
    for place, piece in enumerate(rule.pattern):
        if isinstance(piece, Predicate) and piece in local:
            rest = str(pieces[place + 1])  # the text after the name: "(arguments)..." if it has any
            pieces[place + 1] = f"({_NUMBER},{rest[1:]}" if piece.arity else f"({_NUMBER}){rest}"
    return rule._replace(pattern=tuple(pieces)).renamed(local)


def _for_each_term(rule: Statement) -> Statement:
    """The rule with `term(_,_)` added to its body, which a fact thereby gains."""
    has_body = ":-" in bare(render(rule.pattern))  # `bare` drops strings and comments
    ending = str(rule.pattern[-1]).removesuffix(".") + ("; " if has_body else " :- ")
    pattern = (*rule.pattern[:-1], ending, TERM, "(_,_).")
    return rule._replace(pattern=pattern, reads=rule.reads | {TERM})
