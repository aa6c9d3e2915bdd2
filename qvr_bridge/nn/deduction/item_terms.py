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

A *data* sort, as Pos is, holds words. An atom there is a word, even if an operation has its name:

>>> item_term(("span", ("atom", "S"), 2, ("atom", "S")), spans)
span("S", 2, S)
"""

from __future__ import annotations

from itertools import zip_longest
from typing import Any

from qvr_bridge.checking.checker import Signature
from qvr_bridge.terms import Term, make_term


def item_term(item: object, signature: Signature, sort: str | None = None) -> Any:
    """An item as a term. `sort` is the one that its place calls for, if that is known.

    An item that does not fit the signature gives an ill-formed term, which the encoder refuses.
    """
    match item:
        case tuple(["atom", name]):
            takes_a_word = sort is not None and signature.sorts[sort].kind == "data"
            return make_term(name) if name in signature.operations and not takes_a_word else name
        case tuple([functor, *arguments]):
            operation = signature.operations.get(functor)
            sorts = operation.arguments[: len(arguments)] if operation else ()
            subterms = [
                item_term(argument, signature, argument_sort)
                for argument, argument_sort in zip_longest(arguments, sorts)
            ]
            return make_term(functor, *subterms)
    return item


def item_sort(term: object, signature: Signature) -> str | None:
    """The sort that the term's top operation gives, or None if the signature lacks that."""
    operation = signature.operations.get(term.op) if isinstance(term, Term) else None
    return operation.result if operation else None
