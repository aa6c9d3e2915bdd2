"""Listing well-formed terms: each is an answer set of rules/typing/enumerate.lp.

A *signature* gives the *sort* (type) of each operation's arguments and result. For each depth in
turn, clingo chooses what stands at every node, and the typing rules keep the choices that fit. A
node is named by its path: `top`, `(top, 0)`, `((top, 0), 1)`. Sorting an answer's atoms by path
gives the term in preorder. The search runs in a worker process, so that limits can stop it.

For example, `Fun(Num, BoundVar(0))` is the answer set with these atoms:

    atom                        path      node in preorder
    apply(top, "Fun", 2)        []        ("Fun", 2), an operation with its arity
    apply((top, 0), "Num", 0)   [0]       ("Num", 0)
    bound_var((top, 1))         [1]       ("BoundVar", 1)
    de_bruijn((top, 1), 0)      [1, 0]    0, the variable's index, counted from the innermost
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from operator import itemgetter
from typing import Any

from logic.errors import CrashError, KanlogError, LimitError
from logic.solver.enumeration import each_answer_set
from logic.solver.terms import Compound, Row, Value
from logic.solver.worker import Limits, Worker
from qvr_bridge.checking.facts import (
    FactRows,
    grounded,
    signature_rows,
    vocabulary_rows,
    word_value,
)
from qvr_bridge.signature import SignatureData
from qvr_bridge.terms import BOUND_VAR, Preorder, Term, Word, from_preorder

TOP = Compound("top")  # the root node, a clingo constant
MAX_DEPTH = 100
CHUNK = 1000  # the terms that the worker sends at a time
#: The predicates that spell a term, with their arities: apply(Node, Operation, Arity), word(Node,
#: Word), bound_var(Node) and de_bruijn(Node, Index), which says what variable is meant.
CHOICES = [("apply", 3), ("word", 2), ("bound_var", 1), ("de_bruijn", 2)]


def enumerate_terms(
    signature: SignatureData,
    depth: int,
    sort: str | None = None,
    context: Sequence[str] = (),
    limits: Limits = Limits(),
) -> Iterator[Term]:
    """Every well-formed term of a sort of trees up to a depth, shallow ones first.

    `context` has the sorts of the free variables, outermost first.

    Their number grows very fast, so the search stops with a `LimitError` at the limits.
    """
    root = signature.sort(sort)
    if root.kind != "object":
        raise KanlogError(f"{root.name} is not an object sort")
    if depth > MAX_DEPTH:
        raise LimitError(f"terms can be listed to a depth of at most {MAX_DEPTH}")
    innermost_first = [signature.sort(name).name for name in reversed(context)]
    worker = Worker(limits)
    try:
        for chunk in worker.stream(_search, signature, depth, root.name, innermost_first):
            yield from map(from_preorder, chunk)
    except CrashError:  # a kind of LimitError, for which the hint below would be wrong
        raise
    except LimitError as error:
        error.hint = "there are too many terms: lower the depth, or take only the first few"
        raise
    finally:
        worker.stop()


def _search(
    signature: SignatureData, deepest: int, sort: str, innermost_first: list[str]
) -> Iterator[list[Preorder]]:
    """The terms of each depth in turn, a chunk at a time, each as its nodes in preorder.

    `innermost_first` has the sorts of the free variables, so each is numbered by its own index.
    """
    indices = range(len(innermost_first))
    rows: FactRows = {
        **signature_rows(signature),
        "vocabulary": vocabulary_rows(signature),
        "root": [(TOP, sort)],
        "variable": list(enumerate(innermost_first)),
        "sees": [(TOP, index, index) for index in indices],  # (node, index, variable)
    }
    vocabularies = (sort.vocab or () for sort in signature.sorts.values())
    words = {word_value(word): word for vocabulary in vocabularies for word in vocabulary}
    for depth in range(deepest + 1):
        engine = grounded({**rows, "depth": [(depth,)]}, "signature", "terms", "enumerate")
        if open_sorts := engine.rows("endless", 1):
            (name,) = open_sorts[0]
            raise KanlogError(
                f"{name} has an open vocabulary, so there is no end to its words",
                hint=f"give it a vocab, or pass --vocab {name}=WORD,WORD",
            )
        answers = each_answer_set(engine, CHOICES, partial(_path_and_node, words))
        terms = ([node for _, node in sorted(atoms, key=itemgetter(0))] for atoms in answers)
        while chunk := list(islice(terms, CHUNK)):
            yield chunk


def _path_and_node(words: dict[Value, Word], predicate: str, row: Row) -> tuple[list[int], Any]:
    """Read an atom, as in the table above. `words` has the Python value of each clingo word."""
    node, path = row[0], []
    while node != TOP:
        node, slot = node.arguments
        path.append(slot)
    path.reverse()
    match predicate:
        case "apply":
            return path, row[1:]
        case "word":
            return path, words[row[1]]
        case "bound_var":
            return path, (BOUND_VAR, 1)
    return [*path, 0], row[1]  # de_bruijn: just after its BoundVar, if it has one
