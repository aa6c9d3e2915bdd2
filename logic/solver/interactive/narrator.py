"""Single steps of proof, strung into a tree that a person can read.

A *step* is a rule with values for its variables. `Prover` finds those of an atom that holds, and in
the tree each atom has its step's premises as children. `Attempts` finds how far each rule gets
towards an atom that does not hold. There the premises that fail are followed in turn:

    ✗ flies(pingu)  birds.lp:3
    ├─ bird(pingu)
    └─ ✗ not swims(pingu)
       └─ swims(pingu)  fact

Two things keep a tree short. An *inner* predicate of kanlog's own (`trusted`) rules is only a step
on the way, so its atom is replaced by its premises. A *fast path*, a rule that only computes
quickly what a plainer one defines, is named but not opened.
"""

from __future__ import annotations

from collections.abc import Callable, Set

from logic.solver.interactive.attempts import Attempts
from logic.solver.interactive.clause import Atom
from logic.solver.interactive.inference import Inference, Premise
from logic.solver.interactive.proof_tree import ProofTree
from logic.solver.interactive.prover import Prover
from logic.solver.statement import Predicate
from logic.solver.terms import Value, term

#: How many times in a row a failed premise is asked why it fails.
MOST_WHYNOT_LEVELS = 6
_CLOSED = "(a fast path: `why all` opens it)"


class Narrator:
    """Builds the tree for one question. No atom is explained twice in it.

    `show` gives a value as the user should see it, and `gloss` a remark to put beside a fact.
    `inner` has the inner predicates. If it is empty, every step is shown, fast paths too.
    """

    def __init__(
        self,
        prover: Prover,
        show: Callable[[Value], Value],
        gloss: Callable[[Atom], str],
        inner: Set[Predicate],
    ) -> None:
        self._prover = prover
        self._attempts = Attempts(prover.database, prover.program)
        self._show, self._gloss = show, gloss
        self._inner = inner
        self._shows_all = not inner
        #: The atoms whose premises the tree has already.
        self._explained: set[Atom] = set()

    def explain(self, goal: Atom) -> ProofTree:
        """The proof of an atom, or if it does not hold, the premises that fail."""
        root = self._why(goal) if self._prover.holds(goal) else self._whynot(goal)
        if not self._shows_all:
            _skip_inner_steps(root)
        return root

    def _why(self, goal: Atom) -> ProofTree:
        """The proof of an atom that holds."""
        proof = self._prover.why(goal, fast_paths=self._shows_all)
        root = ProofTree(goal.text(self._show), True)
        pending = [(goal, root)]
        while pending:
            atom, node = pending.pop()
            step = proof.get(atom)
            if step is None:
                node.remark = "(cut off: ask why again from here)"
            elif step.rule is None:
                node.remark = f"fact: {gloss}" if (gloss := self._gloss(atom)) else "fact"
            elif step.is_fast_path and not self._shows_all:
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
        has_only_fast_paths = bool(rules) and all(rule.is_fast_path for rule in rules)
        if has_only_fast_paths and not self._shows_all:
            return ProofTree(text, False, rules[0], remark=_CLOSED)
        self._explained.add(goal)
        attempts = [self._attempt(text, step, levels) for step in self._attempts.towards(goal)]
        if len(attempts) == 1:
            is_shipped = all(rule.trusted for rule in rules)
            attempts[0].inner = is_shipped and goal.predicate in self._inner
            return attempts[0]
        remark = f"each of {len(attempts)} rules fails" if attempts else "no fact or rule gives it"
        return ProofTree(text, False, remark=remark, premises=attempts)

    def _attempt(self, text: str, step: Inference, levels: int) -> ProofTree:
        """One rule's attempt at the goal `text`, with the reasons of the premises that fail."""
        node = ProofTree(text, False)
        self._fill(node, step)
        for index, (literal, atom, holds) in enumerate(step.premises):
            if atom is None or holds is None:
                continue
            if not holds and literal.negated:  # `not p` fails, so prove p
                node.premises[index].premises = [self._why(atom)]
            elif not holds:
                node.premises[index] = self._whynot(atom, levels - 1)
            elif literal.positive and atom.predicate in self._inner:  # say what it stands for
                node.premises[index] = self._why(atom)
        return node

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
            is_skipped = premise.inner and premise.premises
            premises += premise.premises if is_skipped else [premise]
        distinct = {(premise.text, premise.source): premise for premise in premises}
        node.premises = list(distinct.values())
