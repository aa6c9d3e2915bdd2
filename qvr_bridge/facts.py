"""Signatures and words as the facts that rules/typing/signature.lp describes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from logic.errors import KanlogError
from logic.solver.text import Compound, Value, facts, quote
from qvr_bridge.terms import plain_word, show_word, word_key

if TYPE_CHECKING:
    from collections.abc import Container, Hashable

    from qvr_bridge.signature import Signature


def word_value(word: object) -> Value:
    """A word, or any other leaf, as a clingo term. Different words give different terms."""
    plain = plain_word(word)
    if isinstance(plain, str):
        try:
            quote(plain)
        except KanlogError:
            return Compound("escaped", (show_word(plain),))
        return plain
    if type(plain) is int and abs(plain) < 2**31:
        return plain
    if plain is None:
        return Compound("foreign")
    return Compound(type(plain).__name__, (show_word(plain),))


def signature_facts(signature: Signature) -> str:
    """Everything about a signature but the words of its vocabularies."""
    sorts = signature.sorts.values()
    operations = signature.operations.values()
    edge_kinds = signature.edge_kinds.values()
    rows: dict[str, list[tuple[Value, ...]]] = {
        "sort": [(sort.name, Compound(sort.kind)) for sort in sorts],
        "open": [(sort.name,) for sort in sorts if sort.kind == "data" and sort.vocab is None],
        "operation": [(op.name, len(op.arguments), op.result) for op in operations],
        "argument": [(op.name, *pair) for op in operations for pair in enumerate(op.arguments)],
        "binds": [
            (op.name, position, variable.sort)
            for op in operations
            for position, variable in enumerate(op.variables)
        ],
        "scoped": [
            (op.name, slot)
            for op in operations
            if op.variables
            for slot in range(op.first_scoped, len(op.arguments))
        ],
        "vertex_kind": [(name,) for name in signature.vertex_kinds],
        "edge_kind": [(kind.name, kind.source, kind.target) for kind in edge_kinds],
        "undirected": [(kind.name,) for kind in edge_kinds if not kind.directed],
    }
    return "".join(facts(name, table) for name, table in rows.items())


def vocabulary_facts(signature: Signature, among: Container[Hashable] | None = None) -> str:
    """The closed vocabularies, or as much of them as concerns the words with these keys."""
    rows = (
        (sort.name, word_value(word))
        for sort in signature.sorts.values()
        for word in sort.vocab or ()
        if among is None or word_key(word) in among
    )
    return facts("vocabulary", rows)
