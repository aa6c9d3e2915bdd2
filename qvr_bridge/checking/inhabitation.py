"""How shallow a term of each sort can be, as rules/typing/inhabitation.lp derives it.

A *sort* is a type of tree, or *term*. A decoder with a limit on depth needs these figures, to offer
only operations that it can finish. A variable in scope is itself a term, so they depend on which
sorts have one. The rules look only as deep as a *horizon*, which is doubled until they report
nothing unsettled.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from logic.errors import LimitError
from qvr_bridge.checking.facts import grounded, signature_rows
from qvr_bridge.signature import SignatureData

MAX_VARIABLE_SORTS = 12  # the rules look at every set of them
FIRST_HORIZON = 4


class Depths(NamedTuple):
    """Least depths, in edges between object nodes. What has no term is left out."""

    sorts: dict[str, int]
    operations: dict[str, int]


def least_depths(signature: SignatureData, scope: Iterable[str]) -> Depths:
    """The least depths in a context whose variables have these sorts."""
    bound = sorted(signature.bound_sorts)  # the sorts of which some operation binds a variable
    if len(bound) > MAX_VARIABLE_SORTS:
        raise LimitError(
            f"the binders of {signature.name} bind variables of {len(bound)} sorts; "
            f"a decoder can follow at most {MAX_VARIABLE_SORTS}"
        )
    rows = signature_rows(signature)
    rows["given"] = [(signature.sort(name).name,) for name in scope]
    # The rules write a set of those sorts as a sum of bits.
    rows["bit"] = [(name, 1 << number) for number, name in enumerate(bound)]
    horizon = FIRST_HORIZON
    while True:
        # Run the rules over the facts. `rows(name, arity)` gives the arguments of what they derive.
        engine = grounded({**rows, "horizon": [(horizon,)]}, "inhabitation")
        if not engine.rows("unsettled", 0):
            return Depths(
                dict(engine.rows("least_sort_depth", 2)),
                dict(engine.rows("least_operation_depth", 2)),
            )
        horizon *= 2
