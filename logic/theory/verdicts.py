"""The names of the verdicts, as tables and sentences give them. rules/gates.lp decides them.

A *gate* is one test of whether training has what a test example needs. The example's *verdict* is
the first gate that it fails, or "admissible". A *class* is some addresses (paths of labels) that
count as one, and a *signature* is the classes of a tree, or of a node and its children.
"""

from __future__ import annotations

from typing import Literal, get_args

Gate = Literal["G1", "G2", "G3", "G4"]
Verdict = Literal["admissible", Gate]
GATES: tuple[Gate, ...] = get_args(Gate)
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
#: From a verdict as the rules write it, where a capital would begin a variable, to its name.
NAMED: dict[str, Verdict] = {verdict.lower(): verdict for verdict in VERDICTS}
MEANINGS: dict[Gate, str] = {
    "G1": "an address's class was never seen",
    "G2": "the signature was never seen",
    "G3": "a word was never seen in its class",
    "G4": "a combination of words was never seen",
}
