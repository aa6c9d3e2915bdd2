"""What every reader gives: an example, unfolded into positions.

A row's *form*, such as `eat ( agent = Emma )`, denotes a tree. Each node is a *position*, with a
word and a category. The edge from its parent has a *label*, and its *address* is the labels from
the root down to it, such as `agent.nmod_in`. A graph is *unfolded* into a tree by repeating a
shared node under each of its parents.

>>> shape = Shape(parents=(-1, 0, 1), labels=("", "theme", "nmod_on"))
>>> example = Example(1, "", "", shape, ("eat", "cake", "plate"), ("verb", "noun", "noun"))
>>> list(example.positions())
[('', 'eat'), ('theme', 'cake'), ('theme.nmod_on', 'plate')]
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from logic.corpus.address import ROOT, extend
from logic.corpus.limits import MAX_DEPTH, MAX_LABEL, MAX_POSITIONS, too_deep, too_many_positions
from logic.corpus.memo import Memo
from logic.errors import CorpusError, LimitError


def _child_address(edge: tuple[str, str]) -> str:
    """The address under an edge, which is given as the parent's address and the label."""
    address, label = edge
    if not label:
        raise CorpusError("an edge has no label")
    if len(label) > MAX_LABEL:
        raise LimitError(f"a label is longer than {MAX_LABEL} characters, which is the limit")
    return extend(address, label)


#: Indexing a `Memo` calls its function, once for each distinct key.
_ADDRESSES = Memo(_child_address, size=500_000)


class Shape:
    """An unfolded tree without its words, shared by the examples that have it.

    Positions are in preorder. Position 0 is the root, with parent -1 and label "".

    If the form was a graph, `nodes` has for each position the first one that is the same node, or
    -1 for a constant. So `want(Bo, nap(Bo))` has (0, 1, 2, 1) if the two Bos are one node. It is
    empty if the notation cannot say that a node is shared.
    """

    __slots__ = ("addresses", "labels", "nodes", "parents", "template")

    def __init__(
        self, parents: tuple[int, ...], labels: tuple[str, ...], nodes: tuple[int, ...] = ()
    ) -> None:
        self.parents = parents
        self.labels = labels
        self.nodes = nodes
        if nodes:  # many graphs unfold into one tree
            tree = SHAPES[parents, labels]
            self.addresses: tuple[str, ...] = tree.addresses
            #: The addresses, sorted, once for each position.
            self.template: tuple[str, ...] = tree.template
            return
        if len(parents) > MAX_DEPTH:  # or else it is within both limits
            _check_size(parents)
        addresses: list[str] = []
        for parent, label in zip(parents, labels, strict=True):
            addresses.append(_ADDRESSES[addresses[parent], label] if parent >= 0 else ROOT)
        self.addresses = tuple(addresses)
        self.template = tuple(sorted(addresses))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Shape):
            return NotImplemented
        return self.parents == other.parents and self.labels == other.labels

    def __hash__(self) -> int:
        return hash(self.addresses)

    def __repr__(self) -> str:
        return f"Shape({self.parents}, {self.labels})"


def _check_size(parents: tuple[int, ...]) -> None:
    if len(parents) > MAX_POSITIONS:
        raise too_many_positions()
    depths = [0]
    for parent in parents[1:]:
        depths.append(depths[parent] + 1)
    if max(depths) > MAX_DEPTH:
        raise too_deep()


#: `SHAPES[parents, labels]`, perhaps with `nodes` too, is that shape. Equal ones are built once.
SHAPES: Memo[tuple[Any, ...], Shape] = Memo(lambda tree: Shape(*tree), size=20_000)

#: The shape of a primitive, a row that only gives one word's category.
PRIMITIVE = Shape((), ())

#: The word and category of the position from which several roots hang.
TOP = "<root>"

#: The word of every variable. Its mark tells which variable it is, within its example.
VARIABLE = "<var>"

#: The (key, value) pairs of one word.
Attributes = tuple[tuple[str, str], ...]

#: What a notation reads from a form: `(shape, words, categories, marks, attributes)`, which are
#: those fields of `Example`, in their order. It is a plain tuple because one is made for each row:
#: as a NamedTuple it takes 2% to 4% more instructions to read COGS.
Parsed = tuple[Shape, tuple[str, ...], tuple[str, ...], tuple[str, ...], tuple[Attributes, ...]]


class Example(NamedTuple):
    """One row of a corpus. `words` and `categories` have one entry for each position.

    So have `marks` and `attributes`, unless they are empty. A mark is what the form says at a
    position beyond its word, such as `*` for a definite noun. It counts when two trees are
    compared, but not when an example is judged against training.

    `line` is where the row starts, and `form` is the text that was parsed. `type` is the
    benchmark's name for what the row tests. It and `sentence` are "" where the file has none.
    """

    line: int
    sentence: str
    type: str
    shape: Shape
    words: tuple[str, ...]
    categories: tuple[str, ...]
    marks: tuple[str, ...] = ()
    attributes: tuple[Attributes, ...] = ()
    form: str = ""

    def record(self) -> dict[str, int | str]:
        """What names the example in a result's `records`."""
        return {"line": self.line, "sentence": self.sentence, "type": self.type}

    def positions(self) -> Iterator[tuple[str, str]]:
        """The (address, word) pairs."""
        return zip(self.shape.addresses, self.words, strict=True)


def siblings(positions: Iterable[tuple[str, str]]) -> Iterator[tuple[str, int, str]]:
    """The positions that share an address, each with its number among them.

    >>> list(siblings([("", "cat"), ("amod", "big"), ("amod", "red")]))
    [('amod', 1, 'big'), ('amod', 2, 'red')]
    """
    words = defaultdict(list)
    for address, word in positions:
        words[address].append(word)
    for address, shared in words.items():
        if len(shared) > 1:
            yield from ((address, copy, word) for copy, word in enumerate(shared, 1))
