"""Which names a wrong output's variables should take, so that the fewest differences are shown.

The gold is the form that a test set expects, and the output is a model's. The names of variables do
not count. If the gold is `?film :by M0` and the output `?x :by M1`, then calling `?x` `?film`
leaves `M1` as the only difference.

A renaming lists a name for each of the output's variables, in the order in which they first occur.
To try one, both graphs are outlined (prepared for display) and `differing_lines` lists where they
differ. With a few variables, every renaming is tried. With more, the search starts from the names
as written and from the gold's names in order, and changes one name at a time while that helps.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from logic.corpus.equality.arc_lines import differing_lines
from logic.corpus.equality.compared import Compared
from logic.corpus.equality.graph import Graph
from logic.corpus.equality.lines import MarkedLine
from logic.corpus.equality.outline import outline_of

#: The search ends once its tries, each of which pairs all nodes, have looked at this many pairs.
_MOST_NODE_PAIRS = 100_000
_FEW_VARIABLES = 4

_Renaming = tuple[str, ...]


class _Clutter(NamedTuple):
    """How much some lines show. Less is better, and the first field weighs most."""

    #: A line has the output's side and the gold's. One is empty if something is extra or missing.
    filled_sides: int
    #: The pieces of text that are highlighted as different.
    marked_terms: int


def lines_under_best_renaming(compared: Compared, compared_as: str) -> list[MarkedLine]:
    """`compared_as` is the notation's kind: "set" for SPARQL's clauses, "slots" for TOP's text."""
    gold_names, output_names = _variable_names(compared.gold), _variable_names(compared.output)
    has_clauses, has_text = compared_as == "set", compared_as == "slots"
    gold = outline_of(compared.gold, gold_names, has_clauses=has_clauses)

    def lines_under(renaming: _Renaming) -> list[MarkedLine]:
        new_names = dict(zip(output_names, renaming, strict=True))
        output = outline_of(compared.output, new_names, has_clauses=has_clauses)
        return differing_lines(gold, output, is_ordered=compared.is_ordered, has_text=has_text)

    as_written = tuple(output_names.values())
    all_names = tuple(dict.fromkeys([*gold_names.values(), *as_written]))
    in_gold_order = all_names[: len(as_written)]
    waiting = deque([in_gold_order, *_with_one_change(as_written, all_names)])
    if len(all_names) <= _FEW_VARIABLES:
        waiting += permutations(all_names, len(as_written))

    best_lines = lines_under(as_written)
    tried = {as_written}
    most_tries = _MOST_NODE_PAIRS // (len(compared.gold.nodes) * len(compared.output.nodes))
    while waiting and len(tried) <= most_tries:
        renaming = waiting.popleft()
        if renaming in tried:
            continue
        tried.add(renaming)
        lines = lines_under(renaming)
        if _clutter(lines) < _clutter(best_lines):
            best_lines = lines
            waiting += _with_one_change(renaming, all_names)
    return best_lines


def _clutter(lines: Sequence[MarkedLine]) -> _Clutter:
    sides = [side for line in lines for side in (line.output, line.gold) if side]
    return _Clutter(len(sides), sum(term.is_marked for side in sides for term in side))


def _with_one_change(renaming: _Renaming, all_names: Sequence[str]) -> Iterator[_Renaming]:
    """Each way to give one variable another name. If a variable has that name, the two swap."""
    for old in renaming:
        for new in all_names:
            swap = {old: new, new: old}
            yield tuple([swap.get(name, name) for name in renaming])


def _variable_names(graph: Graph) -> dict[int, str]:
    """A name for each variable's node. A name that is bound again in another scope gets a prime."""
    names: dict[int, str] = {}
    for variable, node in graph.variables.items():
        name = variable.partition(" ")[0]  # what follows a space tells its scope
        while name in names.values():
            name += "'"
        names[node] = name
    return names
