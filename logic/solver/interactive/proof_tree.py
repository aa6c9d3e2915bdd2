"""Proofs and failed proofs as trees to read.

`Prover` finds single steps: a rule, with values for its variables. `Narrator` strings them into a
tree, in which each atom has the premises of its rule as children. For an atom that does not hold,
the children are the premises of each rule that was tried, and those that fail are followed in turn.
A *fast path* is a rule that only computes quickly what a plainer one defines.
"""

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
    #: Whether it is only a step on the way, so that its premises may be shown in its place.
    inner: bool = False

    def walk(self) -> Iterator[tuple[str, ProofTree]]:
        """Each node from the top down, after the drawing of the branches that lead to it."""
        pending = [("", "", self)]
        while pending:
            indent, branch, node = pending.pop()
            yield indent + branch, node
            indent += {"├─ ": "│  ", "└─ ": "   "}.get(branch, "")
            for from_the_end, premise in enumerate(reversed(node.premises)):
                pending.append((indent, "└─ " if from_the_end == 0 else "├─ ", premise))

    @property
    def mark(self) -> str:
        """What stands before a literal that fails, or that could not be tried."""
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

    `show` gives a value as the user should see it, and `gloss` a remark to put beside a fact.

    `inner` has the predicates that are only steps on the way. Below the goal, an atom of one is
    replaced by its premises, and a rule in rules/fast/ is named but not opened. If `inner` is
    empty, every step is shown.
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
        if self._inner:
            _skip_inner_steps(root)
        return root

    def _why(self, goal: Atom) -> ProofTree:
        """The proof of an atom that holds."""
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
                atoms = [(premise.atom, child) for premise, child in below if premise.atom]
                pending += reversed(atoms)
        return root

    def _whynot(self, goal: Atom, levels: int = MOST_WHYNOT_LEVELS) -> ProofTree:
        """For an atom that does not hold, each rule that could derive it and where that fails."""
        text = goal.text(self._show)
        if not levels:
            return ProofTree(text, False, remark="(ask whynot again)")
        if goal in self._explained:
            return ProofTree(text, False, remark="(as above)")
        rules = self._prover.program.definitions.get(goal.predicate, ())
        if self._inner and rules and all(rule.is_fast_path for rule in rules):
            return ProofTree(text, False, rules[0], remark=_CLOSED)
        self._explained.add(goal)
        attempts = []
        for step in self._prover.whynot(goal):
            node = ProofTree(text, False)
            self._fill(node, step)
            for index, (literal, atom, holds) in enumerate(step.premises):
                if atom is None or holds is None:
                    continue
                if not holds and literal.negated:  # `not p` fails, so prove p
                    node.premises[index].premises = [self._why(atom)]
                elif not holds:
                    node.premises[index] = self._whynot(atom, levels - 1)
                elif literal.positive and atom.predicate in self._inner:
                    node.premises[index] = self._why(atom)
            attempts.append(node)
        if len(attempts) == 1:
            is_shipped = all(rule.trusted for rule in rules)
            attempts[0].inner = is_shipped and goal.predicate in self._inner
            return attempts[0]
        remark = f"each of {len(attempts)} rules fails" if attempts else "no fact or rule gives it"
        return ProofTree(text, False, remark=remark, premises=attempts)

    def _fill(self, node: ProofTree, step: Inference) -> None:
        """Give a node the step's rule, and a leaf for each of its premises."""
        shown = {name: term(self._show(value)) for name, value in step.bindings.items()}

        def leaf(premise: Premise) -> ProofTree:
            if premise.atom is None:
                return ProofTree(premise.literal.text(shown), premise.holds)
            sign = "not " if premise.literal.negated else ""
            return ProofTree(sign + premise.atom.text(self._show), premise.holds)

        node.rule, node.bindings = step.rule, step.bindings
        node.premises = list(map(leaf, step.premises))


def _skip_inner_steps(root: ProofTree) -> None:
    """Replace each inner step by its premises, in place, and show no premise twice in a list.

    The root's own premises stay, so that the rule that was asked about stands as it is written.
    """
    _, *below_the_root = (node for _, node in root.walk())
    for node in reversed(below_the_root):  # from the leaves up
        premises = []
        for premise in node.premises:
            premises += premise.premises if premise.inner and premise.premises else [premise]
        node.premises = list({(kept.text, kept.source): kept for kept in premises}.values())
