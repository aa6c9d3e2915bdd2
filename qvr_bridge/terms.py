"""Terms: immutable trees of operations, words and de Bruijn indices.

A *word* is a bare value at a leaf. A de Bruijn index names a bound variable by counting outwards
from the innermost, as in `BoundVar(0)`. A term knows no types: a signature's checker judges it
later.

Nothing here recurses, so a term may be as deep as it is large.

>>> term = make_term("Fun", make_term("Num"), make_term("Call", bound_var(0), "zero"))
>>> print(term)
Fun(Num, Call(BoundVar(0), "zero"))
"""

from __future__ import annotations

import json
import math
from collections.abc import Hashable, Iterable, Iterator
from json.encoder import encode_basestring
from numbers import Integral
from typing import Any, Protocol, TypeAlias, TypeGuard

from logic.errors import KanlogError, LimitError
from qvr_bridge.checking.flat import Flat

BOUND_VAR = "BoundVar"
MAX_NODES = 1_000_000  # a shared subterm counts each time that it occurs

Word: TypeAlias = str | int | float | bool | bytes
Preorder: TypeAlias = list[tuple[str, int] | Word]  # an operation comes with its arity


class Vector(Protocol):
    """A tensor or an array with one axis, which may stand for a word of an open vocabulary."""

    @property
    def ndim(self) -> int: ...

    def tolist(self) -> Any: ...


Argument: TypeAlias = "Term | Word | Vector"


class Term:
    """An operation applied to arguments: terms, and bare words, indices or vectors.

    Terms are equal when they have the same structure and their words have the same types and
    values, so 1, 1.0, True and "1" all differ.
    """

    __slots__ = ("_args", "_checked", "_op")

    _op: str
    _args: tuple[Argument, ...]
    # The checker's cache: the term's table of nodes, by each sort and context that accepted it.
    _checked: dict[object, Flat] | None

    def __init__(self, op: str, args: Iterable[Argument] = ()) -> None:
        self._op = op
        self._args = tuple(args)
        self._checked = None
        for slot, argument in enumerate(self._args):
            if (
                not (isinstance(argument, Term) or is_vector(argument))
                and plain_word(argument) is None
            ):
                raise KanlogError(
                    f"argument {slot} of {op} is {argument!r:.40}",
                    hint="an argument is a term, a word, or a tensor or an array with one axis",
                )

    @property
    def op(self) -> str:
        return self._op

    @property
    def args(self) -> tuple[Argument, ...]:
        return self._args

    def with_(self, *, op: str | None = None, args: Iterable[Argument] | None = None) -> Term:
        """A term with another operation, or other arguments."""
        return Term(self._op if op is None else op, self._args if args is None else args)

    def to_tuple(self) -> tuple[Any, ...]:
        """The term as nested tuples `(op, *args)`."""
        built: list[Any] = []
        # In reverse preorder, a node's arguments are on top of the stack, the first uppermost.
        for node in reversed(list(self.walk())):
            if isinstance(node, Term):
                node = (node._op, *[built.pop() for _ in node._args])  # type: ignore[assignment]
            built.append(node)
        result: tuple[Any, ...] = built[0]
        return result

    def walk(self) -> Iterator[Argument]:
        """The term and everything in it, each node before its arguments, left to right."""
        pending: list[Argument] = [self]
        for _ in range(2 * MAX_NODES):  # a BoundVar is one node, and two steps
            node = pending.pop()
            yield node
            if isinstance(node, Term):
                pending += node._args[::-1]
            if not pending:
                return
        raise too_large()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Term):
            return NotImplemented
        pending = [(self, other)]
        for _ in range(MAX_NODES):
            left, right = pending.pop()
            if left._op != right._op or len(left._args) != len(right._args):
                return False
            for mine, theirs in zip(left._args, right._args, strict=True):
                if mine is theirs:
                    continue
                if isinstance(mine, Term):
                    if not isinstance(theirs, Term):
                        return False
                    pending.append((mine, theirs))
                elif isinstance(theirs, Term) or _leaf_key(mine) != _leaf_key(theirs):
                    return False
            if not pending:
                return True
        raise too_large()

    def __hash__(self) -> int:
        return hash(tuple(n._op if isinstance(n, Term) else _leaf_key(n) for n in self.walk()))

    def __reduce__(self) -> tuple[Any, ...]:
        nodes = [(n._op, len(n._args)) if isinstance(n, Term) else n for n in self.walk()]
        return from_preorder, (nodes,)

    def __copy__(self) -> Term:
        return self

    def __deepcopy__(self, memo: object) -> Term:
        return self

    def __repr__(self) -> str:
        return "".join(self.spelling())

    def spelling(self) -> Iterator[str]:
        """The term's text, piece by piece."""
        # For each open bracket, the arguments that are left outside it. `break` goes down into a
        # node, and `else` comes back up when its arguments are used up.
        ancestors: list[Iterator[Argument]] = []
        arguments: Iterator[Argument] = iter((self,))
        comma, steps = "", 1  # what goes before the next piece, and the nodes met so far
        while steps <= 2 * MAX_NODES:
            for node in arguments:
                if not isinstance(node, Term):
                    yield comma + (_quoted(node) if type(node) is str else show_word(node))
                elif node._args:
                    yield f"{comma}{node._op}("
                    ancestors.append(arguments)
                    arguments, comma, steps = iter(node._args), "", steps + len(node._args)
                    break
                else:
                    yield f"{comma}{node._op}"
                comma = ", "
            else:
                if not ancestors:
                    return
                yield ")"
                arguments = ancestors.pop()
        raise too_large()


_new = object.__new__
_USUAL_TYPES = frozenset({Term, str, int})


def make_term(op: str, *args: Argument) -> Term:
    """The term `op(args)`. A binder takes its annotations, then the arguments in its scope."""
    for argument in args:
        if type(argument) not in _USUAL_TYPES:
            return Term(op, args)
    term = _new(Term)  # skips a Python call, in what is the inner loop of every data loader
    term._op = op
    term._args = args
    term._checked = None
    return term


def unchecked_term(op: str, *args: Argument) -> Term:
    """`make_term`, for arguments that are known to be terms and words."""
    term = _new(Term)
    term._op = op
    term._args = args
    term._checked = None
    return term


def bound_var(index: int) -> Term:
    """The variable with this de Bruijn index: 0 is the innermost, of whatever sort."""
    return make_term(BOUND_VAR, index)


def too_large() -> LimitError:
    return LimitError(f"a term may have at most {MAX_NODES:,} nodes")


def from_preorder(nodes: Preorder) -> Term:
    """The term with these nodes, each before its arguments."""
    built: list[Any] = []
    for node in reversed(nodes):
        if isinstance(node, tuple):
            built.append(unchecked_term(node[0], *[built.pop() for _ in range(node[1])]))
        else:
            built.append(node)
    term: Term = built[0]
    return term


def is_lone(given: object) -> bool:
    """Whether a caller gave one term or one bare word, rather than a collection of them."""
    return isinstance(given, Term | Word)


def is_vector(value: object) -> TypeGuard[Vector]:
    return getattr(value, "ndim", None) == 1


def _leaf_key(leaf: object) -> Hashable:
    """What a word or a vector is compared and hashed by."""
    return (
        ("vector", *leaf.tolist()) if type(leaf) is not str and is_vector(leaf) else word_key(leaf)
    )


def plain_word(value: object) -> Word | None:
    """A word as the built-in type that it stands for (NumPy's scalars do), or None if no word."""
    if isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str.__str__(value)  # the plain text, whatever a subclass makes of `str`
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, float):
        return float(value)
    if getattr(value, "ndim", None) == 0 and type(item := value.item()) in (bool, int, float, str):  # type: ignore[attr-defined]
        return plain_word(item)
    return bytes(value) if isinstance(value, bytes) else None


def word_key(word: object) -> Hashable:
    """A dictionary key that tells words apart by type as well as by value."""
    if type(word) is str:
        return word
    plain = word if type(word) is int else plain_word(word)
    if plain is None:
        raise KanlogError(
            f"a {type(word).__name__} is not a word",
            hint="a word is a string, an integer, a float, a Boolean or bytes",
        )
    if isinstance(plain, str):
        return plain
    # As hex, NaN equals itself and -0.0 differs from 0.0.
    return type(plain).__name__, plain.hex() if isinstance(plain, float) else plain


def show_word(word: object) -> str:
    """A word as it is written in a term. Strings are JSON strings."""
    plain = word if type(word) is str else plain_word(word)
    if isinstance(plain, str):
        return _quoted(plain)
    if isinstance(plain, bytes):
        return "b" + json.dumps(plain.decode("latin-1"))
    if isinstance(plain, bool) or (isinstance(plain, float) and not math.isfinite(plain)):
        return f"<{plain}>"  # True and inf are free to be names of operations
    if is_vector(word):
        return f"<a vector of {len(word.tolist())}>"
    return repr(word if plain is None else plain)


def _quoted(text: str) -> str:
    return encode_basestring(text) if text.isprintable() else json.dumps(text)
