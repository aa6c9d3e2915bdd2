"""A proof, or a failed one, as a tree that prints itself.

>>> premises = [ProofTree("bird(pingu)", True, remark="fact"), ProofTree("light(pingu)", False)]
>>> print(ProofTree("flies(pingu)", False, premises=premises))
✗ flies(pingu)
├─ bird(pingu)  fact
└─ ✗ light(pingu)
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from logic.solver.statement import Statement
from logic.solver.terms import Value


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
