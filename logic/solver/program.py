"""Rules, indexed by what they define and what they depend on.

>>> from logic.solver.parse import parse
>>> program = Program(parse("a(X) :- b(X). b(X) :- c(X), not d(X). e(1).", "f.lp").statements)
>>> sorted(map(str, program.needs(Predicate("b", 1))))
['b/1', 'c/1', 'd/1']
>>> [rule.source for rule in program.slice([Predicate("b", 1)])]
['b(X) :- c(X), not d(X).']
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from logic.solver.statement import Predicate, Statement

#: For each predicate, a function that is called only if its facts are needed. It gives them as
#: clingo text, "p(1,2). p(3,4).", or as their arguments, ["1,2", "3,4"], which load faster.
Facts = Mapping[Predicate, Callable[[], str | list[str]]]


class Program:
    """Some rules, for a `Database` to ground over its base facts.

    A program may bring `facts`, which take the place of the database's for those predicates. Two
    programs share what they derive from such facts only if the functions that give them are equal.
    """

    def __init__(self, statements: Iterable[Statement], facts: Facts | None = None) -> None:
        self.facts = facts or {}
        self.statements = tuple(statements)
        definitions = defaultdict(list)
        #: For each predicate, all that occur in its rules.
        self._uses: dict[Predicate, set[Predicate]] = defaultdict(set)
        for statement in self.statements:
            for head in statement.heads:
                definitions[head].append(statement)
                self._uses[head] |= statement.reads | statement.heads
        #: For each predicate, the statements that may derive it.
        self.definitions = {head: tuple(rules) for head, rules in definitions.items()}
        #: The answers that `needs` has given.
        self._needs: dict[Predicate, frozenset[Predicate]] = {}

    def needs(self, predicate: Predicate) -> frozenset[Predicate]:
        """The predicate and all that it depends on."""
        if predicate not in self._needs:
            reached, pending = {predicate}, [predicate]
            while pending:
                new = self._uses.get(pending.pop(), set()) - reached
                reached |= new
                pending += new
            self._needs[predicate] = frozenset(reached)
        return self._needs[predicate]

    def slice(self, goals: Iterable[Predicate]) -> list[Statement]:
        """The statements on which some goal depends."""
        needed = set().union(*map(self.needs, goals))
        return [statement for statement in self.statements if statement.heads & needed]

    def source_of_copy(self, predicate: Predicate) -> Predicate | None:
        """`q`, if the predicate's only rule is like `p(A, B) :- q(A, B).` Otherwise None."""
        # A pattern is a rule's text, cut at its predicates: "", p, "(A,B) :- ", q, "(A,B).".
        match [rule.pattern for rule in self.definitions.get(predicate, ())]:
            case [("", _, str(after_head), Predicate() as source, str(after_source))]:
                arguments = after_source.removesuffix(".")
                terms = arguments[1:-1].split(",")
                variables = {term for term in terms if term.isalpha() and term[0].isupper()}
                has_same_arguments = after_head == f"{arguments} :- "
                are_distinct_variables = len(variables) == len(terms)
                if has_same_arguments and are_distinct_variables:
                    return source
        return None

    def is_open(self, statement: Statement) -> bool:
        """Whether grounding alone may leave a statement undecided.

        That is so for a choice, a disjunction or a constraint, none of which is `normal`. It is
        also so for recursion through `not` or through an aggregate. `tests` are the predicates that
        a statement reads in those two ways.
        """
        return not statement.normal or any(
            statement.heads & self.needs(tested) for tested in statement.tests
        )
