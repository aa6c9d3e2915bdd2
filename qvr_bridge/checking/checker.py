"""Checking terms against a signature: they are flattened, and clingo judges their shapes.

A *term* is a tree, and its *signature* gives the *sort* (type) of each operation's arguments and
result. A term's *flat form* is a table with a row for each node. Each row names the node's *shape*:
what the node is, and its *place*, which is one argument of one operation. The rules of
rules/typing/terms.lp see no more of a node than that. So each shape is judged once, and a term is
well formed if all its shapes are.

>>> from qvr_bridge import parse_term, resolve
>>> nat = resolve("signature Nat { sorts { N : object } constructors { Z : -> N, S : N -> N } }")
>>> checker = nat.signatures["Nat"].checker
>>> good, bad = checker.errors([parse_term("S(S(Z))"), parse_term("S(S(Z, Z))")])
>>> good, bad.rule, bad.path
(None, 'wrong_arity', (('S', 0),))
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
from qvr_bridge.checking.flat import Flat, FlatGraph, NodeColumn, column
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
        return self  # a signature never changes, and a copied network should share its checker

    def __getstate__(self) -> dict[str, Any]:
        """Leave the checker out of a pickle: it is a cache, and holds a lock."""
        return {name: value for name, value in vars(self).items() if name != "checker"}


class Checker:
    """Decides what is well formed in one signature. Get it as `signature.checker`.

    A term keeps its flat form once it is accepted, and is not looked at again. clingo runs only
    when a batch has a shape that it has not judged before.

    `table` numbers every shape that has been met. Each judged shape has a row in `shapes`, and a
    rejected one also has an entry in `_faults`. The numbers in flat forms index `shapes`, `words`
    and `scopes`, so these only ever grow.
    """

    def __init__(self, signature: SignatureData) -> None:
        self.signature = signature
        self.table = ShapeTable(signature)
        self.shapes = b""  # a packed table with the columns of `ShapeColumn`
        self.words = self.table.words  # each data sort's words, in the order of their numbers
        self.scopes = self.table.scopes  # each set of sorts that has been in scope together
        self._faults: dict[int, str] = {}  # the rule that each rejected shape breaks
        self._lock = RLock()  # guards `table` and `_faults`, as threads may share a checker
        # The place of a whole term of each sort: no operation is above it.
        self._roots = {sort: ArgumentPlace(signature, sort, None) for sort in signature.sorts}
        self._graphs = GraphChecker(signature)
        # The results of `flattener`, by sort and context, and of `least_depths`, by scope.
        self._flatteners: dict[tuple[str, tuple[str, ...]], Flattener] = {}
        self._depths: dict[frozenset[str], Depths] = {}

    def check(
        self, terms: Iterable[Term], sort: str | None = None, context: Sequence[str] = ()
    ) -> list[Flat]:
        """The flat forms of terms, or an `IllFormedError` for the first that is ill formed.

        `sort` is what the terms should have, by default the signature's first sort of trees.
        `context` has the sorts of the free variables, outermost first: its last is `BoundVar(0)`.
        """
        terms = _listed(terms)
        flats, rejected = self._judge(terms, self.flattener(sort, context))
        if rejected:
            raise self._error(terms[rejected[0]], flats[rejected[0]], rejected[0])
        return flats

    def errors(
        self, terms: Iterable[Term], sort: str | None = None, context: Sequence[str] = ()
    ) -> list[IllFormedError | None]:
        """For each term, its first fault, or None if it is well formed."""
        terms = _listed(terms)
        flats, rejected = self._judge(terms, self.flattener(sort, context))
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
        """The object that flattens, without judging them, the terms of a sort in a context."""
        sort = self.signature.sort(sort).name
        key = sort, tuple(context)
        if key not in self._flatteners:
            free_sorts = [self.signature.sort(name).name for name in context]
            with self._lock:
                flattener = Flattener(self.table, self._roots[sort], free_sorts)
                self._flatteners.setdefault(key, flattener)  # unless another thread was first
        return self._flatteners[key]

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the signature, which makes its checker anew."""
        return getattr, (self.signature, "checker")

    def _judge(self, terms: list[Term], flattener: Flattener) -> tuple[list[Flat], list[int]]:
        """Every term's flat form, and the indices in `terms` of those that are ill formed."""
        # A term keeps its flat forms, by the flattener under which it was accepted.
        flats: list[Any] = [
            term._checked.get(flattener) if isinstance(term, Term) and term._checked else None
            for term in terms
        ]
        rejected: list[int] = []
        if all(flats):
            return flats, rejected
        fresh = [item for item, flat in enumerate(flats) if flat is None]
        with self._lock, collector_paused():
            for item in fresh:
                flats[item] = flattener.flatten(terms[item])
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
        """Have the rules accept or reject each shape that has been met since the last time."""
        representatives = _representatives(self.table)
        facts = _shape_facts(self.table, dict.fromkeys(representatives.values()))
        faults = {shape: rule.name for shape, rule in grounded(facts, "terms").rows("fault", 2)}
        for shape, representative in representatives.items():
            if representative in faults:
                self._faults[shape] = faults[representative]
            self.table.record(shape, accepted=representative not in faults)
        self.shapes = self.table.rows.tobytes()

    def _error(self, term: object, flat: Flat, item: int) -> IllFormedError:
        """The error for a term's first rejected node. `item` is the term's index in its batch."""
        shapes = column(flat.nodes, NodeColumn.SHAPE)
        node = next(node for node, shape in enumerate(shapes) if shape in self._faults)
        return term_error(self.table, term, flat, node, self._faults[shapes[node]], item)


def _representatives(table: ShapeTable) -> dict[int, int]:
    """For each unjudged shape, the shape whose verdict it takes. Most take their own.

    To the rules, two words at one place differ only in which vocabularies list them. So the first
    of the words that agree on that stands for them all, and a large vocabulary costs no more.
    """
    representatives = {}
    first_words: dict[tuple[object, ...], int] = {}  # by place and vocabularies
    for number in table.unjudged():
        shape = table.shapes[number]
        if shape.is_word:
            vocabularies = table.vocabularies_with(shape.subject)
            representatives[number] = first_words.setdefault((shape.place, *vocabularies), number)
        else:
            representatives[number] = number
    return representatives


def _shape_facts(table: ShapeTable, numbers: Iterable[int]) -> FactRows:
    """The facts of the signature, and of one node for each of these shapes, numbered as it is."""
    facts: FactRows = defaultdict(list, signature_rows(table.signature))
    for node in numbers:
        shape = table.shapes[node]
        for predicate, arguments in shape.atoms():
            facts[predicate].append((node, *arguments))
        if shape.is_word:
            word = shape.subject
            facts["vocabulary"] += [
                (sort, word_value(word)) for sort in table.vocabularies_with(word)
            ]
        elif shape.variable_sort is not None:
            variable = node  # only its sort matters, so each node gets a variable of its own
            facts["refers"].append((node, variable))
            facts["variable"].append((variable, shape.variable_sort))
    return facts


def _listed(terms: Iterable[Term]) -> list[Term]:
    if isinstance(terms, Term | str):
        raise KanlogError("the checker takes a list of terms", hint="put a lone term in [ ]")
    return list(terms)
