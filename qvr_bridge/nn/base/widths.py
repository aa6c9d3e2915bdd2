"""How wide the vectors of each sort are.

A signature may declare a `dim` for each sort of term and each kind of graph vertex. The principal
sort is that of whole terms. An index sort's leaves only point at variables, and take their vectors.
"""

from __future__ import annotations

from collections.abc import Mapping

from qvr_bridge.checking.checker import Signature
from qvr_bridge.errors import refuse_unknown

DEFAULT_WIDTH = 64


def all_widths(
    signature: Signature, given: Mapping[str, int] | None = None, otherwise: int = DEFAULT_WIDTH
) -> dict[str, int]:
    """A width for each sort and vertex kind: the given one, or else the declared one.

    Failing both, an index sort is as wide as the principal sort, and any other has `otherwise`.
    """
    sorts = {**signature.vertex_kinds, **signature.sorts}
    refuse_unknown(given or (), sorts, "widths", "sort or vertex kind")
    known = {name: sort.dim for name, sort in sorts.items() if sort.dim} | dict(given or {})
    principal = known.get(signature.principal_sort or "", otherwise)
    return {
        name: known.get(name, principal if sort.kind == "index" else otherwise)
        for name, sort in sorts.items()
    }


def one_width(signature: Signature, width: int) -> dict[str, int]:
    """The same width for every sort."""
    return dict.fromkeys(signature.sorts, width)
