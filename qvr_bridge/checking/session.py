"""A REPL session over the typing rules, with terms that come as the user enters them.

A *term* is a tree whose nodes should have the *sorts* (types) that its signature asks for. Each
term is flattened to a table of nodes, which become facts for clingo. Node numbers run on from one
term to the next: if term 1 has the nodes 0 to 4, the root of term 2 is node 5.

The base class, `Session`, answers queries from its `database` of facts, and keeps the rules that
the user adds. This one adds the terms. A `Worker` is a process that runs clingo under limits.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NoReturn

from logic.errors import KanlogError, LimitError
from logic.gc_pause import collector_paused
from logic.solver.database import Database
from logic.solver.engine import Engine
from logic.solver.interactive.proof_tree import ProofTree
from logic.solver.interactive.session import Session
from logic.solver.interactive.workspace import Assembly
from logic.solver.program import Facts
from logic.solver.worker import Limits, Worker
from qvr_bridge.checking.checker import Signature
from qvr_bridge.checking.derivation import TypingDerivation
from qvr_bridge.checking.node_facts import NodeFacts, NumberedTerm, node_predicates, node_rules
from qvr_bridge.checking.rule_names import written_names
from qvr_bridge.terms import Term

NODES_PER_MEGABYTE = 400  # in the solver, with all that the typing rules derive


class TermSession(Session):
    """Numbered terms that should all have one sort in one context.

    Queries range over all of them. What concerns one term is asked of a second solver, which is
    given that term alone, so it costs the same however many there are.
    """

    def __init__(
        self,
        signature: Signature,
        terms: Mapping[int, Term],
        sort: str | None = None,
        context: Sequence[str] = (),
        limits: Limits = Limits(),
    ) -> None:
        self.signature, self.sort, self.context = signature, sort, context
        self.terms: dict[int, Term] = {}
        self._table = signature.checker.table
        self._flatten = signature.checker.flattener(sort, context).flatten
        self._facts = NodeFacts(self._table)
        # Each term's table, and where its nodes' numbers start.
        self._numbered: dict[int, NumberedTerm] = {}
        self._second_solver = Worker(limits)  # for `_alone`; the first is the database's
        self._second_solver.start()
        with collector_paused():
            for number, term in sorted(terms.items()):
                self._append(number, term)
        super().__init__(Database(self._facts_of_all(), Worker(limits)), node_rules())

    def check(self, assembly: Assembly) -> None:
        """Look for misspelt names in the rules, and try the rules on the last term.

        `Session` calls this before it accepts a change. `assembly` has all the rules as they would
        then be, of which kanlog's own are `trusted`.
        """
        users_rules = [rule for rule in assembly.program.statements if not rule.trusted]
        written_names(users_rules).check(self.signature)
        last_term = islice(reversed(self.terms), 1)  # none, if there are no terms
        self._alone(last_term).check(assembly)

    def number(self, term: Term) -> int:
        """A term's number. If the term is new, its facts are added."""
        number = next((number for number, known in self.terms.items() if known == term), None)
        if number is None:
            number = max(self.terms, default=0) + 1
            with self.database.lock:
                self._append(number, term)
                self.database.base = self._facts_of_all()
                self.database.restart()  # the next query grounds what it needs
        return number

    def violations(self, number: int) -> list[str]:
        """The names of the constraints that a term breaks."""
        answers = self._alone([number]).query("violation(_, Name)").to_json()
        return [str(answer["Name"]) for answer in answers]

    def derivation(self, number: int, *, only_failures: bool = False) -> ProofTree:
        """A term's typing derivation. `only_failures` leaves out the proofs of sound subterms."""
        if number not in self.terms:
            raise KanlogError(f"there is no term {number}", hint="`terms` lists them")
        term, numbered = self.terms[number], self._numbered[number]
        derivation = TypingDerivation(term, numbered, self._alone([number]), self._table.sort_names)
        return derivation.tree(only_failures=only_failures)

    def _append(self, number: int, term: Term) -> None:
        flat = self._flatten(term)
        last = next(reversed(self._numbered.values()), None)
        numbered = last.followed_by(number, flat) if last else NumberedTerm(number, flat)
        self.terms[number], self._numbered[number] = term, numbered

    def _facts_of_all(self) -> Facts:
        """The facts of all terms, as a function for each predicate, called when a query needs it.

        No limit watches the loading of facts, so too many are refused before it starts.
        """
        base = self._facts.of(self._numbered.values())
        nodes = sum(numbered.flat.size for numbered in self._numbered.values())
        megabytes = nodes // NODES_PER_MEGABYTE

        def refuse() -> NoReturn:
            raise LimitError(
                f"a query over {nodes:,} nodes may need {megabytes:,} MB",
                hint="`why N` works on any number of terms; load fewer, or raise --memory-limit",
            )

        if megabytes > self._second_solver.limits.megabytes:
            return {**base, **dict.fromkeys(node_predicates(), refuse)}
        return base

    def _alone(self, numbers: Iterable[int]) -> Session:
        """The same rules over only these terms, whose nodes keep their numbers."""
        self._second_solver.start()
        self._second_solver.on_engine(Engine.reset)
        base = self._facts.of(self._numbered[number] for number in numbers)
        return Session(Database(base, self._second_solver), self.files, self.workspace)
