"""Terms with a fact for every node, as rules/typing/nodes.lp describes them.

The checker judges only distinct *shapes* of node (what a node is, and where it stands), but users'
rules and the REPL need whole trees. This reads a term's *flat form*, its tables of nodes and of
variables, and writes facts such as `child(0, 1, 2)`: node 2 is argument 1 of node 0. A fact is kept
as the text of its arguments, "0,1,2". Rows count from 0 in each term, so offsets keep several terms
apart.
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
from qvr_bridge.checking.flat import NONE, Flat, NodeColumn, VariableColumn
from qvr_bridge.checking.per_term import per_term
from qvr_bridge.checking.shapes import ShapeTable

VIOLATION = Predicate("violation", 2)  # violation(Node, Name), which users' rules derive
_NODE_ROW, _VARIABLE_ROW = f"{len(NodeColumn)}i", f"{len(VariableColumn)}i"  # struct formats


def node_rules() -> list[RuleFile]:
    """The rules that go with these facts."""
    return [parse.shipped(f"typing/{name}.lp") for name in ("signature", "terms", "nodes")]


def node_predicates() -> frozenset[Predicate]:
    """Those whose facts come from the terms."""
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
    def _signature(self) -> dict[str, list[str]]:
        signature = self.table.signature
        rows = signature_rows(signature) | {"vocabulary": vocabulary_rows(signature)}
        return {name: list(map(arguments, table)) for name, table in rows.items()}

    def _write(self, terms: list[NumberedTerm], apart: bool) -> dict[str, list[str]]:
        """For each predicate, the text of each fact's arguments."""
        found: dict[str, list[str]] = defaultdict(list)
        sorts = list(map(term, self.table.sort_names))  # as clingo strings

        @cache
        def atoms(shape: int) -> list[tuple[list[str], str]]:
            """For each fact of a shape: the list that it goes to, and its text after the node."""
            return [
                (found[name], f",{arguments(rest)}" if rest else "")
                for name, rest in self.table.shapes[shape].atoms()
            ]

        for number, flat, root, first_variable in terms:
            lead = f"{number}," if apart else ""
            found["term"].append(f"{lead}{number},{root}")
            variables = list(iter_unpack(_VARIABLE_ROW, flat.variables))
            levels = [row[VariableColumn.LEVEL] for row in variables]
            opened_at: dict[int, int] = {}  # each binder's first variable
            for variable, (sort, binder, annotation, *_) in enumerate(variables, first_variable):
                found["variable"].append(f"{lead}{variable},{sorts[sort]}")
                if binder != NONE:
                    position = variable - opened_at.setdefault(binder, variable)
                    found["bound_by"].append(f"{lead}{variable},{root + binder},{position}")
                if annotation != NONE:
                    found["annotation"].append(f"{lead}{variable},{root + annotation}")
            children: dict[int, int] = {}  # the last argument number given out under each parent
            nodes = iter_unpack(_NODE_ROW, flat.nodes)
            # `scope` is the innermost variable at a node, and `link` the one that it refers to.
            for node, (shape, parent, _, scope, link, _) in enumerate(nodes, root):
                for rows, rest in atoms(shape):
                    rows.append(f"{lead}{node}{rest}")
                if parent != NONE:
                    slot = children[parent] = children.get(parent, -1) + 1
                    found["child"].append(f"{lead}{root + parent},{slot},{node}")
                if link != NONE:
                    found["refers"].append(f"{lead}{node},{first_variable + link}")
                    found["de_bruijn"].append(f"{lead}{node},{levels[scope] - levels[link]}")
        return found
