"""The names of the verdicts, as tables and sentences give them. rules/gates.lp decides them."""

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
