"""Collapses: the rule files that say which addresses and words count as the same.

A collapse is one or more files, joined as in `arg+tau`. It takes three steps to use one:

>>> from logic.solver.parse import parse
>>> texts = find("arg+tau")
>>> collapse = link("arg+tau", [parse(text, name) for name, text in texts])
>>> [file.name for file in collapse.files]
['rules/collapses/arg.lp', 'rules/collapses/tau.lp']

finding.py goes from names to texts, contract.py says what a file may read and derive, and
linking.py joins the files. checks.py finds the faults that show only when the rules are run.
docs/collapses.md is the manual for those who write a collapse.
"""

from logic.theory.collapses.contract import (
    COMPOUND,
    EXPORTS,
    GIVEN,
    INVOLVES,
    PRECEDENCE_FILE,
    READABLE,
    SIGMA,
    TAU,
    derives_compounds,
    tagged_exports,
)
from logic.theory.collapses.finding import (
    CollapseSpec,
    CollapseText,
    available,
    files_of,
    find,
    spec_name,
    split,
)
from logic.theory.collapses.linking import CONTROLS, Collapse, link, tagging_rules

__all__ = [
    "COMPOUND",
    "CONTROLS",
    "EXPORTS",
    "GIVEN",
    "INVOLVES",
    "PRECEDENCE_FILE",
    "READABLE",
    "SIGMA",
    "TAU",
    "Collapse",
    "CollapseSpec",
    "CollapseText",
    "available",
    "derives_compounds",
    "files_of",
    "find",
    "link",
    "spec_name",
    "split",
    "tagged_exports",
    "tagging_rules",
]
