"""The bridge between terms and clingo: terms are flattened, and the rules judge their shapes.

A *term* is a tree, and its *signature* gives the *sort* (type) of each operation's arguments and
result. A term's *flat form* is a table with a row for each node. Each row names the node's *shape*:
what the node is, and which argument of which operation. The rules of rules/typing/terms.lp see no
more of a node than that, so each shape is judged once, and a term is well formed if all its shapes
are.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from threading import RLock
from typing import Any

from logic.errors import KanlogError
from logic.gc_pause import collector_paused
from qvr_bridge.checking.facts import FactRows, grounded, signature_rows, word_value
from qvr_bridge.checking.faults import term_error
from qvr_bridge.checking.flat import DATA, INDEX, VARIABLE, Flat, FlatGraph, NodeColumn, column
from qvr_bridge.checking.flatten import Flattener
from qvr_bridge.checking.graphs import GraphChecker, TupleGraph
from qvr_bridge.checking.inhabitation import Depths, least_depths
from qvr_bridge.checking.shapes import ArgumentPlace, ShapeTable
from qvr_bridge.errors import IllFormedError
from qvr_bridge.signature import SignatureData
from qvr_bridge.terms import Term


class Signature(SignatureData):
    """A signature, with the checker of its terms."""

    @cached_property
    def checker(self) -> Checker:
        """The checker that all users of this signature share, with what it has accepted."""
        return Checker(self)

    def __deepcopy__(self, memo: object) -> Signature:
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "checker"}


class Checker:
    """Decides what is well formed in one signature. Get it as `signature.checker`.

    A term keeps its flat form once it is accepted, and is not looked at again. clingo runs only
    when a batch has a shape that it has not judged before.

    Flat forms refer to `shapes`, `words` and `scopes`, which only ever grow: see `flat.py`.
    """

    def __init__(self, signature: SignatureData) -> None:
        self.signature = signature
        self.table = ShapeTable(signature)
        self.shapes = self.table.rows  # a row of integers for each judged shape
        self.words = self.table.words  # each data sort's words, in the order of their numbers
        self.scopes = self.table.scopes  # each set of sorts that has been in scope together
        self._faults: dict[int, str] = {}  # the rule that each rejected shape breaks
        # The place of a whole term of each sort: no operation is above it.
        self._roots = {sort: ArgumentPlace(signature, sort, None) for sort in signature.sorts}
        self._flatteners: dict[tuple[str | None, tuple[str, ...]], Flattener] = {}
        self._graphs = GraphChecker(signature)
        self._depths: dict[frozenset[str], Depths] = {}  # by the sorts in scope
        self._lock = RLock()

    def check(
        self, terms: Iterable[Term], sort: str | None = None, context: Sequence[str] = ()
    ) -> list[Flat]:
        """The flat forms of terms, or an `IllFormedError` for the first that is ill formed.

        `sort` is the principal one by default. `context` has the sorts of the free variables,
        outermost first, so that its last is index 0.
        """
        terms = _listed(terms)
        flats, rejected = self._flatten(terms, self.flattener(sort, context))
        if rejected:
            raise self._error(terms[rejected[0]], flats[rejected[0]], rejected[0])
        return flats

    def errors(
        self, terms: Iterable[Term], sort: str | None = None, context: Sequence[str] = ()
    ) -> list[IllFormedError | None]:
        """For each term, its first fault, or None if it is well formed."""
        terms = _listed(terms)
        flats, rejected = self._flatten(terms, self.flattener(sort, context))
        errors: list[IllFormedError | None] = [None] * len(terms)
        for item in rejected:
            errors[item] = self._error(terms[item], flats[item], item)
        return errors

    def check_graphs(self, graphs: Iterable[TupleGraph]) -> list[FlatGraph]:
        """The flat forms of (vertices, edges) pairs, or an `IllFormedError`."""
        return self._graphs.check(graphs)

    def least_depths(self, scope: Iterable[str] = ()) -> Depths:
        """How shallow each sort's and each operation's terms can be, given the sorts in scope."""
        sorts = frozenset(scope)
        if sorts not in self._depths:
            self._depths[sorts] = least_depths(self.signature, sorts)
        return self._depths[sorts]

    def flattener(self, sort: str | None = None, context: Sequence[str] = ()) -> Flattener:
        """What flattens, without judging them, the terms of a sort in a context."""
        key = self.signature.sort(sort).name, tuple(context)
        with self._lock:
            if key not in self._flatteners:
                names = [self.signature.sort(name).name for name in context]
                self._flatteners[key] = Flattener(self.table, self._roots[key[0]], names)
            return self._flatteners[key]

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the signature, which makes its checker anew."""
        return getattr, (self.signature, "checker")

    def _flatten(self, terms: list[Term], flattener: Flattener) -> tuple[list[Flat], list[int]]:
        """Every term's flat form, and the places in the list of those that are ill formed."""
        flats: list[Flat] = []
        fresh: list[int] = []  # the places of the terms that have not been accepted before
        rejected: list[int] = []
        with self._lock, collector_paused():
            for term in terms:
                # A term keeps its flat forms, by the flattener under which it was accepted.
                checked = term._checked if isinstance(term, Term) else None
                flat = checked.get(flattener) if checked else None
                if flat is None:
                    fresh.append(len(flats))
                    flat = flattener.flatten(term)
                flats.append(flat)
            if self.table.unjudged():
                self._judge_new_shapes()
        faulty = self._faults.keys()
        for item in fresh:
            term, flat = terms[item], flats[item]
            if faulty and not faulty.isdisjoint(column(flat.nodes, NodeColumn.SHAPE)):
                rejected.append(item)
            elif isinstance(term, Term):
                if term._checked is None:
                    term._checked = {}
                term._checked[flattener] = flat
        return flats, rejected

    def _judge_new_shapes(self) -> None:
        """Have the rules accept or reject each shape that has been met since the last time.

        Two words at one place differ to the rules only in which vocabularies list them. So of the
        words that agree on that, one speaks for all, and a large vocabulary costs no more.
        """
        # By place and vocabularies: the first such shape.
        speakers: dict[tuple[object, ...], int] = {}
        # The shape whose verdict each one takes.
        judged_as = {number: number for number in self.table.unjudged()}
        rows: FactRows = defaultdict(list, signature_rows(self.signature))
        for number in judged_as:
            shape = self.table.shapes[number]
            if shape.form == DATA and shape.subject is not None:  # the subject is a word
                sorts = self.table.vocabularies_with(shape.subject)
                judged_as[number] = speakers.setdefault((shape.place, *sorts), number)
                if judged_as[number] != number:
                    continue
                rows["vocabulary"] += [(sort, word_value(shape.subject)) for sort in sorts]
            for predicate, rest in shape.atoms():
                rows[predicate].append((number, *rest))
            # The subject is the sort of the variable that it reaches.
            if shape.form in (VARIABLE, INDEX) and shape.subject is not None:
                rows["refers"].append((number, number))  # a variable of its own, numbered alike
                rows["variable"].append((number, str(shape.subject)))
        faults = {number: rule.name for number, rule in grounded(rows, "terms").rows("fault", 2)}
        for number, judged in judged_as.items():
            if judged in faults:
                self._faults[number] = faults[judged]
            self.table.record(number, accepted=judged not in faults)

    def _error(self, term: object, flat: Flat, item: int) -> IllFormedError:
        """The error for a term's first rejected node. `item` is the term's place in its batch."""
        shapes = column(flat.nodes, NodeColumn.SHAPE)
        node = next(node for node, shape in enumerate(shapes) if shape in self._faults)
        return term_error(self.table, term, flat, node, self._faults[shapes[node]], item)


def _listed(terms: Iterable[Term]) -> list[Term]:
    if isinstance(terms, Term | str):
        raise KanlogError("the checker takes a list of terms", hint="put a lone term in [ ]")
    return list(terms)
