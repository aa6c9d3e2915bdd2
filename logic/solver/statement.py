"""Rules as plain data, in which predicates can be renamed without parsing the rule again.

>>> p, q, r = (Predicate(name, 1) for name in "pqr")
>>> render(copy_rule(p, q).renamed({q: r}).pattern)
'p(X0) :- r(X0).'
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from logic.solver.terms import Value, term


class Predicate(NamedTuple):
    """A name and an arity. A predicate with a `scope` is private to the file of that name."""

    name: str
    arity: int
    scope: str = ""

    def __str__(self) -> str:
        return f"{self.name}/{self.arity}"


#: What a constraint is taken to define, so that it can be asked for like any other rule.
CONSTRAINT = Predicate("constraint'", 0)

#: clingo text in which each predicate's name is a `Predicate`. The rule `p(X) :- q(X).` is
#: `("", Predicate("p", 1), "(X) :- ", Predicate("q", 1), "(X).")`.
RulePattern = tuple[str | Predicate, ...]


def render(pattern: RulePattern, name: Callable[[Predicate], str] = attrgetter("name")) -> str:
    """A pattern as clingo text, with each predicate called what `name` says."""
    return "".join(piece if isinstance(piece, str) else name(piece) for piece in pattern)


class Statement(NamedTuple):
    """One rule, fact or constraint."""

    pattern: RulePattern
    #: What it may derive. For a constraint, that is `CONSTRAINT`.
    heads: frozenset[Predicate]
    #: Every predicate in its body and its conditions.
    reads: frozenset[Predicate]
    #: Those of them that it reads under negation, in an aggregate or in a condition.
    tests: frozenset[Predicate]
    #: Whether it is a fact or a rule with one atom as its head.
    normal: bool
    file: str
    line: int
    #: The rule as its author wrote it.
    source: str
    #: Whether it is one of kanlog's own rules. They are known to finish, and run without limits.
    trusted: bool = False

    @property
    def is_fast_path(self) -> bool:
        """Whether it only computes quickly what a plainer rule defines. Proofs pass over these."""
        return self.trusted and self.file.startswith("rules/fast/")

    def renamed(self, names: Mapping[Predicate, Predicate]) -> Statement:
        """The same statement, with each predicate in `names` replaced in its head and body."""

        def rename(predicates: Iterable[Predicate]) -> frozenset[Predicate]:
            return frozenset(names.get(predicate, predicate) for predicate in predicates)

        return self._replace(
            pattern=tuple(
                piece if isinstance(piece, str) else names.get(piece, piece)
                for piece in self.pattern
            ),
            heads=rename(self.heads),
            reads=rename(self.reads),
            tests=rename(self.tests),
        )


def copy_rule(head: Predicate, body: Predicate, file: str = "") -> Statement:
    """The rule by which `head` holds wherever `body` does."""
    arguments = f"({','.join(f'X{i}' for i in range(head.arity))})" if head.arity else ""
    pattern = (head, f"{arguments} :- ", body, f"{arguments}.")
    return Statement(
        pattern=pattern,
        heads=frozenset([head]),
        reads=frozenset([body]),
        tests=frozenset(),
        normal=True,
        file=file,
        line=0,
        source=render(pattern),
        trusted=True,
    )


def given(name: str, rows: Iterable[Sequence[Value]]) -> list[Statement]:
    """Facts as statements, for data that belongs to one question and not to the database.

    >>> [render(fact.pattern) for fact in given("edge", [(1, 2), (2, 3)])]
    ['edge(1,2;2,3).']
    """
    rows = list(rows)
    if not rows:
        return []
    predicate = Predicate(name, len(rows[0]))
    pool = ";".join(",".join(map(term, row)) for row in rows)  # one statement says them all
    statement = Statement(
        pattern=(predicate, f"({pool})."),
        heads=frozenset([predicate]),
        reads=frozenset(),
        tests=frozenset(),
        normal=True,
        file="",
        line=0,
        source="",
        trusted=True,
    )
    return [statement]


class Help(NamedTuple):
    """A predicate's comment: `% lan(Class, Kind): some word of this kind was seen ...`."""

    parameters: tuple[str, ...]
    text: str
    file: str
    line: int
    #: Whether it is only a step on the way to others. In kanlog's own files, that is every
    #: predicate whose comment does not start with `%!`.
    inner: bool


class RuleFile(NamedTuple):
    """A parsed rule file."""

    name: str
    statements: tuple[Statement, ...]
    #: The predicates named by `#defined`, which may have no rule.
    declared: frozenset[Predicate]
    help: Mapping[Predicate, Help]

    @property
    def derives(self) -> frozenset[Predicate]:
        """The predicates that it has rules for."""
        return frozenset().union(*(statement.heads for statement in self.statements))

    @property
    def reads(self) -> frozenset[Predicate]:
        """The predicates in the bodies of its rules."""
        return frozenset().union(*(statement.reads for statement in self.statements))

    @property
    def defines(self) -> frozenset[Predicate]:
        """The predicates that it has rules for, or declares."""
        return self.declared | self.derives
