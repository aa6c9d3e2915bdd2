"""The lengths of an encoder's or a decoder's vectors, and what else the two have in common.

A *signature* lists *sorts* (types), and each sort's vectors have a length, its *width*. The
signature may give it, as in `Expr : object [dim=32]`, and a line `dim Expr = 64` of the encoder or
decoder overrides that. An *instance* is a signature with its parameters filled, as `Stack(Colour)`.

The helpers from entries.py raise a `CompileError`, and their strings are the nouns for its message.
"""

from __future__ import annotations

from collections.abc import Mapping

from qvr_bridge.errors import CompileError
from qvr_bridge.resolver.entries import add_once, count, look_up
from qvr_bridge.resolver.parameters import SignatureInstance
from qvr_bridge.signature import Sort
from qvr_bridge.syntax import tree

Codec = tree.EncoderDeclaration | tree.DecoderDeclaration


def sort_widths(
    declaration: Codec, instance: SignatureInstance, sorts: Mapping[str, Sort], *, required: bool
) -> dict[str, int]:
    """The widths of these sorts, which may include a graph's kinds of vertex.

    If `required`, each must have one, except an index sort, whose integers have no vectors.
    """
    written: dict[str, int] = {}
    for entry in declaration.entries:
        if isinstance(entry, tree.Width):
            sort_name = instance.sort_name(entry.sort)
            look_up(sorts, sort_name, "sort")
            add_once(written, sort_name, count(entry.width, "a width"), "width of")
    widths = {name: sort.dim for name, sort in sorts.items() if sort.dim} | written
    for name, sort in sorts.items():
        is_index_sort = sort.kind == "index" and name in instance.signature.sorts
        if required and name not in widths and not is_index_sort:
            raise CompileError(
                f"`{declaration.name}` has no width for `{name}`",
                declaration.at,
                f"add `dim {name} = 64` to it, or give the sort a dim in the signature",
            )
    return widths


def allow_only_widths(declaration: Codec, option: str) -> None:
    """Refuse any entry but a width, in a declaration whose networks this option defines."""
    for entry in declaration.entries:
        if not isinstance(entry, tree.Width):
            raise CompileError(
                f"`{option}` defines all of `{declaration.name}`, so this would be ignored",
                entry.at,
                "remove one or the other",
            )
