"""A part in words, as a repair shows it beside the row that supplies it.

A *part* is one thing that training must have for an example to pass. It is stated in terms of a
collapse's *classes* (addresses, or paths of labels, that count as the same) and *kinds* (words that
do). The parts that a repair supplies are of three sorts:

    pair        a kind in a class              "wombat" in agent
    signature   the classes of a tree          signature {agent, root, theme}
                or of a node and its children  root over {agent, theme}
    compound    words together                 "cake" in theme under "eat"

A part's *key* has numbers of the theory's `Encoding`. A class has the number of its first address,
a kind that of its first word, and a signature that of the first tree shape (*template*) or node
with its children (*family*) that has it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from logic.corpus import Example
from logic.corpus.in_words import in_words
from logic.search.parts import PartNumber, Parts
from logic.solver.terms import Compound, term
from logic.theory.classes import Classes
from logic.theory.compounds import file_and_term
from logic.theory.sites import BESIDE, UNDER


class _NamedPart(NamedTuple):
    """A part's name, and the positions of an example at which it stands."""

    name: str
    positions: Sequence[int]


class PartWording:
    """Describes the pairs, signatures and compounds among some `Parts`."""

    def __init__(self, parts: Parts) -> None:
        self._parts, self._quotient = parts, parts.quotient
        self._theory = parts.quotient.theory
        self._encoding = self._theory.encoding

    def describe(self, part: PartNumber, example: Example) -> str:
        """A part of this example.

        A numbered address such as 1.2 says little, so then the example's words there are added.
        """
        sort, key = self._parts.by_number[part]
        if sort == "pair":
            name, positions = self._pair(key, example)
        elif sort == "compound":
            name, positions = self._compound(key, example)
        elif self._theory.signature == "local":
            name, positions = self._family(key, example)
        else:
            name, positions = self._template(key, example)
        words = in_words(example, positions)
        return f"{name}, as in {words}" if words else name

    def _pair(self, pair: tuple[int, int], example: Example) -> _NamedPart:
        class_, kind = pair
        name = self._placed(self._encoding.paths[class_], self._encoding.words[kind])
        pairs = [self._quotient.pairs.at(path, word) for path, word in example.positions()]
        return _NamedPart(name, [pairs.index(pair)])

    def _template(self, template: int, example: Example) -> _NamedPart:
        classes = [self._class_name(path) for path in self._encoding.templates[template]]
        counts_repeats = self._theory.signature == "multiset"
        name = f"signature {_in_braces(classes if counts_repeats else set(classes))}"
        return _NamedPart(name, range(len(example.words)))

    def _family(self, family: int, example: Example) -> _NamedPart:
        paths = [self._encoding.paths[address] for address in self._encoding.families[family]]
        parent_class, *child_classes = map(self._class_name, paths)
        name = f"{parent_class} over {_in_braces(set(child_classes))}"
        class_at = [self._class_name(path) for path in example.shape.addresses]
        parents = example.shape.parents
        for node, class_ in enumerate(class_at):
            if class_ == parent_class:
                children = [child for child, parent in enumerate(parents) if parent == node]
                if {class_at[child] for child in children} == set(child_classes):
                    return _NamedPart(name, [node, *children])
        return _NamedPart(name, [])

    def _compound(self, compound: str, example: Example) -> _NamedPart:
        """A compound of two siblings or of a parent and a child in words, any other as its term."""
        # An *instance* is one place where the example has the compound. Its `sites` tell what
        # stands there: siblings (BESIDE), a parent and a child (UNDER), or something else.
        instance, *_ = self._quotient.compounds.derived.instances(example, {compound})
        paths_and_words = [list(example.positions())[index] for index in instance.positions]
        if instance.sites is self._encoding.sites[BESIDE]:
            left, right, *_ = paths_and_words
            name = f"{self._placed(*left)} beside {self._placed(*right)}"
        elif instance.sites is self._encoding.sites[UNDER]:
            (_, parent_word), child, *_ = paths_and_words
            name = f"{self._placed(*child)} under {self._kind_name(parent_word)}"
        else:
            name = "{} {}".format(*file_and_term(instance.term, self._encoding))
        return _NamedPart(name, instance.positions)

    def _placed(self, path: str, word: str) -> str:
        return f"{self._kind_name(word)} in {self._class_name(path)}"

    def _kind_name(self, word: str) -> str:
        kind = self._classes.tau[word]
        stands_for_itself = kind == Compound("word", (word,))  # the kind of an unmerged word
        return term(word) if stands_for_itself else str(kind)

    def _class_name(self, path: str) -> str:
        return self._classes.names[self._classes.sigma[path]]

    @cached_property
    def _classes(self) -> Classes:
        """Each path's class (`sigma`), each word's kind (`tau`), and each class's name."""
        return Classes(self._theory, self._quotient.maps)


def _in_braces(names: Iterable[str]) -> str:
    return "{" + ", ".join(sorted(names)) + "}"
