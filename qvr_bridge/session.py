"""A REPL session over the typing rules, with terms that come as the user enters them."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from logic.errors import KanlogError
from logic.solver.database import Database
from logic.solver.derivation import Derivation
from logic.solver.session import Session
from logic.solver.worker import Limits, Worker
from qvr_bridge.faults import brief
from qvr_bridge.flat import NONE, NodeColumn, VariableColumn, column
from qvr_bridge.node_facts import NodeFacts, node_rules

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from qvr_bridge.flat import Flat
    from qvr_bridge.signature import Signature
    from qvr_bridge.terms import Term

MOST_JUDGEMENTS = 200
SHOWN_VARIABLES = 4


class TermSession(Session):
    """Numbered terms that should all have one sort in one context."""

    def __init__(
        self,
        signature: Signature,
        terms: Mapping[int, Term],
        sort: str | None = None,
        context: Sequence[str] = (),
        limits: Limits = Limits(),
    ) -> None:
        self.signature, self.sort, self.context = signature, sort, context
        self.terms = dict(terms)
        self._table = signature.checker.table
        self._flatten = signature.checker.flattener(sort, context).flatten
        flats = {number: self._flatten(term) for number, term in terms.items()}
        self._nodes = NodeFacts(self._table, flats)
        super().__init__(Database(self._nodes.base(), Worker(limits)), node_rules())

    def number(self, term: Term) -> int:
        """A term's number. If the term is new, its facts are added."""
        number = next((number for number, known in self.terms.items() if known == term), None)
        if number is None:
            number = max(self.terms, default=0) + 1
            flats = {**self._nodes.flats, number: self._flatten(term)}
            with self.database.lock:
                self.terms[number], self._nodes = term, NodeFacts(self._table, flats)
                self.database.base = self._nodes.base()
                self.database.restart()
        return number

    def derivation(self, number: int) -> Derivation:
        """A term's typing derivation, with a judgement for each node, as the rules made it."""
        if number not in self.terms:
            raise KanlogError(f"there is no term {number}", hint="`terms` lists them")
        flat, root = self._nodes.flats[number], self._nodes.roots[number]
        count = min(flat.size, MOST_JUDGEMENTS)

        def about_nodes(predicate: str) -> dict[int, list[str]]:
            found = defaultdict(list)
            answers = self.query(f"Node = {root}..{root + count - 1}, {predicate}(Node, X)")
            for answer in answers.to_json():
                found[int(answer["Node"]) - root].append(str(answer["X"]))
            return found

        expected, typed, fits, faults, violations = map(
            about_nodes, ("expected", "has_sort", "fits", "fault", "violation")
        )
        parents = column(flat.nodes, NodeColumn.PARENT)
        judgements: list[Derivation] = []
        subterms: list[object] = []
        for node in range(count):
            value: object = self.terms[number]
            if node:
                above = judgements[parents[node]].premises
                value = subterms[parents[node]].args[len(above)]  # type: ignore[attr-defined]
            text = f"{self._scope(flat, node)}⊢ {brief(value)} : {''.join(expected[node]) or '?'}"
            rules = [rule.replace("_", " ") for rule in fits[node] + faults[node]]
            rules += [f"breaks {name}" for name in violations[node]]
            holds = (node in typed and not violations[node]) if expected[node] else None
            judgements.append(
                Derivation(text, holds, remark=", ".join([*rules, f"node {root + node}"]))
            )
            subterms.append(value)
            if node:
                above.append(judgements[node])
        for node in range(count - 1, 0, -1):  # a broken constraint fails all that is above it
            if judgements[node].holds is False:
                judgements[parents[node]].holds = False
        if count < flat.size:
            rest = Derivation("...", True, remark=f"{flat.size - count:,} more nodes")
            judgements[0].premises.append(rest)
        return judgements[0]

    def _scope(self, flat: Flat, node: int) -> str:
        """The sorts of the innermost variables at a node, ending with index 0."""
        sorts = column(flat.variables, VariableColumn.SORT)
        outer = column(flat.variables, VariableColumn.OUTER)
        variable = column(flat.nodes, NodeColumn.SCOPE)[node]
        names: list[str] = []
        while variable != NONE and len(names) < SHOWN_VARIABLES:
            names.append(self._table.sort_names[sorts[variable]])
            variable = outer[variable]
        names += ["..."] * (variable != NONE)
        return ", ".join(reversed(names)) + " " * bool(names)
