"""A REPL session over the typing rules, with terms that come as the user enters them.

A *term* is a tree whose nodes should have the *sorts* (types) that its signature asks for. Each
term is flattened to a table of nodes, which become facts for clingo; node numbers run on from one
term to the next. The base class answers queries and keeps the rules that the user adds. This one
adds terms, and draws a *derivation*: a tree with a *judgement* for each node, such as
`Expr ⊢ BoundVar(0) : Expr`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NoReturn

from logic.errors import KanlogError, LimitError
from logic.gc_pause import collector_paused
from logic.solver.database import Database
from logic.solver.engine import Engine
from logic.solver.interactive.proof_tree import ProofTree
from logic.solver.interactive.session import Assembly, Session
from logic.solver.program import Facts
from logic.solver.worker import Limits, Worker
from qvr_bridge.checking.checker import Signature
from qvr_bridge.checking.faults import brief
from qvr_bridge.checking.flat import NONE, Flat, NodeColumn, VariableColumn, column
from qvr_bridge.checking.node_facts import NodeFacts, NumberedTerm, node_predicates, node_rules
from qvr_bridge.checking.rule_names import written_names
from qvr_bridge.terms import Term

MOST_JUDGEMENTS = 200  # the nodes that a derivation shows
SHOWN_VARIABLES = 4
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
        self._second_solver = Worker(limits)
        self._second_solver.start()
        with collector_paused():
            for number, term in sorted(terms.items()):
                self._append(number, term)
        super().__init__(Database(self._facts_of_all(), Worker(limits)), node_rules())

    def check(self, assembly: Assembly) -> None:
        """Look for misspelt names in the session's new rules, and try them on the latest term."""
        users_rules = [rule for rule in assembly.program.statements if not rule.trusted]
        written_names(users_rules).check(self.signature)
        self._alone(islice(reversed(self.terms), 1)).check(assembly)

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

    def derivation(self, number: int) -> ProofTree:
        """A term's typing derivation, with a judgement for each node, as the rules made it."""
        if number not in self.terms:
            raise KanlogError(f"there is no term {number}", hint="`terms` lists them")
        _, flat, root, _ = self._numbered[number]
        alone = self._alone([number])
        count = min(flat.size, MOST_JUDGEMENTS)

        def about_nodes(predicate: str) -> dict[int, list[str]]:
            """Each X of `predicate(Node, X)`, by the node's place in this term."""
            found = defaultdict(list)
            answers = alone.query(f"Node = {root}..{root + count - 1}, {predicate}(Node, X)")
            for answer in answers.to_json():
                found[int(answer["Node"]) - root].append(str(answer["X"]))
            return found

        expected, typed, fits, faults, violations = map(
            about_nodes, ("expected", "has_sort", "fits", "fault", "violation")
        )
        parents = column(flat.nodes, NodeColumn.PARENT)
        judgements: list[ProofTree] = []
        subterms: list[object] = []
        for node in range(count):
            value: object = self.terms[number]
            if node:
                # Nodes come in preorder, so the premises so far count the earlier siblings.
                above = judgements[parents[node]].premises
                value = subterms[parents[node]].args[len(above)]  # type: ignore[attr-defined]
            text = f"{self._scope(flat, node)}⊢ {brief(value)} : {''.join(expected[node]) or '?'}"
            rules = [rule.replace("_", " ") for rule in fits[node] + faults[node]]
            rules += [f"breaks {name}" for name in violations[node]]
            # None, for unknown, where a fault above leaves no sort to expect.
            holds = (node in typed and not violations[node]) if expected[node] else None
            judgements.append(
                ProofTree(text, holds, remark=", ".join([*rules, f"node {root + node}"]))
            )
            subterms.append(value)
            if node:
                above.append(judgements[node])
        for node in range(count - 1, 0, -1):  # a broken constraint fails all that is above it
            if judgements[node].holds is False:
                judgements[parents[node]].holds = False
        if count < flat.size:
            rest = ProofTree("...", True, remark=f"{flat.size - count:,} more nodes")
            judgements[0].premises.append(rest)
        return judgements[0]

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

    def _scope(self, flat: Flat, node: int) -> str:
        """The sorts of the innermost variables at a node, ending with index 0."""
        sorts = column(flat.variables, VariableColumn.SORT)
        outer = column(flat.variables, VariableColumn.OUTER)
        variable = column(flat.nodes, NodeColumn.SCOPE)[node]
        names: list[str] = []
        while variable != NONE and len(names) < SHOWN_VARIABLES:
            names.append(self._table.sort_names[sorts[variable]])
            variable = outer[variable]
        if variable != NONE:
            names.append("...")
        return ", ".join(reversed(names)) + " " if names else ""
