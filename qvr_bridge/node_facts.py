"""Terms with a fact for every node, as rules/typing/nodes.lp describes them."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property, partial
from struct import iter_unpack
from typing import TYPE_CHECKING

from logic.solver import program
from logic.solver.statement import Predicate
from logic.solver.text import Value, term
from qvr_bridge.facts import signature_rows, vocabulary_rows
from qvr_bridge.flat import NONE, NodeColumn, VariableColumn

if TYPE_CHECKING:
    from collections.abc import Mapping

    from logic.solver.database import Facts
    from logic.solver.statement import RuleFile
    from qvr_bridge.flat import Flat
    from qvr_bridge.shapes import ShapeTable

VIOLATION = Predicate("violation", 2)


def node_rules() -> list[RuleFile]:
    """The rules that go with these facts."""
    return [program.shipped(f"typing/{name}.lp") for name in ("signature", "terms", "nodes")]


class NodeFacts:
    """The facts of some numbered terms. Their nodes are numbered on from one term to the next."""

    def __init__(self, table: ShapeTable, flats: Mapping[int, Flat]) -> None:
        self.table = table
        self.flats = flats
        self.roots: dict[int, int] = {}
        count = 0
        for number, flat in flats.items():
            self.roots[number] = count
            count += flat.size

    def base(self) -> Facts:
        """For a `Database`, which loads only the predicates that its rules read."""
        given = {predicate for file in node_rules() for predicate in file.declared} - {VIOLATION}
        return {predicate: partial(self._text, predicate.name) for predicate in given}

    def _text(self, name: str) -> str:
        return "".join([f"{name}({arguments}).\n" for arguments in self._arguments[name]])

    @cached_property
    def _arguments(self) -> dict[str, list[str]]:
        signature = self.table.signature
        found: dict[str, list[str]] = defaultdict(list)
        rows = signature_rows(signature) | {"vocabulary": vocabulary_rows(signature)}
        for name, table in rows.items():
            found[name] = [",".join(map(term, row)) for row in table]
        sorts = list(map(term, signature.sorts))
        shapes: dict[int, list[tuple[list[str], str]]] = {}
        first_variable = 0
        for number, flat in self.flats.items():
            root = self.roots[number]
            found["term"].append(f"{number},{root}")
            variables = list(iter_unpack(f"{len(VariableColumn)}i", flat.variables))
            levels = [row[VariableColumn.LEVEL] for row in variables]
            opened_at: dict[int, int] = {}
            for variable, (sort, binder, annotation, *_) in enumerate(variables, first_variable):
                found["variable"].append(f"{variable},{sorts[sort]}")
                if binder != NONE:
                    position = variable - opened_at.setdefault(binder, variable)
                    found["bound_by"].append(f"{variable},{root + binder},{position}")
                if annotation != NONE:
                    found["annotation"].append(f"{variable},{root + annotation}")
            children: dict[int, int] = {}
            nodes = iter_unpack(f"{len(NodeColumn)}i", flat.nodes)
            for node, (shape, parent, _, scope, link, _) in enumerate(nodes, root):
                if shape not in shapes:
                    atoms = self.table.shapes[shape].atoms()
                    shapes[shape] = [(found[name], _after_node(rest)) for name, rest in atoms]
                for arguments, rest in shapes[shape]:
                    arguments.append(f"{node}{rest}")
                if parent != NONE:
                    slot = children[parent] = children.get(parent, -1) + 1
                    found["child"].append(f"{root + parent},{slot},{node}")
                if link != NONE:
                    found["refers"].append(f"{node},{first_variable + link}")
                    found["de_bruijn"].append(f"{node},{levels[scope] - levels[link]}")
            first_variable += len(variables)
        return found


def _after_node(values: tuple[Value, ...]) -> str:
    return "".join(f",{term(value)}" for value in values)
