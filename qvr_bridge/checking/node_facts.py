"""Terms with a fact for every node, as rules/typing/nodes.lp describes them.

The checker judges only distinct *shapes* of node (what a node is, and where it stands), but users'
rules and the REPL need whole trees. This reads a term's *flat form*, its tables of nodes and of
variables, and writes facts such as `child(0, 1, 2)`: node 2 is argument 1 of node 0. A fact is kept
as the text of its arguments, "0,1,2". Rows count from 0 in each term, so offsets keep several terms
apart. If its first node and variable are both number 0, `Fun(Num, BoundVar(0))` has, among others:

    apply(0, "Fun", 2).   child(0, 0, 1).   child(0, 1, 2).
    bound_by(0, 0, 0).    variable 0 is bound at node 0, and is that binder's first
    annotation(0, 1).     node 1, its type, annotates it
    refers(2, 0).         node 2 uses it
    de_bruijn(2, 0).      by the index 0, which counts from the innermost variable in scope
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property, partial
from struct import calcsize, iter_unpack
from typing import NamedTuple

from logic.solver import parse
from logic.solver.program import Facts
from logic.solver.statement import Predicate, RuleFile
from logic.solver.terms import term
from qvr_bridge.checking.facts import arguments, signature_rows, vocabulary_rows
from qvr_bridge.checking.flat import NONE, Flat, NodeColumn, VariableColumn, column
from qvr_bridge.checking.per_term import per_term
from qvr_bridge.checking.shapes import ShapeTable

VIOLATION = Predicate("violation", 2)  # violation(Node, Name), which users' rules derive
_NODE_ROW, _VARIABLE_ROW = f"{len(NodeColumn)}i", f"{len(VariableColumn)}i"  # struct formats

FactTexts = dict[str, list[str]]  # for each predicate, the text of each fact's arguments


def node_rules() -> list[RuleFile]:
    """The rules that go with these facts."""
    return [parse.shipped(f"typing/{name}.lp") for name in ("signature", "terms", "nodes")]


def node_predicates() -> frozenset[Predicate]:
    """The predicates whose facts come from the terms."""
    _, terms, nodes = node_rules()
    return (terms.declared | nodes.declared) - {VIOLATION}


class NumberedTerm(NamedTuple):
    """A flat term with its own number, and those of its first node and its first variable."""

    number: int
    flat: Flat
    root: int = 0
    first_variable: int = 0

    def followed_by(self, number: int, flat: Flat) -> NumberedTerm:
        """The next term, whose nodes and variables are numbered on from this one's."""
        variables = len(self.flat.variables) // calcsize(_VARIABLE_ROW)
        return NumberedTerm(
            number, flat, self.root + self.flat.size, self.first_variable + variables
        )


class NodeFacts:
    """Writes the facts of one signature's terms."""

    def __init__(self, table: ShapeTable) -> None:
        self.table = table

    def of(self, terms: Iterable[NumberedTerm], *, apart: bool = False) -> Facts:
        """For each predicate a function that gives its facts, so that only those read are written.

        With `apart`, each fact of a term has the term's number first, for rules that per_term.py
        has rewritten to judge many terms at once.
        """
        terms = list(terms)
        written = cache(lambda: self._write(terms, apart))
        base: dict[Predicate, Callable[[], list[str]]] = {}
        for predicate in node_rules()[0].declared:  # those of signature.lp
            base[predicate] = partial(lambda name: self._signature[name], predicate.name)
        for predicate in node_predicates():
            key = per_term(predicate) if apart else predicate
            base[key] = partial(lambda name: written()[name], predicate.name)
        return base

    @cached_property
    def _signature(self) -> FactTexts:
        signature = self.table.signature
        rows = signature_rows(signature) | {"vocabulary": vocabulary_rows(signature)}
        return {name: list(map(arguments, table)) for name, table in rows.items()}

    def _write(self, terms: list[NumberedTerm], apart: bool) -> FactTexts:
        writer = _TermFactWriter(self.table)
        for numbered in terms:
            prefix = f"{numbered.number}," if apart else ""
            writer.facts["term"].append(f"{prefix}{numbered.number},{numbered.root}")
            writer.add_variables(numbered, prefix)
            writer.add_nodes(numbered, prefix)
        return writer.facts


class _TermFactWriter:
    """Gathers the facts of some terms. A term's `prefix` starts the text of each of its facts."""

    def __init__(self, table: ShapeTable) -> None:
        self.facts: FactTexts = defaultdict(list)
        self._table = table
        self._sorts = list(map(term, table.sort_names))  # as clingo strings
        self._shape_facts: dict[int, list[tuple[list[str], str]]] = {}  # see `_facts_of_shape`

    def add_variables(self, numbered: NumberedTerm, prefix: str) -> None:
        facts, root = self.facts, numbered.root
        first_of_binder: dict[int, int] = {}
        rows = iter_unpack(_VARIABLE_ROW, numbered.flat.variables)
        for variable, (sort, binder, annotation, *_) in enumerate(rows, numbered.first_variable):
            facts["variable"].append(f"{prefix}{variable},{self._sorts[sort]}")
            if binder != NONE:
                position = variable - first_of_binder.setdefault(binder, variable)
                facts["bound_by"].append(f"{prefix}{variable},{root + binder},{position}")
            if annotation != NONE:
                facts["annotation"].append(f"{prefix}{variable},{root + annotation}")

    def add_nodes(self, numbered: NumberedTerm, prefix: str) -> None:
        facts, root, shape_facts = self.facts, numbered.root, self._shape_facts
        # A variable's level counts from the outermost, so an index is a difference of two levels.
        levels = column(numbered.flat.variables, VariableColumn.LEVEL)
        last_slot: dict[int, int] = {}  # by parent; its arguments come in order
        rows = iter_unpack(_NODE_ROW, numbered.flat.nodes)
        for node, (shape, parent, _, innermost, used, _) in enumerate(rows, root):
            if shape not in shape_facts:
                shape_facts[shape] = self._facts_of_shape(shape)
            for texts, after_node in shape_facts[shape]:
                texts.append(f"{prefix}{node}{after_node}")
            if parent != NONE:
                slot = last_slot[parent] = last_slot.get(parent, -1) + 1
                facts["child"].append(f"{prefix}{root + parent},{slot},{node}")
            if used != NONE:  # the node uses this variable
                facts["refers"].append(f"{prefix}{node},{numbered.first_variable + used}")
                facts["de_bruijn"].append(f"{prefix}{node},{levels[innermost] - levels[used]}")

    def _facts_of_shape(self, shape: int) -> list[tuple[list[str], str]]:
        """For each fact of such a node: the list that it goes to, and its text after the node."""
        return [
            (self.facts[predicate], f",{arguments(rest)}" if rest else "")
            for predicate, rest in self._table.shapes[shape].atoms()
        ]
