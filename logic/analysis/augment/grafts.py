"""Making grafts: rows in which a subtree of training stands in a new place.

A graft is a *chain* of parts of training rows, each of which fills a hole in the one before: a
*host* ("[ ] slept ."), any number of *loops* ("the cat on [ ]") and a *donor* ("a mat"). The
*stock* offers these parts, and knows which of them fit each kind of hole, or *socket*.

Chains are drawn at random. A chain becomes a row unless one of these steps drops it:

1. Its *pattern* must not be in training. That is its tree without the words: for each node a
   *frame*, its category and its children's labels.
2. At its *seams*, where two parts join, the tokens must be such as training has side by side.
3. It is joined into a *draft*, with tokens and a tree, whose recursion must not be too deep.
4. The notation's *family* writes the draft's form, which must parse back into the draft's tree.
5. The *screen* must find its sentence new, and the rules' *gates* must admit it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Literal

from logic.analysis.augment.chains import Link
from logic.analysis.augment.drafts import Draft, draft_of
from logic.analysis.augment.families import NotationFamily
from logic.analysis.augment.piles import NodeFrame, Offer, Piles
from logic.analysis.augment.recursion import recursion_depth, repeated_ancestors
from logic.analysis.augment.screen import MadeRow, Screen
from logic.analysis.augment.seams import Seams
from logic.analysis.augment.stock import LoopKind, Stock, frame_of
from logic.analysis.augment.vocabulary import TrainingWords
from logic.corpus.example import Parsed
from logic.errors import LimitError

#: Why a graft was refused. One that is merely old or too deep does not count as refused.
Refusal = Literal["seams", "size", "unreadable", "gates"]

#: The type of a grafted row. That of its host, such as `pp_4`, would no longer be true.
GRAFT = "graft"

#: The gates may refuse what is proposed, so proposals are made this many times at most.
_ROUNDS = 3
#: The share of the grafts that is kept for those without a loop.
_PLAIN_SHARE = 1 / 3
#: A kind of graft gets `_FIRST_TRIES` draws, and so many more for each row that it has made.
_TRIES_FOR_A_ROW = 60
_FIRST_TRIES = 2000
#: How often a word without dependents gives way to another that the collapse treats alike.
_VARIED_SHARE = 0.5


class Grafts:
    """Draws chains at random, and keeps those that are new, no deeper than `depth`, and sound."""

    def __init__(
        self,
        family: NotationFamily,
        stock: Stock,
        words: TrainingWords,
        screen: Screen,
        depth: int,
        seed: int,
    ) -> None:
        self._family, self._stock, self._words, self._screen = family, stock, words, screen
        self._depth, self._random = depth, Random(seed)
        self._seams = Seams(family)
        # A type that names a domain, and not a structure, stays true of a graft.
        self._keeps_types = family.corpus.types_are_domains
        #: How many grafts were refused, by the reason.
        self.refused: Counter[Refusal] = Counter()

    def make(self, count: int) -> list[MadeRow]:
        """Up to so many grafts that the gates admit."""
        admitted: list[MadeRow] = []
        for _ in range(_ROUNDS):
            proposed = self._propose(count - len(admitted))
            verdicts = self._screen.admissible(proposed)
            admitted += [made for made, passes in zip(proposed, verdicts, strict=True) if passes]
            if all(verdicts):
                break
            self.refused["gates"] += verdicts.count(False)
        return admitted

    def _propose(self, count: int) -> list[MadeRow]:
        """Each kind of loop has an equal share. Plain grafts make up for what the loops lack."""
        kinds = self._stock.loop_kinds()
        made: list[MadeRow] = []
        for kind in kinds:
            made += self._of_kind(kind, int(count * (1 - _PLAIN_SHARE) / len(kinds)))
        return made + self._of_kind(None, count - len(made))

    def _of_kind(self, kind: LoopKind | None, count: int) -> list[MadeRow]:
        """Up to so many grafts with loops of one kind, or with no loop if the kind is None."""
        hosts = self._stock.hosts(kind)
        made: list[MadeRow] = []
        tries_left = _FIRST_TRIES
        while hosts and tries_left and len(made) < count:
            tries_left -= 1
            offers = self._draw(hosts, kind)
            if _pattern(offers) in self._stock.patterns:
                continue
            if row := self._row([offer.link for offer in offers]):
                made.append(row)
                tries_left += _TRIES_FOR_A_ROW
        return made

    def _draw(self, hosts: Piles, kind: LoopKind | None) -> list[Offer]:
        """A host, from one to `depth` loops if a kind is given, and a donor."""
        offers = [hosts.draw(self._random)]
        loops_wanted = self._random.randint(1, self._depth) if kind else 0
        while socket := offers[-1].socket:  # a donor has no hole, and so ends the chain
            wants_loop = len(offers) <= loops_wanted
            loops = self._stock.loops(kind, socket) if kind and wants_loop else None
            offers.append((loops or self._stock.donors(socket)).draw(self._random))
        return offers

    def _row(self, chain: Sequence[Link]) -> MadeRow | None:
        """The row of a chain, or None if it is dropped."""
        if not self._seams.are_known(chain):
            self.refused["seams"] += 1
            return None
        try:
            draft = draft_of(chain)
            if not self._is_new_and_shallow(draft):
                return None
            if self._family.varies_grafts:
                self._vary(draft)
            row = self._family.grafted(draft)
        except LimitError:
            self.refused["size"] += 1
            return None
        parsed = self._screen.parsed(row) if row else None
        if not (row and parsed and _is_tree_of(draft, parsed)):
            self.refused["unreadable"] += 1
            return None
        type_ = draft.host.example.type
        if type_ and not self._keeps_types:
            type_, row = GRAFT, row._replace(type=GRAFT)
        return self._screen.if_new(row, parsed, type_)

    def _is_new_and_shallow(self, draft: Draft) -> bool:
        """Recursion is counted by *heads*, usually categories, that repeat along a path.

        A *copy* repeats another node, as the agent of "to nap" does in "Bo wanted to nap".
        """
        family = self._family
        copies = [node for node, original in enumerate(draft.originals) if original != node]
        if copies:  # `_pattern` does not see that a copy changes with its original
            pattern = tuple([frame_of(row, node, family) for row, node in draft.sources])
            if pattern in self._stock.patterns:
                return False
        # Only subtrees that could be cut out of their rows count, and a copy adds no recursion.
        heads = [family.head(row, top) if top in row.cuts else None for row, top in draft.sources]
        for copy in copies:
            heads[copy] = None
        return recursion_depth(repeated_ancestors(draft.parents, heads)) <= self._depth

    def _vary(self, draft: Draft) -> None:
        """Swap some words for their *peers*: words that the collapse treats alike."""
        # `sources` has each node's training row, and the number of the node in that row.
        for node, (row, source) in enumerate(draft.sources):
            original, token = draft.originals[node], draft.token_indices[node]
            if original != node:  # a copy
                draft.words[node] = draft.words[original]
                continue
            peers = self._words.peers(row.example, source)
            if peers and self._random.random() < _VARIED_SHARE:
                draft.words[node], spelling = peers[int(self._random.random() * len(peers))]
                if token is not None and draft.tokens:
                    draft.tokens[token] = spelling


def _pattern(offers: Sequence[Offer]) -> tuple[NodeFrame, ...]:
    """The frames of a chain's tree, in preorder."""
    before: tuple[NodeFrame, ...] = ()
    after: tuple[NodeFrame, ...] = ()
    # Each link is the subtree at `top`, less that at `hole`. `frames` are those of its whole row.
    # In preorder, a subtree is the nodes from `top` to before `row.ends[top]`.
    for (row, top, hole), _, frames in offers:
        if hole is None:
            before += frames[top : row.ends[top]]
        else:
            before += frames[top:hole]
            after = frames[row.ends[hole] : row.ends[top]] + after
    return before + after


def _is_tree_of(draft: Draft, parsed: Parsed) -> bool:
    """Whether a form that was read has the draft's shape and words.

    Letter case is ignored, for a word that is a token may have moved to or from the start.
    """
    shape, words, *_ = parsed
    has_shape = list(shape.parents) == draft.parents and list(shape.labels) == draft.labels
    return has_shape and "\t".join(words).lower() == "\t".join(draft.words).lower()
