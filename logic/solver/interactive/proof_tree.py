"""Proofs and failed proofs as trees to read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import dataclass, field

from logic.solver.interactive.clause import Atom
from logic.solver.interactive.prover import Inference, Premise, Prover
from logic.solver.statement import Predicate, Statement
from logic.solver.terms import Value, term

#: How many times in a row a failed premise is asked why it fails.
MOST_WHYNOT_LEVELS = 6
_CLOSED = "(a fast path: `why all` opens it)"


@dataclass
class ProofTree:
    """A literal, the rule that derives it or was tried for it, and that rule's premises."""

    text: str
    #: None for a premise that could not be tried.
    holds: bool | None
    rule: Statement | None = None
    #: The values of the rule's variables.
    bindings: Mapping[str, Value] = field(default_factory=dict)
    remark: str = ""
    premises: list[ProofTree] = field(default_factory=list)
    #: Whether its premises may stand in its place.
    inner: bool = False

    def walk(self) -> Iterator[tuple[str, ProofTree]]:
        """Each node from the top down, with the lines that lead to it."""
        pending = [("", "", self)]
        while pending:
            indent, branch, node = pending.pop()
            yield indent + branch, node
            indent += {"├─ ": "│  ", "└─ ": "   "}.get(branch, "")
            for index, premise in enumerate(reversed(node.premises)):
                pending.append((indent, "├─ " if index else "└─ ", premise))

    @property
    def mark(self) -> str:
        return {True: "", False: "✗ ", None: "? "}[self.holds]

    @property
    def source(self) -> str:
        """Where the rule stands, and what else there is to say."""
        place = f"{self.rule.file}:{self.rule.line} " if self.rule else ""
        return (place + self.remark).rstrip()

    def __str__(self) -> str:
        lines = (f"{lead}{node.mark}{node.text}  {node.source}" for lead, node in self.walk())
        return "\n".join(line.rstrip() for line in lines)


class Narrator:
    """Builds the tree for one question. No atom is explained twice in it.

    The rule that is asked about stands as it is written. Below it, an atom of an `inner` predicate
    gives way to its premises, and fast paths stay closed. Without such predicates, all is shown.
    """

    def __init__(
        self,
        prover: Prover,
        show: Callable[[Value], Value],
        gloss: Callable[[Atom], str],
        inner: Set[Predicate],
    ) -> None:
        self._prover = prover
        self._show, self._gloss = show, gloss
        self._inner = inner
        self._explained: set[Atom] = set()

    def explain(self, goal: Atom) -> ProofTree:
        """The proof of an atom, or if it does not hold, the premises that fail."""
        root = self._why(goal) if self._prover.holds(goal) else self._whynot(goal)
        for _, node in [*root.walk()][:0:-1] if self._inner else ():  # from the leaves up
            lifted = (q for p in node.premises for q in (p.inner and p.premises) or [p])
            node.premises = [*{(each.text, each.source): each for each in lifted}.values()]
        return root

    def _why(self, goal: Atom) -> ProofTree:
        proof = self._prover.why(goal, fast_paths=not self._inner)
        root = ProofTree(goal.text(self._show), True)
        pending = [(goal, root)]
        while pending:
            atom, node = pending.pop()
            step = proof.get(atom)
            if step is None:
                node.remark = "(cut off: ask why again from here)"
            elif step.rule is None:
                node.remark = f"fact: {gloss}" if (gloss := self._gloss(atom)) else "fact"
            elif step.is_fast_path and self._inner:
                node.rule, node.remark = step.rule, _CLOSED
            elif atom in self._explained and step.premises:
                node.remark = "(as above)"
            else:
                node.inner = atom.predicate in self._inner and step.rule.trusted
                if not node.inner:
                    self._explained.add(atom)
                self._fill(node, step)
                below = zip(step.premises, node.premises, strict=True)
                pending += reversed([(p.atom, child) for p, child in below if p.atom])
        return root

    def _whynot(self, goal: Atom, levels: int = MOST_WHYNOT_LEVELS) -> ProofTree:
        """For an atom that does not hold, each rule that could derive it and where that fails."""
        text = goal.text(self._show)
        if goal in self._explained or not levels:
            return ProofTree(text, False, remark="(as above)" if levels else "(ask whynot again)")
        rules = self._prover.program.definitions.get(goal.predicate, ())
        if self._inner and rules and all(rule.is_fast_path for rule in rules):
            return ProofTree(text, False, rules[0], remark=_CLOSED)
        self._explained.add(goal)
        attempts = []
        for step in self._prover.whynot(goal):
            node = ProofTree(text, False)
            self._fill(node, step)
            for index, (literal, atom, holds) in enumerate(step.premises):
                if atom and holds is False and literal.negated:
                    node.premises[index].premises = [self._why(atom)]
                elif atom and holds is False:
                    node.premises[index] = self._whynot(atom, levels - 1)
                elif atom and holds and literal.positive and atom.predicate in self._inner:
                    node.premises[index] = self._why(atom)
            attempts.append(node)
        if len(attempts) == 1:
            attempts[0].inner = goal.predicate in self._inner and all(r.trusted for r in rules)
            return attempts[0]
        remark = f"each of {len(attempts)} rules fails" if attempts else "no fact or rule gives it"
        return ProofTree(text, False, remark=remark, premises=attempts)

    def _fill(self, node: ProofTree, step: Inference) -> None:
        shown = {name: term(self._show(value)) for name, value in step.bindings.items()}

        def leaf(premise: Premise) -> ProofTree:
            if premise.atom is None:
                return ProofTree(premise.literal.text(shown), premise.holds)
            sign = "not " * premise.literal.negated
            return ProofTree(sign + premise.atom.text(self._show), premise.holds)

        node.rule, node.bindings = step.rule, step.bindings
        node.premises = list(map(leaf, step.premises))
