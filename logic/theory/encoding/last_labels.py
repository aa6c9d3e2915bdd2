"""One address for each label, to stand in for all the addresses that end in that label.

An *address* is a path of labels from a tree's root. The rules know it as a *term*, such as addr(2).
Some rule files give an address its class by its last label alone. A treebank has a hundred thousand
addresses and few labels, so such rules are run on the stand-ins, and the result is spread to all.

>>> edges = [LastStep("", "a", "a"), LastStep("a", "a", "a.a"), LastStep("a", "b", "a.b")]
>>> terms = {"": "addr(0)", "a": "addr(1)", "a.a": "addr(2)", "a.b": "addr(3)"}
>>> stand_ins = LabelStandIns(edges, terms)
>>> stand_ins.terms
['addr(0)', 'addr(1)', 'addr(1)', 'addr(3)']
>>> stand_ins.facts[CHILD]()
['addr(0),"a",addr(1)', 'addr(1),"b",addr(3)']
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from logic.solver.program import Facts
from logic.solver.statement import Predicate
from logic.solver.terms import quote

CHILD = Predicate("child", 3)


class LastStep(NamedTuple):
    """The edge that leads to an address: `path` is `parent` followed by `label`."""

    parent: str
    label: str
    path: str


class LabelStandIns:
    """The first address with each last label. `edges` has one for each address but the root."""

    def __init__(self, edges: Sequence[LastStep], term_of_path: Mapping[str, str]) -> None:
        stand_in_of_label: dict[str, str] = {}
        rows = []
        for parent, label, path in edges:
            if label not in stand_in_of_label:
                stand_in_of_label[label] = term_of_path[path]
                rows.append(f"{term_of_path[parent]},{quote(label)},{term_of_path[path]}")
        #: child/3 for the stand-ins alone, as a function that gives its facts' arguments.
        self.facts: Facts = {CHILD: rows.copy}
        root = [term_of_path[""]] if term_of_path else []  # empty corpora have none
        #: The stand-in of each address, in order. The root stands for itself.
        self.terms = [*root, *(stand_in_of_label[edge.label] for edge in edges)]
