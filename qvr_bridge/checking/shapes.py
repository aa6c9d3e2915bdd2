"""The distinct shapes of nodes: what a node is, and the place where it stands.

A *place* is one argument of one operation, or the root, and asks for a *sort* (type). So in
`S(S(S(Z)))` the two inner `S` have one shape: `S` of one argument, as argument 0 of `S`. A *binder*
is an operation that introduces variables; its first arguments annotate them, and the rest are in
their scope.

A term refers to a variable by counting outwards from the innermost, in one of two ways. The term
`BoundVar(0)` stands for the variable, so its place must ask for the variable's sort. A bare *index*
`0` only points at it: its place asks for a sort of the kind "index", and any variable will do.

The typing rules see nothing else of a node, so each shape needs judging only once. Shapes are
numbered as they are met, whether or not they make sense.
"""

from __future__ import annotations

from array import array
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from logic.solver.terms import Value
from qvr_bridge.checking.facts import word_value
from qvr_bridge.checking.flat import DATA, INDEX, NONE, REJECTED, VARIABLE, VECTOR, ShapeColumn
from qvr_bridge.signature import BoundVariable, Operation, SignatureData
from qvr_bridge.terms import Word, plain_word, word_key

#: The form of a node that applies an operation. Those of leaves, from flat.py, are negative: a word
#: (DATA), a VECTOR, a BoundVar (VARIABLE) and a bare INDEX of a variable.
APPLICATION = 0


class ArgumentPlace:
    """One argument of one operation, or a root, with the shapes met there."""

    def __init__(
        self, signature: SignatureData, sort: str | None, operation: Operation | None, slot: int = 0
    ) -> None:
        self.sort = sort  # None below an operation that is itself at fault
        self.operation = operation  # None at a root
        self.slot = slot  # which of its arguments, from 0
        self.is_index = sort is not None and signature.sorts[sort].kind == "index"
        # In `Fun(type, body)` the first place is an annotation, and the second has a new variable.
        self.is_annotation = operation is not None and slot < operation.first_scoped
        self.new_variables: tuple[BoundVariable, ...] = ()  # those whose scope starts here
        if operation is not None and slot == operation.first_scoped:
            self.new_variables = operation.variables
        # The number of each shape met here, by the keys that `ShapeTable._number` lists.
        self.shapes: dict[Hashable, int] = {}
        # The known operations among them, by name: a shortcut for the walk in flatten.py.
        self.applications: dict[str, AppliedOperation] = {}


@dataclass(frozen=True, slots=True)
class AppliedOperation:
    """The shape of an operation with so many arguments at one place, and the places of those."""

    shape: int
    arity: int
    places: tuple[ArgumentPlace, ...]


class NodeShape(NamedTuple):
    """What a node is, and where it stands.

    node           form          subject
    S(Z)           APPLICATION   "S", with the arity 1
    "cat"          DATA          "cat"; None for a value that cannot be a word
    BoundVar(0)    VARIABLE      the sort of the variable; None if it is unbound
    0              INDEX         likewise
    a tensor       VECTOR        None
    """

    place: ArgumentPlace
    form: int
    subject: object
    arity: int = 0

    @property
    def is_word(self) -> bool:
        return self.form == DATA and self.subject is not None

    @property
    def variable_sort(self) -> str | None:
        """The sort of the variable that the node reaches, if it reaches one."""
        reaches_variable = self.form in (VARIABLE, INDEX) and self.subject is not None
        return str(self.subject) if reaches_variable else None

    def atoms(self) -> Iterator[tuple[str, tuple[Value, ...]]]:
        """The facts that rules/typing/terms.lp is told of such a node, as (predicate, arguments).

        The caller puts the node first: ("apply", ("S", 1)) becomes `apply(Node, "S", 1)`. One fact
        says where the node stands, and one what it is.
        """
        if self.place.operation is not None:
            yield "place", (self.place.operation.name, self.place.slot)
        elif self.place.sort is not None:
            yield "root", (self.place.sort,)
        if self.form == APPLICATION:
            yield "apply", (word_value(self.subject), self.arity)
        elif self.form == VECTOR:
            yield "vector", ()
        elif self.form in (VARIABLE, INDEX):
            # The variable's sort is left out: the rules are told which variable the node `refers`
            # to, and find its sort there. It is in the shape because the verdict depends on it.
            yield "bound_var" if self.form == VARIABLE else "index", ()
        elif self.is_word:  # a bare value that is no word gets no such fact
            yield "word", (word_value(self.subject),)


class ShapeTable:
    """The shapes met so far in one signature.

    A shape's life has two steps. The walk over a term meets it, and calls `application`, `word`,
    `vector` or `reference`, which adds it to `shapes`; its index there is its number. Later the
    checker has the rules judge all that are `unjudged`, and `record` gives each its row of `rows`,
    which is what the networks read.
    """

    def __init__(self, signature: SignatureData) -> None:
        self.signature = signature
        self.shapes: list[NodeShape] = []
        self.rows = array("i")  # for each judged shape, the integers of `ShapeColumn`
        self.sort_names = list(signature.sorts)
        self.sort_numbers = {name: number for number, name in enumerate(signature.sorts)}
        # Each data sort's words. A sort with no vocabulary gains them as they are accepted.
        self.words: dict[str, list[Word]] = {
            sort.name: list(sort.vocab or ())
            for sort in signature.sorts.values()
            if sort.kind == "data"
        }
        # Each set of sorts whose variables have been in scope together, numbered by its index in
        # this list. Shapes do not depend on them. A flattened term stores such a number with each
        # variable, which tells a decoder at once which sorts of variable a node could have used.
        self.scopes: list[frozenset[str]] = [frozenset()]
        self._wider_scopes: dict[tuple[int, str], int] = {}  # the results of `wider_scope`
        self._word_numbers = {
            sort: {word_key(word): number for number, word in enumerate(words)}
            for sort, words in self.words.items()
        }
        # An operation's *symbol* is its number. A leaf's is its form.
        self._symbols = {name: number for number, name in enumerate(signature.operations)}
        # The place of a faulty operation's arguments.
        self._nowhere = ArgumentPlace(signature, None, None)
        self._places = {
            op.name: tuple(
                ArgumentPlace(signature, sort, op, slot) for slot, sort in enumerate(op.arguments)
            )
            for op in signature.operations.values()
        }

    def application(self, place: ArgumentPlace, op: object, arity: int) -> AppliedOperation:
        name = op if isinstance(op, str) else repr(op)
        shape = self._number((APPLICATION, name, arity), NodeShape(place, APPLICATION, name, arity))
        places = self._places.get(name)
        if places is None or len(places) != arity:
            return AppliedOperation(shape, arity, (self._nowhere,) * arity)
        place.applications[name] = AppliedOperation(shape, arity, places)
        return place.applications[name]

    def word(self, place: ArgumentPlace, value: object) -> int:
        """The shape of a bare value that is no index."""
        word = plain_word(value)
        if word is None:
            return self._number((DATA,), NodeShape(place, DATA, None))
        return self._number(word_key(word), NodeShape(place, DATA, word))

    def vector(self, place: ArgumentPlace) -> int:
        return self._number((VECTOR,), NodeShape(place, VECTOR, None))

    def reference(self, place: ArgumentPlace, form: int, sort: int) -> int:
        """The shape of a BoundVar or an index that reaches a variable of this sort, or NONE."""
        subject = None if sort == NONE else self.sort_names[sort]
        return self._number((form, sort), NodeShape(place, form, subject))

    def wider_scope(self, scope: int, sort: str) -> int:
        """The index in `scopes` of the sorts in scope once a variable of this sort is bound.

        `scope` is the index of those that were in scope before.
        """
        wider = self._wider_scopes.get((scope, sort))
        if wider is None:
            sorts = self.scopes[scope] | {sort}
            if sorts not in self.scopes:
                self.scopes.append(sorts)
            wider = self._wider_scopes[scope, sort] = self.scopes.index(sorts)
        return wider

    def vocabularies_with(self, word: object) -> list[str]:
        """The closed sorts that list a word."""
        key, sorts = word_key(word), self.signature.sorts
        return [
            name for name, keys in self._word_numbers.items() if sorts[name].vocab and key in keys
        ]

    def unjudged(self) -> range:
        """The shapes that have no row yet."""
        return range(len(self.rows) // len(ShapeColumn), len(self.shapes))

    def record(self, number: int, accepted: bool) -> None:
        """Give the first unjudged shape its row: symbol, sort, slot and word."""
        place, form, subject, _ = self.shapes[number]
        if not accepted or place.sort is None:
            self.rows.extend((REJECTED, NONE, 0, NONE))
            return
        symbol = self._symbols[str(subject)] if form == APPLICATION else form
        word = self._word_number(place.sort, subject) if form == DATA else NONE  # type: ignore[arg-type]
        self.rows.extend((symbol, self.sort_numbers[place.sort], place.slot, word))

    def _word_number(self, sort: str, word: Word) -> int:
        words = self.words[sort]
        number = self._word_numbers[sort].setdefault(word_key(word), len(words))
        if number == len(words):
            words.append(word)
        return number

    def _number(self, key: Hashable, shape: NodeShape) -> int:
        """A shape's number, which is new if its place has not met this key.

        A key tells apart the shapes of one place. A word's is its `word_key`, and the others start
        with the form:

            (APPLICATION, name, arity)
            (VARIABLE or INDEX, the number of the variable's sort, or NONE if it is unbound)
            (VECTOR,)    every vector
            (DATA,)      every bare value that cannot be a word
        """
        number = shape.place.shapes.get(key)
        if number is None:
            self.shapes.append(shape)
            number = shape.place.shapes[key] = len(self.shapes) - 1
        return number
