"""A deduction's items as terms, which an encoder can read.

A *deduction* is a chart parser. The *items* that it derives are nested tuples, each a functor and
its arguments, in which `("atom", "S")` is the constant S. A *signature* says which trees, or
*terms*, are well formed, by giving the *sorts* (types) of each operation's arguments and result.

>>> from qvr_bridge import resolve
>>> spans = resolve('''signature Spans {
...     sorts { Item : object, Cat : object, Pos : data }
...     constructors { span : Pos, Pos, Cat -> Item, S : -> Cat }
... }''').signatures["Spans"]
>>> term = item_term(("span", 0, 2, ("atom", "S")), spans)
>>> term, item_sort(term, spans)
(span(0, 2, S), 'Item')
"""

from __future__ import annotations

from typing import Any

from qvr_bridge.checking.checker import Signature
from qvr_bridge.terms import Term, make_term


def item_term(item: object, signature: Signature) -> Any:
    """An item as a term. An atom is a constant if the signature has it, and otherwise a word."""
    match item:
        case tuple(["atom", name]):
            return make_term(name) if name in signature.operations else name
        case tuple([functor, *arguments]):
            return make_term(functor, *(item_term(argument, signature) for argument in arguments))
    return item


def item_sort(term: object, signature: Signature) -> str | None:
    """The sort that the term's top operation gives, or None if the signature lacks that."""
    operation = signature.operations.get(term.op) if isinstance(term, Term) else None
    return operation.result if operation else None
