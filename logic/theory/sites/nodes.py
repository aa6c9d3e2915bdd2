"""Sites that are single words, each seen with its whole example and its sentence.

A *site* is a numbered place at which a rule file can name a combination of words. `Sites`, in
kind.py, says what each method is for. These sites, the *nodes*, let rules speak of word order. So
each example is *aligned*: each word of its tree gets a `place`, which says which token of the
sentence spells it. "Ines slept", sleep(agent: Ines), with the nodes 2 and 5, gives these facts:

    node(2, addr(0), "sleep").   top(2, 2).   token(2, 1).
    node(5, addr(1), "Ines").    top(5, 2).   token(5, 0).   head(5, 2).

gap(Node) holds of a node that repeats one of its own ancestors, as in a relative clause, and
corefers(Node, Other) of two copies of one node. A *position* is a word's index in its tree.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

from logic.corpus import Example
from logic.corpus.alignment import Aligner, Alignment
from logic.errors import CorpusError
from logic.solver.statement import Predicate
from logic.theory.sites.kind import Sites, Spelling, Trees

NODE, HEAD, TOP = Predicate("node", 3), Predicate("head", 2), Predicate("top", 2)
TOKEN, GAP, COREFERS = Predicate("token", 2), Predicate("gap", 1), Predicate("corefers", 2)
NODE_FACTS = (NODE, HEAD, TOP, TOKEN, GAP, COREFERS)


@dataclass(frozen=True, eq=False, slots=True)
class AlignedExample:
    """All the nodes of one example, as a context of sites. Equal examples share one object."""

    alignment: Alignment
    #: A number that examples share if they differ only in their words, and not in their addresses
    #: or in where the words stand in the sentence.
    layout: int

    def pointing_at(self, positions: Iterable[int]) -> str:
        """The sentence, with the words of some positions in square brackets."""
        marked = self.tokens_of(positions)
        tokens = enumerate(self.alignment.tokens)
        return " ".join(f"[{token}]" if index in marked else token for index, token in tokens)

    def tokens_of(self, positions: Iterable[int]) -> list[int]:
        """The indices of the tokens that spell some positions' words."""
        places, tokens = self.alignment.places, self.alignment.tokens
        indices = {index for position in positions for index in places[position].anchor}
        # A place's anchor is the indices of its tokens. They may lie past the sentence's end.
        return sorted(index for index in indices if index < len(tokens))


class NodeSites(Sites[AlignedExample]):
    """Each position is a site, and all those of an example are one *context*."""

    first_number = 2
    likenesses_share_compounds = True

    def __init__(
        self, train: Trees, test: Sequence[Example], spelling: Spelling, notations: Collection[str]
    ) -> None:
        super().__init__(train, test, spelling)
        self._notations = sorted(notations)
        #: Each distinct example so far, and the number of each distinct layout.
        self._aligned: dict[Hashable, AlignedExample] = {}
        self._layouts: dict[Hashable, int] = {}

    def contexts(self, examples: Iterable[Example]) -> Iterator[AlignedExample]:
        return map(self._context, examples)

    def size(self, context: AlignedExample) -> int:
        return len(context.alignment.places)

    def places(self, example: Example) -> Sequence[tuple[int, ...]]:
        return [(position,) for position in range(len(example.words))]

    def facts(self, predicate: Predicate, numbers: Mapping[AlignedExample, int]) -> list[str]:
        write = {
            NODE: self._nodes,
            HEAD: _heads,
            TOP: _tops,
            TOKEN: _tokens,
            GAP: _gaps,
            COREFERS: _corefers,
        }[predicate]
        rows: list[str] = []
        for context in numbers:
            rows += write(self.site_numbers(context, numbers), context.alignment)
        return rows

    def likeness(
        self,
        contexts: Iterable[AlignedExample],
        classes: Mapping[str, int],
        kinds: Mapping[str, int],
    ) -> list[Hashable]:
        """All that compounds/across.lp, the shipped file for nodes, can see. It sees no words."""
        return [context.layout for context in contexts]

    def addresses_and_words(self, context: AlignedExample) -> tuple[Sequence[str], Sequence[str]]:
        example = context.alignment.example
        return example.shape.addresses, example.words

    @property
    def has_tokens(self) -> bool:
        """Whether some word of some test example has a place in a sentence."""
        contexts = self.contexts(self._test)
        places = (place for context in contexts for place in context.alignment.places)
        return not self._test or any(place.token is not None for place in places)

    def in_sentence(self, node: int) -> str:
        """The sentence of the node with this number, pointing at its word."""
        for context in self.numbers:
            if node in (nodes := self.site_numbers(context, self.numbers)):
                return context.pointing_at([nodes.index(node)])
        return ""

    def _context(self, example: Example) -> AlignedExample:
        key = example.sentence, example.form, example.words, example.marks, example.shape.addresses
        if (known := self._aligned.get(key)) is not None:
            return known
        alignment = self._aligner.align(example)
        layout = example.shape.addresses, alignment.places
        number = self._layouts.setdefault(layout, len(self._layouts))
        return self._aligned.setdefault(key, AlignedExample(alignment, number))

    @cached_property
    def _aligner(self) -> Aligner:
        if len(self._notations) > 1:
            raise CorpusError(
                "rules that read nodes need both corpora in one notation",
                hint=f"these are in {' and '.join(self._notations)}",
            )
        notation = self._notations[0] if self._notations else ""
        return Aligner(list(self._train()), notation)

    def _nodes(self, nodes: range, alignment: Alignment) -> list[str]:
        term, quote = self._spelling.address_term, self._spelling.quote
        positions = zip(nodes, alignment.example.positions(), strict=True)
        return [f"{node},{term[address]},{quote(word)}" for node, (address, word) in positions]


# Each of these writes the arguments of one predicate's facts, given the numbers of the nodes.


def _heads(nodes: range, alignment: Alignment) -> list[str]:
    places = zip(nodes, alignment.places, strict=True)
    return [f"{node},{nodes[place.parent]}" for node, place in places if place.parent >= 0]


def _tops(nodes: range, alignment: Alignment) -> list[str]:
    return [f"{node},{nodes[0]}" for node in nodes]


def _tokens(nodes: range, alignment: Alignment) -> list[str]:
    places = zip(nodes, alignment.places, strict=True)
    return [f"{node},{place.token}" for node, place in places if place.token is not None]


def _gaps(nodes: range, alignment: Alignment) -> list[str]:
    return [str(node) for node, place in zip(nodes, alignment.places, strict=True) if place.is_gap]


def _corefers(nodes: range, alignment: Alignment) -> list[str]:
    copies = defaultdict(list)
    for node, place in zip(nodes, alignment.places, strict=True):
        copies[place.original].append(node)
    return [f"{node},{copy}" for same in copies.values() for node, copy in permutations(same, 2)]
