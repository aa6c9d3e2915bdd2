"""Signatures and words as the facts that rules/typing/signature.lp describes.

A *signature* lists *sorts* (types) and the operations that build terms of them. A data sort holds
*words*: those of its vocabulary if it is *closed*, and any if it is *open*. Names become clingo
strings, so capitals are safe; a `Compound` is a clingo constant or function term, and `term` writes
any value.

Facts are kept as rows: for each predicate's name, a tuple of arguments for each fact. So the
constructor `S : N -> N` is `{"operation": [("S", 1, "N")], "argument": [("S", 0, "N")]}`.
"""

from __future__ import annotations

import re
from functools import cache

from logic.solver.engine import Engine
from logic.solver.terms import Compound, Value, term
from qvr_bridge.signature import SignatureData
from qvr_bridge.terms import plain_word, show_word

FactRows = dict[str, list[tuple[Value, ...]]]

_NOT_IN_CLINGO = re.compile(r"[\0\ud800-\udfff]")


def word_value(word: object) -> Value:
    """A word as a clingo term. Different words give different terms.

    A string or a 32-bit integer is itself. Anything else is tagged, as in `float("0.5")`.
    """
    plain = plain_word(word)
    if isinstance(plain, str):
        return Compound("escaped", (show_word(plain),)) if _NOT_IN_CLINGO.search(plain) else plain
    if type(plain) is int and abs(plain) < 2**31:
        return plain
    return Compound(type(plain).__name__.lower(), (show_word(plain),))


def signature_rows(signature: SignatureData) -> FactRows:
    """Everything about a signature but the words of its vocabularies."""
    sorts = signature.sorts.values()
    operations = signature.operations.values()
    edge_kinds = signature.edge_kinds.values()
    return {
        "sort": [(sort.name, Compound(sort.kind)) for sort in sorts],
        "open": [(sort.name,) for sort in sorts if sort.kind == "data" and sort.vocab is None],
        "operation": [(op.name, len(op.arguments), op.result) for op in operations],
        "argument": [(op.name, *pair) for op in operations for pair in enumerate(op.arguments)],
        # The sort of each variable that a binder introduces.
        "binds": [
            (op.name, position, variable.sort)
            for op in operations
            for position, variable in enumerate(op.variables)
        ],
        # The arguments that see those variables: all that follow the binder's annotations.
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


def vocabulary_rows(signature: SignatureData) -> list[tuple[Value, ...]]:
    """Each closed sort with each of its words."""
    return [(s.name, word_value(word)) for s in signature.sorts.values() for word in s.vocab or ()]


def arguments(row: tuple[Value, ...]) -> str:
    """A fact's arguments as text, which is how many facts load fastest."""
    return ",".join(map(term, row))


def grounded(rows: FactRows, *rule_files: str) -> Engine:
    """A solver that has grounded these files of rules/typing over these facts."""
    engine, written = Engine(), cache(term)  # a few values make up most of the facts
    for predicate, table in rows.items():
        if table:
            arity = len(table[0])
            engine.load(predicate, arity, [",".join(map(written, row)) for row in table])
    engine.ground(files=[f"typing/{name}.lp" for name in rule_files])
    return engine
