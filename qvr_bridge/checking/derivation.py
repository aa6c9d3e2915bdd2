"""Drawing a term's typing derivation, for the REPL's `why` and `whynot`.

A *term* is a tree whose nodes should have the *sorts* (types) that its signature asks for. Its
*derivation* has a *judgement* for each node: the sorts of the variables in scope, the subterm, and
the sort that is expected of it. Beside each is the typing rule that the node fits or breaks:

    ✗ ⊢ Fun(Num, BoundVar(1)) : Expr  binder, node 0
    ├─ ⊢ Num : Ty  constructor, node 1
    └─ ✗ Expr ⊢ BoundVar(1) : Expr  unbound variable, node 2

The rules of rules/typing decide all of this, and this module only queries them. A user's rules may
add *violations*: constraints that a node breaks. Here nodes count from 0, in preorder. In the
solver's facts, and in what is shown, they count on from the number of the term's root.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from logic.solver.interactive.proof_tree import ProofTree
from logic.solver.interactive.session import Session
from qvr_bridge.checking.faults import brief
from qvr_bridge.checking.flat import NONE, NodeColumn, VariableColumn, column
from qvr_bridge.checking.node_facts import NumberedTerm
from qvr_bridge.terms import Term

MOST_JUDGEMENTS = 200  # the nodes that a derivation shows
SHOWN_VARIABLES = 4


class TypingDerivation:
    """What the rules say of one term. `session` has them, with the facts of that term alone."""

    def __init__(
        self, term: Term, numbered: NumberedTerm, session: Session, sort_names: Sequence[str]
    ) -> None:
        self._flat = numbered.flat  # the term's tables of nodes and of variables
        self._root = numbered.root
        self._session = session
        self._sort_names = sort_names
        self._parents = column(self._flat.nodes, NodeColumn.PARENT)
        self._subterms = _subterms(term, self._parents)
        self._faults = self._ask("fault(Node, Value)")
        self._violations = self._ask("violation(Node, Value)")
        # The nodes that break a rule themselves, and then those with such a node at or below them.
        self._culprits = {*self._faults, *self._violations}
        self._failing = set(self._culprits)
        for node in reversed(range(1, self._flat.size)):
            if node in self._failing:
                self._failing.add(self._parents[node])

    def tree(self, *, only_failures: bool) -> ProofTree:
        """The judgements. With `only_failures`, a premise that holds is stated but not proved."""
        wanted = list(range(self._flat.size))
        if only_failures and self._failing:
            wanted = [node for node in wanted if node == 0 or self._parents[node] in self._failing]
        shown, left_out = wanted[:MOST_JUDGEMENTS], wanted[MOST_JUDGEMENTS:]
        # However large the term, a failure comes with a cause.
        late_culprit = [node for node in left_out if node in self._culprits][:1]

        judgements = self._judgements([*shown, *late_culprit])
        for node in shown[1:]:
            judgements[self._parents[node]].premises.append(judgements[node])
        if left_out:
            rest = ProofTree("...", not late_culprit, remark=f"{len(left_out):,} more nodes")
            rest.premises = [judgements[node] for node in late_culprit]
            judgements[0].premises.append(rest)
        return judgements[0]

    def _judgements(self, nodes: list[int]) -> dict[int, ProofTree]:
        """A line for each of these nodes, as yet with no premises."""
        expected = self._ask("expected(Node, Value)", nodes)
        fits = self._ask("fits(Node, Value)", nodes)
        judgements = {}
        for node in nodes:
            sort = next(iter(expected[node]), None)  # there is at most one
            text = f"{self._scope(node)}⊢ {brief(self._subterms[node])} : {sort or '?'}"
            # Below a faulty operation no sort is expected, so it is unknown whether a node holds.
            holds = node not in self._failing if sort else None
            remarks = [rule.replace("_", " ") for rule in fits[node] + self._faults[node]]
            remarks += [f"breaks {name}" for name in self._violations[node]]
            remarks.append(f"node {self._root + node}")
            judgements[node] = ProofTree(text, holds, remark=", ".join(remarks))
        return judgements

    def _ask(self, atom: str, nodes: list[int] | None = None) -> defaultdict[int, list[str]]:
        """Each `Value` for which the atom holds, by `Node`: for these nodes, or else for all."""
        if nodes is None:
            numbers = f"{self._root}..{self._root + self._flat.size - 1}"
        else:
            numbers = ";".join(str(self._root + node) for node in nodes)
        values = defaultdict(list)
        for answer in self._session.query(f"Node = ({numbers}), {atom}").to_json():
            values[int(answer["Node"]) - self._root].append(str(answer["Value"]))
        return values

    def _scope(self, node: int) -> str:
        """The sorts of the last few variables in scope at a node, ending with the innermost."""
        sorts = column(self._flat.variables, VariableColumn.SORT)
        outer = column(self._flat.variables, VariableColumn.OUTER)
        variable = column(self._flat.nodes, NodeColumn.SCOPE)[node]
        names: list[str] = []
        while variable != NONE and len(names) < SHOWN_VARIABLES:
            names.append(self._sort_names[sorts[variable]])
            variable = outer[variable]
        if variable != NONE:
            names.append("...")
        return f"{', '.join(reversed(names))} " if names else ""


def _subterms(term: Term, parents: Sequence[int]) -> list[Any]:
    """The term or word at each node, given each node's parent."""
    subterms: list[Any] = [term]
    arguments_seen = Counter[int]()  # by parent
    for parent in parents[1:]:
        subterms.append(subterms[parent].args[arguments_seen[parent]])
        arguments_seen[parent] += 1
    return subterms
