"""Examples as nested trees: to build them in Python, and to write them.

An `Example` holds its tree flat: a *shape* (each node's parent and label) and a column each of
words, categories, marks and attributes, in preorder. `Tree.of` and `Tree.example` convert.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from logic.corpus.example import SHAPES, Attributes, Example, Parsed
from logic.corpus.layouts.text import normal
from logic.corpus.limits import MAX_POSITIONS, too_many_positions
from logic.errors import CorpusError

DEFAULT_CATEGORY = "word"


@dataclass(frozen=True)
class Tree:
    """A word and its labelled children. Several children may have one label.

    >>> tree = Tree("eat", [("agent", Tree("Emma")), ("theme", Tree("cake"))], category="verb")
    >>> list(tree.example().positions())
    [('', 'eat'), ('agent', 'Emma'), ('theme', 'cake')]
    """

    word: str
    children: Sequence[tuple[str, Tree]] = ()
    category: str = DEFAULT_CATEGORY
    #: What a form says beyond the word, such as `*` for a definite noun.
    mark: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, example: Example) -> Tree:
        """The tree of an example."""
        children: list[list[tuple[str, Tree]]] = [[] for _ in example.words]
        marks = example.marks or [""] * len(children)
        attributes = example.attributes or [()] * len(children)
        nodes = zip(example.words, children, example.categories, marks, attributes, strict=True)
        # Each tree holds its list of children, which the loop below fills.
        trees = [
            cls(word, below, category, mark, dict(pairs))
            for word, below, category, mark, pairs in nodes
        ]
        for position, parent in enumerate(example.shape.parents):
            if parent >= 0:
                children[parent].append((example.shape.labels[position], trees[position]))
        return trees[0]

    def example(self, *, line: int = 0, sentence: str = "", type: str = "") -> Example:
        """The example with this tree. `read_corpus` numbers examples that are given no line."""
        return Example(line, sentence, type, *self.flattened())

    def flattened(self) -> Parsed:
        """The shape and the columns of the positions, in preorder."""
        # Each position's parent, label, word, category, mark and attributes.
        rows: list[tuple[int, str, str, str, str, Attributes]] = []
        stack = [(-1, "", self)]  # the trees still to be added, after their parents and labels
        while stack:
            parent, label, tree = stack.pop()
            if not isinstance(tree, Tree):
                raise CorpusError(f"the child {label} must be a Tree, not {tree!r:.40}")
            if not tree.word:
                raise CorpusError("a node has no word")
            label, word, category, mark = map(_text, (label, tree.word, tree.category, tree.mark))
            pairs = [(_text(key), _text(value)) for key, value in tree.attributes.items()]
            position = len(rows)
            rows.append((parent, label, word, category, mark, tuple(sorted(pairs))))
            stack += [(position, *child) for child in reversed(tree.children)]
            if len(rows) > MAX_POSITIONS:
                raise too_many_positions()
        parents, labels, words, categories, marks, attributes = zip(*rows, strict=True)
        return SHAPES[parents, labels], words, categories, marks, attributes


def _text(value: object) -> str:
    """A string in Unicode's composed form. An error names no line, since there is no file."""
    if not isinstance(value, str):
        raise CorpusError(f"words, labels and attributes must be strings, not {value!r:.40}")
    try:
        return normal(value)
    except CorpusError as error:
        raise CorpusError(error.cause) from None
