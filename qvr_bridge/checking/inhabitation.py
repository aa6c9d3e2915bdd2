"""How shallow a term of each sort can be, as rules/typing/inhabitation.lp derives it."""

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
    bound = sorted(signature.bound_sorts)
    if len(bound) > MAX_VARIABLE_SORTS:
        raise LimitError(
            f"the binders of {signature.name} bind variables of {len(bound)} sorts; "
            f"a decoder can follow at most {MAX_VARIABLE_SORTS}"
        )
    rows = signature_rows(signature)
    rows["given"] = [(signature.sort(name).name,) for name in scope]
    rows["bit"] = [(name, 1 << number) for number, name in enumerate(bound)]
    horizon = FIRST_HORIZON
    while True:
        engine = grounded({**rows, "horizon": [(horizon,)]}, "inhabitation")
        if not engine.rows("unsettled", 0):
            return Depths(
                dict(engine.rows("least_sort_depth", 2)),
                dict(engine.rows("least_operation_depth", 2)),
            )
        horizon *= 2
